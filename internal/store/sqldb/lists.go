package sqldb

import (
	"encoding/json"
	"slices"
)

// TextList is a table of ids, addresses or names, whose column is named item. Its argument is a TextListValue.
// Joining a table to it costs a third of what a long IN list of text does, which MySQL first sorts into ranges.
const TextList = `JSON_TABLE(?, '$[*]' COLUMNS (item VARCHAR(1000) CHARSET utf8mb4 COLLATE utf8mb4_0900_bin PATH '$'))`

// TextListValue returns the argument of TextList. A text that is repeated is joined twice.
func TextListValue(texts []string) string {
	value, _ := json.Marshal(append([]string{}, texts...)) // Strings always encode.
	return string(value)
}

// HasRows returns a condition that MySQL works out once, and so skips a whole join to an empty table.
func HasRows(table string) string { return `(SELECT TRUE FROM ` + table + ` LIMIT 1)` }

// Among returns the condition that a column has one of some numbers, of which there must be at least one. If they lie
// close together, MySQL reads one range of the key. That is several times quicker than a look-up for each.
func Among(column string, nums []uint32) Statement {
	const closeTogether = 2
	least, most := slices.Min(nums), slices.Max(nums)
	if int(most-least) >= closeTogether*len(nums) {
		return Stmt(column+` IN (?)`, nums)
	}
	// Adding 0 keeps MySQL from using the key for the list.
	return Stmt(column+` BETWEEN ? AND ? AND `+column+` + 0 IN (?)`, least, most, nums)
}

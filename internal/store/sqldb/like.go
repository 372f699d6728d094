package sqldb

import "strings"

var likeEscaper = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`)

// Containing returns the LIKE pattern of all that has a text in it.
func Containing(text string) string { return "%" + likeEscaper.Replace(text) + "%" }

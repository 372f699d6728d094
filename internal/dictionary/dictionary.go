// Package dictionary holds what scoutmail knows of Japanese words. All of it is generated from public dictionaries,
// which data/NOTICE credits.
package dictionary

import (
	"bufio"
	"bytes"
	"compress/gzip"
	_ "embed"
	"iter"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// Table is a compressed list of rows, each with a few fields.
type Table []byte

var (
	// Characters has rows of an old or variant kanji, or a radical, and the everyday kanji for it.
	//
	//go:embed data/characters.gz
	Characters Table
	// Spellings has rows of a word in kanji and hiragana, and the same word in kanji alone.
	//
	//go:embed data/spellings.gz
	Spellings Table
	// Alternatives has rows of ways to write one word that no rule derives from each other.
	//
	//go:embed data/alternatives.gz
	Alternatives Table
	// Words has rows of a word in kanji or katakana, and its class.
	//
	//go:embed data/words.gz
	Words Table
)

// The classes of a word.
const (
	Affix  = "a" // one kanji that is put before or after other words
	Common = "c"
	Rare   = "r"
)

// Rows yields the fields of each row. It panics if the table is damaged, which is a fault of the build.
func (t Table) Rows() iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		text, err := gzip.NewReader(bytes.NewReader(t))
		if err != nil {
			panic(err)
		}
		lines := bufio.NewScanner(text)
		for lines.Scan() {
			if !yield(strings.Fields(lines.Text())) {
				return
			}
		}
		if err := lines.Err(); err != nil {
			panic(err)
		}
	}
}

// Checksum changes when any table does.
func Checksum() uint64 {
	sum := xxhash.New()
	for _, table := range []Table{Characters, Spellings, Alternatives, Words} {
		_, _ = sum.Write(table)
	}
	return sum.Sum64()
}

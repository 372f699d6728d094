package sample

import (
	"bytes"
	"embed"
	"fmt"
	"io/fs"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"scoutmail/internal/scout"
)

//go:embed data
var files embed.FS

type bilingual[T any] struct {
	JA, EN T
}

func (b *bilingual[T]) in(locale scout.Locale) *T {
	if locale == scout.English {
		return &b.EN
	}
	return &b.JA
}

// corpus is all that the sample market is written from.
type corpus struct {
	bilingual[commonText]
	Places []string
	trades []trade
}

// commonText is the wording that suits any trade.
type commonText struct {
	Space, Name              string
	Families, Givens, Brands []string
	Openings, Wishes         []string
	Pitches, Benefits        []string
}

type trade struct {
	bilingual[tradeText]
	Occupation  string
	Industries  []string
	StartingPay int64 `toml:"starting_pay"`
	YearlyRaise int64 `toml:"yearly_raise"`
}

type tradeText struct {
	Field, Employer string
	// Titles has one title for each of the levels.
	Titles               []string
	Skills, Keywords     []string
	Achievements, Duties []string
}

// loadCorpus panics on a bad file: the files are compiled in, so no user can cause or mend that.
var loadCorpus = sync.OnceValue(func() *corpus {
	c, err := readCorpus()
	if err != nil {
		panic(err)
	}
	return c
})

func readCorpus() (*corpus, error) {
	c, err := decode[corpus]("data/market.toml")
	if err != nil {
		return nil, err
	}
	names, err := fs.Glob(files, "data/trades/*.toml")
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		t, err := decode[trade](name)
		if err != nil {
			return nil, err
		}
		c.trades = append(c.trades, *t)
	}
	return c, nil
}

func decode[T any](name string) (*T, error) {
	text, err := files.ReadFile(name)
	if err != nil {
		return nil, err
	}
	var value T
	if err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(&value); err != nil {
		return nil, fmt.Errorf("sample file %s: %w", name, err)
	}
	return &value, nil
}

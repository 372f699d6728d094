package sample

import (
	"bytes"
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"slices"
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
	Places, Workplaces []string
	trades             []trade
	catalogue          *scout.Catalogue
}

// commonText is the wording that suits any trade.
type commonText struct {
	Space, Name              string
	Families, Givens, Brands []string
	Openings, Wishes         []string
	Pitches, Benefits        []string
	Messages                 []string
}

type trade struct {
	bilingual[tradeText]
	Occupation string
	// Industries are those that its people come from. Its employers are in the first.
	Industries  []string
	StartingPay int64 `toml:"starting_pay"`
	YearlyRaise int64 `toml:"yearly_raise"`
	PaidMonthly bool  `toml:"paid_monthly"`
	DeskWork    bool  `toml:"desk_work"`
	// Licence, if there is one, is held and asked for from LicensedAfter years of experience.
	Licence       string
	LicensedAfter int `toml:"licensed_after"`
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
	c.catalogue, err = readCatalogue()
	return c, err
}

func readCatalogue() (*scout.Catalogue, error) {
	file, err := decode[struct {
		Fields []scout.Declaration
		Labels map[string][]scout.Label
	}]("data/catalogue.toml")
	if err != nil {
		return nil, err
	}
	var labels []scout.Label
	for _, field := range slices.Sorted(maps.Keys(file.Labels)) {
		isLevel := func(d scout.Declaration) bool { return d.Name == field && d.Type == scout.OwnLevel }
		for i, label := range file.Labels[field] {
			label.Field = field
			if slices.ContainsFunc(file.Fields, isLevel) {
				label.Rank = scout.Some(float64(i + 1))
			}
			labels = append(labels, label)
		}
	}
	return scout.NewCatalogue(file.Fields, labels)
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

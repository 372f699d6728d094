package masschange

import (
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/scout"
)

func TestARefusedJobKeepsOnlyWhatNarrowsItsConditions(t *testing.T) {
	years, days := scout.Some[float64], scout.Some[int]
	stored := scout.Conditions{
		Occupations: []string{"sales"}, MinYears: years(3), MaxYears: years(8), ActiveDays: days(30), Keywords: "Go",
	}
	// Each edit makes the wanted conditions from the stored ones, and says whether they are taken.
	for name, c := range map[string]struct {
		edit  func(*scout.Conditions)
		taken bool
	}{
		"all emptied":      {func(c *scout.Conditions) { *c = scout.Conditions{} }, false},
		"a wider range":    {func(c *scout.Conditions) { c.MinYears, c.MaxYears = years(1), years(9) }, false},
		"more days":        {func(c *scout.Conditions) { c.ActiveDays = days(60) }, false},
		"a narrower range": {func(c *scout.Conditions) { c.MinYears, c.MaxYears = years(4), years(7) }, true},
		"a range above":    {func(c *scout.Conditions) { c.MinYears, c.MaxYears = years(10), years(12) }, true},
		"a range below":    {func(c *scout.Conditions) { c.MinYears, c.MaxYears = years(0), years(2) }, true},
		"no days at all":   {func(c *scout.Conditions) { c.ActiveDays = days(0) }, true},
		"a new list":       {func(c *scout.Conditions) { c.Skills = []string{"SQL"} }, true},
		"other keywords":   {func(c *scout.Conditions) { c.Keywords = "Rust" }, true},
	} {
		got, wanted := job{Scout: stored}, job{Scout: stored}
		c.edit(&wanted.Scout)
		NarrowJob(scout.BuiltIn, &got, &wanted)
		if c.taken {
			require.Equal(t, wanted.Scout, got.Scout, name)
		} else {
			require.Equal(t, stored, got.Scout, name)
		}
	}
}

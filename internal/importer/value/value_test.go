package value_test

import (
	"cmp"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/importer/value"
	"scoutmail/internal/scout"
)

var tokyo = time.FixedZone("JST", 9*3600)

// A whole day is written without a time, and all in Tokyo's zone.
var times = map[string]string{
	"2026-04-01": "2026-04-01", "2026/4/1": "2026-04-01", "2026.4.1": "2026-04-01", "２０２６年４月１日(水)": "2026-04-01",
	"20260401": "2026-04-01", "令和8年4月1日": "2026-04-01", "Apr 1, 2026": "2026-04-01", "01-Apr-2026": "2026-04-01",
	"2026/4/1 9:05": "2026-04-01 09:05:00", "2026-04-01T09:05:07": "2026-04-01 09:05:07",
	"2026-04-01 00:00:00":     "2026-04-01 00:00:00",
	"2026-04-01T00:05:07.25Z": "2026-04-01 09:05:07", "2026-04-01 00:00:00 UTC": "2026-04-01 09:00:00",
	"2026-03-31 19:00-0500": "2026-04-01 09:00:00",
	"2026年4月1日 午後3時5分":      "2026-04-01 15:05:00", "2026/4/1 12:30 AM": "2026-04-01 00:30:00",
	"2026/3/31 24:00": "2026-04-01 00:00:00",
	"13.04.2026":      "2026-04-13", "4/13/2026 9:00": "2026-04-13 09:00:00",
	"01/02/2026": "", "26/4/1": "", "2026-02-30": "", "2026/4/1 25:00": "", "2026-04": "",
	"46113": "", "0001-01-01": "", "2026/4/1 9:00 EST": "", "2026-04-011": "",
}

func TestParseTime(t *testing.T) {
	for text, want := range times {
		m, err := value.ParseTime(text, tokyo)
		if want == "" {
			require.Error(t, err, text)
			continue
		}
		require.NoError(t, err, text)
		layout := time.DateTime
		if m.WholeDay {
			layout = time.DateOnly
		}
		require.Equal(t, want, m.Start.In(tokyo).Format(layout), text)
	}
}

func TestNumbers(t *testing.T) {
	for text, want := range map[string]float64{"5": 5, "５年": 5, "2.5": 2.5, "2,5": 2.5, "2.333": 2.333} {
		got, err := value.Number(text, 100, "年")
		require.NoError(t, err, text)
		require.InDelta(t, want, got, 0, text)
	}
	for _, text := range []string{"1.000", "1.5", "-1", "nan", "0x10", "10001"} {
		_, err := value.Count(text, 10000)
		require.Error(t, err, text)
	}
}

func FuzzParsePay(f *testing.F) {
	for text := range pays {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		pay, err := value.ParsePay(text, value.PayUnit{}, scout.Yen)
		if err != nil {
			return
		}
		if low, high, err := pay.Yearly(cmp.Or(pay.Period, scout.PerYear)); err == nil {
			require.GreaterOrEqual(t, min(low.Or(1e12), high.Or(1e12)), int64(120_000))
			require.True(t, 0 <= low.V && low.V <= high.Or(math.MaxInt64))
		}
	})
}

func FuzzParseTime(f *testing.F) {
	for text := range times {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if m, err := value.ParseTime(text, tokyo); err == nil {
			require.False(t, m.End().Before(m.Start))
			require.LessOrEqual(t, m.End().UTC().Year(), 9999)
		}
	})
}

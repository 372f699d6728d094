package value_test

import (
	"cmp"
	"maps"
	"math"
	"slices"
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
	"R8.4.1": "2026-04-01", "H30/4/1": "2018-04-01", "Ｒ０８．０４．０１": "2026-04-01", "R080401": "2026-04-01",
	"令8.4.1": "2026-04-01", "令和元年5月1日": "2019-05-01", "S63.1.7": "1988-01-07", "平成 30年 4月 1日": "2018-04-01",
	"20260401093007": "2026-04-01 09:30:07", "202604010930": "2026-04-01 09:30:00",
	"20260401_093007": "2026-04-01 09:30:07", "20260401T003007Z": "2026-04-01 09:30:07",
	"2026/4/1 午前 9:30": "2026-04-01 09:30:00", "2026/4/1 9:30:00 午後": "2026-04-01 21:30:00",
	"2026/4/1 PM 0:30": "2026-04-01 12:30:00", "2026年4月1日水曜日 9時半": "2026-04-01 09:30:00",
	"2026年4月1日(水・祝) 9時5分7秒": "2026-04-01 09:05:07", "2026/4/1 9:5:7": "2026-04-01 09:05:07",
	"April 1st, 2026 at 9 p.m.": "2026-04-01 21:00:00", "2026-04-01 Asia/Tokyo": "2026-04-01",
	"2026-04-01 09:30:00 Asia/Tokyo": "2026-04-01 09:30:00", "2026/4/1 9:00 EST": "2026-04-01 23:00:00",
	"2026-04-01 09:30 America/New_York": "2026-04-01 22:30:00", "2026/4/1 9:30 (日本時間)": "2026-04-01 09:30:00",
	"2026-04-01T09:30+09:00[Asia/Tokyo]": "2026-04-01 09:30:00", "2026/4/1 9:30 GMT+9": "2026-04-01 09:30:00",
	"2026-04-01 09:30:00 +0900 JST": "2026-04-01 09:30:00", "Wed Apr  1 00:30:00 UTC 2026": "2026-04-01 09:30:00",
	"Wed Apr 01 2026 09:30:00 GMT+0900 (日本標準時)": "2026-04-01 09:30:00",
	"2026-04-01 09:30 Asia/Nowhere":             "", "20261301093000": "", "1775003400": "", "1775003400000": "",
	"2026/4/1 9": "",
	"01/02/2026": "", "26/4/1": "", "2026-02-30": "", "2026/4/1 25:00": "", "2026-04": "",
	"46113": "", "0001-01-01": "", "2026/4/1 9:00 CST": "", "2026-04-011": "",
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
	fuzz(f, slices.Sorted(maps.Keys(pays)), func(t *testing.T, text string) {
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
	fuzz(f, slices.Sorted(maps.Keys(times)), func(t *testing.T, text string) {
		if m, err := value.ParseTime(text, tokyo); err == nil {
			require.False(t, m.End().Before(m.Start))
			require.LessOrEqual(t, m.End().UTC().Year(), 9999)
		}
	})
}

package value_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/importer/value"
	"scoutmail/internal/scout"
)

func payUnder(t *testing.T, header, text string) (value.Pay, error) {
	t.Helper()
	unit, err := value.PayUnit(header)
	require.NoError(t, err)
	return value.ParsePay(text, unit)
}

func TestSmallPayIsReadByItsUnit(t *testing.T) {
	for _, c := range []struct {
		header, text string
		low, high    int64
	}{
		{"希望年収", "900", 9_000_000, 9_000_000},
		{"salary", "512.5", 5_125_000, 5_125_000},
		{"salary", "400～600", 4_000_000, 6_000_000},
		{"salary", "500以上", 5_000_000, 0},
		{"salary", "960000", 960_000, 960_000},
		{"salary", "0～500万円", 0, 5_000_000},
		{"salary", "0", 0, 0},
		{"年収(万円)", "1200", 12_000_000, 12_000_000},
		{"年収(千円)", "900", 900_000, 900_000},
	} {
		end := func(yen int64) scout.Opt[int64] { return scout.Opt[int64]{V: yen, Valid: yen > 0} }
		pay, err := payUnder(t, c.header, c.text)
		require.NoError(t, err, c.text)
		require.Equal(t, value.Pay{Low: end(c.low), High: end(c.high)}, pay, c.text)
	}
}

func TestImplausiblePayIsRejected(t *testing.T) {
	for header, texts := range map[string][]string{
		"salary": {"5", "30", "1200", "5000", "240000", "950～1200", "400～6000000", "900円", "¥900", "24万円", "90k"},
		"年収(円)":  {"900"},
		"年収(万円)": {"24"},
	} {
		for _, text := range texts {
			_, err := payUnder(t, header, text)
			require.ErrorContains(t, err, "too little for a year's pay", text)
		}
	}
}

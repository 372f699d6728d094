package value_test

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"scoutmail/internal/importer/value"
	"scoutmail/internal/scout"
)

// A range is written low-high, with an open end left out, and then any period but a year.
var pays = map[string]string{
	"5000000": "5000000-5000000", "5,000,000": "5000000-5000000",
	"５００万円": "5000000-5000000", "1,000万": "10000000-10000000",
	"¥5,000,000": "5000000-5000000", "5.000.000": "5000000-5000000",
	"5 000 000": "5000000-5000000", "5.5E+06": "5500000-5500000",
	"年収 512.3万円": "5123000-5123000", "1億2,000万円": "120000000-120000000",
	"5,000千円": "5000000-5000000", "1千万": "10000000-10000000",
	"300万円～1500万円": "3000000-15000000", "300〜500万": "3000000-5000000", "3,000,000 - 500万": "3000000-5000000",
	"500万円以上": "5000000-", "300万～": "3000000-", "~800万": "-8000000",
	"800万円以下": "-8000000", "300万以上500万以下": "3000000-5000000",
	"日給1万": "", "$90,000": "", "-5": "", "500.000": "",
	"500万～300万": "", "~": "", "万": "", "5,00,0": "", "1e99": "", "inf": "",

	"月給24万円以上": "240000- month", "時給1,200円": "1200-1200 hour", "300,000/month": "300000-300000 month",
	"1500/h": "1500-1500 hour", "月収 25～30万円": "250000-300000 month", "月30万円": "300000-300000 month",
	"時給1,100円～時給1,300円": "1100-1300 hour", "30万円（月額・税込）": "300000-300000 month", "月給25": "250000-250000 month",
	"月給22万円＋賞与年2回": "220000-220000 month", "¥1,500 an hour, DOE": "1500-1500 hour",
	"月給25万円～\n想定年収350万円～": "250000- month", "月給25万円 年収350万円": "", "1万円(日給)": "", "週給8万円": "",

	"年収500万円～（経験・能力による）": "5000000-", "400万円～600万円（賞与含む）": "4000000-6000000",
	"初年度年収400万円～500万円": "4000000-5000000", "450万円 ～ 600万円以上": "4500000-6000000",
	"500万円未満": "-5000000", "¥6M - ¥9M": "6000000-9000000", "600万円前後": "6000000-6000000",
	"【年俸】500万円以上": "5000000-", "年収500万円〜700万円（月給35万円〜）": "5000000-7000000",
	"500万円～ ※応相談": "5000000-", "Up to ¥9M a year": "-9000000", "from 5m": "5000000-", "5M+": "5000000-",

	"不明": "-", "年収応相談": "-", "経験・能力を考慮の上、当社規定により決定": "-", "Negotiable": "-", "DOE": "-",
	"Competitive salary": "-", "五百万円 応相談": "", "たくさん": "",
}

// payUnder reads a cell under a header, and writes the result as pays does.
func payUnder(t *testing.T, header, text string, currency scout.Currency) (string, error) {
	t.Helper()
	unit, err := value.ParsePayUnit(header)
	require.NoError(t, err)
	pay, err := value.ParsePay(text, unit, currency)
	if err != nil {
		return "", err
	}
	period := cmp.Or(pay.Period, scout.PerYear)
	low, high, err := pay.Yearly(period)
	end := func(yearly scout.Opt[int64]) string {
		return strings.TrimPrefix(strconv.FormatFloat(period.Of(yearly.V), 'f', -1, 64), "0")
	}
	return strings.TrimSuffix(fmt.Sprintf("%s-%s %s", end(low), end(high), period), " year"), err
}

func TestParsePay(t *testing.T) {
	for text, want := range pays {
		got, err := payUnder(t, "salary", text, "")
		if want == "" {
			assert.Error(t, err, text)
		} else if assert.NoError(t, err, text) {
			assert.Equal(t, want, got, text)
		}
	}
}

func TestPayMustBeInTheInstallationsCurrency(t *testing.T) {
	for text, want := range map[string]string{
		"$25/hour": "25-25 hour", "$17.33 - $21.50 per hour": "17.33-21.5 hour", "$90k–$120k": "90000-120000",
	} {
		got, err := payUnder(t, "salary", text, scout.Dollar)
		require.NoError(t, err, text)
		require.Equal(t, want, got)
		_, err = payUnder(t, "salary", text, scout.Yen)
		require.ErrorContains(t, err, "this is in USD, and the setting currency is JPY")
	}
	_, err := payUnder(t, "salary (JPY)", "5000000", scout.Dollar)
	require.ErrorContains(t, err, "this is in JPY")
}

func TestSmallPayIsReadByItsUnit(t *testing.T) {
	for _, c := range [][3]string{
		{"希望年収", "900", "9000000-9000000"},
		{"salary", "512.5", "5125000-5125000"},
		{"salary", "400～600", "4000000-6000000"},
		{"salary", "500以上", "5000000-"},
		{"salary", "960000", "960000-960000"},
		{"salary", "0～500万円", "-5000000"},
		{"salary", "0", "-"},
		{"年収(万円)", "1200", "12000000-12000000"},
		{"年収(千円)", "900", "900000-900000"},
		{"年収(万円)", "時給1200", "1200-1200 hour"},
		{"希望年収(月額)", "300000", "300000-300000 month"},
		{"月給(万円)", "24.5", "245000-245000 month"},
		{"hourly_rate", "1200", "1200-1200 hour"},
	} {
		got, err := payUnder(t, c[0], c[1], "")
		require.NoError(t, err, c)
		require.Equal(t, c[2], got, c)
	}
}

func TestImplausiblePayIsRejected(t *testing.T) {
	for header, texts := range map[string][]string{
		"salary": {"5", "30", "1200", "5000", "240000", "950～1200", "400～6000000", "900円", "¥900", "24万円", "90k"},
		"年収(円)":  {"900"},
		"年収(万円)": {"24"},
	} {
		for _, text := range texts {
			_, err := payUnder(t, header, text, "")
			require.ErrorContains(t, err, "too little for a year's pay", text)
		}
	}
}

package importer

import (
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/importer/table"
)

func TestACommaInAListOfNumbersMustBeClear(t *testing.T) {
	for text, want := range map[string][]string{
		"1,000": nil, "5|１２，０００": nil, "10,20": {"10", "20"}, "100|200": {"100", "200"}, "[100,200]": {"100", "200"},
	} {
		got, err := parseOwnNumbers(input{Cell: table.Cell{Text: text}})
		require.Equal(t, want, got, text)
		require.Equal(t, want == nil, err != nil, text)
	}
}

func TestAPercentageInAWorkbookIsReadUnrounded(t *testing.T) {
	for _, c := range []struct{ shown, held, want string }{
		{"50%", "0.5", "50"},
		{"13%", "0.125", "12.5"},
		{"7%", "0.07", "7"},
		{"0%", "0.004", "0.4"},
		{"-2.5%", "-0.0251", "-2.51"},
		{"1,250%", "12.5", "1250"},
		{"13%", "12.5", "12.5"},
		{"13％", "12.5", "12.5"},
		{"50%", "", "50%"},
	} {
		var cell input
		cell.Text, cell.Number = c.shown, c.held
		require.Equal(t, c.want, cell.number(), c)
	}
}

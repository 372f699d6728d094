package main

import (
	"strings"
	"testing"
)

func TestTablesLineUpOnATerminal(t *testing.T) {
	var got strings.Builder
	err := printTable(&got, [][]string{
		{"JOB", "CAUSE"}, {"東京Ａ", "wide"}, {"ｶﾅ", "narrow"},
		{"か\u3099", "combined"}, {"a\tb", "two\nlines"}, {"short"},
	})
	want := "JOB     CAUSE\n東京Ａ  wide\nｶﾅ      narrow\nか\u3099      combined\na b     two lines\nshort\n"
	if err != nil || got.String() != want {
		t.Errorf("got %v and\n%s\nwant\n%s", err, &got, want)
	}
}

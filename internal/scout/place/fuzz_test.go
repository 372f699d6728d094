package place

import (
	"slices"
	"testing"
	"unicode/utf8"
)

func FuzzAPlaceMeetsItself(f *testing.F) {
	for _, cell := range []string{
		"東京都渋谷区", "東京・大阪／神奈川", "関東（東京、千葉を除く）", "Portland, ME", "JP-13", "東京23区", "全国", "フルリモート", "((", "",
	} {
		f.Add(cell)
	}
	f.Fuzz(func(t *testing.T, cell string) {
		if !utf8.ValidString(cell) || len(cell) > 1000 {
			return
		}
		atlas, list := NewAtlas(nil), items(cell)
		if keys := atlas.Keys(list); len(keys) > 0 && !slices.Contains(keys, "") && !atlas.Meet(list, list) {
			t.Fatalf("%q has the keys %q, and does not meet itself", cell, keys)
		}
	})
}

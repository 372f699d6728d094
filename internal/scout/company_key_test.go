package scout

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestCompanyKey(t *testing.T) {
	groups := [][]string{
		{"0042", "42", `="0042"`, "'0042", "42.0", "００４２"},
		{"420"}, {"4.2"}, {"0", "000"},
		{"見本商事", "株式会社見本商事", "見本商事 株式会社", "㈱見本商事", "見本商事（株）"},
		{"見本商事東日本"},
		{"Sample Tools", "SAMPLE TOOLS Co., Ltd.", "sample tools inc", "Ｓａｍｐｌｅ　Ｔｏｏｌｓ"},
		{"co"}, {"c1-23"}, {"c12-3"}, {"Sampleco"}, {"Sample"},
		{"", "-", "株式会社"},
	}
	seen := map[string]bool{}
	for _, group := range groups {
		key := CompanyKey(group[0])
		require.False(t, seen[key], "%q has the key of another company", group[0])
		seen[key] = true
		for _, name := range group {
			require.Equal(t, key, CompanyKey(name), name)
		}
	}
}

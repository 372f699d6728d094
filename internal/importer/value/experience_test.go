package value_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/importer/value"
)

// An open end is -1.
var experiences = map[string]string{
	"5": "5 5", "2.333": "2.333 2.333", "2,5": "2.5 2.5", "５年": "5 5", "3年6ヶ月": "3.5 3.5", "3年と4か月": "3.33 3.33",
	"18ヵ月": "1.5 1.5", "半年": "0.5 0.5", "約3年半": "3.5 3.5", "3年目": "2 2", "5 yrs": "5 5", "実務経験3年程度": "3 3",
	"3 years, 6 months": "3.5 3.5", "10年以上": "10 -1", "5+ years": "5 -1", "5+": "5 -1", "3年～": "3 -1",
	"over 3 years": "3.01 -1", "1年未満": "-1 0.99", "5年以内": "-1 5", "up to 5 years": "-1 5", "～5年": "-1 5",
	"3～5年": "3 5", "1年以上3年未満": "1 2.99", "3-6 months": "0.25 0.5", "5年～10年以上": "5 -1",
	"未経験": "-1 0", "未経験可": "-1 -1", "経験不問": "-1 -1",
	"-1": "", "101": "", "2020年4月": "", "5～3年": "", "以上": "", "年": "", "たくさん": "", "1-2-3": "", "nan": "",
}

func TestParseExperience(t *testing.T) {
	for text, want := range experiences {
		e, err := value.ParseExperience(text, 100)
		if want == "" {
			require.Error(t, err, text)
			continue
		}
		require.NoError(t, err, text)
		require.Equal(t, want, fmt.Sprint(e.Least.Or(-1), e.Most.Or(-1)), text)
	}
}

func FuzzNumbers(f *testing.F) {
	fuzz(f, slices.Sorted(maps.Keys(experiences)), func(t *testing.T, text string) {
		if e, err := value.ParseExperience(text, 100); err == nil {
			require.True(t, 0 <= e.Least.V && e.Least.V <= e.Most.Or(100) && e.Most.V <= 100, text)
		}
		if number, err := value.Number(text, 100, "年"); err == nil {
			require.True(t, 0 <= number && number <= 100, text)
		}
	})
}

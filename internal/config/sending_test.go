package config

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestHeadersAndDomainRatesAreRead(t *testing.T) {
	s, err := load(t, `
		extra_headers = ["X-SES-MESSAGE-TAGS: a=1, b=2", "List-Help: <https://a.example>, https://b.example", "X-B:1"]
		domain_rates = { "Docomo.ne.jp" = 0.5, "@gmail.com" = 50 }`, nil)
	require.NoError(t, err)
	want := []string{"X-SES-MESSAGE-TAGS: a=1, b=2", "List-Help: <https://a.example>, https://b.example", "X-B:1"}
	require.Equal(t, want, s.Sending.ExtraHeaders)
	require.Equal(t, map[string]float64{"docomo.ne.jp": 0.5, "gmail.com": 50}, s.Sending.DomainRates)

	for _, text := range []string{"a.example", "a.example=0", "a.example=NaN", "*=1", "a.example=1,A.example=2"} {
		_, err := parseDomainRates(text)
		require.Error(t, err, text)
	}
}

package scout

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSeveralCompaniesAreNotOneID(t *testing.T) {
	require.NoError(t, CheckCompanyID("株式会社 A-1"))
	for _, id := range []string{"", "a,b", "a，b", "a｜b", "a；b", "a､b", "a\tb"} {
		require.Error(t, CheckCompanyID(id), id)
	}
}

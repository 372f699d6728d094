package importer_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/importer"
	"scoutmail/internal/scout"
)

func TestARejectedCompanyStillLimitsMailAndARowOfSumsIsNoCompany(t *testing.T) {
	w := newWorld(t)
	const header = "company_id,parent_id,daily_quota,monthly_quota\n"
	w.load(importer.Companies, header+"a,,10,100\nb,g,10,100\n")
	r := w.try(importer.Companies, header+"a,g,5,many\nb,h,20,many\nTotal,,25,\n合計,,25,\n", importer.Options{})
	require.NoError(t, r.err)
	require.Len(t, r.problems, 4)
	require.Contains(t, fmt.Sprint(r.problems[2:]), "a row of sums")

	ids := []string{"a", "b", "Total", "合計"}
	uses, err := w.db.CompanyUses(t.Context(), scout.DateOf(time.Now(), tokyo), tokyo, ids)
	require.NoError(t, err)
	var got []string
	for _, c := range uses {
		got = append(got, fmt.Sprintf("%s %d %d", c.ParentID, c.DailyQuota.V, c.MonthlyQuota.V))
	}
	require.Equal(t, []string{"g 5 100", "g 10 100", " 0 0", " 0 0"}, got)
}

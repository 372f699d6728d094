package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/explain"
	"scoutmail/internal/relay/relaytest"
)

func TestACompanysMonthlyQuotaIsKeptShownAndExported(t *testing.T) {
	t.Parallel()
	s, _ := mailSite(t, 3, relaytest.Options{})
	today := todayAt(9)
	month, before := today.Month(), today.Month().Add(-1)
	s.importRows("companies", "company_id,name,parent_id,monthly_quota", "co0,Acme,group,1")
	s.importRows("history", "candidate_id,job_id,sent_at", "gone,j0,"+before.First().String())
	s.worker()
	s.mailOn(today, "morning")

	s.wantDecision("c2 j0", explain.EmployerQuota, "monthly quota of 1")
	require.Equal(t, [][]string{
		{before.String(), "co0", "Acme", "group", "", "1", ""},
		{month.String(), "co0", "Acme", "group", "1", "1", "0"},
	}, s.export("quotas", "--company", "co0"))

	_, _, console := s.serve()
	manager := s.signIn(console)
	manager.sees("/companies?name=acme", "Acme", "1 / 1", before.String())
	manager.sees("/company?id=co0", "of a monthly quota of 1", "Parent", before.String(), "j0")
}

package match_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/match/matchtest"
	"scoutmail/internal/scout"
)

func TestSharedAddressesBarelyGrowAPool(t *testing.T) {
	run, now := newRun()
	size := func(sharers int, block bool) int {
		m := &matchtest.Market{Jobs: []scout.Job{{ID: "j", CompanyID: "a", Title: "Buyer"}}}
		for i := range 2000 {
			c := scout.Candidate{ID: fmt.Sprint(i), Email: fmt.Sprint(i/sharers, "@mail.example"), ConsentedAt: now}
			if block {
				c.BlockedCompanies = []string{c.ID}
				who := scout.Subject{CandidateID: c.ID}
				m.Exclusions = append(m.Exclusions, scout.Exclusion{Subject: who, JobID: c.ID})
			}
			m.Candidates = append(m.Candidates, c)
		}
		pool, _, err := m.Build(run)
		must(t, err)
		encoded, err := pool.Encode()
		must(t, err)
		return len(encoded)
	}
	require.Less(t, size(scout.MaxSharers, false)-size(1, false), 2000*10)
	require.Less(t, size(2000, true)-size(1, true), 2000*10, "a placeholder spreads no block")
}

package ledger

import (
	"context"
	"time"

	"scoutmail/internal/store/sqldb"
)

// DomainRatesSpent returns the time up to which all workers together have spent the rate of each of some domains.
// The caller holds the ledger's lock.
func (s *Store) DomainRatesSpent(ctx context.Context, domains []string) (map[string]time.Time, error) {
	if len(domains) == 0 {
		return nil, nil
	}
	type rate struct {
		Domain  string    `db:"domain"`
		SpentTo time.Time `db:"spent_to"`
	}
	spent := map[string]time.Time{}
	err := sqldb.Each(ctx, s.db, func(r rate) { spent[r.Domain] = r.SpentTo },
		`SELECT domain, spent_to FROM domain_rates WHERE domain IN (?)`, domains)
	return spent, err
}

// SpendDomainRates records the time up to which the rate of each of some domains is spent.
func (s *Store) SpendDomainRates(ctx context.Context, spent map[string]time.Time) error {
	save := sqldb.NewBulk(ctx, s.db, `INSERT INTO domain_rates (domain, spent_to)`,
		`AS new ON DUPLICATE KEY UPDATE spent_to = new.spent_to`)
	for domain, to := range spent {
		save.Add(domain, sqldb.TimeValue(to))
	}
	return save.Flush()
}

package importer

import (
	"cmp"
	"context"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/history"
)

// The rows here only ever add to what is known, so the same one may come any number of times.

func importOptOuts(ctx context.Context, s *session) error {
	return loadFacts(ctx, s, &optOutSchema, func(rows []*row[scout.OptOut]) (int, int, error) {
		if err := holdOptedOut(ctx, s, rows); err != nil {
			return 0, 0, err
		}
		optOuts := validValues(rows)
		for i := range optOuts {
			optOuts[i].Reason = cmp.Or(optOuts[i].Reason, scout.Unsubscribe)
		}
		added, err := s.db.Consent.ImportOptOuts(ctx, s.mode, optOuts)
		return added, len(optOuts) - added, err
	})
}

func importExclusions(ctx context.Context, s *session) error {
	return loadFacts(ctx, s, &exclusionSchema, func(rows []*row[scout.Exclusion]) (int, int, error) {
		if err := holdExcluded(ctx, s, rows); err != nil {
			return 0, 0, err
		}
		exclusions := validValues(rows)
		var blocks []string
		for _, e := range exclusions {
			blocks = append(blocks, e.CompanyID)
		}
		if err := s.countUnmatched(ctx, blocks); err != nil {
			return 0, 0, err
		}
		added, err := s.db.Consent.ImportExclusions(ctx, s.mode, exclusions)
		return added, len(exclusions) - added, err
	})
}

func importHistory(ctx context.Context, s *session) error {
	loader := s.db.History.LoadHistory(s.mode, history.Buffer)
	err := loadFacts(ctx, s, &historySchema, func(rows []*row[scout.PastMail]) (int, int, error) {
		return loader.Add(ctx, validValues(rows))
	})
	// Rows read before a fault in the input are kept, as for every other kind.
	added, known, flushErr := loader.Flush(ctx)
	s.summary.Added += added
	s.summary.Unchanged += known
	return cmp.Or(err, flushErr)
}

func loadFacts[R any](
	ctx context.Context, s *session, schema *schema[R], write func([]*row[R]) (added, known int, err error),
) error {
	return load(ctx, s, schema, func(rows []*row[R]) error {
		added, known, err := write(rows)
		if err == nil {
			s.summary.Added += added
			s.summary.Unchanged += known
		}
		return err
	})
}

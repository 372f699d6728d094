package importer

import (
	"context"
	"fmt"
	"slices"
)

// warningOfTwins adds a warning to an import that brings a second spelling of a company's id.
func warningOfTwins(run func(context.Context, *session) error) func(context.Context, *session) error {
	return func(ctx context.Context, s *session) error {
		before, err := s.db.Companies.Twins(ctx)
		if err != nil {
			return err
		}
		if err := run(ctx, s); err != nil {
			return err
		}
		twins, err := s.db.Companies.Twins(ctx)
		twins = slices.DeleteFunc(twins, func(id string) bool {
			_, known := slices.BinarySearch(before, id)
			return known
		})
		if len(twins) > 0 {
			s.summary.Warnings = append(s.summary.Warnings, fmt.Sprintf("%d company ids, such as %q, differ from "+
				"another only in case or width; a block covers both, but each has its own quotas, stop and results",
				len(twins), twins[0]))
		}
		return err
	}
}

package importer

import (
	"context"
	"errors"
	"fmt"
	"math"

	"scoutmail/internal/scout"
)

// The files here are read whole for one command, and not stored row by row, so one bad row refuses the file.

// Outcome is a row of what another batch found or sent: a pair, or a job and the size of its audience.
type Outcome struct {
	JobID, CandidateID string
	Matched            scout.Opt[int]
	// Day is that of sent_at.
	Day scout.Opt[scout.Date]
}

var oldBatchSchema = schema[Outcome]{
	keys: [][]string{{"job_id"}, {"candidate_id", "matched"}},
	fields: []field[Outcome]{{
		"job_id", scout.JobIDAliases,
		into(reference, func(o *Outcome) *string { return &o.JobID }, parseID),
	}, {
		"candidate_id", scout.CandidateIDAliases,
		into(reference, func(o *Outcome) *string { return &o.CandidateID }, parseID),
	}, {
		"matched", "対象者数 該当者数",
		into(quantity, func(o *Outcome) *scout.Opt[int] { return &o.Matched }, countWith(math.MaxInt32)),
	}, {
		"sent_at", "date 送信日 送信日時 配信日 配信日時",
		into(instant, func(o *Outcome) *scout.Opt[scout.Date] { return &o.Day }, parseOptionalDay),
	}},
}

func parseOptionalDay(in input) (scout.Opt[scout.Date], error) {
	day, err := parseDay(in)
	return scout.Some(day), err
}

// EachOutcome visits the rows of another batch's audiences or sends.
func EachOutcome(ctx context.Context, source Source, options Options, visit func(Outcome) error) error {
	return readWhole(ctx, source, options, &oldBatchSchema, visit)
}

var cohortSchema = schema[string]{
	keys: [][]string{{"candidate_id"}},
	fields: []field[string]{{
		"candidate_id", "id " + scout.CandidateIDAliases,
		into(reference, func(id *string) *string { return id }, parseID),
	}},
}

// ReadCohort returns the candidate ids of a file, which must have some.
func ReadCohort(ctx context.Context, source Source, options Options) (ids []string, err error) {
	err = readWhole(ctx, source, options, &cohortSchema, func(id string) error {
		ids = append(ids, id)
		return nil
	})
	if err == nil && len(ids) == 0 {
		err = fmt.Errorf("%s names no candidate", source.Name)
	}
	return ids, err
}

func readWhole[R any](
	ctx context.Context, source Source, options Options, schema *schema[R], visit func(R) error,
) error {
	var problem error
	err := eachBatch(ctx, source, options, schema, func(b batch[R]) error {
		for _, r := range b.rows {
			if r.fault == nil {
				r.fault = visit(r.values)
			}
			if r.fault != nil {
				problem = errors.New(Problem{Source: source.Name, Line: r.Line, Cause: r.fault}.String())
				return problem
			}
		}
		return nil
	})
	if err != nil && problem == nil {
		return fmt.Errorf("%s: %w", source.Name, err)
	}
	return err
}

package results

import (
	"context"
	"math"
	"slices"
	"time"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/forgotten"
	"scoutmail/internal/store/imports"
	"scoutmail/internal/store/records"
	"scoutmail/internal/store/sqldb"
)

// Identity is the ids that a pair's numbers stand for.
type Identity struct {
	CandidateID, JobID string
	Forgotten          bool
}

// Identify returns the ids of those pairs whose numbers are both in use.
func (s *Store) Identify(ctx context.Context, pairs []scout.Pair) (map[scout.Pair]Identity, error) {
	if len(pairs) == 0 {
		return nil, nil
	}
	candidates, jobs := numbersOf(pairs, func(p scout.Pair) scout.Pair { return p })
	candidateIDs, err := s.idsOf(ctx, records.CandidateTable.IDs, candidates)
	if err != nil {
		return nil, err
	}
	jobIDs, err := s.idsOf(ctx, records.JobTable.IDs, jobs)
	if err != nil {
		return nil, err
	}
	gone, err := forgotten.Between(ctx, s.db, 0, math.MaxUint32)
	known := map[scout.Pair]Identity{}
	for _, pair := range pairs {
		if who, job := candidateIDs[pair.Candidate], jobIDs[pair.Job]; who != "" && job != "" {
			known[pair] = Identity{CandidateID: who, JobID: job, Forgotten: gone[pair.Candidate]}
		}
	}
	return known, err
}

func numbersOf[T any](items []T, pairOf func(T) scout.Pair) (candidates []scout.CandidateNum, jobs []scout.JobNum) {
	for _, item := range items {
		candidates = append(candidates, pairOf(item).Candidate)
		jobs = append(jobs, pairOf(item).Job)
	}
	return candidates, jobs
}

func (s *Store) idsOf(ctx context.Context, table string, nums []uint32) (map[uint32]string, error) {
	type row struct {
		Num uint32 `db:"num"`
		ID  string `db:"id"`
	}
	ids := map[uint32]string{}
	for page := range slices.Chunk(nums, sqldb.BatchRows) {
		query := `SELECT num, id FROM ` + table + ` WHERE num IN (?)`
		if err := sqldb.Each(ctx, s.db, func(r row) { ids[r.Num] = r.ID }, query, page); err != nil {
			return nil, err
		}
	}
	return ids, nil
}

// Pairs returns the numbers of some candidates and jobs. An id that is not known yet gets one, so that an application
// binds when its record arrives.
func (s *Store) Pairs(ctx context.Context, mode imports.Mode, candidateIDs, jobIDs []string) ([]scout.Pair, error) {
	number := func(table string, ids []string) ([]uint32, error) {
		return (&records.Numbering{Table: table}).Numbers(ctx, records.New(s.db), mode, ids)
	}
	candidates, err := number(records.CandidateTable.IDs, candidateIDs)
	if err != nil {
		return nil, err
	}
	jobs, err := number(records.JobTable.IDs, jobIDs)
	pairs := make([]scout.Pair, len(jobs))
	for i := range pairs {
		pairs[i] = scout.Pair{Candidate: candidates[i], Job: jobs[i]}
	}
	return pairs, err
}

// outcomeKey identifies a row of outcomes.
type outcomeKey struct {
	Candidate scout.CandidateNum `db:"candidate"`
	Job       scout.JobNum       `db:"job"`
	Kind      scout.ResponseKind `db:"kind"`
	At        time.Time          `db:"at"`
}

func keyOf(r scout.Response) outcomeKey {
	return outcomeKey{r.Candidate, r.Job, r.Kind, r.At.UTC().Truncate(time.Second)}
}

// Add stores the new ones of a batch of responses, and counts them. It leaves out those of forgotten people.
// Clicks and replies take no revision, because they are no reason to match again.
func (s *Store) Add(
	ctx context.Context, mode imports.Mode, zone *time.Location, batch []scout.Response,
) (added int, err error) {
	if len(batch) == 0 {
		return 0, nil
	}
	candidates, jobs := numbersOf(batch, func(r scout.Response) scout.Pair { return r.Pair })
	// The revision's lock keeps a request to forget from slipping in between the check and the insert.
	err = imports.ReviseIn(ctx, s.db, mode, func(db *sqldb.DB, next int64) (bool, error) {
		gone, err := forgotten.Between(ctx, db, 0, math.MaxUint32)
		if err != nil {
			return false, err
		}
		// The + 0 keeps MySQL from looking up every combination of the two lists.
		known := map[outcomeKey]bool{}
		if err := sqldb.Each(ctx, db, func(key outcomeKey) { known[key] = true }, `SELECT candidate, job, kind, at
			FROM outcomes WHERE candidate IN (?) AND job + 0 IN (?)`, candidates, jobs); err != nil {
			return false, err
		}
		added = 0
		settles := false
		insert := sqldb.NewBulk(ctx, db,
			`INSERT INTO outcomes (candidate, job, kind, at, day, named_slot, revision)`, ``)
		for _, r := range batch {
			if key := keyOf(r); !known[key] && !gone[r.Candidate] {
				known[key] = true
				added++
				settles = settles || r.Kind == scout.Apply || r.Kind == scout.Dismiss
				day := scout.DateOf(r.At, zone).String()
				insert.Add(key.Candidate, key.Job, string(key.Kind), key.At, day, r.Slot, next)
			}
		}
		return settles, insert.Flush()
	})
	return added, err
}

// Responsiveness sums up the responses of those candidates who have any, in one query. The latest time leaves out
// what is dated after until. A job is settled whatever the date.
func (s *Store) Responsiveness(
	ctx context.Context, candidates []scout.CandidateNum, until time.Time,
) (map[scout.CandidateNum]scout.Responsiveness, error) {
	if len(candidates) == 0 {
		return nil, nil
	}
	people := map[scout.CandidateNum]scout.Responsiveness{}
	add := func(o outcomeKey) {
		person := people[o.Candidate]
		if o.Kind != scout.Dismiss && o.At.After(person.LastInterest) && !o.At.After(until) {
			person.LastInterest = o.At
		}
		if o.Kind == scout.Apply || o.Kind == scout.Dismiss && person.Settled[o.Job] == "" {
			if person.Settled == nil {
				person.Settled = map[scout.JobNum]scout.ResponseKind{}
			}
			person.Settled[o.Job] = o.Kind
		}
		people[o.Candidate] = person
	}
	among := sqldb.Among("candidate", candidates)
	err := sqldb.Each(ctx, s.db, add,
		`SELECT candidate, job, kind, at FROM outcomes WHERE job <> 0 AND `+among.Text, among.Args...)
	return people, err
}

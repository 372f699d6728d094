package explain

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
)

// comparePage is how many jobs, or candidates, are fetched at a time.
const comparePage = 1000

// Side says which batch alone has a pair.
type Side string

// The batch that is being replaced, and this one.
const (
	OldBatch Side = "old"
	NewBatch Side = "new"
)

// What a comparison says besides a pair's outcomes. For an ineligible pair it names the first rule that fails.
const (
	NotImported Outcome = "not_imported"
	Eligible    Outcome = "eligible"
	Chosen      Outcome = "chosen"
	Size        Outcome = "size"
)

// Difference is a pair that only one batch has or, with no candidate, a job whose audience is larger in one.
type Difference struct {
	JobID, CandidateID string
	OnlyIn             Side
	Decision
}

// Comparison holds another batch's results, at a bit or two a pair, against a run.
type Comparison struct {
	explainer    *Explainer
	run          *scout.Run
	candidateIDs []string
	numbers      map[string]scout.CandidateNum
	old          map[string]*oldJob
	// records caches candidates without their resumes, and has nil for one that the run lacks.
	records map[scout.CandidateNum]*scout.CandidateVersion
	// Same counts the pairs, or sizes, on which both agree.
	Same int
}

type oldJob struct {
	members *roaring.Bitmap
	// unknownIDs are ids that no candidate has.
	unknownIDs []string
	size       scout.Opt[int]
}

// Compare starts a comparison with a published run.
func (e *Explainer) Compare(ctx context.Context, run *scout.Run) (*Comparison, error) {
	ids, err := e.store.Records.CandidateIDs(ctx)
	c := &Comparison{
		explainer: e, run: run, candidateIDs: ids, numbers: make(map[string]scout.CandidateNum, len(ids)),
		old: map[string]*oldJob{}, records: map[scout.CandidateNum]*scout.CandidateVersion{},
	}
	for num, id := range ids {
		c.numbers[id] = scout.CandidateNum(num)
	}
	return c, err
}

func (c *Comparison) job(id string) *oldJob {
	if c.old[id] == nil {
		c.old[strings.Clone(id)] = &oldJob{members: roaring.New()}
	}
	return c.old[id]
}

// AddPair notes a pair of the old batch's.
func (c *Comparison) AddPair(jobID, candidateID string) {
	job := c.job(jobID)
	if num, known := c.numbers[candidateID]; known {
		job.members.Add(num)
	} else {
		job.unknownIDs = append(job.unknownIDs, strings.Clone(candidateID))
	}
}

// AddSize notes how large the old batch found a job's audience.
func (c *Comparison) AddSize(jobID string, matched int) error {
	job := c.job(jobID)
	if job.size.Valid && job.size.V != matched {
		return errors.New("an earlier row gives this job another size")
	}
	job.size = scout.Some(matched)
	return nil
}

// Jobs counts the jobs that are compared.
func (c *Comparison) Jobs() int { return len(c.old) }

// eachJob visits the jobs in order of id. The subject is nil for a job that the run lacks, and has no funnel yet.
func (c *Comparison) eachJob(
	ctx context.Context, visit func(id string, s *subject) ([]Difference, error), emit func(Difference) error,
) error {
	ids, err := c.explainer.store.Records.JobIDs(ctx)
	if err != nil {
		return err
	}
	numbers := make(map[string]scout.JobNum, len(ids))
	for num, id := range ids {
		numbers[id] = scout.JobNum(num)
	}
	for page := range slices.Chunk(slices.Sorted(maps.Keys(c.old)), comparePage) {
		nums := make([]scout.JobNum, len(page))
		for i, id := range page {
			nums[i] = numbers[id]
		}
		subjects, err := c.explainer.subjects(ctx, c.run, nums)
		if err != nil {
			return err
		}
		for _, id := range page {
			found, err := visit(id, subjects[id])
			if err != nil {
				return err
			}
			slices.SortFunc(found, func(a, b Difference) int { return strings.Compare(a.CandidateID, b.CandidateID) })
			for _, difference := range slices.Compact(found) {
				if err := emit(difference); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

var (
	jobMissing       = Decision{NotImported, reason.Of(reason.JobNotInRun)}
	candidateMissing = Decision{NotImported, reason.Of(reason.CandidateNotInRun)}
)

// differences explains how one job's candidates differ. It runs the job's rules at most once.
func (c *Comparison) differences(ctx context.Context, id string, s *subject, ours *roaring.Bitmap,
	whyOurs func(scout.CandidateNum) Decision, whyNot func(*question) (Decision, error),
) (found []Difference, err error) {
	old := c.old[id]
	c.Same += int(old.members.AndCardinality(ours))
	for _, num := range roaring.AndNot(ours, old.members).ToArray() {
		found = append(found, Difference{id, c.candidateIDs[num], NewBatch, whyOurs(num)})
	}
	for _, unknownID := range old.unknownIDs {
		found = append(found, Difference{id, unknownID, OldBatch, candidateMissing})
	}
	missed := roaring.AndNot(old.members, ours).ToArray()
	if s != nil && len(missed) > 0 {
		if s.funnel == nil {
			s.funnel = s.scorer.Funnel(&s.job.Job)
		}
		if err := c.loadRecords(ctx, missed); err != nil {
			return nil, err
		}
	}
	for _, num := range missed {
		d := Difference{id, c.candidateIDs[num], OldBatch, jobMissing}
		if record := c.records[num]; s != nil && record == nil {
			d.Decision = candidateMissing
		} else if s != nil {
			if d.Decision, err = whyNot(s.questionOf(record)); err != nil {
				return nil, err
			}
		}
		found = append(found, d)
	}
	if s != nil {
		s.funnel = nil // A page of funnels would be hundreds of megabytes.
	}
	return found, nil
}

func (c *Comparison) loadRecords(ctx context.Context, nums []scout.CandidateNum) error {
	var missing []scout.CandidateNum
	for _, num := range nums {
		if _, loaded := c.records[num]; !loaded {
			c.records[num], missing = nil, append(missing, num)
		}
	}
	for page := range slices.Chunk(missing, comparePage) {
		records, err := c.explainer.store.Records.CandidatesAt(ctx, c.run.Revision, page)
		if err != nil {
			return err
		}
		for _, record := range records {
			record.Resume, c.records[record.Num] = "", record
		}
	}
	return nil
}

// firstFailure names an ineligible pair's outcome for its first failed rule, so that differences are counted by cause.
func (q *question) firstFailure() Decision {
	d := q.ineligible()
	i := slices.IndexFunc(q.pair.Rules, func(v Verdict) bool { return !v.Passed })
	if i >= 0 && d.Outcome == Ineligible {
		rule := q.pair.Rules[i].Rule
		d.Outcome, d.Detail = Outcome(rule), d.Detail.Because(q.asks(rule))
	}
	return d
}

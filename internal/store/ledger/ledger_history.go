package ledger

import (
	"context"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/history"
	"scoutmail/internal/store/records"
	"scoutmail/internal/store/sqldb"
)

// Cooling says what a mail of some day keeps out of a mail on date. A later day counts as within every cooldown.
type Cooling struct {
	date      scout.Date
	cooldowns scout.Cooldowns
}

// slotCooling goes by today if that is the earlier, so that a date in the future ends no cooldown.
func slotCooling(slot *scout.Slot, today scout.Date) Cooling {
	return Cooling{min(slot.Date, today), slot.Cooldowns}
}

func (c Cooling) Since() scout.Date {
	return min(c.cooldowns.PairsSince(c.date), c.cooldowns.EmployersSince(c.date))
}

func (c Cooling) coversPair(day scout.Date) bool { return day >= c.cooldowns.PairsSince(c.date) }

func (c Cooling) coversEmployer(day scout.Date) bool {
	return c.cooldowns.EmployerDays > 0 && day >= c.cooldowns.EmployersSince(c.date)
}

// offers lists, by candidate, the mails that the candidate's history bears on: those to their address.
type offers map[scout.CandidateNum][]*scout.PlannedMail

// markCooled adds to cooled the offered jobs that the blocks selected by a further condition put in cooldown.
func (s *Store) markCooled(ctx context.Context, cooled map[scout.Pair]bool, c Cooling, offered offers, jobs map[scout.JobNum]*scout.Job,
	and string, args ...any) error {
	if len(offered) == 0 {
		return nil
	}
	return history.New(s.db).EachBlock(ctx, func(block scout.HistoryBlock) {
		pairs, employers := c.coversPair(block.Day), c.coversEmployer(block.Day)
		for mailed, candidates := range block.Pairs.Jobs() {
			past := jobs[mailed]
			for candidate := range candidates.All() {
				for _, mail := range offered[candidate] {
					for _, offer := range mail.Jobs {
						if pairs && offer.Job == mailed || employers && sameEmployer(past, jobs[offer.Job]) {
							cooled[scout.Pair{Job: offer.Job, Candidate: mail.Candidate}] = true
						}
					}
				}
			}
		}
	}, `WHERE day >= ? `+and, append([]any{c.Since().String()}, args...)...)
}

func sameEmployer(a, b *scout.Job) bool { return a != nil && b != nil && a.CompanyID == b.CompanyID }

// imported is what imported history, up to a revision, means for a planned slot.
type imported struct {
	revision int64
	// mails counts toward the day's quotas.
	mails map[scout.JobNum]int
	// cooled holds planned jobs and spares that history imported after the plan has put in cooldown.
	cooled map[scout.Pair]bool
}

const importedAfter = `EXISTS (SELECT 1 FROM history_blocks FORCE INDEX (by_revision) WHERE revision > ? AND slot_id IS NULL)`

// loadImported may take seconds, so it runs outside any transaction.
func (s *Store) loadImported(ctx context.Context, slot *scout.Slot, today scout.Date) (*imported, error) {
	found, late := &imported{cooled: map[scout.Pair]bool{}}, false
	err := s.db.QueryRowContext(ctx, `SELECT current, `+importedAfter+` FROM revisions WHERE id = 1`, slot.Revision).Scan(&found.revision, &late)
	if err != nil {
		return nil, err
	}
	if found.mails, err = history.New(s.db).ImportedMails(ctx, slot.Date, found.revision); err != nil || !late {
		return found, err
	}
	jobs, err := records.JobTerms(ctx, s.db, ``)
	if err != nil {
		return nil, err
	}
	offered := offers{}
	if err := sqldb.EachRow(ctx, s.db, func(rows *sqlx.Rows) error {
		var (
			member scout.CandidateNum
			mail   scout.PlannedMail
		)
		err := rows.Scan(&member, &mail.Candidate, (*sqldb.JobsColumn)(&mail.Jobs))
		offered[member] = append(offered[member], &mail)
		return err
	}, `SELECT c.num, d.candidate, CONCAT(d.jobs, d.spares) FROM deliveries d JOIN candidates c ON c.address = d.address
		WHERE d.slot_id = ? AND d.state <> 'sent'`, slot.ID); err != nil {
		return nil, err
	}
	return found, s.markCooled(ctx, found.cooled, slotCooling(slot, today), offered, jobs,
		`AND slot_id IS NULL `+inGap, slot.Revision, found.revision, found.revision)
}

// CooledByImports returns those of some pairs that history imported after a run, up to a revision, puts in cooldown on a date.
func (s *Store) CooledByImports(ctx context.Context, run *scout.Run, date scout.Date, revision int64, pairs []scout.Pair) (map[scout.Pair]bool, error) {
	var late bool
	if err := s.db.GetContext(ctx, &late, `SELECT `+importedAfter, run.Revision); err != nil || !late {
		return nil, err
	}
	jobs, err := records.New(s.db).AllJobTerms(ctx)
	if err != nil {
		return nil, err
	}
	cooled, offered := map[scout.Pair]bool{}, offers{}
	for _, pair := range pairs {
		offered[pair.Candidate] = append(offered[pair.Candidate], &scout.PlannedMail{Candidate: pair.Candidate, Jobs: []scout.ScoredJob{{Job: pair.Job}}})
	}
	return cooled, s.markCooled(ctx, cooled, Cooling{date, run.Settings.Cooldowns}, offered, jobs,
		`AND slot_id IS NULL `+inGap, run.Revision, revision, revision)
}

// pastMail is a job that another slot has mailed, or may have.
type pastMail struct {
	day scout.Date
	job scout.JobNum
}

// unseenMails returns, by candidate, what other slots have mailed that the slot's plan may not have known of.
// Usually no slot has, and so the ledger's length does not matter.
func unseenMails(ctx context.Context, tx *sqldb.DB, slot *scout.Slot, candidates []scout.CandidateNum) (map[scout.CandidateNum][]pastMail, error) {
	slots, err := sqldb.Column[int64](ctx, tx, `SELECT id FROM slots WHERE id <> ? AND (changes <> folded_changes OR folded_revision > ?)`,
		slot.ID, slot.Revision)
	if err != nil || len(slots) == 0 || len(candidates) == 0 {
		return nil, err
	}
	past := map[scout.CandidateNum][]pastMail{}
	err = eachCounted(ctx, tx, func(day scout.Date, pair scout.Pair) {
		past[pair.Candidate] = append(past[pair.Candidate], pastMail{day, pair.Job})
	}, `slot_id IN (?) AND candidate IN (?)`, slots, candidates)
	return past, err
}

// eachCounted visits the pairs that some rows of deliveries have mailed, or may have. It may repeat one.
func eachCounted(ctx context.Context, db *sqldb.DB, visit func(day scout.Date, pair scout.Pair), where string, args ...any) error {
	return sqldb.EachRowIn(ctx, db, func(rows *sqlx.Rows) error {
		var (
			day       scout.Date
			candidate scout.CandidateNum
			jobs      sqldb.JobsColumn
		)
		err := rows.Scan((*sqldb.DateColumn)(&day), &candidate, &jobs)
		for _, job := range jobs {
			visit(day, scout.Pair{Job: job.Job, Candidate: candidate})
		}
		return err
	}, `SELECT `+mailedOn+`, candidate, `+countedJobs+` FROM deliveries d FORCE INDEX (PRIMARY) WHERE `+where, args...)
}

package retention

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/companies"
	"scoutmail/internal/store/forgotten"
	"scoutmail/internal/store/history"
	"scoutmail/internal/store/imports"
	"scoutmail/internal/store/kept"
	"scoutmail/internal/store/ledger"
	"scoutmail/internal/store/results"
	"scoutmail/internal/store/sqldb"
)

// reportTables hold what the relay and other servers have said about a mail.
var reportTables = []string{"mail_reports", "relay_ids"}

// EraseRecords removes forgotten candidates from all but the runs and their keyword sets. It rewrites each packed row
// once, however many of them it holds. No match that has them may be running.
func (s *Store) EraseRecords(ctx context.Context, nums ...scout.CandidateNum) error {
	// The command that forgot them may have lacked the secret, and left plain hashes. Erasing needs no key.
	if err := forgotten.New(s.db).SealKey(ctx); err != nil && !errors.Is(err, forgotten.ErrNoKey) {
		return err
	}
	// What is not in the totals yet could never be counted afterwards.
	if err := results.New(s.db).Update(ctx); err != nil {
		return err
	}
	for page := range slices.Chunk(nums, peoplePage) {
		if err := s.eraseNames(ctx, page); err != nil {
			return err
		}
		if err := s.eraseMails(ctx, page); err != nil {
			return err
		}
	}
	gone := roaring.BitmapOf(nums...)
	if err := results.New(s.db).EraseCounted(ctx, gone); err != nil {
		return err
	}
	if err := ledger.New(s.db).EraseDecisions(ctx, gone); err != nil {
		return err
	}
	return history.WithTrial(s.db).Erase(ctx, gone)
}

// eraseMails leaves only each mail's state. A mail in flight keeps its claim, so that its result is still counted.
func (s *Store) eraseMails(ctx context.Context, nums []scout.CandidateNum) error {
	var slots []int64
	// The lock waits for a plan that is being saved with these candidates in it. Later ones leave them out.
	err := s.db.InLedger(ctx, func(tx *sqldb.DB) (err error) {
		if slots, err = sqldb.Select[int64](ctx, tx, `SELECT id FROM slots`); err != nil {
			return err
		}
		return sqldb.ExecIn(ctx, tx, `DELETE FROM participants WHERE candidate IN (?)`, nums)
	})
	if err != nil {
		return err
	}
	const theirs = ` WHERE slot_id = ? AND candidate IN (?)`
	why := reason.Of(reason.Forgotten)
	for _, slot := range slots {
		if err := s.db.InLedger(ctx, func(tx *sqldb.DB) error {
			for _, table := range reportTables {
				if err := sqldb.ExecIn(ctx, tx, `DELETE FROM `+table+theirs, slot, nums); err != nil {
					return err
				}
			}
			return sqldb.ExecIn(ctx, tx, `UPDATE deliveries SET address = `+placeholderOf("candidate")+`, jobs = '',
				spares = '', doubted = '', spread = '', dropped = NULL, candidate_revision = 0, arm = '',
				state = IF(state = 'pending', 'suppressed', state),
				reason = IF(state = 'sent', '', ?), cause = IF(state = 'sent', '', ?)`+theirs,
				why.String(), why, slot, nums)
		}); err != nil {
			return err
		}
	}
	// In an experiment, those who shared their address are counted under the lowest number there.
	return sqldb.ExecIn(ctx, s.db, `UPDATE participants p JOIN (
			SELECT trial, experiment, person, MIN(candidate) AS lowest FROM participants WHERE person IN (?)
			GROUP BY trial, experiment, person) sharers USING (trial, experiment, person)
		SET p.person = sharers.lowest`, nums)
}

// eraseNames is one transaction, because the ids are how the rest is found.
func (s *Store) eraseNames(ctx context.Context, nums []scout.CandidateNum) error {
	return s.db.Revise(ctx, func(tx *sqldb.DB, _ int64) (bool, error) {
		named, err := sqldb.Select[string](ctx, tx,
			`SELECT id FROM candidates WHERE num IN (?) AND id <> `+placeholderOf("num"), nums)
		if err != nil || len(named) == 0 {
			return false, err
		}
		people, err := peopleOf(ctx, tx, named)
		if err != nil {
			return false, err
		}
		ids, addresses := namesOf(slices.Collect(maps.Values(people)))
		blocks, err := companies.StoredBlocks(ctx, tx, `WHERE num IN (?)`, `WHERE `+aboutPerson, nums, ids, addresses)
		if err != nil {
			return false, err
		}
		statements := []sqldb.Statement{
			sqldb.Stmt(`DELETE FROM candidate_versions WHERE num IN (?)`, nums),
			kept.DeleteNaming(addresses),
			imports.DeleteQuotingFailures,
			sqldb.Stmt(`DELETE FROM consents WHERE num IN (?)`, nums),
			sqldb.Stmt(`DELETE FROM outcomes WHERE candidate IN (?)`, nums),
			sqldb.Stmt(`DELETE FROM link_visits WHERE candidate IN (?)`, nums),
			sqldb.Stmt(`DELETE m FROM (SELECT DISTINCT trial, slot_id FROM shadow_mails) s STRAIGHT_JOIN shadow_mails m
				ON m.trial = s.trial AND m.slot_id = s.slot_id AND m.candidate IN (?)`, nums),
			sqldb.Stmt(`DELETE FROM cohort_members WHERE candidate_id IN (?)`, ids),
			sqldb.Stmt(`UPDATE audit_log SET candidate_id = '', address = '', object = '', note = ''
				WHERE `+aboutPerson, ids, addresses),
			sqldb.Stmt(`UPDATE candidates SET id = `+placeholderOf("num")+`, address = '', address_forgotten = FALSE,
				search_key = '' WHERE num IN (?)`, nums),
		}
		for _, table := range subjectTables {
			statements = append(statements, sqldb.Stmt(`DELETE FROM `+table+` WHERE `+aboutPerson, ids, addresses))
		}
		if err := sqldb.ExecAll(ctx, tx, statements...); err != nil {
			return false, err
		}
		return true, companies.DropUnusedBlocks(ctx, tx, blocks)
	})
}

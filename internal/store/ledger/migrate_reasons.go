package ledger

import (
	"context"
	"strings"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// storedSentences are the reasons without values that were stored as English sentences.
var storedSentences = map[string]reason.Code{
	"the candidate was removed, or has a new address":               reason.Removed,
	"someone with this address was forgotten":                       reason.AddressForgotten,
	"the candidate was forgotten":                                   reason.Forgotten,
	"no consent":                                                    reason.NoConsent,
	"opted out: unsubscribe":                                        reason.Unsubscribed,
	"opted out: bounce":                                             reason.Bounced,
	"opted out: complaint":                                          reason.Complained,
	"the candidate takes one mail a day, and has had it":            reason.OneADay,
	"not on the allowlist":                                          reason.NotAllowed,
	"outside the cohort":                                            reason.OutsideCohort,
	"the daily cap is reached":                                      reason.DailyCap,
	"the slot was cancelled":                                        reason.SlotCancelled,
	"the slot's time ran out":                                       reason.RanOut,
	"the slot's time ran out while it was paused":                   reason.RanOutPaused,
	"the slot's time ran out while it was held":                     reason.RanOutHeld,
	"the slot ended while a frozen worker held the mail":            reason.EndedWhileFrozen,
	"the worker stopped or froze before it recorded a result":       reason.WorkerLost,
	"it may have gone out before MySQL was restored":                reason.MaybeSentBeforeRestore,
	"an operator paused it":                                         reason.OperatorPaused,
	"its time ran out before the match was published":               reason.MatchTooLate,
	"it was cancelled before any mail went, and may have been held": reason.MayHaveBeenHeld,
}

// reasonOfSentence returns a reason that reads as the sentence does.
func reasonOfSentence(sentence string) reason.Reason {
	if reply, refused := strings.CutPrefix(sentence, "refused: "); refused {
		return reason.Reason{Code: reason.Refused, Text: reply}
	}
	if code, known := storedSentences[sentence]; known {
		return reason.Of(code)
	}
	return reason.Quote(sentence)
}

// CodeReasons is a migration: it gives codes to the reasons that are stored as sentences.
// It is safe to repeat.
func (s *Store) CodeReasons(ctx context.Context) error {
	columns := []struct{ table, name string }{{"slots", "reason"}, {"slots", "hold"}, {"shadow_slots", "note"}}
	for _, column := range columns {
		if err := s.codeColumn(ctx, column.table, column.name); err != nil {
			return err
		}
	}
	slots, err := sqldb.Select[int64](ctx, s.db, `SELECT id FROM slots`)
	if err != nil {
		return err
	}
	for _, slot := range slots {
		if err := s.codeMails(ctx, slot); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) codeColumn(ctx context.Context, table, column string) error {
	uncoded := ` WHERE ` + column + ` <> '' AND ` + column + ` NOT LIKE '{"code":%'`
	sentences, err := sqldb.Select[string](ctx, s.db, `SELECT DISTINCT `+column+` FROM `+table+uncoded)
	if err != nil {
		return err
	}
	update := `UPDATE ` + table + ` SET ` + column + ` = ? WHERE ` + column + ` = ?`
	for _, sentence := range sentences {
		if err := sqldb.ExecIn(ctx, s.db, update, reasonOfSentence(sentence), sentence); err != nil {
			return err
		}
	}
	return nil
}

type uncodedMail struct {
	Candidate scout.CandidateNum `db:"candidate"`
	Sentence  string             `db:"reason"`
}

// codeMails works through a slot a page at a time, so that neither memory nor a transaction grows with the slot.
func (s *Store) codeMails(ctx context.Context, slot int64) error {
	for first := scout.CandidateNum(0); ; {
		var page []uncodedMail
		err := s.db.InTx(ctx, func(tx *sqldb.DB) (err error) {
			page, err = codePage(ctx, tx, slot, first)
			return err
		})
		if err != nil || len(page) < sqldb.PageRows {
			return err
		}
		first = page[len(page)-1].Candidate + 1
	}
}

func codePage(ctx context.Context, tx *sqldb.DB, slot int64, first scout.CandidateNum) ([]uncodedMail, error) {
	page, err := sqldb.Select[uncodedMail](ctx, tx, `SELECT candidate, reason FROM deliveries FORCE INDEX (PRIMARY)
		WHERE slot_id = ? AND candidate >= ? AND reason <> '' AND cause = '' ORDER BY candidate LIMIT ? FOR UPDATE`,
		slot, first, sqldb.PageRows)
	if err != nil {
		return nil, err
	}
	// The rows are locked, so none can be pruned meanwhile and this inserts nothing.
	// Naming changed_at keeps MySQL from setting it to now.
	update := sqldb.NewBulk(ctx, tx, `INSERT INTO deliveries (slot_id, candidate, address, jobs, spares, cause)`,
		`AS new ON DUPLICATE KEY UPDATE cause = new.cause, changed_at = deliveries.changed_at`)
	for _, mail := range page {
		update.Add(slot, mail.Candidate, "", "", "", reasonOfSentence(mail.Sentence).Stored())
	}
	return page, update.Flush()
}

package ledger

import (
	"context"
	"strings"

	"scoutmail/internal/reason"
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
func (s *Store) CodeReasons(ctx context.Context) error {
	for _, at := range []struct{ table, column string }{{"slots", "reason"}, {"slots", "hold"}, {"shadow_slots", "note"}} {
		uncoded := ` WHERE ` + at.column + ` <> '' AND ` + at.column + ` NOT LIKE '{"code":%'`
		sentences, err := sqldb.Column[string](ctx, s.db, `SELECT DISTINCT `+at.column+` FROM `+at.table+uncoded)
		if err != nil {
			return err
		}
		for _, sentence := range sentences {
			update := `UPDATE ` + at.table + ` SET ` + at.column + ` = ? WHERE ` + at.column + ` = ?`
			if err := sqldb.ExecIn(ctx, s.db, update, reasonOfSentence(sentence), sentence); err != nil {
				return err
			}
		}
	}
	slots, err := sqldb.Column[int64](ctx, s.db, `SELECT id FROM slots`)
	for i := 0; err == nil && i < len(slots); i++ {
		err = s.codeMailReasons(ctx, slots[i])
	}
	return err
}

func (s *Store) codeMailReasons(ctx context.Context, slot int64) error {
	type uncoded struct {
		Candidate uint32 `db:"candidate"`
		Sentence  string `db:"reason"`
	}
	mails, err := sqldb.Column[uncoded](ctx, s.db, `SELECT candidate, reason FROM deliveries FORCE INDEX (by_state)
		WHERE slot_id = ? AND state <> 'sent' AND reason <> '' AND cause = ''`, slot)
	if err != nil {
		return err
	}
	// Every row exists, so this only updates. Naming changed_at keeps it from moving.
	update := sqldb.NewBulk(ctx, s.db, `INSERT INTO deliveries (slot_id, candidate, address, jobs, spares, cause)`,
		`AS new ON DUPLICATE KEY UPDATE cause = new.cause, changed_at = deliveries.changed_at`)
	for _, mail := range mails {
		update.Add(slot, mail.Candidate, "", "", "", reasonOfSentence(mail.Sentence).Stored())
	}
	return update.Flush()
}

package optout

import (
	"context"
	"errors"
	"slices"

	"scoutmail/internal/bounce"
	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/store/consent"
	"scoutmail/internal/store/kept"
	"scoutmail/internal/store/ledger"
	"scoutmail/internal/store/sqldb"
)

// reportsPerCommit is how many reports one transaction stores.
const reportsPerCommit = 200

// Why a report suppressed nobody.
const (
	whyHarmless = "only hard bounces and complaints suppress"
	whyNoMail   = "it identifies no mail that was sent from here"
	whyRepeated = "it came before, and what it did has been lifted since"
)

// errTooEarly asks for a report again. Once its mail is recorded, so is the relay's id for it.
var errTooEarly = errors.New("the mail that the report names is still being sent")

// Verdict is what became of a report. It names nobody, so it may be logged.
type Verdict struct {
	Kind       scout.ReportKind `json:"kind"`
	Suppressed bool             `json:"suppressed"`
	// Recorded reports that the ledger has it beside its mail.
	Recorded bool `json:"-"`
	// Why says why nobody was suppressed.
	Why string `json:"why,omitempty"`
}

// Reports takes in bounces, complaints and other news of mail.
type Reports struct {
	Store  *store.Store
	Links  *Links
	Source consent.Source
	// Vouched means that a caller with the webhook's token wrote the reports, so the addresses in them are believed.
	Vouched bool
}

// TakeMessage takes in a returned message. It keeps one that reports a failure or a complaint about no known mail.
func (r Reports) TakeMessage(ctx context.Context, report bounce.Report, message []byte) (Verdict, error) {
	verdicts, err := r.Take(ctx, []bounce.Report{report})
	if err != nil {
		return Verdict{}, err
	}
	verdict := verdicts[0]
	if verdict.Why == whyNoMail && verdict.Kind != scout.Delivered {
		err = r.Keep(ctx, string(verdict.Kind)+": "+whyNoMail, message)
	}
	return verdict, err
}

// Keep stores a message for an operator to look at.
func (r Reports) Keep(ctx context.Context, why string, message []byte) error {
	addresses := bounce.Addresses(message[:min(len(message), kept.MaxBytes)])
	return r.Store.Kept.Keep(ctx, why, message, addresses)
}

// Take records reports about our mail, and stops mail where they call for it. It is safe to repeat after an error.
func (r Reports) Take(ctx context.Context, reports []bounce.Report) ([]Verdict, error) {
	// News of deliveries fills most of a batch. It goes last, so that running out of time delays no suppression.
	var urgent, deliveries []int
	for i, report := range reports {
		if report.Kind == scout.Delivered {
			deliveries = append(deliveries, i)
		} else {
			urgent = append(urgent, i)
		}
	}
	verdicts := make([]Verdict, len(reports))
	for page := range slices.Chunk(append(urgent, deliveries...), reportsPerCommit) {
		var records []ledger.Report
		for _, i := range page {
			verdict, record, err := r.judge(ctx, reports[i])
			if err != nil {
				return nil, err
			}
			if verdict.Recorded = record.Mail.SlotID != 0; verdict.Recorded {
				records = append(records, record)
			}
			verdicts[i] = verdict
		}
		// The record comes last, because a report that is recorded suppresses nobody when it is sent again.
		if err := r.Store.Ledger.RecordReports(ctx, records); err != nil {
			return nil, err
		}
	}
	return verdicts, nil
}

// judge stops mail if the report calls for it, and returns what the ledger is to record.
func (r Reports) judge(ctx context.Context, report bounce.Report) (Verdict, ledger.Report, error) {
	verdict := Verdict{Kind: report.Kind, Why: whyHarmless}
	if report.Kind == scout.NotAReport || report.Kind == scout.Delayed {
		return verdict, ledger.Report{}, nil
	}
	mail, err := r.findMail(ctx, report)
	if errors.Is(err, sqldb.ErrNotFound) {
		return Verdict{Kind: report.Kind, Why: whyNoMail}, ledger.Report{}, nil
	}
	record := ledger.Report{
		Mail: mail, Kind: report.Kind, Cause: reason.Code(report.Cause),
		Source: string(r.Source), Fingerprint: report.Fingerprint,
	}
	if err != nil || report.Kind.OptOut() == "" {
		return verdict, record, err
	}
	verdict.Why = ""
	if verdict.Suppressed, err = r.stopMail(ctx, record); !verdict.Suppressed {
		verdict.Why = whyRepeated
	}
	return verdict, record, err
}

// stopMail reports whether mail is stopped. A report that is sent again does not undo what was decided since.
func (r Reports) stopMail(ctx context.Context, record ledger.Report) (stopped bool, err error) {
	who, optOut := record.Mail.Subject, record.Kind.OptOut()
	switch repeated, err := r.Store.Ledger.HasReport(ctx, record); {
	case err != nil:
		return false, err
	case repeated:
		box, err := r.Store.Consent.Mailbox(ctx, who.Address)
		if err != nil {
			return false, err
		}
		return slices.ContainsFunc(box.OptOuts, func(o scout.OptOut) bool { return o.Reason == optOut }), nil
	case optOut == scout.Unsubscribe:
		return true, r.Store.Consent.Unsubscribe(ctx, who, r.Source)
	}
	return true, r.Store.Consent.Suppress(ctx, who, optOut, r.Source)
}

// findMail goes by the best evidence. Where that shows whom we mailed but not which mail it was, the result has only
// a Subject.
func (r Reports) findMail(ctx context.Context, report bounce.Report) (ledger.SentMail, error) {
	mail, notFound := r.Store.Ledger.MailByID(ctx, report.MailIDs, report.RelayIDs)
	if !errors.Is(notFound, sqldb.ErrNotFound) {
		return mail, notFound
	}
	for _, token := range report.Tokens {
		if t, err := r.Links.open(token); err == nil {
			return r.mailOfLink(ctx, t)
		}
	}
	if report.Recipient == "" {
		return mail, notFound
	}
	mail, err := r.Store.Ledger.RecentMail(ctx, report.Recipient, report.At)
	switch namesAnID := len(report.RelayIDs) > 0; {
	case err != nil:
		return mail, err
	case !r.Vouched && namesAnID && mail.State == ledger.Claimed:
		return mail, errTooEarly
	case !r.Vouched:
		return ledger.SentMail{}, notFound
	case report.Foreign, namesAnID && mail.HasRelayID:
		// The event is about other mail that the platform sends through the same provider.
		return ledger.SentMail{Subject: mail.Subject}, nil
	}
	return mail, nil
}

// mailOfLink also serves after the mail has been pruned.
func (r Reports) mailOfLink(ctx context.Context, t ticket) (ledger.SentMail, error) {
	who, err := subjectOf(ctx, r.Store, t)
	if err != nil {
		return ledger.SentMail{}, err
	}
	mail, err := r.Store.Ledger.MailWithJobs(ctx, t.candidate, t.address, t.jobs)
	if errors.Is(err, sqldb.ErrNotFound) {
		return ledger.SentMail{Subject: who}, nil
	}
	return mail, err
}

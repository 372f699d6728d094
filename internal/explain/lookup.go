package explain

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"scoutmail/internal/digest"
	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/store/ledger"
	"scoutmail/internal/store/sqldb"
)

// AddressReport is what support may need to know of an address.
type AddressReport struct {
	Address string `json:"address"`
	// CandidateIDs, OptOuts and Blocks are as they stand now.
	CandidateIDs []string `json:"candidate_ids"`
	OptOuts      []OptOut `json:"optouts"`
	Blocks       []string `json:"blocked_companies"`
	// Frequency is the limit in force, from their records or their choice. PausedUntil may be in the past.
	Frequency   scout.Frequency `json:"frequency"`
	PausedUntil scout.Date      `json:"paused_until,omitzero"`
	// Mails are newest first.
	Mails []Mail `json:"mails"`
}

// OptOut is an unsubscribe, a bounce or a complaint. Later consent may have lifted an unsubscribe.
type OptOut struct {
	Reason scout.OptOutReason `json:"reason"`
	At     time.Time          `json:"at"`
}

// Mail is a planned mail, as things stood when it was sent or stopped.
type Mail struct {
	scout.SlotKey
	MessageID   string              `json:"message_id"`
	State       scout.DeliveryState `json:"state"`
	Reason      reason.Reason       `json:"reason,omitzero"`
	At          time.Time           `json:"at"`
	Attempts    int                 `json:"attempts"`
	CandidateID string              `json:"candidate_id"`
	ConsentedAt time.Time           `json:"consented_at,omitzero"`
	Jobs        []MailedJob         `json:"jobs"`
}

// MailedJob is one job of a mail.
type MailedJob struct {
	ScoutID     string          `json:"scout_id"`
	JobID       string          `json:"job_id"`
	Title       string          `json:"title"`
	CompanyID   string          `json:"company_id"`
	CompanyName string          `json:"company_name"`
	Score       scout.Score     `json:"score"`
	Reasons     []reason.Reason `json:"reasons"`
	// Doubted reports that the job was only in an earlier attempt, which may have arrived.
	Doubted bool `json:"doubted,omitempty"`
}

// ErrLookup reports text that is neither an address nor a Message-ID.
var ErrLookup = errors.New("that is neither an address nor a Message-ID")

// Lookup finds the one mail with a Message-ID, or else all mail to an address. senderDomain ends the
// Message-IDs that it gives.
func Lookup(ctx context.Context, db *store.Store, text, senderDomain string) (*AddressReport, error) {
	text = strings.Trim(strings.TrimSpace(text), "<>")
	var mails []ledger.PastDelivery
	// Empty lists are not nil, so that their JSON is [].
	d := &AddressReport{Address: scout.Address(text), CandidateIDs: []string{}, OptOuts: []OptOut{}, Mails: []Mail{}}
	switch mail, err := db.Ledger.DeliveryOf(ctx, text); {
	case err == nil:
		d.Address, mails = mail.Address, append(mails, *mail)
	case !errors.Is(err, sqldb.ErrNotFound):
		return nil, err
	case scout.CheckEmail(d.Address) != nil:
		return nil, ErrLookup
	default:
		if mails, err = db.Ledger.DeliveriesTo(ctx, d.Address); err != nil {
			return nil, err
		}
	}
	catalogue, err := db.Catalogues.Current(ctx)
	if err != nil {
		return nil, err
	}
	for _, mail := range mails {
		d.Mails = append(d.Mails, describeMail(catalogue, mail, senderDomain))
	}
	box, err := db.Consent.Mailbox(ctx, d.Address)
	if err != nil {
		return nil, err
	}
	for _, c := range box.Current {
		d.CandidateIDs = append(d.CandidateIDs, c.ID)
	}
	for _, o := range box.OptOuts {
		d.OptOuts = append(d.OptOuts, OptOut{o.Reason, o.At})
	}
	d.Frequency, d.PausedUntil = cmp.Or(box.Frequency(), scout.EverySlot), box.Choice.PausedUntil
	d.Blocks = append([]string{}, slices.Compact(slices.Sorted(slices.Values(box.BlockedCompanies)))...)
	return d, nil
}

func describeMail(catalogue *scout.Catalogue, past ledger.PastDelivery, senderDomain string) Mail {
	mail := Mail{
		SlotKey: past.Slot.SlotKey, MessageID: past.Slot.MessageID(past.Candidate, senderDomain),
		State: past.State, Reason: past.Reason, At: past.ChangedAt, Attempts: past.Attempts,
		CandidateID: past.CandidateID,
	}
	if past.Recipient != nil {
		mail.ConsentedAt = past.Recipient.ConsentedAt
	}
	for i, offer := range slices.Concat(past.Jobs, past.Doubted) {
		job := MailedJob{ScoutID: past.Slot.ScoutID(past.Candidate, offer.Job), Score: offer.Score}
		job.Doubted = i >= len(past.Jobs)
		if job.Doubted && indexOfJob(past.Jobs, offer.Job) >= 0 {
			continue
		}
		if v := past.Versions[offer.Job]; v != nil {
			job.JobID, job.Title, job.CompanyID, job.CompanyName = v.ID, v.Title, v.CompanyID, v.CompanyName
			if past.Recipient != nil {
				job.Reasons = digest.Fits(catalogue, &past.Recipient.Candidate, &v.Job, past.Recipient.Locale)
			}
		}
		mail.Jobs = append(mail.Jobs, job)
	}
	return mail
}

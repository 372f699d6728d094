package optout

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/consent"
	"scoutmail/internal/store/imports"
)

func TestEachChoiceCanBeUndoneAndMadeAgain(t *testing.T) {
	w := newWorld(t)
	// With the platform's clock ahead, every unsubscribe is stored with the same time.
	w.ann.ConsentedAt = time.Now().Add(time.Hour)
	w.put(w.ann)
	link := w.link("ann")
	for _, choice := range []struct {
		choose, undo, chosen, undone string
		holds                        func(*scout.Mailbox) bool
	}{
		{"?do=unsubscribe", "?do=resubscribe", "You are unsubscribed", "You are subscribed",
			func(box *scout.Mailbox) bool { return len(box.OptOuts) > 0 }},
		{"?do=block&job=2", "?do=unblock&job=2", "The employer is blocked", "The employer is not blocked",
			func(box *scout.Mailbox) bool { return slices.Contains(box.BlockedCompanies, "co2") }},
		{"?do=one-a-day", "?do=every-mail", "at most one mail", "more than one mail",
			func(box *scout.Mailbox) bool { return box.Frequency() == scout.Daily }},
		{"?do=one-a-week", "?do=every-mail", "at most one mail a week", "more than one mail",
			func(box *scout.Mailbox) bool { return box.Frequency() == scout.Weekly }},
		{"?do=pause&days=30", "?do=resume", "Your mail is paused", "Your mail is not paused",
			func(box *scout.Mailbox) bool { return box.Choice.PausedUntil >= w.today()+29 }},
	} {
		for i := range 5 {
			form, says, chosen := choice.choose, choice.chosen, i%2 == 0
			if !chosen {
				form, says = choice.undo, choice.undone
			}
			before := w.revision()
			first, second := w.tap(link, form), w.tap(link, form)
			wantText(t, first, says)
			if first != second || w.revision() != before+1 || choice.holds(w.mailbox("ann")) != chosen {
				t.Fatalf("%s, posted twice in round %d, did not have one effect", form, i)
			}
		}
	}
	wantText(t, w.get(link), "?do=resubscribe", "?do=unblock&amp;job=2", "?do=every-mail", "?do=resume")
}

func TestAnUndoLeavesEarlierRevisionsAlone(t *testing.T) {
	w := newWorld(t)
	first := w.revision()
	for _, form := range []string{"?do=block&job=2", "?do=unblock&job=2", "?do=block&job=2", "?do=unblock&job=2"} {
		w.tap(w.link("ann"), form)
	}
	for i := range 5 {
		blocks := 0
		must(t, w.db.Consent.EachExclusion(t.Context(), first+int64(i), func(scout.Exclusion) { blocks++ }))
		if blocks != i%2 {
			t.Errorf("%d blocks after %d taps", blocks, i)
		}
	}
	must(t, w.db.Consent.EachBlock(t.Context(), func(n consent.Notice) error {
		t.Errorf("the export still has %v", n)
		return nil
	}))
}

func TestTheResultComesFromWhatIsStored(t *testing.T) {
	w := newWorld(t)
	for query, says := range map[string]string{
		"?done=unsubscribe": "You are subscribed",
		"?done=block&job=1": "not blocked",
		"?done=one-a-day":   "more than one",
	} {
		page := w.get(w.link("ann") + query)
		wantText(t, page, says)
		wantNoText(t, page, "<button")
	}
}

func TestAnUndoLiftsNothingFromElsewhere(t *testing.T) {
	ann := scout.Subject{CandidateID: "ann", Address: "ann@a.example"}
	staff := audit.Staff{Actor: "test"}
	w := newWorld(t)
	link := w.link("ann")
	resubscribe := func(says, bar string) {
		t.Helper()
		w.tap(link, "?do=unsubscribe")
		page := w.tap(link, "?do=resubscribe")
		wantText(t, page, says)
		wantNoText(t, page, "You are subscribed")
		w.wantBar("ann", bar)
	}
	for _, reason := range []scout.OptOutReason{scout.Bounce, scout.Complaint} {
		must(t, w.db.Consent.Suppress(t.Context(), ann, reason, consent.FromReport))
		resubscribe("no scout mail at present", "opted out: "+string(reason))
		must(t, w.db.Consent.SupportUnsuppress(t.Context(), staff, ann))
		w.wantBar("ann", "")
	}
	w.importOptOut(time.Now())
	resubscribe("cannot be undone", unsubscribed)

	unblock := func() {
		t.Helper()
		wantNoText(t, w.get(link), "job=2")
		w.tap(link, "?do=block&job=2")
		wantText(t, w.tap(link, "?do=unblock&job=2"), "stays blocked")
	}
	w.importBlock()
	unblock()
	w.wantBlocks("ann", "co2")
	must(t, w.db.Consent.SupportUnblock(t.Context(), staff, ann, "co2"))
	w.wantBlocks("ann")

	var mode imports.Mode
	groups := []scout.Affiliation{{CompanyID: "co2", ParentID: "holding"}, {CompanyID: "holding", ParentID: "group"}}
	_, err := w.db.Companies.PutAffiliations(t.Context(), mode, groups)
	must(t, err)
	w.ann.BlockedCompanies = []string{"group"}
	w.put(w.ann)
	unblock()
}

func TestUndoAtASharedAddress(t *testing.T) {
	w := newWorld(t)
	w.bo.Email, w.bo.Locale = w.ann.Email, scout.English
	w.put(w.bo)
	choose := func(id string) {
		w.tap(w.link(id), "?do=unsubscribe")
		w.tap(w.link(id), "?do=block&job=2")
	}
	undo := func(link string) string { return w.tap(link, "?do=resubscribe") + w.tap(link, "?do=unblock&job=2") }
	wantRefused := func(id string) {
		t.Helper()
		w.wantBar(id, unsubscribed)
		w.wantBlocks(id, "co2")
	}
	wantFree := func(id string) {
		t.Helper()
		w.wantBar(id, "")
		w.wantBlocks(id)
	}
	move := func(email string) {
		w.bo.Email = email
		w.put(w.bo)
	}

	choose("ann")
	wantText(t, undo(w.link("bo")), "asked for elsewhere", "stays blocked")
	wantRefused("bo")

	// Bo leaves with copies, and undoing those leaves Ann's choices.
	move("bo@b.example")
	wantRefused("bo")
	undo(w.link("bo"))
	wantFree("bo")
	wantRefused("ann")

	// Copies end with the choices, even if those were repeated since.
	move(w.ann.Email)
	move("bo@b.example")
	wantRefused("bo")
	choose("ann")
	undo(w.link("ann"))
	wantFree("ann")
	wantFree("bo")

	// Whoever reads a former address cannot undo what was chosen at the new one.
	former := w.link("bo")
	move("bo@c.example")
	choose("bo")
	undo(former)
	wantRefused("bo")
	move("bo@d.example")
	undo(w.link("bo"))
	wantFree("bo")
}

func TestThePageShowsAndBlocksWhatWasMailed(t *testing.T) {
	w := newWorld(t)
	link := w.link("ann")
	w.putJobs(scout.Job{ID: "j2", CompanyID: "later-id", CompanyName: "Later Name", Title: "Later Title"})
	for _, page := range []string{w.get(link), w.tap(link, "?do=block&job=2")} {
		wantText(t, page, "Employer not named", "Analyst")
		wantNoText(t, page, "Later", "later-id", "co2")
	}
	w.request(http.StatusBadRequest, http.MethodPost, link+"?do=block&company=later-id", "")
	wantText(t, w.tap(link, "?do=block&company=co2"), "The employer is blocked")
	w.wantBlocks("ann", "co2")
}

// firstFormatLink returns ann's link for a mail of job 2, in the format that has no revisions.
func (w *world) firstFormatLink() string {
	ann := w.candidate("ann")
	plain := ticket{
		candidate: ann.Num, idDigest: digestID(ann.ID), locale: ann.Locale,
		jobs: []scout.JobNum{2}, address: "ann@a.example",
	}.encode()
	plain[0] = formatWithoutRevisions
	return publicURL + pagePath + tokenEncoding.EncodeToString(w.Links.keys[0].Seal(nil, nil, plain, nil))
}

func TestALinkOfTheFirstFormat(t *testing.T) {
	for says, inLedger := range map[string]bool{"Analyst": true, "The employer of job 1 in your mail": false} {
		w := newWorld(t)
		link := w.firstFormatLink()
		if inLedger {
			w.send(w.plan(scout.SlotKey{Date: 1, Name: "a"}, 2, "ann"), "ann", scout.Sent)
		}
		w.putJobs(scout.Job{ID: "j2", CompanyID: "later-id", CompanyName: "Later Name", Title: "Later Title"})
		page := w.tap(link, "?do=block&job=1")
		wantText(t, page, says, "The employer is blocked")
		wantNoText(t, page+w.get(link), "Later", "later-id", "co2")
		w.wantBlocks("ann", "co2")
		// A page that was opened before the upgrade offers the latest employer.
		w.tap(link, "?do=block&company=later-id")
		w.wantBlocks("ann", "co2", "later-id")
		w.request(http.StatusBadRequest, http.MethodPost, link+"?do=block&company=another", "")
		w.post(link)
		w.wantBar("ann", unsubscribed)
	}
}

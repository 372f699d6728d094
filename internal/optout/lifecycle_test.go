package optout

import (
	"fmt"
	"slices"
	"testing"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/retention"
)

func TestAnImportAfterAChoiceOutlastsItsUndo(t *testing.T) {
	w := newWorld(t)
	link := w.link("ann")
	w.tap(link, "?do=block&job=2")
	w.tap(link, "?do=unsubscribe")
	// The platform sends back what it read from the export.
	w.importOptOut(w.mailbox("ann").OptOuts[0].At)
	w.importBlock()
	wantText(t, w.tap(link, "?do=unblock&job=2"), "stays blocked")
	wantText(t, w.tap(link, "?do=resubscribe"), "cannot be undone")
	w.wantBar("ann", unsubscribed)
	w.wantBlocks("ann", "co2")
}

func TestAnImportAfterAnUndoBlocksAgain(t *testing.T) {
	w := newWorld(t)
	w.tap(w.link("ann"), "?do=block&job=2")
	w.tap(w.link("ann"), "?do=unblock&job=2")
	w.importBlock()
	w.wantBlocks("ann", "co2")
	staff := audit.Staff{Actor: "test"}
	must(t, w.db.Consent.SupportUnblock(t.Context(), staff, scout.Subject{CandidateID: "ann"}, "co2"))
	w.wantBlocks("ann")
	w.importBlock()
	w.wantBlocks("ann", "co2")

	data, err := w.db.Retention.PersonalData(t.Context(), "ann")
	must(t, err)
	var got []string
	for _, e := range data.Exclusions {
		got = append(got, fmt.Sprintf("%s undone=%t lifted=%t", e.Source, e.Undone, e.Lifted))
	}
	want := []string{
		"page undone=true lifted=false", "import undone=false lifted=true", "import undone=false lifted=false",
	}
	if !slices.Equal(got, want) {
		t.Fatal(got)
	}
}

func TestWhatWasMailedOutlivesPruning(t *testing.T) {
	w := newWorld(t)
	links := map[string]scout.Job{}
	for i, employer := range []string{"One", "Two", "Two", "One", "One", "Three", "One", "Four"} {
		job := scout.Job{ID: "j2", CompanyID: employer, CompanyName: employer, Title: "Analyst", URL: fmt.Sprint(i)}
		w.putJobs(job)
		links[w.link("ann")] = job
		if i%3 != 1 {
			continue
		}
		// Each run ends the one before it, which would otherwise keep its versions.
		_, err := w.db.Runs.Freeze(t.Context(), fmt.Sprint(i), 1, scout.MatchSettings{}, "")
		must(t, err)
		must(t, w.db.Runs.Abandon(t.Context(), fmt.Sprint(i-3), scout.RunFailed, ""))
		_, err = w.db.Retention.Prune(t.Context(), 1, retention.Limits{Runs: 1}, func(int) {})
		must(t, err)
	}
	if left, err := w.db.Records.JobsAt(t.Context(), w.revision()-1, []scout.JobNum{2}); err != nil || len(left) != 0 {
		t.Fatalf("the old versions were not pruned: %v, %v", left, err)
	}
	for link, job := range links {
		wantText(t, w.tap(link, "?do=block&job=2"), "<b>"+job.CompanyName+"</b>")
		w.wantBlocks("ann", job.CompanyID)
		w.tap(link, "?do=unblock&job=2")
	}
}

package e2e

import (
	"encoding/json"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/go-sql-driver/mysql"

	"scoutmail/internal/relay/relaytest"
)

// TestRecordRelease plays the same story for every format, on these dates.
const fixtureDate, dayAfterFixture = "2026-04-01", "2026-04-02"

// A fixture's candidates are named after what happens to them.
var (
	// neverMailed are those whom no slot may reach after the upgrade.
	neverMailed = []string{"opted-out", "bounced", "unsubscribed", "forgotten", "held", "left-in-pause"}
	// refusedSinceTheRun are those whom format 1's release went on showing in its views.
	refusedSinceTheRun = []string{
		"bounced", "unsubscribed", "left-in-pause", "held", "blocks-on-page", "blocks-by-name",
	}
)

// blockedJob is the job of the employer whom blocks-by-name and blocks-on-page have blocked.
const blockedJob = "j3"

// fixtureEnv holds the settings under which fixtures are recorded and opened.
func fixtureEnv(relay *relaytest.Server) []string {
	return append(senderEnv(relay.URL()),
		// The recorded links are signed with this.
		"SCOUTMAIL_SECRET=the-secret-of-the-upgrade-fixtures",
		"SCOUTMAIL_SLOTS=early=07:00,morning=08:00,evening=18:00",
		"SCOUTMAIL_JOBS_PER_MAIL=2",
		"SCOUTMAIL_SMTP_CONNECTIONS=1",
		// A cooldown runs from the day on which the mail really went, so these are the longest allowed: ten years.
		"SCOUTMAIL_PAIR_COOLDOWN_DAYS=3650",
		"SCOUTMAIL_EMPLOYER_COOLDOWN_DAYS=3650",
	)
}

// upgrade is a site that this tree's binary has opened from a release's dump.
type upgrade struct {
	*site
	// fixture is the folder of the dump, and of what the release answered.
	fixture string
	relay   *relaytest.Server
}

func TestUpgrade(t *testing.T) {
	t.Parallel()
	formats, err := filepath.Glob("testdata/format-*")
	must(t, err)
	if len(formats) == 0 {
		t.Fatal("there is no fixture")
	}
	for _, format := range formats {
		t.Run(filepath.Base(format)+"/live", func(t *testing.T) {
			t.Parallel()
			u := openFixture(t, filepath.Join(format, "live"))
			u.wantSameAnswers()
			u.wantResultsOf("scout_deliveries WHERE state = 'sent'")
			u.worker()
			u.wantCancelledSlotToStayCancelled()
			u.wantPausedSlotToFinish()
			u.wantForgottenToStayOut()
			u.wantSameMatch()
			u.wantLinkToUnsubscribe(t)
			u.wantNextSlotToRespectThePast()
		})
		t.Run(filepath.Base(format)+"/forget", func(t *testing.T) {
			t.Parallel()
			u := openFixture(t, filepath.Join(format, "live"))
			u.worker()
			u.wantToForgetFromItsRun()
		})
		t.Run(filepath.Base(format)+"/trial", func(t *testing.T) {
			t.Parallel()
			u := openFixture(t, filepath.Join(format, "trial"))
			u.wantSameAnswers()
			u.worker()
			u.wantTrialToGoOn()
		})
	}
}

func openFixture(t *testing.T, fixture string) *upgrade {
	u := &upgrade{site: emptySite(t), fixture: fixture, relay: relaytest.Start(t, relaytest.Options{})}
	config, err := mysql.ParseDSN(u.dsn)
	must(t, err)
	config.MultiStatements = true
	db := openSQL(t, config.FormatDSN())
	_, err = db.ExecContext(t.Context(), u.recorded("dump.sql"))
	must(t, err)
	// A slot is valid for a few hours, and a real upgrade falls within them. This is the only change to the rows.
	_, err = db.ExecContext(t.Context(),
		`UPDATE slots SET expires_at = UTC_TIMESTAMP() + INTERVAL 3 HOUR WHERE ended_at IS NULL`)
	must(t, err)
	u.migrate(fixtureEnv(u.relay)...)
	return u
}

func (u *upgrade) recorded(name string) string {
	u.t.Helper()
	text, err := os.ReadFile(filepath.Join(u.fixture, name))
	must(u.t, err)
	return string(text)
}

func (u *upgrade) recordedTable(name string) table {
	u.t.Helper()
	return parseTable(u.t, u.recorded(name+".csv"))
}

// recordedNames returns what stands between prefix and extension in the names of the fixture's files.
func (u *upgrade) recordedNames(prefix, extension string) []string {
	paths, err := filepath.Glob(filepath.Join(u.fixture, prefix+"*"+extension))
	must(u.t, err)
	if len(paths) == 0 {
		u.t.Fatalf("%s has no %s*%s", u.fixture, prefix, extension)
	}
	for i, path := range paths {
		paths[i] = strings.TrimSuffix(strings.TrimPrefix(filepath.Base(path), prefix), extension)
	}
	return paths
}

// wantSameAnswers compares all that only reads. Columns and keys may have been added since the release.
func (u *upgrade) wantSameAnswers() {
	for _, name := range u.recordedNames("export-", ".csv") {
		want := u.recordedTable("export-" + name)
		sameRows(u.t, "export "+name, u.exportTable(name).columns(u.t, want[0]...), want[1:])
	}
	for _, id := range u.recordedNames("candidate-", ".json") {
		got, want := u.ok("export", "candidate", id), u.recorded("candidate-"+id+".json")
		if !includes(decodeJSON[any](u.t, got), decodeJSON[any](u.t, want)) {
			u.t.Errorf("export candidate %s gives\n%s\nwhich lacks some of\n%s", id, got, want)
		}
	}
	u.wantSameViews()
	u.wantSameExplanations()
}

func (u *upgrade) wantSameViews() {
	for _, name := range u.recordedNames("view-", ".csv") {
		got, want := u.view(name), u.recordedTable("view-"+name)
		columns := want[0]
		if name == "current_best_candidates" {
			// Leaving someone out may change the others' ranks and the size of the audience.
			columns = []string{"job_id", "candidate_id", "score"}
		}
		if name == "scout_deliveries" {
			u.wantSameBut(nil, "view "+name, got, want, columns...)
			continue
		}
		u.wantSameBut(refusedSinceTheRun, "view "+name, got, want, columns...)
		optedOut := got.where("candidate_id", "unsubscribed", "left-in-pause")
		blocked := got.where("candidate_id", "blocks-on-page", "blocks-by-name").where("job_id", blockedJob)
		if !optedOut.empty() || !blocked.empty() {
			u.t.Errorf("%s shows what was refused before the upgrade:\n%s%s", name, optedOut.csv(), blocked.csv())
		}
	}
}

// wantSameBut compares some columns of two tables, in any order of rows, leaving some candidates out.
func (u *upgrade) wantSameBut(candidates []string, what string, got, want table, columns ...string) {
	u.t.Helper()
	sorted := func(rows table) [][]string {
		cells := rows.without("candidate_id", candidates...).columns(u.t, columns...)
		slices.SortFunc(cells, slices.Compare)
		return cells
	}
	sameRows(u.t, what, sorted(got), sorted(want))
}

func decodeJSON[T any](t testing.TB, text string) (value T) {
	t.Helper()
	must(t, json.Unmarshal([]byte(text), &value))
	return value
}

// includes reports whether two JSON values are equal, but for keys that only got has.
func includes(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		object, _ := got.(map[string]any)
		for key, value := range want {
			if !includes(object[key], value) {
				return false
			}
		}
		return true
	case []any:
		list, _ := got.([]any)
		return slices.EqualFunc(list, want, includes)
	default:
		return got == want
	}
}

// explainedPair is `explain CANDIDATE JOB --json` without its sentences, which may be reworded.
type explainedPair struct {
	CandidateID  string `json:"candidate_id"`
	JobID        string `json:"job_id"`
	Run          int
	Date         string
	Eligible     bool
	Score        json.Number
	Rank         int
	AudienceRank int `json:"audience_rank"`
	Audience     int
	Mail         struct{ Outcome string }
	Rules        []struct {
		Rule   string
		Passed bool
	}
	Parts []struct {
		Name        string
		Score, Most json.Number
	}
}

// explainedJob is the same for `explain --job JOB --json`.
type explainedJob struct {
	JobID                string `json:"job_id"`
	Open                 bool
	Candidates, Audience int
	Relax                string
	Conditions           []struct {
		Rule         string
		Removes      int
		RemovesAlone int `json:"removes_alone"`
	}
}

// onlyThoseIn drops what was added since the release, such as a new rule.
func onlyThoseIn[E comparable](want, got []E) []E {
	return slices.DeleteFunc(got, func(item E) bool { return !slices.Contains(want, item) })
}

func (u *upgrade) wantSameExplanations() {
	for _, want := range decodeJSON[[]explainedPair](u.t, u.recorded("explain-pairs.json")) {
		got := decodeJSON[explainedPair](u.t, u.ok("explain", want.CandidateID, want.JobID, "--json"))
		got.Rules, got.Parts = onlyThoseIn(want.Rules, got.Rules), onlyThoseIn(want.Parts, got.Parts)
		if !reflect.DeepEqual(got, want) {
			u.t.Errorf("explain gives\n%+v, and the release gave\n%+v", got, want)
		}
	}
	for _, want := range decodeJSON[[]explainedJob](u.t, u.recorded("explain-jobs.json")) {
		got := decodeJSON[explainedJob](u.t, u.ok("explain", "--job", want.JobID, "--json"))
		got.Conditions = onlyThoseIn(want.Conditions, got.Conditions)
		if !reflect.DeepEqual(got, want) {
			u.t.Errorf("explain --job gives\n%+v, and the release gave\n%+v", got, want)
		}
	}
}

func (u *upgrade) wantCancelledSlotToStayCancelled() {
	u.fails(1, "cancelled", "mail", "--slot", "early", "--date", fixtureDate)
	// Whether this is refused or finds nothing to do, it must send nothing.
	u.start("slot", "redrive", "--slot", "early", "--date", fixtureDate).wait()
	early := u.exportTable("deliveries").where("slot", "early")
	if early.empty() || !early.without("state", "expired").empty() || u.relay.Total() != 0 {
		u.t.Fatalf("the relay has %v, and the cancelled slot has\n%s", u.relay.Counts(), early.csv())
	}
}

// addressOf returns the address of a fixture's candidate.
func addressOf(candidate string) string {
	if strings.HasPrefix(candidate, "shares-") {
		return "shared@people.example"
	}
	return candidate + "@people.example"
}

// wantOneMailEach checks that the relay's mails, from the first on, went to exactly the candidates of some deliveries.
func (u *upgrade) wantOneMailEach(first int, deliveries table) {
	u.t.Helper()
	got, want := map[string]int{}, map[string]int{}
	for _, message := range u.relay.Messages()[first:] {
		got[message.To]++
	}
	for _, row := range deliveries.columns(u.t, "candidate_id") {
		want[addressOf(row[0])] = 1
	}
	if len(want) == 0 || !maps.Equal(got, want) {
		u.t.Fatalf("the relay has %v, want %v", got, want)
	}
}

func (u *upgrade) wantPausedSlotToFinish() {
	u.ok("slot", "resume", "--slot", "evening", "--date", fixtureDate)
	u.ok("mail", "--slot", "evening", "--date", fixtureDate)
	got := u.exportTable("deliveries")
	u.wantSameBut(nil, "the ledger after the paused slot", got, u.recordedTable("later-deliveries"),
		"date", "slot", "candidate_id", "job_id", "state")
	pending := u.recordedTable("export-deliveries").where("state", "pending").columns(u.t, "candidate_id")
	sent := got.where("slot", "evening").where("state", "sent")
	u.wantOneMailEach(0, sent.where("candidate_id", slices.Concat(pending...)...))
}

func (u *upgrade) wantForgottenToStayOut() {
	rows := "id,email,consented_at\n" +
		"forgotten,another@people.example,2020-01-01\n" +
		"returning," + addressOf("forgotten") + ",2020-01-01\n"
	u.ok("import", "candidates", u.write("forgotten.csv", rows))
	for _, id := range []string{"forgotten", "returning"} {
		u.start("export", "candidate", id).exits(1)
	}
}

// wantSameMatch compares whole audiences. It leaves scores out, since they depend on today's date.
func (u *upgrade) wantSameMatch() {
	u.ok("match")
	got := u.exportTable("matches")
	// Format 1's release missed a block by name.
	want := u.recordedTable("later-matches")
	u.wantSameBut([]string{"blocks-by-name"}, "a new match", got, want, "job_id", "candidate_id")
	byName := got.where("candidate_id", "blocks-by-name")
	if byName.empty() || !byName.where("job_id", blockedJob).empty() {
		u.t.Errorf("a block by name should remove %s, and no other job:\n%s", blockedJob, byName.csv())
	}
}

func (u *upgrade) wantLinkToUnsubscribe(t *testing.T) {
	_, public, _ := u.serve()
	link := public + strings.TrimSpace(u.recorded("link.txt"))
	optedOut := func() bool { return !u.exportTable("optouts").where("candidate_id", "has-link").empty() }
	wantStatus(t, http.StatusOK, http.MethodGet, link)
	if optedOut() {
		t.Fatal("opening the link unsubscribed")
	}
	pressLink(t, link, oneClick)
	if !optedOut() {
		t.Fatal("the link did not unsubscribe")
	}
}

func (u *upgrade) wantNextSlotToRespectThePast() {
	before := u.relay.Total()
	u.ok("mail", "--slot", "morning", "--date", dayAfterFixture)
	sent := u.exportTable("deliveries").where("state", "sent")
	next := sent.where("date", dayAfterFixture)
	u.wantOneMailEach(before, next)
	if refused := next.where("candidate_id", append(neverMailed, "has-link")...); !refused.empty() {
		u.t.Errorf("these were mailed against a refusal:\n%s", refused.csv())
	}
	u.wantNoPairTwice(sent)
}

func (u *upgrade) wantNoPairTwice(sent table) {
	u.t.Helper()
	imported, seen := u.recordedTable("imported-history"), map[[2]string]bool{}
	for _, row := range slices.Concat(imported.columns(u.t, "candidate_id", "job_id"),
		sent.columns(u.t, "candidate_id", "job_id")) {
		pair := [2]string{addressOf(row[0]), row[1]}
		if seen[pair] {
			u.t.Errorf("%s was sent %s twice", pair[0], pair[1])
		}
		seen[pair] = true
	}
}

func (u *upgrade) wantToForgetFromItsRun() {
	before := u.exportTable("matches")
	id := before.columns(u.t, "candidate_id")[0][0]
	u.ok("forget", id)
	others := slices.DeleteFunc(before.columns(u.t, "candidate_id", "job_id", "score"), func(row []string) bool {
		return row[0] == id
	})
	after := u.exportTable("matches").columns(u.t, "candidate_id", "job_id", "score")
	sameRows(u.t, "the others' matches", after, others)
}

func (u *upgrade) wantTrialToGoOn() {
	u.ok("mail", "--slot", "morning", "--date", dayAfterFixture)
	got, before := u.exportTable("shadow"), u.recordedTable("export-shadow")
	sameRows(u.t, "the trial's first day", got.where("date", fixtureDate).columns(u.t, before[0]...), before[1:])
	if got.where("date", dayAfterFixture).empty() {
		u.t.Error("the trial's second day has no mail")
	}
	u.wantNoPairTwice(got)
	if u.relay.Dials() != 0 || !u.exportTable("deliveries").empty() {
		u.t.Error("the trial's slot was a real one")
	}
}

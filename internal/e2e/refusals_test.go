package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"scoutmail/internal/relay/relaytest"
)

var (
	refusalSeeds = flag.Uint64("refusals.seeds", 2, "how many seeds TestNoMailContradictsARefusal plays, from -seed on")
	refusalSlots = flag.Int("refusals.slots", 8, "how many slots it sends for each seed; at least 4")
)

// TestNoMailContradictsARefusal interleaves imports, choices, matches, slots and orders at random,
// and checks every mail and both views against a model of who has refused what.
func TestNoMailContradictsARefusal(t *testing.T) {
	t.Parallel()
	for seed := *faultSeed; seed < *faultSeed+*refusalSeeds; seed++ {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Parallel()
			r := newPlaythrough(t, seed)
			courses := deck[func(*playthrough)]{all: slotCourses}
			for n := range *refusalSlots {
				r.slot = slotName(n)
				if n == 0 || r.random.IntN(3) > 0 {
					r.match()
				}
				r.change(4)
				courses.draw(r.random)(r)
			}
			r.wantEnoughToHaveHappened()
		})
	}
}

// deck deals all its items in a random order before it repeats any, so that a short test misses none.
type deck[T any] struct{ all, left []T }

func (d *deck[T]) draw(random *rand.Rand) T {
	if len(d.left) == 0 {
		d.left = slices.Clone(d.all)
		random.Shuffle(len(d.left), func(i, j int) { d.left[i], d.left[j] = d.left[j], d.left[i] })
	}
	item := d.left[0]
	d.left = d.left[1:]
	return item
}

func pick[T any](random *rand.Rand, items []T) T { return items[random.IntN(len(items))] }

func slotName(n int) string { return fmt.Sprint("s", n) }

// playthrough is one seed's run: a site, and the model that is told all that the site is told.
type playthrough struct {
	*site
	refusalModel
	random  *rand.Rand
	changes deck[func(*playthrough, *jobSeeker)]
	relay   *relaytest.Server
	faults  relayFaults
	// public is the URL of the opt-out pages.
	public     string
	date, slot string
	steps      []string

	// shortlists are those of the latest match.
	shortlists table
	lastMail   map[string]receivedMail
	// judged is how many of the relay's mails have been checked.
	judged    int
	heldSlots int
	// viewsFailed lets the run go on to its mail after one report about the views.
	viewsFailed bool
	// stopped holds, by ground, the candidates whose next job was refused between its match and a sending.
	stopped map[ground]map[string]bool
}

func newPlaythrough(t *testing.T, seed uint64) *playthrough {
	r := &playthrough{
		refusalModel: refusalModel{
			postings: map[string][]posting{}, parents: map[string]string{}, mailed: map[string][]string{},
		},
		random:   rand.New(rand.NewPCG(seed, 0)),
		changes:  deck[func(*playthrough, *jobSeeker)]{all: changes},
		faults:   relayFaults{stalled: make(chan struct{}, 1), goOn: make(chan struct{})},
		lastMail: map[string]receivedMail{},
		stopped:  map[ground]map[string]bool{},
	}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("repeat with -seed %d -refusals.seeds 1 -refusals.slots %d. The steps were:\n%s",
				seed, *refusalSlots, strings.Join(r.steps, "\n"))
		}
	})
	r.relay = relaytest.Start(t, relaytest.Options{Script: r.faults.script})
	var slots []string
	for n := range *refusalSlots {
		slots = append(slots, fmt.Sprintf("%s=%02d:%02d", slotName(n), 8+n/60, n%60))
	}
	// In this zone it is about noon, so every match is of the slots' date.
	zone := fmt.Sprintf("Etc/GMT%+d", time.Now().UTC().Hour()-12)
	r.date = time.Now().UTC().Format(time.DateOnly)
	env := senderEnv(r.relay.URL())
	if seed%2 == 1 && *released == "" {
		// Slots then go out from stale runs, as they do when a new match fails.
		env = append(env, "SCOUTMAIL_REMATCH_WAIT=0")
	}
	r.site = siteRunning(t, *released, append(env,
		"SCOUTMAIL_TIME_ZONE="+zone, "SCOUTMAIL_SLOTS="+strings.Join(slots, ","),
		"SCOUTMAIL_JOBS_PER_MAIL=2", "SCOUTMAIL_EMPLOYER_COOLDOWN_DAYS=0", "SCOUTMAIL_SMTP_CONNECTIONS=1",
		// The first slot is held, and so is one whose run has lost a tenth of its pairs.
		"SCOUTMAIL_TEST_RELAY=smtp://another.example", "SCOUTMAIL_HOLD_FACTOR=1.1",
	)...)
	r.worker()
	_, r.public, _ = r.serve()
	r.importMarket()
	return r
}

// importMarket makes enough people and jobs for some to be left when the last slot goes out.
func (r *playthrough) importMarket() {
	rows := table{postingColumns}
	for n := range 6 * *refusalSlots {
		job := posting{id: fmt.Sprint("j", n), company: fmt.Sprint("co", r.random.IntN(8)), place: homePlace}
		job.salary = 5_000_000 + 100_000*r.random.IntN(30)
		rows = append(rows, r.addVersion(job).row())
	}
	r.importRows(allLoaded, "jobs", rows...)
	for n := range 6 * *refusalSlots {
		id := fmt.Sprint("c", n)
		r.people = append(r.people, &jobSeeker{
			id: id, address: id + "@people.example", status: "active", place: homePlace,
			minSalary: 4_000_000 + 100_000*r.random.IntN(15), consentedAt: time.Unix(1e9, 0),
		})
	}
	r.importEveryone(nil)
}

func (r *playthrough) note(format string, args ...any) {
	r.steps = append(r.steps, fmt.Sprintf("%3d ", len(r.steps)+1)+fmt.Sprintf(format, args...))
}

// run notes a command, and starts it.
func (r *playthrough) run(args ...string) *process {
	r.note("%s", strings.Join(args, " "))
	return r.start(args...)
}

func (r *playthrough) match() {
	r.run("match").exits(0)
	r.shortlists = r.exportTable("shortlists")
	r.judgeViews()
}

func (r *playthrough) change(times int) {
	for range times {
		r.changeFor(pick(r.random, r.people))
	}
}

func (r *playthrough) changeFor(c *jobSeeker) {
	r.changes.draw(r.random)(r, c)
	r.wantNoMail("no slot is sending")
	r.judgeViews()
}

func (r *playthrough) someoneBut(c *jobSeeker) *jobSeeker {
	return pick(r.random, slices.DeleteFunc(slices.Clone(r.people), func(other *jobSeeker) bool { return other == c }))
}

// someoneWhoRefused returns someone with a refusal or a hold, or fallback if there is nobody.
func (r *playthrough) someoneWhoRefused(fallback *jobSeeker) *jobSeeker {
	refusers := slices.DeleteFunc(slices.Clone(r.people), func(c *jobSeeker) bool {
		theirs := func(o refusal) bool { return r.speaksFor(o, c) }
		return len(c.blocked) == 0 && !slices.ContainsFunc(slices.Concat(r.refusals, r.holds), theirs)
	})
	if len(refusers) == 0 {
		return fallback
	}
	return pick(r.random, refusers)
}

// nextInLine returns the best job on a candidate's shortlist that they have not had.
func (r *playthrough) nextInLine(c *jobSeeker) (job posting, found bool) {
	for _, row := range r.shortlists.where("candidate_id", c.id).columns(r.t, "job_id") {
		if !r.hasHad(c, row[0]) {
			return r.current(row[0]), true
		}
	}
	return posting{}, false
}

// nextJob returns the job that a refusal should be about if it is to matter.
func (r *playthrough) nextJob(c *jobSeeker) posting {
	if job, found := r.nextInLine(c); found {
		return job
	}
	return r.current("j0")
}

// receivedMail is what its recipient can read in a mail.
type receivedMail struct {
	to, link  string
	candidate *jobSeeker
	jobs      []posting
}

var personInMail, jobInMail = regexp.MustCompile(`Person (c\d+)`), regexp.MustCompile(`Role (j\d+) v(\d+)`)

func (r *playthrough) read(sent relaytest.Message) receivedMail {
	text := relaytest.TextPart(r.t, sent.Data)
	person, jobs := personInMail.FindStringSubmatch(text), jobInMail.FindAllStringSubmatch(text, -1)
	if person == nil || jobs == nil {
		r.t.Fatalf("this mail names no person or no job:\n%s", text)
	}
	mail := receivedMail{to: sent.To, link: optOutLink(r.t, sent, r.public), candidate: r.find(person[1])}
	for _, job := range jobs {
		version, err := strconv.Atoi(job[2])
		must(r.t, err)
		mail.jobs = append(mail.jobs, r.postings[job[1]][version])
	}
	return mail
}

// judgeMail waits until no mail is in flight, and checks and returns what has arrived since the last call.
func (r *playthrough) judgeMail() (arrived []receivedMail) {
	r.t.Helper()
	eventually(r.t, "the sender has hung up", func() bool { return r.relay.Open() == 0 })
	for _, sent := range r.relay.Messages()[r.judged:] {
		mail := r.read(sent)
		c := mail.candidate
		if mail.to != c.address {
			r.t.Fatalf("the mail of %s went to %s, and their address is %s", c.id, mail.to, c.address)
		}
		for _, job := range mail.jobs {
			if why := r.unmailable(c, job); why != "" {
				r.t.Fatalf("%s at %s was mailed %+v in spite of %s", c.id, mail.to, job, why)
			}
			r.mailed[c.id] = append(r.mailed[c.id], job.id)
		}
		r.lastMail[c.id] = mail
		arrived = append(arrived, mail)
	}
	if r.judged += len(arrived); len(arrived) > 0 {
		r.note("%d mails arrived", len(arrived))
	}
	return arrived
}

func (r *playthrough) wantNoMail(although string) {
	r.t.Helper()
	if arrived := r.judgeMail(); len(arrived) > 0 {
		r.t.Fatalf("%d mails arrived although %s", len(arrived), although)
	}
}

// judgeSending checks a slot's mail, and counts the refusals that kept a job out of it.
func (r *playthrough) judgeSending() {
	r.t.Helper()
	refused := map[string]ground{}
	for _, c := range r.people {
		if job, found := r.nextInLine(c); found {
			refused[c.id] = r.unmailable(c, job)
		}
	}
	if len(r.judgeMail()) == 0 {
		return
	}
	for id, why := range refused {
		if why == "" {
			continue
		}
		if r.stopped[why] == nil {
			r.stopped[why] = map[string]bool{}
		}
		r.stopped[why][id] = true
	}
}

func (r *playthrough) judgeViews() {
	r.t.Helper()
	for _, view := range []string{"current_shortlists", "current_best_candidates"} {
		pairs := r.view(view).columns(r.t, "candidate_id", "job_id")
		if len(pairs) == 0 {
			r.t.Fatalf("%s is empty", view)
		}
		for _, pair := range pairs {
			if why := r.refused(r.find(pair[0]), r.current(pair[1])); why != "" && !r.viewsFailed {
				r.viewsFailed = true
				r.t.Errorf("after step %d, %s shows %v in spite of %s", len(r.steps), view, pair, why)
			}
		}
	}
}

// wantEnoughToHaveHappened fails a run that would pass if nobody were mailed, or if no refusal mattered.
func (r *playthrough) wantEnoughToHaveHappened() {
	counts, total := map[ground]int{}, 0
	for why, people := range r.stopped {
		counts[why] = len(people)
		// One edit of a job stops it for many.
		if why != closedJob && why != unfitJob {
			total += len(people)
		}
	}
	r.t.Logf("%d steps, %d mails, %d held slots; refusals that mattered: %v",
		len(r.steps), r.judged, r.heldSlots, counts)
	slots := *refusalSlots
	if r.judged < slots*len(r.people)/4 || total < 2*slots || len(counts) < 5 {
		r.t.Error("too few mails went out, or too few refusals mattered, for this run to prove anything")
	}
}

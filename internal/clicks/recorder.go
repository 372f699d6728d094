package clicks

import (
	"context"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/store/imports"
	"scoutmail/internal/store/results"
)

const (
	saveEvery = time.Second
	saveLimit = 5 * time.Second
	// quiet is how long after a mail's latest visit every server has saved its share of a burst.
	quiet = burst + 2*saveEvery
	// mostWaiting bounds the visits that wait in memory while MySQL is away, to about 20 MB.
	mostWaiting = 200_000
	perSave     = 4000
)

// Recorder answers job links at once, and saves the visits afterwards. They meet in MySQL before they count as
// clicks, because one scanner's requests may reach several servers.
type Recorder struct {
	Store *store.Store
	Links Links
	Zone  *time.Location
	Log   *slog.Logger
	// BadLink answers a link that cannot be read.
	BadLink http.HandlerFunc

	mu sync.Mutex
	// waiting has the latest unsaved visit of each link, and dropped counts those that found no room.
	waiting map[ticket]time.Time
	dropped int
}

// Register adds the links to mux.
func (r *Recorder) Register(mux *http.ServeMux) {
	for _, prefix := range r.Links.Sealer.Prefixes() {
		mux.HandleFunc("GET "+prefix+linkPath+"{token}", r.redirect)
	}
}

func (r *Recorder) redirect(w http.ResponseWriter, request *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("Referrer-Policy", "no-referrer")
	w.Header().Set("X-Robots-Tag", "noindex, nofollow")
	t, destination, err := r.Links.open(request.PathValue("token"))
	if err != nil {
		r.BadLink(w, request)
		return
	}
	if !isProgram(request) {
		r.note(t, time.Now())
	}
	// http.Redirect would tidy the destination, which must stay as the platform gave it.
	w.Header().Set("Location", destination)
	w.WriteHeader(http.StatusFound)
}

func (r *Recorder) note(t ticket, at time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.waiting == nil {
		r.waiting = map[ticket]time.Time{}
	}
	if len(r.waiting) < mostWaiting {
		r.waiting[t] = at
	} else {
		r.dropped++
	}
}

// Run saves visits and turns them into clicks, until ctx is done. It leaves MySQL alone while there are none.
func (r *Recorder) Run(ctx context.Context) {
	// An earlier server may have left visits unjudged.
	unjudged, failing := true, false
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(saveEvery):
		}
		saved, err := r.save(ctx)
		if unjudged = unjudged || saved; err == nil && unjudged {
			unjudged, err = r.judge(ctx, time.Now())
		}
		if err != nil && !failing && ctx.Err() == nil {
			r.Log.Warn("clicks cannot be recorded now, and will be tried again", "error", err)
		}
		failing = err != nil
	}
}

// Close saves the visits that still wait. Call it once no request is in progress.
func (r *Recorder) Close(ctx context.Context) {
	if _, err := r.save(context.WithoutCancel(ctx)); err != nil {
		r.Log.Error("the latest clicks are lost", "error", err)
	}
}

// save moves the waiting visits to MySQL, and reports whether it has moved any.
func (r *Recorder) save(ctx context.Context) (saved bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, saveLimit)
	defer cancel()
	r.mu.Lock()
	waiting := maps.Clone(r.waiting)
	r.mu.Unlock()
	for tickets := range slices.Chunk(slices.Collect(maps.Keys(waiting)), perSave) {
		if err := r.saveVisits(ctx, tickets, waiting); err != nil {
			return saved, err
		}
		saved = true
		r.release(tickets, waiting)
	}
	return saved, nil
}

// release forgets saved visits, but not a later one of the same link.
func (r *Recorder) release(tickets []ticket, savedAt map[ticket]time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, t := range tickets {
		if r.waiting[t].Equal(savedAt[t]) {
			delete(r.waiting, t)
		}
	}
	if r.dropped > 0 {
		r.Log.Error("clicks were lost while MySQL was away", "clicks", r.dropped)
		r.dropped = 0
	}
}

func (r *Recorder) saveVisits(ctx context.Context, tickets []ticket, at map[ticket]time.Time) error {
	pairs := make([]scout.Pair, len(tickets))
	for i, t := range tickets {
		pairs[i] = t.ref().Pair
	}
	identities, err := r.Store.Results.Identify(ctx, pairs)
	if err != nil {
		return err
	}
	var visits []results.Visit
	for i, t := range tickets {
		if who := identities[pairs[i]]; !who.Forgotten && digestIDs(who.CandidateID, who.JobID) == t.IDDigest {
			visits = append(visits, results.Visit{
				Slot: int64(t.Slot), Candidate: t.Candidate, Job: t.Job,
				At: at[t], SentAt: time.Unix(int64(t.SentAt), 0), Links: int(t.Links),
			})
		}
	}
	return r.Store.Results.AddVisits(ctx, visits)
}

// judge turns people's visits into clicks, for the mails that have been quiet. It reports whether visits may be left.
// The clicks are stored before the visits go, and storing them twice changes nothing.
func (r *Recorder) judge(ctx context.Context, now time.Time) (left bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, saveLimit)
	defer cancel()
	mails, err := r.Store.Results.VisitsByMail(ctx, now.Add(-quiet), perSave)
	if err != nil {
		return true, err
	}
	var clicks []scout.Response
	for _, visits := range mails {
		for _, v := range byPeople(visits) {
			ref := scout.ScoutRef{Slot: v.Slot, Pair: scout.Pair{Candidate: v.Candidate, Job: v.Job}}
			clicks = append(clicks, scout.Response{ScoutRef: ref, Kind: scout.Click, At: v.At})
		}
	}
	if _, err := r.Store.Results.Add(ctx, imports.Write, r.Zone, clicks); err != nil {
		return true, err
	}
	left, err = r.Store.Results.DeleteVisits(ctx, slices.Concat(mails...))
	return left || err != nil, err
}

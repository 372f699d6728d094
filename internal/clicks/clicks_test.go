package clicks

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/optout"
	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/store/results"
	"scoutmail/internal/store/storetest"
	"scoutmail/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

const (
	oldSecret, newSecret = "the secret of last year", "the secret of this year"
	destination          = "https://jobs.example/a/../1?x=%20&y#top"
	browser              = "Mozilla/5.0 (Linux; Android 10; CUBOT X30) AppleWebKit/537.36 Chrome/120.0 Mobile"
)

func newLinks(t *testing.T, secret string, older ...string) Links {
	sealer, err := optout.NewLinks("https://mail.example/scout", secret, older...)
	require.NoError(t, err)
	return Links{sealer}
}

func newRecorder(t *testing.T, db *store.Store) *Recorder {
	links := newLinks(t, newSecret, oldSecret)
	return &Recorder{
		Store: db, Links: links, Zone: time.UTC, Log: slog.New(slog.DiscardHandler), BadLink: http.NotFound,
	}
}

func (r *Recorder) request(method, link string, headers ...string) *httptest.ResponseRecorder {
	mux, reply, request := http.NewServeMux(), httptest.NewRecorder(), httptest.NewRequest(method, link, nil)
	r.Register(mux)
	request.Header.Set("User-Agent", browser)
	if len(headers) > 0 {
		request.Header.Set(headers[0], headers[1])
	}
	mux.ServeHTTP(reply, request)
	return reply
}

// The recorder has no store here, so these requests cannot wait for MySQL.
func TestALinkLeadsToItsDestinationAndNowhereElse(t *testing.T) {
	r := newRecorder(t, nil)
	candidate := &scout.CandidateVersion{Candidate: scout.Candidate{ID: "c1", Email: "c1@mail.example"}}
	linkWith := func(secret string) string {
		return newLinks(t, secret).JobURL(&scout.Slot{ID: 1}, candidate, &scout.JobVersion{}, 1, destination)
	}
	link := linkWith(oldSecret)
	for _, good := range []string{link, link + "?to=https://other.example", strings.Replace(link, "/scout", "", 1)} {
		reply := r.request("GET", good)
		require.Equal(t, http.StatusFound, reply.Code)
		require.Equal(t, destination, reply.Header().Get("Location"))
	}
	optOut := strings.Replace(r.Links.Sealer.OptOutURL(candidate, nil), "/u/", linkPath, 1)
	for _, bad := range []string{link[:len(link)-4], link + "AAAA", linkWith("the secret of another site"), optOut} {
		reply := r.request("GET", bad)
		require.Equal(t, http.StatusNotFound, reply.Code)
		require.Empty(t, reply.Header().Get("Location"))
	}
	require.Len(t, r.waiting, 1)

	r.waiting = nil
	require.Equal(t, http.StatusFound, r.request("HEAD", link).Code)
	for _, header := range [][]string{
		{"Sec-Purpose", "prefetch;prerender"}, {"X-Purpose", "preview"}, {"User-Agent", ""},
		{"User-Agent", "python-requests/2.31"}, {"User-Agent", "Slackbot-LinkExpanding 1.0"},
		{"User-Agent", "Mozilla/5.0 (compatible; Googlebot/2.1)"}, {"User-Agent", "Barracuda Sentinel (EE)"},
	} {
		require.Equal(t, destination, r.request("GET", link, header...).Header().Get("Location"))
	}
	require.Empty(t, r.waiting)
}

func TestByPeople(t *testing.T) {
	sent := time.Unix(0, 0)
	for name, c := range map[string]struct {
		// seconds has the time after sending at which each job's link was opened.
		seconds     []int
		links, want int
	}{
		"one link":                   {[]int{60}, 3, 1},
		"the only link":              {[]int{60}, 1, 1},
		"on arrival":                 {[]int{2}, 1, 0},
		"all at once":                {[]int{60, 60, 62}, 3, 0},
		"some at once":               {[]int{60, 61}, 3, 2},
		"all, one after another":     {[]int{60, 90, 120}, 3, 3},
		"all at once, the next hour": {[]int{3600, 3601, 3602}, 3, 3},
		"a person after a scanner":   {[]int{10, 10, 16}, 2, 1},
	} {
		var visits []results.Visit
		for i, seconds := range c.seconds {
			at := sent.Add(time.Duration(seconds) * time.Second)
			visits = append(visits, results.Visit{Job: uint32(i % c.links), At: at, SentAt: sent, Links: c.links})
		}
		require.Len(t, byPeople(visits), c.want, name)
	}
}

func TestVisitsBecomeClicks(t *testing.T) {
	db, sql := storetest.OpenWithSQL(t)
	ctx, now := t.Context(), time.Now()
	require.NoError(t, db.Records.PutCandidates(ctx, []scout.Candidate{{ID: "c1", Email: "c1@mail.example"}}))
	require.NoError(t, db.Records.PutJobs(ctx, []scout.Job{{ID: "j1"}, {ID: "j2"}}))
	one, other := newRecorder(t, db), newRecorder(t, db)
	open := func(r *Recorder, slot, job uint32, jobID string) {
		r.request("GET", r.Links.seal(ticket{
			Format: ticketFormat, Slot: slot, Candidate: 1, Job: job, IDDigest: digestIDs("c1", jobID),
			SentAt: uint32(now.Unix() - 60), Links: 2,
		}, destination))
	}
	open(one, 1, 1, "j1") // A scanner reaches two servers.
	open(other, 1, 2, "j2")
	open(one, 2, 2, "j2")
	open(one, 3, 1, "a job of the database before it was rebuilt")

	sql.MustExec(`RENAME TABLE link_visits TO away`)
	_, err := one.save(ctx)
	require.Error(t, err)
	sql.MustExec(`RENAME TABLE away TO link_visits`)
	one.Close(ctx)
	other.Close(ctx)
	require.Empty(t, one.waiting)

	left, err := one.judge(ctx, now)
	require.NoError(t, err)
	require.True(t, left, "more of a burst may follow")
	left, err = other.judge(ctx, now.Add(time.Hour))
	require.NoError(t, err)
	require.False(t, left)
	var clicks []string
	require.NoError(t, sql.Select(&clicks, `SELECT CONCAT_WS('-', named_slot, candidate, job, kind) FROM outcomes`))
	require.Equal(t, []string{"2-1-2-click"}, clicks)
}

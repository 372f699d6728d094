// Package console is the operators' pages: what the matches and slots are doing, why each pair fared as it
// did, and the orders that the command line also gives.
package console

import (
	"context"
	"embed"
	"log/slog"
	"net/url"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"scoutmail/internal/delivery"
	"scoutmail/internal/experiment"
	"scoutmail/internal/explain"
	"scoutmail/internal/forecast"
	"scoutmail/internal/health"
	"scoutmail/internal/reputation"
	"scoutmail/internal/scout"
	"scoutmail/internal/sso"
	"scoutmail/internal/store"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/ledger"
	"scoutmail/internal/words"
)

//go:embed static templates
var files embed.FS

// Workflows is what the console needs of Temporal. It need not answer for a page to show.
type Workflows interface {
	Order(ctx context.Context, by audit.Staff, order scout.SlotOrder, key scout.SlotKey) error
	Redrive(
		ctx context.Context, by audit.Staff, key scout.SlotKey, states []scout.DeliveryState, candidateID string,
	) (int, error)
	// StartSlot starts a slot, and does not wait for it.
	StartSlot(ctx context.Context, by audit.Staff, key scout.SlotKey) error
	CancelMatch(ctx context.Context, by audit.Staff) (found bool, err error)
	// RedriveDead starts a match in which the dead jobs get another try.
	RedriveDead(ctx context.Context, by audit.Staff) error
	TemporalStatus(ctx context.Context) (TemporalStatus, error)
	// RunURL and SlotURL lead into Temporal's UI, and are empty where its address is not known.
	RunURL(run *scout.Run) string
	SlotURL(slot *scout.Slot) string
}

// TemporalStatus is whether Temporal will start anything.
type TemporalStatus struct {
	Schedules []Schedule
}

// Schedule is the daily trigger of the match or of a slot.
type Schedule struct {
	Name, Note string
	Paused     bool
	// Since is when it was made or last changed, and Last when it was last due and fired.
	Since, Last time.Time
}

// Options are what a console is made of.
type Options struct {
	Store     *store.Store
	Explainer *explain.Drafts
	Workflows Workflows
	Health    *health.Monitor
	// Forecasts also has the day's slots and the calendar.
	Forecasts  forecast.Reader
	Reputation *reputation.Reader
	// Composer fails where the settings allow no mail, which spoils only the previews.
	Composer func() (*delivery.Composer, error)

	// SenderDomain ends each Message-ID.
	SenderDomain string
	// URL has the one name, besides localhost and IP addresses, under which the pages answer.
	URL  *url.URL
	Keys *Keys
	// OIDC is nil if there is no provider.
	OIDC *sso.Client
	// PasswordRole is the role of those who sign in with the password.
	PasswordRole scout.Access
	Log          *slog.Logger
}

// Console serves the pages. What it keeps in memory is only a cache.
type Console struct {
	Options
	zone      *time.Location
	languages map[words.Language]*language
	guesses   *rate.Limiter

	statuses    cache[struct{}, TemporalStatus]
	tallies     cache[slotVersion, scout.Tally]
	details     cache[slotVersion, slotDetail]
	shortlists  cache[scout.RunID, shortlistCounts]
	exposures   cache[scout.Date, []int]
	jobMails    cache[scout.JobNum, []ledger.ListedMail]
	reports     cache[reportKey, experiment.Report]
	reputations cache[scout.Date, reputationView]
	// resultUpdates keeps the pages from counting results twice at once.
	resultUpdates cache[struct{}, struct{}]
	// resultsTook is the time.Duration of the latest such count.
	resultsTook atomic.Int64
}

// New returns a console. Warm keeps it quick.
func New(options Options) (*Console, error) {
	c := &Console{Options: options, zone: options.Forecasts.Calendar.Zone}
	c.guesses = rate.NewLimiter(rate.Every(guessEvery), guessBurst)
	var err error
	c.languages, err = loadLanguages(c.zone, permissionsOf(c.routes()))
	return c, err
}

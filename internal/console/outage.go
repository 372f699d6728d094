package console

import (
	"context"
	"net/http"
	"slices"
	"time"

	"scoutmail/internal/health"
	"scoutmail/internal/reason"
)

// outageLook is how often a request that is under way looks whether MySQL has gone.
const outageLook = 250 * time.Millisecond

// problemNotices explain a diagnosis, worst first.
func (v *visit) problemNotices(diagnosis health.Diagnosis) (notices []notice) {
	for _, problem := range diagnosis {
		said := problem.In(v.lang)
		n := notice{Tone: bad, Text: said.Summary, Problem: &said}
		if problem.Passed {
			n.Tone = warn
		}
		notices = append(notices, n)
	}
	return notices
}

// untilOutage gives up a page as soon as MySQL is known to be down. Otherwise a frozen MySQL would keep the page
// waiting, and the operator would blame the console.
func (c *Console) untilOutage(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		for !c.Health.Latest().Has(reason.MySQLDown) {
			select {
			case <-ctx.Done():
				return
			case <-time.After(outageLook):
			}
		}
		cancel()
	}()
	return ctx, cancel
}

// outagePage takes the place of a page that failed because of MySQL, or of an order that failed because of
// Temporal. It returns nil for any other failure.
func (c *Console) outagePage(v *visit, err error) *page {
	diagnosis := c.Health.Latest().WithError(err)
	isCause := func(p health.Problem) bool {
		return p.Part == health.MySQL || p.Part == health.Temporal && v.Method == http.MethodPost
	}
	if !slices.ContainsFunc(diagnosis, isCause) {
		return nil
	}
	p := &page{template: "outage", status: http.StatusServiceUnavailable, Title: v.t("health.order_failed")}
	if v.Method == http.MethodGet {
		p.Title, p.Live = v.t("health.outage"), true
	}
	// Those who have not signed in learn nothing of hosts and errors.
	if v.operator != "" {
		p.Body = v.problemNotices(diagnosis)
	}
	return p
}

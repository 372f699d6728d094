package telemetry

import (
	"cmp"
	"context"
	"errors"
	"time"

	"scoutmail/internal/policy"
	"scoutmail/internal/scout"
)

// domainsLimit is how long a scrape counts mail by domain. A server that has just started may need a few scrapes.
const domainsLimit = 3 * time.Second

var (
	recentMails       = gauge("recent_mails", "Mails that went out in the last 7 days.", "domain")
	bounceRate        = gauge("bounce_rate", "The share of them that hard-bounced.", "domain")
	softBounceRate    = gauge("soft_bounce_rate", "The share of them that soft-bounced.", "domain")
	complaintRate     = gauge("complaint_rate", "The share of them that drew a complaint.", "domain")
	bounceRateHigh    = gauge("bounce_rate_high", "1 if that rate harms the sender's reputation.", "domain")
	complaintRateHigh = gauge("complaint_rate_high", "1 if that rate harms the sender's reputation.", "domain")
	reportsMissing    = gauge("reports_missing", "1 if much mail has gone out and no report has come back.")
)

func (in *Installation) collectReputation(ctx context.Context, out sink, now time.Time) error {
	today := scout.DateOf(now, in.Forecasts.Calendar.Zone)
	summary, err := in.Reputation.Summary(ctx, today)
	if err != nil {
		return err
	}
	out.flag(reportsMissing, summary.ReportsMissing)
	out.feedback("all", summary.Feedback)

	ctx, cancel := context.WithTimeout(ctx, domainsLimit)
	defer cancel()
	domains, err := in.Reputation.Domains(ctx, today)
	for _, domain := range domains {
		out.feedback(cmp.Or(domain.Name, "other"), domain.Feedback)
	}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return nil
	}
	return err
}

func (s sink) feedback(domain string, f scout.Feedback) {
	s.set(recentMails, float64(f.Mails), domain)
	s.set(bounceRate, f.Rate(f.HardBounces), domain)
	s.set(softBounceRate, f.Rate(f.SoftBounces), domain)
	s.set(complaintRate, f.Rate(f.Complaints), domain)
	s.flag(bounceRateHigh, policy.BounceWarning(f).Given(), domain)
	s.flag(complaintRateHigh, policy.ComplaintWarning(f).Given(), domain)
}

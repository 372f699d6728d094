package delivery

import (
	"context"
	"maps"
	"slices"
	"time"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/ledger"
)

// rateBurst is how much idle time may be made up for by sending faster than a rate.
const rateBurst = 100 * time.Millisecond

// allowance is a rate that all workers share, as it stands in one transaction.
type allowance struct {
	// interval is the least time between two mails.
	interval time.Duration
	// spentTo is when the next mail may go.
	spentTo time.Time
}

func newAllowance(mailsPerSecond float64, spentTo, now time.Time) allowance {
	if earliest := now.Add(-rateBurst); spentTo.Before(earliest) {
		spentTo = earliest
	}
	return allowance{interval: time.Duration(float64(time.Second) / mailsPerSecond), spentTo: spentTo}
}

// mails returns how many mails may go now.
func (a allowance) mails(now time.Time) int {
	if a.spentTo.After(now) {
		return 0
	}
	return int(now.Sub(a.spentTo)/a.interval) + 1
}

// after returns when the next mail may go, once some mails have gone.
func (a allowance) after(mails int) time.Time {
	return a.spentTo.Add(time.Duration(mails) * a.interval)
}

// withinDomainRates returns the due mails that their domains' rates let go now, and postpones the others. Unless some
// of the mail is for a domain with a rate, it makes no query.
func (x *exchange) withinDomainRates(ctx context.Context, due []*ledger.Mail) ([]*ledger.Mail, error) {
	rates, limited := x.claimer.domainRates, map[string][]scout.CandidateNum{}
	if len(rates) == 0 {
		return due, nil
	}
	for _, mail := range due {
		if domain := scout.Domain(mail.Address); rates[domain] > 0 {
			limited[domain] = append(limited[domain], mail.Candidate)
		}
	}
	spent, err := x.db.Ledger.DomainRatesSpent(ctx, slices.Collect(maps.Keys(limited)))
	if err != nil {
		return nil, err
	}
	x.domains, x.result.Postponed = map[string]allowance{}, map[scout.CandidateNum]time.Duration{}
	for domain, candidates := range limited {
		rate := newAllowance(rates[domain], spent[domain], x.Now)
		allowed := min(rate.mails(x.Now), len(candidates))
		for _, candidate := range candidates[allowed:] {
			x.result.Postponed[candidate] = rate.after(allowed).Sub(x.Now)
			// The mail leaves its part of the send rate to other domains.
			x.result.Wait = 0
		}
		x.domains[domain] = rate
	}
	return slices.DeleteFunc(due, func(mail *ledger.Mail) bool { return x.result.Postponed[mail.Candidate] > 0 }), nil
}

// spendRates charges the transaction's claims to the send rate, and to the rates of their domains.
func (x *exchange) spendRates(ctx context.Context) error {
	if claims := len(x.result.Claims); claims > 0 && x.claimer.sendRate > 0 {
		if err := x.db.Ledger.SpendRate(ctx, x.sendAllowance().after(claims)); err != nil {
			return err
		}
	}
	if len(x.domains) == 0 {
		return nil
	}
	claims, spent := map[string]int{}, map[string]time.Time{}
	for candidate := range x.result.Claims {
		domain := scout.Domain(x.mails[candidate].Address)
		if rate, limited := x.domains[domain]; limited {
			claims[domain]++
			spent[domain] = rate.after(claims[domain])
		}
	}
	return x.db.Ledger.SpendDomainRates(ctx, spent)
}

func (x *exchange) sendAllowance() allowance {
	return newAllowance(x.claimer.sendRate, time.Time(x.counters.RateSpentTo), x.Now)
}

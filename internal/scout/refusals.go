package scout

import (
	"slices"
	"strings"
	"time"
)

// Unavoided returns those of the companies that are neither the candidate's employer nor blocked by them.
func (c *Candidate) Unavoided(companies []string) []string {
	if len(companies) == 0 || slices.Equal(companies, c.BlockedCompanies) {
		return nil
	}
	avoided := make(map[string]bool, len(c.BlockedCompanies)+1)
	for _, company := range c.Avoids() {
		avoided[company] = true
	}
	return slices.DeleteFunc(slices.Clone(companies), func(company string) bool { return avoided[company] })
}

// KeepRefusals adds what another version of the candidate refuses: a stricter status or frequency, the lack of
// consent, the labels that it refuses, and the companies that it avoids, which become blocks. It reports whether there
// was anything to add.
func (c *Candidate) KeepRefusals(other *Candidate) bool {
	refusesMore := c.keepRefusedLabels(other)
	blocks := c.Unavoided(other.Avoids())
	losesConsent := other.ConsentedAt.IsZero() && !c.ConsentedAt.IsZero()
	frequency := c.Frequency.Stricter(other.Frequency)
	if len(blocks) == 0 && !losesConsent && other.Status <= c.Status && frequency == c.Frequency {
		return refusesMore
	}
	c.BlockedCompanies = slices.Concat(c.BlockedCompanies, blocks)
	c.Status = max(c.Status, other.Status)
	c.Frequency = frequency
	if losesConsent {
		c.ConsentedAt = time.Time{}
	}
	return true
}

func (c *Candidate) keepRefusedLabels(other *Candidate) (added bool) {
	join := func(labels, more []string) []string {
		joined := JoinLabels(labels, more)
		added = added || len(joined) > len(labels)
		return joined
	}
	c.Refused.Occupations = join(c.Refused.Occupations, other.Refused.Occupations)
	c.Refused.Industries = join(c.Refused.Industries, other.Refused.Industries)
	for _, rule := range other.OwnRules {
		if strings.HasPrefix(rule.Column, roles[HasNone].onJob.prefix) {
			c.OwnRules = c.OwnRules.With(rule.Column, join(c.OwnRules.Get(rule.Column), rule.Items)...)
		}
	}
	return added
}

// JoinLabels returns a list with those of more labels that it lacks. It changes neither.
func JoinLabels(labels, more []string) []string {
	known := slices.Sorted(slices.Values(labels))
	labels = slices.Clip(labels)
	for _, label := range more {
		if _, found := slices.BinarySearch(known, label); !found {
			labels = append(labels, label)
		}
	}
	return labels
}

// KeepRefusals adds the closing, earlier deadline or lower quota of another version of the job. It reports whether
// there was anything to add.
func (j *Job) KeepRefusals(other *Job) bool {
	closes := other.Closed && !j.Closed
	earlier := !other.ClosesAt.IsZero() && (j.ClosesAt.IsZero() || other.ClosesAt.Before(j.ClosesAt))
	lowerDaily := lowerQuota(&j.DailyQuota, other.DailyQuota)
	lowerMonthly := lowerQuota(&j.MonthlyQuota, other.MonthlyQuota)
	j.Closed = j.Closed || closes
	if earlier {
		j.ClosesAt = other.ClosesAt
	}
	return closes || earlier || lowerDaily || lowerMonthly
}

// lowerQuota gives a quota the value of another that allows less, and reports whether it did.
func lowerQuota(quota *Opt[int], other Opt[int]) bool {
	lower := other.Valid && (!quota.Valid || other.V < quota.V)
	if lower {
		*quota = other
	}
	return lower
}

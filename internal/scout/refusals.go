package scout

import (
	"slices"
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

// KeepRefusals adds what another version of the candidate refuses: a stricter status, the lack of consent, and
// the companies that it avoids, which become blocks. It reports whether there was anything to add.
func (c *Candidate) KeepRefusals(other *Candidate) bool {
	blocks := c.Unavoided(other.Avoids())
	losesConsent := other.ConsentedAt.IsZero() && !c.ConsentedAt.IsZero()
	if len(blocks) == 0 && !losesConsent && other.Status <= c.Status {
		return false
	}
	c.BlockedCompanies = slices.Concat(c.BlockedCompanies, blocks)
	c.Status = max(c.Status, other.Status)
	if losesConsent {
		c.ConsentedAt = time.Time{}
	}
	return true
}

// KeepRefusals adds the closing, earlier deadline or lower quota of another version of the job. It reports whether
// there was anything to add.
func (j *Job) KeepRefusals(other *Job) bool {
	closes := other.Closed && !j.Closed
	earlier := !other.ClosesAt.IsZero() && (j.ClosesAt.IsZero() || other.ClosesAt.Before(j.ClosesAt))
	lower := other.DailyQuota.Valid && (!j.DailyQuota.Valid || other.DailyQuota.V < j.DailyQuota.V)
	j.Closed = j.Closed || closes
	if earlier {
		j.ClosesAt = other.ClosesAt
	}
	if lower {
		j.DailyQuota = other.DailyQuota
	}
	return closes || earlier || lower
}

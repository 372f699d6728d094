package masschange

import "scoutmail/internal/scout"

type company = scout.Company

// Companies returns the checks of how companies are grouped, and of their quotas.
func Companies() []Check[company] {
	return []Check[company]{{
		Change: "lose or change it", Among: "companies with parent_id",
		Could: func(c *company) bool { return c.ParentID != "" },
		Shows: func(stored, wanted *company) bool { return stored.ParentID != wanted.ParentID },
	}, {
		Change: "lose it", Among: "companies with daily_quota",
		Could: func(c *company) bool { return c.DailyQuota.Valid },
		Shows: func(_, wanted *company) bool { return !wanted.DailyQuota.Valid },
	}, {
		Change: "lose it", Among: "companies with monthly_quota",
		Could: func(c *company) bool { return c.MonthlyQuota.Valid },
		Shows: func(_, wanted *company) bool { return !wanted.MonthlyQuota.Valid },
	}}
}

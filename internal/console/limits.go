package console

import (
	"context"
	"maps"
	"slices"
	"strings"

	"scoutmail/internal/scout"
)

// limits are what holds mail back beyond any one slot.
type limits struct {
	rollout *scout.Rollout
	// Shadows are the day's slots of a shadow trial.
	Shadows []*scout.ShadowSlot
	// restored reports that MySQL has lost changes, and waits to be reconciled.
	restored bool
}

func (c *Console) limits(ctx context.Context, day scout.Date) (l limits, err error) {
	if l.rollout, err = c.Store.Rollout.RolloutOn(ctx, day); err != nil {
		return l, err
	}
	shadows, err := c.Store.Ledger.ShadowSlots(ctx)
	if err != nil {
		return l, err
	}
	loss, err := c.Store.Restore.Loss(ctx)
	l.Shadows = slices.DeleteFunc(shadows, func(s *scout.ShadowSlot) bool { return s.Date != day })
	l.restored = loss != nil
	return l, err
}

func (v *visit) limitNotices(l limits) (notices []notice) {
	if l.restored {
		detail := v.t("notice.restored_detail")
		notices = append(notices, notice{Tone: bad, Text: v.t("notice.restored"), Detail: detail})
	}
	r := l.rollout
	if r == nil {
		return notices
	}
	if r.Shadow != 0 {
		notices = append(notices, notice{Tone: warn, Text: v.t("notice.shadow")})
	}
	var parts []string
	if len(r.Allowlist) > 0 {
		parts = append(parts, v.t("limit.allowlist", "Count", len(r.Allowlist)))
	}
	if r.Listed {
		parts = append(parts, v.t("limit.cohort_list"))
	} else if r.Share < scout.Everyone {
		parts = append(parts, v.t("limit.cohort", "Share", r.Share.String()))
	}
	if r.DailyCap.Valid {
		parts = append(parts, v.t("limit.daily_cap", "Count", r.DailyCap.V))
	}
	if r.CapGrowth > 0 {
		parts = append(parts, v.t("reputation.warm_up", "Growth", r.CapGrowth))
	}
	if stopped := stoppedEmployers(r); len(stopped) > 0 {
		text := v.t("notice.stopped", "Count", len(stopped))
		notices = append(notices, notice{Tone: idle, Text: text, Link: "/problems"})
	}
	if len(parts) > 0 {
		detail := strings.Join(parts, v.t("language.comma"))
		notices = append(notices, notice{Tone: idle, Text: v.t("notice.limited"), Detail: detail})
	}
	return notices
}

func stoppedEmployers(r *scout.Rollout) []string {
	companies := slices.Sorted(maps.Keys(r.Employers))
	return slices.DeleteFunc(companies, func(company string) bool { return !r.Employers[company].Stopped })
}

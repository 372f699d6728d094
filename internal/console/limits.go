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
	if l.rollout, err = c.Store.Rollout.Rollout(ctx); err != nil {
		return l, err
	}
	shadows, err := c.Store.Ledger.ShadowSlots(ctx)
	if err != nil {
		return l, err
	}
	loss, err := c.Store.Restore.Loss(ctx)
	l.Shadows, l.restored = slices.DeleteFunc(shadows, func(s *scout.ShadowSlot) bool { return s.Date != day }), loss != nil
	return l, err
}

func (v *visit) limitNotices(l limits) (notices []notice) {
	if l.restored {
		notices = append(notices, notice{Tone: bad, Text: v.t("notice.restored"), Detail: v.t("notice.restored.detail")})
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
		parts = append(parts, v.t("limit.allowlist", len(r.Allowlist)))
	}
	if r.Listed {
		parts = append(parts, v.t("limit.cohort_list"))
	} else if r.Share < scout.Everyone {
		parts = append(parts, v.t("limit.cohort", r.Share.String()))
	}
	if r.DailyCap.Valid {
		parts = append(parts, v.t("limit.daily_cap", r.DailyCap.V))
	}
	if stopped := stoppedEmployers(r); len(stopped) > 0 {
		notices = append(notices, notice{Tone: idle, Text: v.t("notice.stopped", len(stopped)), Link: "/problems"})
	}
	if len(parts) > 0 {
		notices = append(notices, notice{Tone: idle, Text: v.t("notice.limited"), Detail: strings.Join(parts, v.t("language.comma"))})
	}
	return notices
}

func stoppedEmployers(r *scout.Rollout) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r.Employers)), func(company string) bool { return !r.Employers[company].Stopped })
}

package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"scoutmail/internal/experiment"
	"scoutmail/internal/scout"
	"scoutmail/internal/store"
)

// rolloutStatus has only the limits that are in force.
type rolloutStatus struct {
	Shadow bool `json:"shadow"`
	// ShadowSlots are newest first.
	ShadowSlots []*scout.ShadowSlot `json:"shadow_slots,omitempty"`
	Allowlist   []string            `json:"allowlist,omitempty"`
	// Cohort is a percentage, or "a list".
	Cohort   string `json:"cohort,omitempty"`
	DailyCap *int   `json:"daily_cap,omitempty"`
	// CapGrowth is a percentage in a warm-up, and DailyCap is then today's.
	CapGrowth      string             `json:"cap_growth,omitempty"`
	Stopped        []string           `json:"stopped_employers,omitempty"`
	EmployerQuotas map[string]int     `json:"employer_quotas,omitempty"`
	Experiment     experiment.Summary `json:"experiment,omitzero"`
}

func loadRolloutStatus(ctx context.Context, db *store.Store, today scout.Date, slots int) (s rolloutStatus, err error) {
	r, err := db.Rollout.RolloutOn(ctx, today)
	if err != nil {
		return s, err
	}
	s = rolloutStatus{Shadow: r.Shadow != 0, Allowlist: r.Allowlist, EmployerQuotas: map[string]int{}}
	if r.Listed {
		s.Cohort = "a list"
	} else if r.Share < scout.Everyone {
		s.Cohort = r.Share.String()
	}
	if r.DailyCap.Valid {
		s.DailyCap = &r.DailyCap.V
	}
	if r.CapGrowth > 0 {
		s.CapGrowth = r.CapGrowth.String()
	}
	for _, company := range slices.Sorted(maps.Keys(r.Employers)) {
		if r.Employers[company].Stopped {
			s.Stopped = append(s.Stopped, company)
		}
		if quota := r.Employers[company].DailyQuota; quota.Valid {
			s.EmployerQuotas[company] = quota.V
		}
	}
	running, err := db.Experiments.Running(ctx)
	if err != nil {
		return s, err
	}
	if running != nil {
		s.Experiment = experiment.Summarise(running)
	}
	s.ShadowSlots, err = db.Ledger.ShadowSlots(ctx)
	slices.Reverse(s.ShadowSlots)
	s.ShadowSlots = s.ShadowSlots[:min(len(s.ShadowSlots), slots)]
	return s, err
}

// shownEmployerQuotas keeps the status short, since an import can give thousands of companies a quota.
const shownEmployerQuotas = 10

// lines describes the limits. There are no lines while mail is real and unlimited.
func (s rolloutStatus) lines() (lines []string) {
	if s.Shadow {
		lines = append(lines, "Shadow mode is on: no mail is sent.")
	}
	for _, slot := range s.ShadowSlots {
		line := fmt.Sprintf("  %s%s would have sent %s mails", slot.SlotKey, trialMark(true), commas(slot.Mails))
		if slot.NotDue > 0 {
			line += fmt.Sprintf(", with %s not due", commas(slot.NotDue))
		}
		if slot.Note.Given() {
			line += "; " + slot.Note.String()
		}
		lines = append(lines, line)
	}
	if s.Experiment.Name != "" {
		lines = append(lines, experimentLine(s.Experiment))
	}
	if len(s.Allowlist) > 0 {
		lines = append(lines, "Allowlist: "+strings.Join(s.Allowlist, ", "))
	}
	if s.Cohort != "" {
		lines = append(lines, "Cohort: "+s.Cohort)
	}
	if s.DailyCap != nil {
		lines = append(lines, fmt.Sprintf("Daily cap: %s mails", commas(*s.DailyCap)))
	}
	if s.CapGrowth != "" {
		lines = append(lines, "Warm-up: the cap grows by "+s.CapGrowth+" after each day that uses it")
	}
	if len(s.Stopped) > 0 {
		lines = append(lines, "Stopped employers: "+oneLine(strings.Join(s.Stopped, ", ")))
	}
	if len(s.EmployerQuotas) > shownEmployerQuotas {
		return append(lines, commas(len(s.EmployerQuotas))+" employers have a daily quota; --json lists them.")
	}
	for _, company := range slices.Sorted(maps.Keys(s.EmployerQuotas)) {
		quota := commas(s.EmployerQuotas[company])
		lines = append(lines, fmt.Sprintf("Daily quota of employer %s: %s mails", oneLine(company), quota))
	}
	return lines
}

func (a *app) printRollout(s rolloutStatus) error {
	lines := s.lines()
	switch {
	case len(lines) == 0:
		lines = []string{"Mail is real, and goes to everyone."}
	case !s.Shadow:
		lines = slices.Insert(lines, 0, "Mail is real, within these limits.")
	}
	_, err := fmt.Fprintln(a.stdout, strings.Join(lines, "\n"))
	return err
}

package console

import (
	"fmt"
	"net/url"
	"slices"

	"scoutmail/internal/health"
	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
)

// notice is one sentence about the day, and the page that says more.
type notice struct {
	Tone               tone
	Text, Detail, Link string
	// Problem is set if the notice is part of the diagnosis.
	Problem *health.Explanation
}

// notices says how the day is going. The diagnosis comes first, since it explains the rest.
func (v *visit) notices(view *todayView, status *TemporalStatus, diagnosis health.Diagnosis, sent int) []notice {
	notices := slices.Concat(
		v.problemNotices(diagnosis), v.runNotices(view.Run, diagnosis.StopsMatch()),
		v.limitNotices(view.limits), v.reputationNotices(view.reputation),
	)
	for _, slot := range view.Slots {
		notices = append(notices, v.slotNotices(slot)...)
	}
	for _, slot := range view.Upcoming {
		if slot.missed {
			text := v.t("notice.missed", "Slot", slot.Name, "At", v.clock(slot.At))
			notices = append(notices, notice{
				Tone: bad, Text: text, Detail: v.t("notice.missed_detail", "Slot", slot.Name),
				Link: "/#slot-" + url.PathEscape(slot.Name),
			})
		}
	}
	notices = append(notices, v.scheduleNotices(status)...)
	if sent > 0 && !slices.ContainsFunc(view.Slots, func(s *slotCard) bool { return !s.Ended() }) {
		notices = append(notices, notice{Tone: good, Text: v.t("notice.sent", "Count", sent)})
	}
	switch {
	case slices.ContainsFunc(notices, func(n notice) bool { return n.Tone != idle }):
	case v.counting:
		notices = append(notices, notice{Tone: idle, Text: v.t("page.counting")})
	case view.Run == nil:
		notices = append(notices, notice{Tone: idle, Text: v.t("notice.empty"), Detail: v.t("notice.empty_detail")})
	case len(notices) == 0:
		notices = []notice{{Tone: idle, Text: v.t("notice.quiet")}}
	}
	order := []tone{bad, warn, busy, good, idle}
	slices.SortStableFunc(notices, func(a, b notice) int {
		return slices.Index(order, a.Tone) - slices.Index(order, b.Tone)
	})
	return notices
}

func (v *visit) scheduleNotices(status *TemporalStatus) (notices []notice) {
	if status == nil {
		return nil
	}
	for _, schedule := range status.Schedules {
		if schedule.Paused {
			text := v.t("notice.schedule_paused", "Name", v.name("schedule", schedule.Name))
			notices = append(notices, notice{Tone: warn, Text: text, Detail: schedule.Note})
		}
	}
	return notices
}

func (v *visit) runNotices(run *runCard, stalled bool) []notice {
	if run == nil {
		return nil
	}
	link := fmt.Sprint("/runs/", run.ID)
	switch f := run.Forecast; {
	case run.State == scout.RunFailed:
		return []notice{{Tone: bad, Text: v.t("notice.run_failed"), Detail: v.failure(run.Failure), Link: link}}
	case f != nil && f.Misses:
		text := v.t("notice.run_late", "Slot", f.Slot, "At", v.clock(f.SlotAt))
		return []notice{{Tone: bad, Text: text, Link: link}}
	case f != nil && stalled:
		return []notice{{Tone: warn, Text: v.t("health.run_stalled"), Link: link}}
	case f != nil && !f.Finish.IsZero():
		return []notice{{Tone: busy, Text: v.t("notice.run_on_time", "At", v.clock(f.Finish)), Link: link}}
	case f != nil:
		return []notice{{Tone: busy, Text: v.t("notice.running"), Link: link}}
	case run.DeadJobs > 0:
		return []notice{{Tone: warn, Text: v.t("notice.dead", "Count", run.DeadJobs), Link: "/problems"}}
	}
	return nil
}

func (v *visit) slotNotices(s *slotCard) (notices []notice) {
	add := func(tone tone, why reason.Reason, text string) {
		notices = append(notices, notice{Tone: tone, Text: text, Detail: v.sentence(why), Link: slotPath(s.SlotKey)})
	}
	var none reason.Reason
	switch {
	case s.Brake == scout.Paused:
		add(warn, s.Reason, v.t("notice.paused", "Slot", s.Name, "At", v.clock(s.ExpiresAt)))
	case s.Brake != "":
		add(warn, s.Reason, v.t("notice.held", "Slot", s.Name, "At", v.clock(s.ExpiresAt)))
	case s.State == scout.SlotAbandoned:
		add(bad, s.Reason, v.t("notice.abandoned", "Slot", s.Name))
	case s.State == scout.SlotCancelled:
		add(idle, none, v.t("notice.cancelled", "Slot", s.Name))
		return notices
	case s.State == scout.SlotWaiting:
		add(busy, s.Reason, v.t("notice.waiting", "Slot", s.Name))
	case s.sentNothing():
		add(bad, s.Reason, v.t("health.nothing_sent", "Slot", s.Name))
	case s.Ended():
	case s.Late():
		add(bad, s.Reason, v.t("notice.late", "Slot", s.Name, "At", v.clock(s.Deadline)))
	case s.Reason.Given(), s.stalled:
		add(warn, s.Reason, v.t("notice.stalled", "Slot", s.Name))
	case s.Finish.IsZero():
		add(busy, none, v.t("notice.sending", "Slot", s.Name))
	default:
		add(busy, none, v.t("notice.on_time", "Slot", s.Name, "At", v.clock(s.Finish)))
	}
	if t := s.problems(); t.Failed+t.Unknown+t.Expired > 0 {
		text := v.t("notice.unsent", "Slot", s.Name, "Failed", t.Failed, "Unknown", t.Unknown, "Expired", t.Expired)
		add(warn, none, text)
	}
	return notices
}

package console

import (
	"fmt"
	"slices"

	"scoutmail/internal/scout"
)

// notice is one sentence about the day, and the page that says more.
type notice struct {
	Tone               tone
	Text, Detail, Link string
}

// notices says how the day is going. silence is why there is no pulse, if Temporal has failed.
func (v *visit) notices(view *todayView, pulse *Pulse, silence error, sent int) []notice {
	notices := slices.Concat(v.runNotices(view.Run), v.limitNotices(view.limits))
	for _, slot := range view.Slots {
		notices = append(notices, v.slotNotices(slot)...)
	}
	for _, slot := range view.Upcoming {
		if slot.missed {
			notices = append(notices, notice{Tone: bad, Text: v.t("notice.missed", slot.Name, v.clock(slot.At))})
		}
	}
	switch {
	case silence != nil:
		notices = append(notices, notice{Tone: bad, Text: v.t("notice.no_temporal"), Detail: silence.Error()})
	case pulse != nil:
		if pulse.Workers == 0 {
			notices = append(notices, notice{Tone: bad, Text: v.t("notice.no_worker"), Detail: v.t("notice.no_worker.detail")})
		}
		for _, schedule := range pulse.Schedules {
			if schedule.Paused {
				notices = append(notices, notice{Tone: warn, Text: v.t("notice.schedule_paused", schedule.Name), Detail: schedule.Note})
			}
		}
	}
	if sent > 0 && !slices.ContainsFunc(view.Slots, func(s *slotCard) bool { return !s.Ended() }) {
		notices = append(notices, notice{Tone: good, Text: v.t("notice.sent", sent)})
	}
	switch {
	case slices.ContainsFunc(notices, func(n notice) bool { return n.Tone != idle }):
	case v.counting:
		notices = append(notices, notice{Tone: idle, Text: v.t("page.counting")})
	case view.Run == nil:
		notices = append(notices, notice{Tone: idle, Text: v.t("notice.empty"), Detail: v.t("notice.empty.detail")})
	case len(notices) == 0:
		notices = []notice{{Tone: idle, Text: v.t("notice.quiet")}}
	}
	order := []tone{bad, warn, busy, good, idle}
	slices.SortStableFunc(notices, func(a, b notice) int { return slices.Index(order, a.Tone) - slices.Index(order, b.Tone) })
	return notices
}

func (v *visit) runNotices(run *runCard) []notice {
	if run == nil {
		return nil
	}
	link := fmt.Sprint("/runs/", run.ID)
	switch f := run.Forecast; {
	case run.State == scout.RunFailed:
		return []notice{{bad, v.t("notice.run_failed"), v.reason(run.Failure), link}}
	case f != nil && f.Misses:
		return []notice{{bad, v.t("notice.run_late", f.Slot, v.clock(f.SlotAt)), "", link}}
	case f != nil && !f.Finish.IsZero():
		return []notice{{busy, v.t("notice.run_on_time", v.clock(f.Finish)), "", link}}
	case f != nil:
		return []notice{{busy, v.t("notice.running"), "", link}}
	case run.DeadJobs > 0:
		return []notice{{warn, v.t("notice.dead", run.DeadJobs), "", "/problems"}}
	}
	return nil
}

func (v *visit) slotNotices(s *slotCard) (notices []notice) {
	add := func(tone tone, detail, key string, args ...any) {
		notices = append(notices, notice{tone, v.t(key, append([]any{s.Name}, args...)...), v.reason(detail), slotPath(s.SlotKey)})
	}
	switch {
	case s.Brake == scout.Paused:
		add(warn, v.reason(s.Reason), "notice.paused", v.clock(s.ExpiresAt))
	case s.Brake != "":
		add(warn, v.reason(s.Reason), "notice.held", v.clock(s.ExpiresAt))
	case s.State == scout.SlotAbandoned:
		add(bad, v.reason(s.Reason), "notice.abandoned")
	case s.State == scout.SlotCancelled:
		add(idle, "", "notice.cancelled")
		return notices
	case s.State == scout.SlotWaiting:
		add(busy, v.reason(s.Reason), "notice.waiting")
	case s.Ended():
	case s.Late():
		add(bad, v.reason(s.Reason), "notice.late", v.clock(s.Deadline))
	case s.Reason.Given():
		add(warn, v.reason(s.Reason), "notice.stalled")
	case s.Finish.IsZero():
		add(busy, "", "notice.sending")
	default:
		add(busy, "", "notice.on_time", v.clock(s.Finish))
	}
	if t := s.problems(); t.Failed+t.Unknown+t.Expired > 0 {
		add(warn, "", "notice.unsent", t.Failed, t.Unknown, t.Expired)
	}
	return notices
}

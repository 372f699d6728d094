package e2e

import (
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"go.temporal.io/sdk/client"

	"scoutmail/internal/relay/relaytest"
	"scoutmail/internal/scout"
	"scoutmail/starter"
)

func (s *site) wantSchedules(want ...string) {
	s.t.Helper()
	var (
		schedules []starter.Schedule
		got       []string
	)
	// An update reaches a schedule as a signal, so it may show a moment later.
	eventually(s.t, fmt.Sprint("the schedules are ", want), func() bool {
		must(s.t, json.Unmarshal([]byte(s.ok("schedule", "list", "--json")), &schedules))
		got = nil
		for _, schedule := range schedules {
			got = append(got, fmt.Sprint(schedule.Name, " ", schedule.At, " ", schedule.Zone, " ", schedule.Paused))
		}
		return slices.Equal(got, want)
	})
}

func TestSchedulesFollowTheSettings(t *testing.T) {
	t.Parallel()
	s := newSite(t, "TZ=America/Los_Angeles")
	apply := func(want string, flags ...string) {
		t.Helper()
		if got := strings.ReplaceAll(s.ok(append([]string{"schedule", "apply"}, flags...)...), "\n", ";"); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
	s.fails(1, "schedule apply", "schedule", "pause")
	s.fails(1, "named time_zone", "schedule", "apply", "--time-zone", "Local")
	apply("match: created;morning: created;evening: created;prune: created;")
	apply("match: unchanged;morning: unchanged;evening: unchanged;prune: unchanged;")
	s.fails(1, "match, morning, evening", "schedule", "pause", "noon")
	s.ok("schedule", "pause", "morning")
	s.wantSchedules("prune 01:00 Asia/Tokyo false", "match 03:00 Asia/Tokyo false",
		"morning 08:00 Asia/Tokyo true", "evening 18:00 Asia/Tokyo false")

	apply("match: unchanged;morning: updated, and paused;夜: created;prune: unchanged;evening: deleted;",
		"--slots", "morning=00:00,夜=20:30")
	s.wantSchedules("morning 00:00 Asia/Tokyo true", "prune 01:00 Asia/Tokyo false",
		"match 03:00 Asia/Tokyo false", "夜 20:30 Asia/Tokyo false")

	s.ok("schedule", "pause")
	apply("match: updated, and paused;noon: created, and paused;prune: updated, and paused;"+
		"morning: deleted;夜: deleted;", "--slots", "noon=12:00", "--time-zone", "Europe/Paris")
	s.wantSchedules("prune 01:00 Europe/Paris true", "match 03:00 Europe/Paris true", "noon 12:00 Europe/Paris true")
	s.ok("schedule", "resume")
	s.wantSchedules("prune 01:00 Europe/Paris false", "match 03:00 Europe/Paris false", "noon 12:00 Europe/Paris false")
}

// noonSite is a mail site in a zone where it is about noon, so that no test runs into midnight. The
// host is in a zone where it is another date, if there is one.
func noonSite(t *testing.T) (*site, *relaytest.Server, *time.Location) {
	hour := time.Now().UTC().Hour()
	zone, err := time.LoadLocation(fmt.Sprintf("Etc/GMT%+d", hour-12))
	must(t, err)
	host := "Etc/GMT+12"
	if hour >= 12 {
		host = "Etc/GMT-14"
	}
	s, server := mailSite(t, 5, relaytest.Options{}, "SCOUTMAIL_TIME_ZONE="+zone.String(), "TZ="+host)
	return s, server, zone
}

// awaitFirings waits until a schedule has fired so many times, and returns the workflows that it started.
func awaitFirings(t *testing.T, temporal client.Client, id string, times int) (runs []client.WorkflowRun) {
	t.Helper()
	eventually(t, id+" has fired", func() bool {
		described, err := temporal.ScheduleClient().GetHandle(t.Context(), id).Describe(t.Context())
		must(t, err)
		runs = nil
		for _, action := range described.Info.RecentActions {
			runs = append(runs, temporal.GetWorkflow(t.Context(), action.StartWorkflowResult.WorkflowID, ""))
		}
		return len(runs) == times
	})
	return runs
}

func (s *site) wantRunsOnlyOf(date scout.Date) {
	s.t.Helper()
	runs, err := s.store.Runs.RecentRuns(s.t.Context(), 100)
	must(s.t, err)
	isOther := func(run *scout.Run) bool { return run.Date != date || run.State != scout.RunPublished }
	if len(runs) == 0 || slices.ContainsFunc(runs, isOther) {
		s.t.Fatalf("want only published runs of %s:\n%s", date, s.ok("status"))
	}
}

func TestSchedulesFireOnTime(t *testing.T) {
	t.Parallel()
	s, server, zone := noonSite(t)
	s.worker()
	due := time.Now().Add(80 * time.Second).Truncate(time.Minute).In(zone)
	s.ok("schedule", "apply", "--match-at", due.Format("15:04"), "--slots", due.Format("昼=15:04"))
	temporal := s.temporal()
	for _, id := range []string{"scoutmail-match", "scoutmail-slot-" + url.PathEscape("昼")} {
		must(t, awaitFirings(t, temporal, id, 1)[0].Get(t.Context(), nil))
	}
	key := scout.SlotKey{Date: scout.DateOf(due, zone), Name: "昼"}
	slot, err := s.store.Ledger.Slot(t.Context(), key)
	must(t, err)
	if !slot.ExpiresAt.Equal(due.Add(3*time.Hour)) || server.Total() != 5 {
		t.Fatalf("%d mails, valid until %s", server.Total(), slot.ExpiresAt)
	}
	s.wantRunsOnlyOf(key.Date)
}

func TestAfterAnOutageOnlyTheValidSlotGoesOut(t *testing.T) {
	t.Parallel()
	const days = 3
	s, server, zone := noonSite(t)
	s.ok("schedule", "apply", "--slots", "morning=08:00,late=11:30")
	temporal, now := s.temporal(), time.Now()
	var firings []client.WorkflowRun
	for _, id := range []string{"scoutmail-match", "scoutmail-slot-morning", "scoutmail-slot-late"} {
		schedule := temporal.ScheduleClient().GetHandle(t.Context(), id)
		must(t, schedule.Backfill(t.Context(), client.ScheduleBackfillOptions{
			Backfill: []client.ScheduleBackfill{{Start: now.Add(-days * 24 * time.Hour), End: now}},
		}))
		firings = append(firings, awaitFirings(t, temporal, id, days)...)
	}
	s.worker()
	for _, firing := range firings {
		must(t, firing.Get(t.Context(), nil))
	}

	valid := scout.SlotKey{Date: scout.DateOf(now, zone), Name: "late"}
	slots, err := s.store.Ledger.RecentSlots(t.Context(), 100)
	must(t, err)
	for _, slot := range slots {
		want := scout.SlotAbandoned
		if slot.SlotKey == valid {
			want = scout.SlotFinished
		}
		if slot.State != want {
			t.Errorf("slot %s is %s, want %s", slot.SlotKey, slot.State, want)
		}
	}
	if len(slots) != 2*days || server.Total() != 5 {
		t.Errorf("%d slots sent %d mails", len(slots), server.Total())
	}
	wantNoSecondCopy(t, server)
	s.wantRunsOnlyOf(valid.Date)
}

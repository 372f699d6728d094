package policy

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
)

func TestDecideReputation(t *testing.T) {
	type slot struct {
		mails, bounces, complaints int
		resumed                    bool
	}
	// The last slot of each case is the one that is sending.
	for name, c := range map[string]struct {
		slots []slot
		want  reason.Code
	}{
		"a small slot":            {[]slot{{mails: 199, bounces: 50, complaints: 9}}, ""},
		"a few reports":           {[]slot{{mails: 200, bounces: 9, complaints: 4}}, ""},
		"just under the limits":   {[]slot{{mails: 10_000, bounces: 399, complaints: 19}}, ""},
		"bounces":                 {[]slot{{mails: 10_000, bounces: 400}}, reason.HighBounceRate},
		"a bad slot on good days": {[]slot{{mails: 1e6}, {mails: 200, bounces: 10}}, reason.HighBounceRate},
		"late complaints":         {[]slot{{mails: 10_000, complaints: 20}, {}}, reason.HighComplaintRate},
		"a resumed slot":          {[]slot{{mails: 500, bounces: 90}, {mails: 500, bounces: 90, resumed: true}}, ""},
		"the slot after it":       {[]slot{{mails: 500, bounces: 90}, {resumed: true}, {}}, ""},
		"new trouble after it":    {[]slot{{resumed: true}, {mails: 500, bounces: 20}, {}}, reason.HighBounceRate},
	} {
		var recent []scout.SlotFeedback
		for i, s := range c.slots {
			recent = append(recent, scout.SlotFeedback{
				Slot:     &scout.Slot{ID: int64(i + 1), RatesAccepted: s.resumed},
				Feedback: scout.Feedback{Mails: s.mails, HardBounces: s.bounces, Complaints: s.complaints},
			})
		}
		var got reason.Code
		last := int64(len(recent))
		if why := DecideReputation(scout.ReputationLimits{Bounces: 400, Complaints: 20}, last, recent); why.Given() {
			got = why.Cause.Code
		}
		require.Equal(t, c.want, got, name)
		require.False(t, DecideReputation(scout.ReputationLimits{}, last, recent).Given(), name)
	}
}

func TestReportsAreMissedOnlyForMuchMailOfEndedSlots(t *testing.T) {
	ended := scout.SlotFeedback{Slot: &scout.Slot{EndedAt: time.Unix(1, 0)}, Feedback: scout.Feedback{Mails: 500}}
	sending := scout.SlotFeedback{Slot: new(scout.Slot), Feedback: scout.Feedback{Mails: 5000}}
	require.False(t, MissingReports([]scout.SlotFeedback{ended, sending}).Given())
	require.Equal(t, 1000, MissingReports([]scout.SlotFeedback{ended, ended, sending}).Count)
}

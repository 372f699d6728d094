package console

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/health"
	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/words"
)

func failing(code reason.Code) health.Check {
	return health.Probe(code, func(context.Context) error { return errors.New("db.internal is silent") })
}

func diagnosisOf(t *testing.T, code reason.Code) health.Diagnosis {
	return health.Diagnose(t.Context(), failing(code))
}

func TestAPageThatWaitsForAFrozenMySQLExplainsTheOutage(t *testing.T) {
	c := newConsole(t, "")
	c.Health = health.NewMonitor(nil, failing(reason.MySQLDown))
	go c.Health.Run(t.Context())
	get := func(lang words.Language, operator string) string {
		reply := httptest.NewRecorder()
		c.serve(func(v *visit) (*page, error) {
			v.operator = operator
			<-v.Context().Done()
			return nil, v.Context().Err()
		}).ServeHTTP(reply, httptest.NewRequest(http.MethodGet, "/?lang="+string(lang), nil))
		require.Equal(t, http.StatusServiceUnavailable, reply.Code)
		return reply.Body.String()
	}
	for _, lang := range words.Languages {
		said, shown := diagnosisOf(t, reason.MySQLDown)[0].In(lang), get(lang, "ops")
		for _, text := range []string{said.Summary, said.Effect, said.Action, said.Detail, "data-live"} {
			require.Contains(t, shown, text)
		}
	}
	require.NotContains(t, get(words.English, ""), "db.internal")
}

func TestASlotLooksAndOffersOnlyWhatIsTrue(t *testing.T) {
	sending := &scout.Slot{State: scout.SlotSending, Run: 1}
	finished := &scout.Slot{State: scout.SlotFinished, Run: 1, EndedAt: time.Now()}
	for _, c := range []struct {
		card   slotCard
		status string
		tone   tone
		orders int
	}{
		{slotCard{Slot: sending, Tally: &scout.Tally{Pending: 1}}, "sending", busy, 2},
		{slotCard{Slot: sending, Tally: &scout.Tally{Pending: 1}, stalled: true}, "stalled", warn, 2},
		{slotCard{Slot: sending, Tally: &scout.Tally{Sent: 1}}, "sending", busy, 0},
		{slotCard{Slot: finished, Tally: &scout.Tally{Sent: 1}}, "finished", good, 0},
		{slotCard{Slot: finished, Tally: &scout.Tally{Sent: 1, Expired: 1}}, "ran_out", warn, 0},
		{slotCard{Slot: finished, Tally: &scout.Tally{Expired: 1}}, "nothing_sent", bad, 0},
		{slotCard{Slot: finished}, "finished", good, 0},
	} {
		require.Equal(t, c.status, c.card.Status())
		require.Equal(t, c.tone, toneOf(c.card.Status()))
		require.Len(t, c.card.Orders(), c.orders, c.status)
	}
}

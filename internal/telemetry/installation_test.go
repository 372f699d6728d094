package telemetry

import (
	"testing"

	"scoutmail/internal/scout"
)

func TestCancelledMailIsNotCountedAsExpired(t *testing.T) {
	tally := scout.Tally{Planned: 7, Failed: 2, Expired: 5}
	if got := byState(&scout.Slot{}, tally); got[scout.Expired] != 5 || got[scout.Cancelled] != 0 {
		t.Errorf("a slot that ran out counts %v", got)
	}
	got := byState(&scout.Slot{Cancelled: true}, tally)
	if got[scout.Expired] != 0 || got[scout.Cancelled] != 5 || got[scout.Failed] != 2 {
		t.Errorf("a cancelled slot counts %v", got)
	}
}

package config_test

import (
	"testing"

	"scoutmail/internal/config"
	"scoutmail/internal/scout"
)

func TestReweigh(t *testing.T) {
	base := scout.Weights{Title: 1, Skills: 2}
	got, err := config.Reweigh(base, "Title=4, salary=0.5")
	if err != nil || got != (scout.Weights{Title: 4, Skills: 2, Salary: 0.5}) {
		t.Errorf("got %+v, %v", got, err)
	}
	for _, bad := range []string{"", "title", "pay=1", "title=-1", "title=NaN", "title=0,skills=0"} {
		if _, err := config.Reweigh(base, bad); err == nil {
			t.Errorf("%q is accepted", bad)
		}
	}
}

package display

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/scout"
	"scoutmail/internal/words"
)

func TestPayIsShownForTheEmployersPeriod(t *testing.T) {
	job := &scout.Job{SalaryMin: scout.Some(scout.PerHour.Yearly(1_200.5)), SalaryPeriod: scout.PerHour}
	require.Contains(t, lines(Job(scout.BuiltIn, job, words.English, time.UTC)), "Lowest salary: 1,200.5 an hour")
	job = &scout.Job{SalaryMax: scout.Some[int64](5_000_000)}
	require.Contains(t, lines(Job(scout.BuiltIn, job, words.Japanese, time.UTC)), "給与の上限: 年収 5,000,000")
}

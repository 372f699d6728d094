package policy

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
)

func TestACooldownNamesTheMailThatEndsLast(t *testing.T) {
	w := newWorld(t, 2)
	w.Jobs[2].CompanyID = "c1"
	past := []PastMail{{1, today - 28}, {2, today - 1}}
	want := reason.Reason{
		Code: reason.EmployerCooldown, Name: "j2", From: (today - 1).String(), Until: (today + 6).String(),
	}
	require.Equal(t, want, w.Cooldown.Decide(past, w.Jobs[1], w.Jobs))
}

func TestACooldownEndsOnTheDayThatItNames(t *testing.T) {
	for seed := range uint64(500) {
		random, w := rand.New(rand.NewPCG(seed, 0)), newWorld(t, 4)
		days := scout.Cooldowns{PairDays: 1 + random.IntN(12), EmployerDays: random.IntN(12)}
		for num := scout.JobNum(1); num <= 4; num++ {
			w.Jobs[num].CompanyID = fmt.Sprint("c", random.IntN(2))
		}
		var past []PastMail
		for range random.IntN(5) {
			past = append(past, PastMail{scout.JobNum(1 + random.IntN(4)), today - scout.Date(random.IntN(15))})
		}
		keptOut := func(date scout.Date) (out bool) {
			for _, mail := range past {
				age, sameEmployer := int(date-mail.Day), w.Jobs[mail.Job].CompanyID == w.Jobs[1].CompanyID
				out = out || mail.Job == 1 && age < days.PairDays || sameEmployer && age < days.EmployerDays
			}
			return out
		}
		end := today
		for keptOut(end) {
			end++
		}
		for date := today; date <= end; date++ {
			why := Cooldown{Cooldowns: days, Date: date}.Decide(past, w.Jobs[1], w.Jobs)
			require.Equal(t, date < end, why.Given(), "seed %d", seed)
			if date < end {
				require.Equal(t, end.String(), why.Until, "seed %d", seed)
			}
		}
	}
}

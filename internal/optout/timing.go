package optout

import (
	"time"

	"scoutmail/internal/scout"
)

// frequencies has what each action chooses.
var frequencies = map[action]scout.Frequency{everyMail: scout.EverySlot, oneADay: scout.Daily, oneAWeek: scout.Weekly}

// pauseDays are the lengths of pause that the page offers.
var pauseDays = []int{30, 90}

// timing is a choice about when mail comes, of which there are several to make.
type timing struct {
	// Frequency is the limit in force. FromAccount reports that the candidate's record sets it, and not this page.
	Frequency   scout.Frequency
	FromAccount bool
	// PausedUntil is 0 unless mail is paused now.
	PausedUntil scout.Date
	// Undo is the URL that takes the choice back, or empty if none is made.
	Undo    string
	Options []option
}

// option is a button that chooses a frequency, or a pause of some days.
type option struct {
	Frequency scout.Frequency
	Days      int
	Form      string
}

func (s *Site) today() scout.Date { return scout.DateOf(time.Now(), s.Zone) }

// frequencyOf offers only the limits that would change something.
func frequencyOf(box *scout.Mailbox) *timing {
	t := &timing{Frequency: box.Frequency(), FromAccount: box.Frequency() != box.Choice.Frequency}
	if box.Choice.Frequency != "" {
		t.Undo = request{action: everyMail}.query("do")
	}
	for _, choose := range []action{oneADay, oneAWeek} {
		changed := scout.Mailbox{Current: box.Current, Choice: scout.MailChoice{Frequency: frequencies[choose]}}
		if changed.Frequency() != t.Frequency {
			form := request{action: choose}.query("do")
			t.Options = append(t.Options, option{Frequency: frequencies[choose], Form: form})
		}
	}
	return t
}

func pauseOf(box *scout.Mailbox, today scout.Date) *timing {
	if until := box.Choice.PausedUntil; until > today {
		return &timing{PausedUntil: until, Undo: request{action: resume}.query("do")}
	}
	t := new(timing)
	for _, days := range pauseDays {
		t.Options = append(t.Options, option{Days: days, Form: request{action: pause, days: days}.query("do")})
	}
	return t
}

// after keeps only the buttons that are in the other half of the screen from the one that was tapped.
func (t timing) after(done action) *timing {
	if done.Undoes() {
		t.Undo = ""
	} else {
		t.Options = nil
	}
	return &t
}

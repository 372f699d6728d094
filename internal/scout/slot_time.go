package scout

import (
	"fmt"
	"regexp"
	"time"
)

// TimeOfDay is a reading of the clock in the configured zone.
type TimeOfDay struct {
	Hour, Minute int
}

// ParseTimeOfDay reads a time written as 08:00.
func ParseTimeOfDay(text string) (TimeOfDay, error) {
	t, err := time.Parse("15:04", text)
	if err != nil {
		return TimeOfDay{}, fmt.Errorf("%q is not a time of day such as 08:00", text)
	}
	return TimeOfDay{t.Hour(), t.Minute()}, nil
}

func (t TimeOfDay) String() string { return fmt.Sprintf("%02d:%02d", t.Hour, t.Minute) }

func (t TimeOfDay) minutes() int { return t.Hour*60 + t.Minute }

// SlotTime is a slot's name and when it is scheduled each day.
type SlotTime struct {
	Name string
	At   TimeOfDay
}

var slotName = regexp.MustCompile(`^[\pL\pN][\pL\pN_-]{0,31}$`)

// CheckSlotName reports why name cannot name a slot.
func CheckSlotName(name string) error {
	if !slotName.MatchString(name) {
		return fmt.Errorf("%q is not a slot's name: use up to 32 letters, digits, - and _", name)
	}
	return nil
}

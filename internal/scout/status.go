package scout

import (
	"database/sql/driver"
	"fmt"
	"slices"
)

// Status says whether a candidate takes mail. A higher status is a stricter one.
type Status uint8

// Only an active candidate is eligible. That is the default.
const (
	StatusActive Status = iota
	StatusPaused
	StatusWithdrawn
)

var statusNames = []string{"active", "paused", "withdrawn"}

func (s Status) String() string { return statusNames[s] }

// MarshalText writes the name that an import reads.
func (s Status) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// Value stores the status by name.
func (s Status) Value() (driver.Value, error) { return s.String(), nil }

// Scan is the inverse of Value.
func (s *Status) Scan(src any) error {
	name, _ := src.([]byte)
	i := slices.Index(statusNames, string(name))
	if i < 0 {
		return fmt.Errorf("%q is not a candidate's status", name)
	}
	*s = Status(i)
	return nil
}

package scout

import (
	"errors"
	"fmt"
)

// ErrNewerFormat reports stored data that a later release wrote in a format that this one does not know.
var ErrNewerFormat = errors.New("it needs a newer release of scoutmail")

// CheckFormat refuses a version of a stored format that is above the latest one known. what names the data.
func CheckFormat(what string, version, latest int) error {
	if version <= latest {
		return nil
	}
	return fmt.Errorf("%s is in format %d, and this release reads up to %d: %w", what, version, latest, ErrNewerFormat)
}

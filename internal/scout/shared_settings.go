package scout

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
)

// SharedSettings are the settings of which an installation has one set, by their keys in the settings file.
type SharedSettings map[string]SettingValue

// SettingValue is a setting as it is written.
type SettingValue struct {
	Text string
	// IsContent reports that the setting names a file or folder, and that Text is what that holds.
	IsContent bool `json:",omitempty"`
}

// String is short enough for a message.
func (v SettingValue) String() string {
	switch {
	case v.IsContent:
		return fmt.Sprintf("(content %.4x)", sha256.Sum256([]byte(v.Text)))
	case v.Text == "":
		return "(none)"
	}
	return v.Text
}

// Keys returns the keys in order.
func (s SharedSettings) Keys() []string { return slices.Sorted(maps.Keys(s)) }

// Unlike returns those of the settings for which other has another value. A setting that other lacks belongs to
// another release, and is left out.
func (s SharedSettings) Unlike(other SharedSettings) SharedSettings {
	unlike := SharedSettings{}
	for key, value := range s {
		if theirs, known := other[key]; known && theirs != value {
			unlike[key] = value
		}
	}
	return unlike
}

// Digest is the same only for equal settings.
func (s SharedSettings) Digest() string {
	encoded, _ := json.Marshal(s) // Strings always encode.
	return fmt.Sprintf("%.16x", sha256.Sum256(encoded))
}

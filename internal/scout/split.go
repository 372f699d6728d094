package scout

import (
	"crypto/sha256"
	"encoding/binary"
)

// Split divides all addresses between the arms of an experiment.
type Split struct {
	// Name is the experiment's. It salts the hash, so that each experiment divides people anew.
	Name string `json:"name"`
	// Share is the treatment's.
	Share Share `json:"share"`
}

// ArmOf returns the arm of an address. A salted CRC-32 would follow the cohort's, since that hash is linear.
func (s Split) ArmOf(address string) Arm {
	hash := sha256.Sum256([]byte(s.Name + " " + address))
	if Share(binary.BigEndian.Uint32(hash[:])%uint32(Everyone)) < s.Share {
		return Treatment
	}
	return Control
}

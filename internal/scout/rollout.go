package scout

import (
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"strconv"
	"strings"

	"scoutmail/internal/reason"
)

// Share is a part of all addresses, in ten-thousandths.
type Share int

// Everyone is the whole.
const Everyone Share = 10_000

// ParseShare reads a percentage such as 10 or 0.5%.
func ParseShare(text string) (Share, error) {
	percent, err := strconv.ParseFloat(strings.TrimSuffix(Fold(text), "%"), 64)
	share := math.Round(percent * 100)
	if err != nil || !(percent >= 0 && percent <= 100) || math.Abs(share-percent*100) > 1e-6 {
		return 0, fmt.Errorf("%q is not a percentage from 0 to 100 with at most two decimals", text)
	}
	return Share(share), nil
}

// Holds reports whether an address is in the share. A smaller share lies inside every larger one. The hash
// is CRC-32 because another system can compute that in SQL.
func (s Share) Holds(address string) bool {
	return Share(crc32.ChecksumIEEE([]byte(address))%uint32(Everyone)) < s
}

func (s Share) String() string { return strconv.FormatFloat(float64(s)/100, 'f', -1, 64) + "%" }

// Allowlist holds the only addresses and @domains that may be mailed. An empty one allows all.
type Allowlist []string

// maxAllowlist bounds its entries: it is for staff, and a cohort is for more.
const maxAllowlist = 200

// ParseAllowlist reads addresses, and domains with or without their @.
func ParseAllowlist(entries []string) (list Allowlist, err error) {
	for i, entry := range entries {
		allowed, err := parseAllowed(entry)
		if err != nil {
			return nil, fmt.Errorf("entry %d is neither an address nor a domain: %w", i+1, err)
		}
		list = append(list, allowed)
	}
	slices.Sort(list)
	switch list = slices.Compact(list); {
	case len(list) == 0:
		return nil, errors.New("an allowlist needs an address or a domain")
	case len(list) > maxAllowlist:
		return nil, fmt.Errorf("an allowlist takes at most %d entries; use a cohort for more", maxAllowlist)
	}
	return list, nil
}

// parseAllowed reads a domain as the end of an address, so that both are read in the same way.
func parseAllowed(entry string) (string, error) {
	entry = strings.TrimPrefix(Fold(entry), "*")
	if strings.Index(entry, "@") > 0 {
		email, err := ParseEmail(entry)
		return Address(email), err
	}
	email, err := ParseEmail("x@" + strings.TrimPrefix(entry, "@"))
	return "@" + Domain(email), err
}

// Allows reports whether the address may be mailed.
func (l Allowlist) Allows(address string) bool {
	return len(l) == 0 || slices.Contains(l, address) || slices.Contains(l, "@"+Domain(address))
}

// EmployerLimit is what an operator or an import has set for one company.
type EmployerLimit struct {
	Stopped bool
	CompanyTerms
}

// Rollout is what operators have set, beyond the records, about who is mailed.
type Rollout struct {
	// Version grows with every change.
	Version int64
	// Shadow numbers the shadow trial under way, and is 0 while mail is real.
	Shadow    int64
	Allowlist Allowlist
	// The cohort is a list of candidates if Listed, and otherwise a Share.
	Listed   bool
	Share    Share
	DailyCap Opt[int]
	// CapGrowth is how much the cap grows a day in a warm-up, and otherwise 0.
	CapGrowth Share
	Employers map[string]EmployerLimit
}

// ShadowSlot is a slot of a shadow trial: planned in full, and sent to nobody.
type ShadowSlot struct {
	SlotKey
	Run   RunID `json:"run"`
	Mails int   `json:"mails"`
	// NotDue counts the candidates whom the plan left for a later slot.
	NotDue int `json:"not_due"`
	// Note says why a real slot would have been held, or sent nothing.
	Note reason.Reason `json:"note,omitzero"`
}

// Shadowed is the state, in exports and explanations, of a mail that a shadow slot would have sent.
const Shadowed DeliveryState = "shadow"

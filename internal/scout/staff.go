package scout

import (
	"fmt"
	"slices"
)

// MaxAccountName is the most bytes of an account's name.
const MaxAccountName = 255

// StaffRoles are the roles that a person can have, least first.
var StaffRoles = []Access{Viewer, Support, Operator}

// Account is a member of staff, as the console and the audit log know them.
type Account struct {
	Name string `db:"account" json:"account"`
	Role Access `db:"role"    json:"role"`
}

// ParseStaffRole reads the name of a role that a person can have.
func ParseStaffRole(text string) (Access, error) {
	if !slices.Contains(StaffRoles, Access(text)) {
		return "", fmt.Errorf("%q is not a role of staff; those are viewer, support and operator", text)
	}
	return Access(text), nil
}

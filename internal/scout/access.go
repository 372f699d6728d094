package scout

import "fmt"

// Access is the role of a member of staff or of an API token: what its holder may see and do.
type Access string

// The roles. Each may do all that those before it may.
const (
	// Viewer sees figures, and no personal data.
	Viewer Access = "viewer"
	// Support looks people up, and acts for them.
	Support Access = "support"
	// Operator gives orders and imports records.
	Operator Access = "operator"
	// Platform is the platform's own site, and no person.
	Platform Access = "platform"
)

var accessLevels = map[Access]int{Viewer: 1, Support: 2, Operator: 3, Platform: 4}

// ParseAccess reads the name of a role.
func ParseAccess(text string) (Access, error) {
	if accessLevels[Access(text)] == 0 {
		return "", fmt.Errorf("%q is not a role; the roles are viewer, support, operator and platform", text)
	}
	return Access(text), nil
}

// Allows reports whether the role may do what another may. A role that is not known may do nothing.
func (a Access) Allows(needed Access) bool {
	return accessLevels[needed] > 0 && accessLevels[a] >= accessLevels[needed]
}

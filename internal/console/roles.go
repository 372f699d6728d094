package console

import (
	"fmt"
	"net/http"
	"strings"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
)

// require shows a page only to someone who is signed in with at least a role.
func (c *Console) require(access scout.Access, show handler) handler {
	return func(v *visit) (*page, error) {
		if v.operator == "" {
			return c.askToSignIn(v), nil
		}
		if !v.role.Allows(access) {
			why := reason.Reason{Code: reason.NeedsRole, Text: v.name("role", access)}
			return nil, pageError{http.StatusForbidden, why}
		}
		return show(v)
	}
}

// seesPeople reports whether the visitor may see personal data.
func (l *language) seesPeople() bool { return l.role.Allows(scout.Support) }

// permissions holds the role that each page needs, by the path in its route.
type permissions map[string]scout.Access

func permissionsOf(routes []route) permissions {
	needs := permissions{}
	for _, r := range routes {
		if path, isPage := strings.CutPrefix(r.pattern, "GET "); isPage {
			needs[path] = r.access
		}
	}
	return needs
}

// mayFunc returns the templates' function `may`, which reports whether a role may open a page, as in
// `may "/do/pause"`. It reads the routes, so a link and the page behind it cannot disagree.
func (needs permissions) mayFunc(role scout.Access) func(path string) (bool, error) {
	return func(path string) (bool, error) {
		if needs[path] == "" {
			return false, fmt.Errorf("no route has the path %s", path)
		}
		return role.Allows(needs[path]), nil
	}
}

// recordLook adds to the audit log that the visitor has seen a candidate's data. what names the page, such as
// "profile". A page that cannot record the look must fail.
func (c *Console) recordLook(v *visit, candidateID, what string) error {
	return c.Store.Audit.RecordLook(v.Context(), audit.Staff{Actor: v.operator}, candidateID, what)
}

// recordListLook is recordLook for a page that lists many people. list names the page, such as "optouts".
func (c *Console) recordListLook(v *visit, list string) error { return c.recordLook(v, "", list) }

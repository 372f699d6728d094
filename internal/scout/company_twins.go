package scout

import "slices"

// CompanyTwins groups the ids of companies that differ only in letter case or width. One company may have been
// written in two ways, or a platform's ids may really depend on case. So twins stay apart, but share their blocks.
type CompanyTwins map[string][]string

// TwinsAmong returns the groups of twins among some ids.
func TwinsAmong(ids []string) CompanyTwins {
	twins := CompanyTwins{}
	for _, id := range ids {
		if key := Fold(id); !slices.Contains(twins[key], id) {
			twins[key] = append(twins[key], id)
		}
	}
	for key, group := range twins {
		if len(group) == 1 {
			delete(twins, key)
		}
	}
	return twins
}

// Covering returns the other companies whose blocks cover one: its twins, their parents, the twins of those, and so on.
func (twins CompanyTwins) Covering(id string, tree CompanyTree) []string {
	found, seen := []string{id}, map[string]bool{id: true, "": true}
	for i := 0; i < len(found); i++ {
		for _, next := range append([]string{tree[found[i]]}, twins[Fold(found[i])]...) {
			if !seen[next] {
				found, seen[next] = append(found, next), true
			}
		}
	}
	return found[1:]
}

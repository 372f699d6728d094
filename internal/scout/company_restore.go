package scout

import "slices"

// Restore changes the tree so that some companies have the parents that they had before, and returns the changes.
//
// A company that has gained its first parent since has come under more blocks. It keeps that parent, unless
// dropGained is set or keeping it would make a cycle. gained counts the companies that could keep theirs.
func (t CompanyTree) Restore(
	before CompanyTree, companies []string, dropGained bool,
) (changed CompanyTree, gained int) {
	changed = CompanyTree{}
	firstParents := CompanyTree{}
	for _, company := range companies {
		if t[company] == before[company] {
			continue
		}
		if before[company] == "" {
			firstParents[company] = t[company]
		}
		changed[company] = before[company]
		t[company] = before[company]
	}
	for _, company := range companies {
		parent := firstParents[company]
		if parent == "" || slices.Contains(t.Lineage(parent), company) {
			continue
		}
		gained++
		if !dropGained {
			t[company] = parent
			delete(changed, company)
		}
	}
	return changed, gained
}

package importer

import (
	"fmt"

	"scoutmail/internal/scout"
)

// maxCompanyDepth bounds the ancestors of a company, since each job and each mail looks at all of them.
const maxCompanyDepth = 100

var errTooDeep = fmt.Errorf("parent_id: a company would have more than %d companies above it", maxCompanyDepth)

// companyLevels has, for each company, how many levels are or have been beneath it. It stops counting at the limit,
// so a stored tree that is deeper costs no more.
type companyLevels map[string]int

func levelsOf(tree scout.CompanyTree) companyLevels {
	levels := companyLevels{}
	for company := range tree {
		levels.raiseAbove(tree, company)
	}
	return levels
}

// raiseAbove counts a company's levels in those of its ancestors.
func (levels companyLevels) raiseAbove(tree scout.CompanyTree, company string) {
	for parent := tree[company]; parent != ""; company, parent = parent, tree[parent] {
		level := min(levels[company]+1, maxCompanyDepth)
		if levels[parent] >= level {
			return
		}
		levels[parent] = level
	}
}

// apply is CompanyTree.Apply, but rejects a new parent that would make the tree too deep.
func (levels companyLevels) apply(tree scout.CompanyTree, a scout.Affiliation) scout.Outcome {
	if tree[a.CompanyID] == a.ParentID {
		return scout.Outcome{Change: scout.Unchanged}
	}
	depth := levels[a.CompanyID]
	for above := a.ParentID; above != "" && above != a.CompanyID; above = tree[above] {
		if depth++; depth > maxCompanyDepth {
			return scout.Outcome{Change: scout.Rejected, Err: errTooDeep}
		}
	}
	outcome := tree.Apply(a)
	levels.raiseAbove(tree, a.CompanyID)
	return outcome
}

package matchtest

import (
	"slices"
	"strconv"
	"strings"

	"scoutmail/internal/scout"
)

// The oracle reads only what a platform imported: its declarations, its labels and its records' columns.

func (o *Oracle) catalogue() *scout.Catalogue {
	if o.market.Catalogue == nil {
		return scout.BuiltIn
	}
	return o.market.Catalogue
}

// passesFields applies both sides' rules on occupations, industries and the platform's own fields.
func (o *Oracle) passesFields(job *scout.Job, c *scout.Candidate) bool {
	ofJob := func(column string) []string { return itemsOf(o.catalogue().Jobs, job, column) }
	ofCandidate := func(column string) []string { return itemsOf(o.catalogue().Candidates, c, column) }
	for _, d := range o.declarations {
		var passes bool
		if d.Of == scout.OfCandidate {
			passes = o.passesRules(d, ofCandidate(d.Name), d.Blank == scout.BlankPasses, fieldRules{
				ofJob("scout_" + d.Name), ofJob("scout_not_" + d.Name),
				ofJob("scout_min_" + d.Name), ofJob("scout_max_" + d.Name),
			})
		} else {
			passes = o.passesRules(d, ofJob(d.Name), d.Blank != scout.BlankFails, fieldRules{
				ofCandidate("accepted_" + d.Name), ofCandidate("refused_" + d.Name),
				ofCandidate("accepted_min_" + d.Name), ofCandidate("accepted_max_" + d.Name),
			})
		}
		if !passes {
			return false
		}
	}
	return true
}

// allDeclarations adds occupations and industries to each side that has not declared them.
func allDeclarations(declared []scout.Declaration) []scout.Declaration {
	all := slices.Clone(declared)
	for _, name := range []string{"occupations", "industries"} {
		for _, side := range []scout.Side{scout.OfCandidate, scout.OfJob} {
			isSame := func(d scout.Declaration) bool { return d.Name == name && d.Of == side }
			if !slices.ContainsFunc(declared, isSame) {
				all = append(all, scout.Declaration{Name: name, Of: side, Type: scout.OwnLabel})
			}
		}
	}
	return all
}

func itemsOf[R any](fields scout.Fields[R], record *R, column string) []string {
	if f := fields.Find(column); f != nil {
		return f.List(record)
	}
	return nil
}

type fieldRules struct{ oneOf, noneOf, least, most []string }

func (o *Oracle) passesRules(d scout.Declaration, values []string, blankPasses bool, r fieldRules) bool {
	if len(values) == 0 {
		return blankPasses || len(r.oneOf)+len(r.least)+len(r.most) == 0
	}
	number := func(items []string) float64 {
		if d.Type == scout.OwnLevel {
			return o.label(d.Name, items[0]).Rank.V
		}
		n, _ := strconv.ParseFloat(items[0], 64)
		return n
	}
	return (len(r.oneOf) == 0 || o.coversAny(d.Name, r.oneOf, values)) &&
		!o.coversAny(d.Name, r.noneOf, values) &&
		(len(r.least) == 0 || number(values) >= number(r.least)) &&
		(len(r.most) == 0 || number(values) <= number(r.most))
}

// label finds a label by its code or a name. One that is not listed is its own code.
func (o *Oracle) label(field, text string) scout.Label {
	text = scout.Fold(text)
	for _, label := range o.catalogue().LabelRows {
		names := []string{label.Code, label.Name, label.NameEN}
		isText := func(name string) bool { return strings.EqualFold(name, text) }
		if label.Field == field && slices.ContainsFunc(names, isText) {
			return label
		}
	}
	return scout.Label{Code: text}
}

// coversAny reports whether a value is one of a rule's labels, or lies beneath one.
func (o *Oracle) coversAny(field string, rule, values []string) bool {
	for _, wanted := range rule {
		code := o.label(field, wanted).Code
		for _, value := range values {
			for at := o.label(field, value); at.Code != ""; at = o.label(field, at.Parent) {
				if at.Code == code {
					return true
				}
			}
		}
	}
	return false
}

// PlacesMeet reports whether a job is remote, or one of its places contains one of a candidate's or lies in it.
func PlacesMeet(job, candidate []string) bool {
	for _, offered := range pathsOf(job) {
		for _, wanted := range pathsOf(candidate) {
			if offered == remotePath || strings.HasPrefix(offered, wanted) || strings.HasPrefix(wanted, offered) {
				return true
			}
		}
	}
	return false
}

func pathsOf(places []string) (paths []string) {
	for _, place := range places {
		if known, ok := placePaths[place]; ok {
			paths = append(paths, known...)
		} else {
			paths = append(paths, scout.Fold(place)+"/")
		}
	}
	return paths
}

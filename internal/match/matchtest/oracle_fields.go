package matchtest

import (
	"slices"
	"strconv"
	"strings"

	"scoutmail/internal/scout"
)

// The oracle reads only what a platform imported: its declarations, its labels and its records' columns.

// ruledField is a field, and the columns of the other side's rules on it.
type ruledField struct {
	scout.Declaration
	// read returns a pair's value and rules.
	read        func(*scout.Job, *scout.Candidate) ([]string, fieldRules)
	blankPasses bool
}

// labelName is a folded code or name in a field.
type labelName struct{ field, text string }

func (o *Oracle) learn(catalogue *scout.Catalogue) {
	o.labels = map[labelName]scout.Label{}
	for _, label := range catalogue.LabelRows {
		for _, text := range []string{label.Code, label.Name, label.NameEN} {
			if text != "" {
				o.labels[labelName{label.Field, scout.Fold(text)}] = label
			}
		}
	}
	for _, d := range allDeclarations(catalogue.Declarations) {
		f := ruledField{Declaration: d}
		if d.Of == scout.OfCandidate {
			value := column(catalogue.Candidates, d.Name)
			rules := ruleColumns(catalogue.Jobs, "scout_", "scout_not_", d)
			f.read = func(j *scout.Job, c *scout.Candidate) ([]string, fieldRules) { return value(c), rules(j) }
			f.blankPasses = d.Blank == scout.BlankPasses
		} else {
			value := column(catalogue.Jobs, d.Name)
			rules := ruleColumns(catalogue.Candidates, "accepted_", "refused_", d)
			f.read = func(j *scout.Job, c *scout.Candidate) ([]string, fieldRules) { return value(j), rules(c) }
			f.blankPasses = d.Blank != scout.BlankFails
		}
		o.fields = append(o.fields, f)
	}
}

// allDeclarations starts with occupations and industries, on each side that has not declared them.
func allDeclarations(declared []scout.Declaration) (all []scout.Declaration) {
	for _, name := range []string{"occupations", "industries"} {
		for _, side := range []scout.Side{scout.OfCandidate, scout.OfJob} {
			isSame := func(d scout.Declaration) bool { return d.Name == name && d.Of == side }
			if !slices.ContainsFunc(declared, isSame) {
				all = append(all, scout.Declaration{Name: name, Of: side, Type: scout.OwnLabel})
			}
		}
	}
	return append(all, declared...)
}

func column[R any](fields scout.Fields[R], name string) func(*R) []string {
	if f := fields.Find(name); f != nil && f.Type != scout.TypeNote {
		return f.List
	}
	return func(*R) []string { return nil }
}

func ruleColumns[R any](fields scout.Fields[R], one, none string, d scout.Declaration) func(*R) fieldRules {
	oneOf, noneOf := column(fields, one+d.Name), column(fields, none+d.Name)
	least, most := column(fields, one+"min_"+d.Name), column(fields, one+"max_"+d.Name)
	return func(r *R) fieldRules { return fieldRules{oneOf(r), noneOf(r), least(r), most(r)} }
}

// passesFields applies both sides' rules on occupations, industries and the platform's own fields.
func (o *Oracle) passesFields(job *scout.Job, c *scout.Candidate) bool {
	return !slices.ContainsFunc(o.fields, func(f ruledField) bool {
		values, rules := f.read(job, c)
		return !o.passesRules(f.Declaration, values, f.blankPasses, rules)
	})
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
	if label, listed := o.labels[labelName{field, text}]; listed {
		return label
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

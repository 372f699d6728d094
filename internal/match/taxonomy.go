package match

import (
	"slices"
	"sync"

	"scoutmail/internal/scout"
	"scoutmail/internal/scout/place"
)

// taxonomy says how the items of a list field compare. It is safe for concurrent use.
type taxonomy interface {
	// appendKeys appends the forms in which a record's items compare.
	appendKeys(keys, items []string) []string
	// above returns the keys of all that lies above a key in the field's hierarchy.
	above(key string) []string
}

// taxonomies has a taxonomy for each of a candidate's listFields, by the field's Subject.
type taxonomies map[string]taxonomy

const placesField = "locations"

// aliasedFields are the fields in which a run's aliases apply, besides places.
var aliasedFields = []string{"occupations", "industries", "skills"}

func newTaxonomies(catalogue *scout.Catalogue, aliases *aliases, own scout.AliasGroups) taxonomies {
	all := taxonomies{placesField: newPlaceTaxonomy(catalogue.Atlas(), own)}
	for _, field := range listFields(catalogue) {
		switch {
		case all[field.Subject] != nil:
		case slices.Contains(aliasedFields, field.Subject):
			all[field.Subject] = newLabelTaxonomy(field.Labels, aliases.Labels)
		default:
			all[field.Subject] = newLabelTaxonomy(field.Labels, nil)
		}
	}
	return all
}

// labelTaxonomy compares labels by their codes. One that is not in the list compares by its text or its alias.
type labelTaxonomy struct {
	list *scout.Labels
	// firstNames gives each alias the first name of its group, and listed gives that name the group's code.
	firstNames, listed map[string]string
	// keys remembers each item's key, since folding costs more than all the rest of a comparison.
	keys sync.Map
}

func newLabelTaxonomy(list *scout.Labels, firstNames map[string]string) *labelTaxonomy {
	v := &labelTaxonomy{list: list, firstNames: firstNames, listed: map[string]string{}}
	for name, first := range firstNames {
		if list.Find(name) == nil {
			continue
		}
		// The least code wins, so that the order of the map does not matter.
		if code, taken := v.listed[first]; !taken || list.Key(name) < code {
			v.listed[first] = list.Key(name)
		}
	}
	return v
}

func (v *labelTaxonomy) key(item string) string {
	if known, ok := v.keys.Load(item); ok {
		return known.(string)
	}
	key := v.list.Key(item)
	if v.list.Find(item) == nil {
		key = firstName(v.listed, firstName(v.firstNames, key))
	}
	v.keys.Store(item, key)
	return key
}

func (v *labelTaxonomy) appendKeys(keys, items []string) []string {
	for _, item := range items {
		keys = append(keys, v.key(item))
	}
	return keys
}

func (v *labelTaxonomy) above(key string) []string { return v.list.Lineage(key)[1:] }

// placeTaxonomy reads places by an atlas.
type placeTaxonomy struct {
	atlas *place.Atlas
	// synonyms has, for a place that has aliases, the keys of its whole group.
	synonyms map[string][]string
	aboves   sync.Map
}

func newPlaceTaxonomy(atlas *place.Atlas, groups scout.AliasGroups) *placeTaxonomy {
	v := &placeTaxonomy{atlas: atlas, synonyms: map[string][]string{}}
	onlyKey := func(name string) string {
		if keys := atlas.Keys([]string{name}); len(keys) == 1 {
			return keys[0]
		}
		return name
	}
	for _, group := range groups.Merged(onlyKey) {
		for _, key := range group {
			v.synonyms[key] = group
		}
	}
	return v
}

func (v *placeTaxonomy) appendKeys(keys, items []string) []string {
	for _, key := range v.atlas.Keys(items) {
		if group := v.synonyms[key]; group != nil {
			keys = append(keys, group...)
		} else {
			keys = append(keys, key)
		}
	}
	return keys
}

func (v *placeTaxonomy) above(key string) []string {
	known, ok := v.aboves.Load(key)
	if !ok {
		known, _ = v.aboves.LoadOrStore(key, v.atlas.Above(key))
	}
	return known.([]string)
}

// flatPlaces is the rule of the runs that were stored before format 3: a place meets only its own names.
type flatPlaces struct{ firstNames map[string]string }

func (v flatPlaces) appendKeys(keys, items []string) []string {
	for _, item := range items {
		key, isPrefecture := place.Prefecture(item)
		if !isPrefecture {
			key = scout.Fold(item)
		}
		keys = append(keys, firstName(v.firstNames, key))
	}
	return keys
}

func (flatPlaces) above(string) []string { return nil }

// reach says which of a candidate's keys a job's key meets, besides itself.
type reach struct{ above, beneath bool }

// reachOf returns the reach of a job's keys into a candidate's field. A label in a rule covers those beneath it,
// whichever side has the rule, and a place meets both those that it contains and those that contain it.
func reachOf(field *scout.Field[scout.Candidate]) reach {
	if field.Type == scout.TypePlaces {
		return reach{above: true, beneath: true}
	}
	isRule := field.Role != scout.Value
	return reach{above: isRule, beneath: !isRule}
}

// appendJobKeys appends the keys of a job's items. Remote work can be done from anywhere, but a candidate who
// lists it asks for remote work, so the two sides differ.
func appendJobKeys(v taxonomy, keys, items []string) []string {
	keys = v.appendKeys(keys, items)
	if _, nested := v.(*placeTaxonomy); nested && slices.Contains(keys, place.Remote) {
		return append(keys, place.Anywhere)
	}
	return keys
}

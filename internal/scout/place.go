package scout

import "scoutmail/internal/scout/place"

// placesField is the field whose labels extend the built-in places.
const placesField = "locations"

var builtInAtlas = place.NewAtlas(nil)

// Atlas returns the built-in places, extended by the list if it is that of locations.
func (l *Labels) Atlas() *place.Atlas {
	if l == nil || l.atlas == nil {
		return builtInAtlas
	}
	return l.atlas
}

// Atlas returns the built-in places together with the platform's own.
func (c *Catalogue) Atlas() *place.Atlas { return c.Labels(placesField).Atlas() }

func newAtlas(labels []*Label) *place.Atlas {
	places := make([]place.Label, len(labels))
	for i, label := range labels {
		places[i] = place.Label{Code: label.Code, Parent: label.Parent}
		places[i].Names = place.Names{Japanese: label.Name, English: label.NameEN}
		places[i].FormerNames = label.FormerNames
	}
	return place.NewAtlas(places)
}

// hasBuiltInParent reports whether a label is a place whose parent need not be in its list.
func (l *Label) hasBuiltInParent() bool {
	return l.Field == placesField && builtInAtlas.Knows(l.Parent)
}

// PlaceNames returns the names of a record's places in a language. A place that is not known stays as it is written.
func (l *Labels) PlaceNames(items []string, locale Locale) []string {
	items = place.Join(items)
	shown := make([]string, len(items))
	for i, item := range items {
		names := l.Atlas().Names(item)
		shown[i] = inLocale(locale, names.Japanese, names.English, item)
	}
	return shown
}

// Names returns the names in a language of the items of a list field.
func (f *Field[R]) Names(items []string, locale Locale) []string {
	if f.Type == TypePlaces {
		return f.Labels.PlaceNames(items, locale)
	}
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = f.Labels.Name(item, locale)
	}
	return names
}

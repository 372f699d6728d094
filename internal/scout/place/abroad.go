package place

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Outside Japan, only states and countries are known. That is enough to keep "Portland, ME" together.

const (
	unitedStates = "AL Alabama,AK Alaska,AZ Arizona,AR Arkansas,CA California,CO Colorado,CT Connecticut," +
		"DE Delaware,DC District of Columbia,FL Florida,GA Georgia,HI Hawaii,ID Idaho,IL Illinois,IN Indiana,IA Iowa," +
		"KS Kansas,KY Kentucky,LA Louisiana,ME Maine,MD Maryland,MA Massachusetts,MI Michigan,MN Minnesota," +
		"MS Mississippi,MO Missouri,MT Montana,NE Nebraska,NV Nevada,NH New Hampshire,NJ New Jersey,NM New Mexico," +
		"NY New York,NC North Carolina,ND North Dakota,OH Ohio,OK Oklahoma,OR Oregon,PA Pennsylvania,PR Puerto Rico," +
		"RI Rhode Island,SC South Carolina,SD South Dakota,TN Tennessee,TX Texas,UT Utah,VT Vermont,VA Virginia," +
		"WA Washington,WV West Virginia,WI Wisconsin,WY Wyoming"
	canada = "AB Alberta,BC British Columbia,MB Manitoba,NB New Brunswick,NL Newfoundland and Labrador," +
		"NS Nova Scotia,ON Ontario,PE Prince Edward Island,QC Quebec,SK Saskatchewan"
	australia = "ACT Australian Capital Territory,NSW New South Wales,QLD Queensland,TAS Tasmania,VIC Victoria"
	// countries has each country's name and then its other names.
	countries = "United States/US/USA/United States of America,United Kingdom/UK/GB,Canada,Australia," +
		"England,Scotland,Wales,Ireland,France,Germany,Spain,Portugal,Italy,Netherlands,Belgium,Switzerland,Austria," +
		"Sweden,Norway,Denmark,Finland,Poland,Czechia,Romania,Greece,Turkey,Israel,United Arab Emirates/UAE,India," +
		"China,Taiwan,South Korea/Korea,Thailand,Vietnam,Malaysia,Indonesia,Philippines,New Zealand,Mexico,Brazil," +
		"Argentina,Chile,Colombia,South Africa,Nigeria,Kenya,Egypt"
)

// territory is a state or a country.
type territory struct {
	key string
	// country is empty for a country.
	country string
}

var territories = sync.OnceValue(func() map[string]territory {
	byName := map[string]territory{}
	for names := range strings.SplitSeq(strings.ToLower(countries), ",") {
		key, _, _ := strings.Cut(names, "/")
		for name := range strings.SplitSeq(names, "/") {
			byName[name] = territory{key: key}
		}
	}
	states := map[string]string{"united states": unitedStates, "canada": canada, "australia": australia}
	for country, list := range states {
		for state := range strings.SplitSeq(strings.ToLower(list), ",") {
			code, name, _ := strings.Cut(state, " ")
			byName[code], byName[name] = territory{name, country}, territory{name, country}
		}
	}
	return byName
})

var (
	zipCode         = regexp.MustCompile(`\s+\d{4,5}(-\d{4})?$`)
	stateAfterSpace = regexp.MustCompile(`^([^,]+) ([A-Z]{2})$`)
)

func findTerritory(name string) (territory, bool) {
	if hasJapanese(name) {
		return territory{}, false
	}
	name = strings.ReplaceAll(zipCode.ReplaceAllString(fold(name), ""), ".", "")
	t, ok := territories()[name]
	return t, ok
}

// alsoCities are the states whose names more often mean a city.
var alsoCities = []string{"new york", "washington", "victoria", "quebec"}

// liesAbroadIn reports whether outer is a state or a country that can follow inner, after a comma.
func liesAbroadIn(inner, outer string) bool {
	around, ok := findTerritory(outer)
	if !ok {
		return false
	}
	own, isTerritory := findTerritory(inner)
	switch {
	case slices.Contains(alsoCities, fold(outer)):
		return fold(inner) == fold(outer)
	case slices.Contains(alsoCities, fold(inner)) && around.country != "":
		// "New York, NY" is a city, and "New York, California" is two places.
		return fold(outer) != around.key
	}
	return !isTerritory || own.country == around.key
}

// abroadKey returns the key of a place that is not in Japan, or that is not known at all.
func abroadKey(text string) string {
	if at := stateAfterSpace.FindStringSubmatch(text); at != nil && liesAbroadIn(at[1], at[2]) {
		text = at[1] + "," + at[2]
	}
	names := strings.Split(fold(text), ",")
	for i, name := range names {
		names[i] = strings.TrimSpace(name)
		// A state's code alone may be something else, as CA is also Canada.
		if t, ok := findTerritory(name); ok && (i > 0 || t.country == "" || len(names) == 2 && isCountry(names[1])) {
			names[i] = t.key
		}
	}
	// A state says which country it is in.
	if last := len(names) - 1; last > 0 && territories()[names[last-1]].country == names[last] {
		names = names[:last]
	}
	return strings.Join(names, ", ")
}

func isCountry(name string) bool {
	t, ok := findTerritory(name)
	return ok && t.country == ""
}

// abroadParents returns the keys that directly contain one that abroadKey returned. A city's name alone contains
// every city of that name.
func abroadParents(key string) []string {
	if city, around, ok := strings.Cut(key, ", "); ok {
		return []string{city, around}
	}
	if t := territories()[key]; t.key == key && t.country != "" {
		return []string{t.country}
	}
	return nil
}

package place

import (
	_ "embed"
	"encoding/csv"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"
)

//go:embed municipalities.csv
var municipalitiesCSV string

// kind is a kind of area. Where areas share a name, the kinds that come first here win.
type kind uint8

const (
	kindRegion kind = iota
	kindPrefecture
	kindDesignatedCity
	kindTokyoWard
	kindCity
	kindWard
	kindDistrict
	kindTown
)

// area is a built-in place. Its Japanese name is its key.
type area struct {
	Names
	kind              kind
	parents, children []*area
}

// within reports whether outer is the area or contains it. A nil outer contains everything.
func (a *area) within(outer *area) bool {
	return outer == nil || a == outer || slices.ContainsFunc(a.parents, func(p *area) bool { return p.within(outer) })
}

func (a *area) adopt(child *area) {
	a.children, child.parents = append(a.children, child), append(child.parents, a)
}

// without returns the largest areas that make up a, once some others are taken away.
func (a *area) without(others []*area) []*area {
	if slices.ContainsFunc(others, a.within) {
		return nil
	}
	var rest []*area
	for _, child := range a.children {
		rest = append(rest, child.without(others)...)
	}
	if slices.Equal(rest, a.children) {
		return []*area{a}
	}
	return rest
}

// gazetteer has the built-in places.
type gazetteer struct {
	byKey map[string]*area
	// bySpelling lists all the areas that a folded name or code can mean.
	bySpelling map[string][]*area
}

var japan = sync.OnceValue(func() *gazetteer {
	g := &gazetteer{byKey: map[string]*area{}, bySpelling: map[string][]*area{}}
	for i, names := range prefectures {
		g.addPrefecture(i+1, names)
	}
	for _, r := range slices.Concat(regions, partsOfTokyo) {
		a := g.add(kindRegion, r.Names, nil, append(strings.Split(r.spellings, ","), r.English)...)
		for member := range strings.FieldsSeq(r.members) {
			a.adopt(g.bySpelling[member][0])
		}
	}
	g.spell(g.byKey[tokyo], "都内", "tokyo metropolis")
	g.byKey[tokyo].adopt(g.byKey[tokyoWards])
	g.byKey[tokyo].adopt(g.byKey[tokyoOutside])
	g.byKey[tokyoOutside].adopt(g.byKey[tama])

	reader := csv.NewReader(strings.NewReader(municipalitiesCSV))
	reader.Comment = '#'
	rows, err := reader.ReadAll()
	if err != nil {
		panic(err)
	}
	for _, row := range rows[1:] {
		g.addMunicipality(row[0], Names{row[1], row[2]}, Names{row[3], row[4]})
	}
	return g
})

func (g *gazetteer) add(k kind, names Names, parent *area, spellings ...string) *area {
	a := g.byKey[names.Japanese]
	if a == nil {
		a = &area{Names: names, kind: k}
		g.byKey[names.Japanese] = a
		if parent != nil {
			parent.adopt(a)
		}
	}
	g.spell(a, append(spellings, names.Japanese)...)
	return a
}

func (g *gazetteer) spell(a *area, spellings ...string) {
	for _, spelling := range spellings {
		if spelling = spellingOf(spelling); spelling != "" && !slices.Contains(g.bySpelling[spelling], a) {
			g.bySpelling[spelling] = append(g.bySpelling[spelling], a)
		}
	}
}

// suffixes are the last characters of official names, and the ways to write each in English.
var suffixes = map[rune][]string{
	'都': {"to", "prefecture"}, '道': {"prefecture"}, '府': {"fu", "prefecture"}, '県': {"ken", "prefecture"},
	'市': {"shi", "city"}, '区': {"ku", "ward", "city"}, '町': {"cho", "machi", "town"}, '村': {"mura", "son", "village"},
	'郡': {"gun", "district"},
}

// usualSpellings returns a name with and without its suffix, in both languages.
func usualSpellings(names Names) []string {
	suffix, size := utf8.DecodeLastRuneInString(names.Japanese)
	spellings := []string{names.Japanese, names.English}
	// One character alone, such as the 北 of 北区, is too often something else unless it is a city.
	short := names.Japanese[:len(names.Japanese)-size]
	if suffix == '市' || utf8.RuneCountInString(short) > 1 && suffix != '道' {
		spellings = append(spellings, short)
	}
	for _, english := range suffixes[suffix] {
		spellings = append(spellings, names.English+" "+english)
	}
	return spellings
}

// codes returns a five-digit code as it is, with its check digit, and as a spreadsheet leaves each.
func codes(code string) []string {
	sum := 0
	for i, digit := range code {
		sum += int(digit-'0') * (6 - i)
	}
	checked := code + strconv.Itoa((11-sum%11)%10)
	return []string{code, checked, strings.TrimPrefix(code, "0"), strings.TrimPrefix(checked, "0")}
}

func (g *gazetteer) addPrefecture(number int, names Names) {
	code := fmt.Sprintf("%02d", number)
	a := g.add(kindPrefecture, names, nil, usualSpellings(names)...)
	g.spell(a, append(codes(code+"000"), code, strconv.Itoa(number), "JP-"+code)...)
}

func (g *gazetteer) addMunicipality(code string, own, district Names) {
	prefecture := g.bySpelling[code[:2]][0]
	k, parent, inEnglish := kindCity, prefecture, prefecture.English
	key := prefecture.Japanese + own.Japanese
	city, ward, _ := strings.Cut(own.Japanese, "市")
	switch {
	case strings.HasSuffix(ward, "区"):
		k, parent, own.Japanese = kindWard, g.byKey[prefecture.Japanese+city+"市"], ward
		parent.kind = kindDesignatedCity
		inEnglish, _, _ = strings.Cut(parent.English, " (")
	case strings.HasSuffix(own.Japanese, "区"):
		k, parent = kindTokyoWard, g.byKey[tokyoWards]
	case !strings.HasSuffix(own.Japanese, "市"):
		k = kindTown
	}
	if parent.Japanese == tokyo {
		// The others of Tokyo's towns and villages are on islands.
		if parent = g.byKey[tokyoOutside]; k == kindCity || district.Japanese != "" {
			parent = g.byKey[tama]
		}
	}
	if district.Japanese != "" {
		names := Names{prefecture.Japanese + district.Japanese, district.English + " District (" + inEnglish + ")"}
		parent = g.add(kindDistrict, names, parent, district.Japanese, district.English+" gun")
	}
	english := own.English + " (" + inEnglish + ")"
	if own.English == prefecture.English {
		english = own.English + " City"
	}
	g.add(k, Names{key, english}, parent, append(usualSpellings(own), codes(code)...)...)
}

// find returns the areas inside outer that a name most likely means. Several are equally likely.
func (g *gazetteer) find(name string, outer *area) []*area { return g.lookUp(spellingOf(name), outer) }

// lookUp is find for a name that spellingOf has evened out.
func (g *gazetteer) lookUp(spelling string, outer *area) []*area {
	var found []*area
	for _, a := range g.bySpelling[spelling] {
		switch {
		case a == outer || !a.within(outer):
		case len(found) == 0 || a.kind < found[0].kind:
			found = []*area{a}
		case a.kind == found[0].kind:
			found = append(found, a)
		}
	}
	return found
}

var variants = strings.NewReplacer(
	"ō", "o", "ô", "o", "ū", "u", "û", "u", "-", " ", "ケ", "ヶ", "檮", "梼", "惠", "恵", "﨑", "崎", "竈", "釜",
)

// spellingOf evens out the ways in which one name is written. The name is already in normal width.
func spellingOf(name string) string {
	return variants.Replace(strings.ToLower(strings.TrimSpace(name)))
}

package matchtest

import (
	"maps"
	"slices"
	"strings"

	"scoutmail/internal/scout"
)

// placePaths says where each spelling of a place is. A path contains those that start with it.
var placePaths = map[string][]string{
	"全国": {"jp/"}, "こだわらない": {""}, "Remote": {remotePath}, "remote": {remotePath}, "フルリモート": {remotePath},
	"関東": {"jp/kanto/"}, "東京都": {"jp/kanto/13/"}, "13": {"jp/kanto/13/"}, "東京23区": {"jp/kanto/13/wards/"},
	"東京都渋谷区道玄坂1-2": {"jp/kanto/13/wards/shibuya/"}, "Shinjuku": {"jp/kanto/13/wards/shinjuku/"},
	"横浜": {"jp/kanto/14/yokohama/"}, "大阪府": {"jp/27/"}, "神奈川県／大阪市": {"jp/kanto/14/", "jp/27/osaka/"},
	"府中市": {"jp/kanto/13/fuchu/", "jp/34/fuchu/"}, "Portland, ME": {"maine/portland/"},
	"Portland, OR": {"oregon/portland/"}, "umeda": {"jp/27/osaka/umeda/"}, "梅田": {"jp/27/osaka/umeda/"},
}

const remotePath = "remote/"

// Catalogue returns a field of every type on each side, with random choices of blank, and some hierarchies.
func (g Generator) Catalogue() *scout.Catalogue {
	var fields []scout.Declaration
	labels := []scout.Label{{Field: "locations", Code: "umeda", Name: "梅田", Parent: "27100"}}
	for _, side := range []scout.Side{scout.OfCandidate, scout.OfJob} {
		declare := func(name string, of scout.OwnType) {
			blank := scout.Blank(g.one([]string{"", "fails", "passes"}))
			fields = append(fields, scout.Declaration{Name: name, Of: side, Type: of, Blank: blank})
		}
		for _, of := range []scout.OwnType{scout.OwnLabel, scout.OwnLevel, scout.OwnNumber} {
			declare(string(side)+"_"+string(of), of)
		}
		declare("occupations", scout.OwnLabel)
		labels = append(labels, g.hierarchy(string(side)+"_label", "1", "2", "3", "4", "5")...)
		labels = append(labels, g.hierarchy(string(side)+"_level", "a", "b", "c", "d")...)
	}
	labels = append(labels, g.hierarchy("occupations", "backend", "sales", "finance", "it")...)
	labels = append(labels, g.hierarchy("industries", "retail", "bank", "money")...)
	labels = append(labels, g.hierarchy("skills", "sql", "tableau", "data")...)
	catalogue, err := scout.NewCatalogue(fields, labels)
	if err != nil {
		panic(err)
	}
	return catalogue
}

// hierarchy gives labels random ranks, and to most of them a parent among those that follow.
func (g Generator) hierarchy(field string, codes ...string) (labels []scout.Label) {
	for i, code := range codes {
		label := scout.Label{Field: field, Code: code, Name: "名" + code, NameEN: "Name " + code}
		label.Rank = scout.Some(float64(g.IntN(4) - 1))
		if later := codes[i+1:]; len(later) > 0 && g.chance(60) {
			label.Parent = g.one(later)
		}
		labels = append(labels, label)
	}
	return labels
}

// Extend gives a market a random Catalogue, and its records values, rules and places of every kind.
func (g Generator) Extend(m *Market) {
	m.Catalogue = g.Catalogue()
	places := slices.Sorted(maps.Keys(placePaths))
	for i := range m.Candidates {
		fill(g, m.Catalogue.Candidates, &m.Candidates[i])
		m.Candidates[i].Locations = g.some(70, 2, places)
	}
	for i := range m.Jobs {
		fill(g, m.Catalogue.Jobs, &m.Jobs[i])
		m.Jobs[i].Locations = g.some(60, 2, places)
	}
}

func fill[R any](g Generator, fields scout.Fields[R], record *R) {
	for _, f := range fields {
		if f.Subject == "" || f.Type == scout.TypePlaces {
			continue
		}
		percent, most := 6, 2
		switch f.Role {
		case scout.Value:
			percent = 80
		case scout.Prefers:
			percent = 30
		}
		if f.Type != scout.TypeLabels {
			most = 1
		}
		items := g.some(percent, most, spellings(f))
		if own, isOwn := f.At.(scout.OwnAt[R]); isOwn {
			own.Set(record, items...)
		} else {
			*f.At.(scout.ListAt[R])(record) = items
		}
	}
}

// spellings lists what a record may have in a column.
func spellings[R any](f *scout.Field[R]) (all []string) {
	if f.Labels == nil {
		return []string{"-1", "0", "2.5", "10"}
	}
	for _, label := range f.Labels.All() {
		all = append(all, label.Code, label.Name, strings.ToUpper(label.NameEN))
	}
	if f.Type == scout.TypeLabels && f.Role != scout.HasNone {
		all = append(all, "unlisted", "Ｕnlisted")
	}
	return all
}

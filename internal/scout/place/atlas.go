// Package place reads places as people write them, and says which contain which. Japan's regions, prefectures and
// municipalities are built in. A place is known by its key, which is the same for all of its names and codes.
package place

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Names are what a place is called in each language.
type Names struct{ Japanese, English string }

// Label is a place that a platform declares. Parent is another label's code, or a built-in place.
type Label struct {
	Names
	Code, Parent string
	// FormerNames are names that stored records may still use.
	FormerNames []string
}

// Atlas is the built-in places together with a platform's own. It is safe for concurrent use.
type Atlas struct {
	// own has the platform's places by their folded codes and names, and parents what it puts each key in.
	own     map[string]mention
	parents map[string][]string
	// readings remembers each text's reading, since a few texts make up nearly all.
	readings   sync.Map
	remembered atomic.Int64
}

// mostReadings is more than a full-size market needs, and keeps a long-lived process from growing.
const mostReadings = 300_000

// NewAtlas returns an atlas with a platform's labels. A label that has a built-in place's name is that place.
func NewAtlas(labels []Label) *Atlas {
	a := &Atlas{own: map[string]mention{}, parents: map[string][]string{}}
	byCode := map[string]Label{}
	for _, label := range labels {
		byCode[fold(label.Code)] = label
	}
	for _, label := range labels {
		a.add(label, byCode)
	}
	// A code wins over another label's name. Labels that share a name, as wards do, are all meant by it.
	for _, label := range labels {
		for _, name := range append([]string{label.Japanese, label.English}, label.FormerNames...) {
			if _, isCode := byCode[fold(name)]; !isCode && name != "" {
				a.addName(fold(name), a.own[fold(label.Code)])
			}
		}
	}
	return a
}

func (a *Atlas) addName(name string, m mention) {
	if other, taken := a.own[name]; taken {
		other.areas, other.keys = slices.Concat(other.areas, m.areas), slices.Concat(other.keys, m.keys)
		m = other
	}
	a.own[name] = m
}

// add adds a label under its code, after its parent.
func (a *Atlas) add(label Label, byCode map[string]Label) mention {
	code := fold(label.Code)
	if m, added := a.own[code]; added {
		return m
	}
	m := mention{keys: []string{"#" + code}, known: true}
	m.Japanese = cmp.Or(label.Japanese, label.English, label.Code)
	m.English = cmp.Or(label.English, m.Japanese)
	a.own[code] = m

	var parents []mention
	if parent, isOwn := byCode[fold(label.Parent)]; isOwn {
		parents = []mention{a.add(parent, byCode)}
	} else {
		parents = mentionsOf(japan().readAddress(fold(label.Parent), nil))
	}
	if same := builtIn(fold(m.Japanese), areasOf(parents)); same != nil {
		m.areas, m.keys = []*area{same}, nil
		m.Names = Names{cmp.Or(label.Japanese, same.Japanese), cmp.Or(label.English, same.English)}
	}
	key := keysOf([]mention{m})[0]
	a.own[code], a.parents[key] = m, append(a.parents[key], keysOf(parents)...)
	return m
}

// builtIn returns the one built-in place that a label's name means under its parents, or nil.
func builtIn(name string, parents []*area) *area {
	var around *area
	if len(parents) > 0 && parents[0].kind != kindRegion {
		around = parents[0]
	}
	found := japan().find(name, around)
	if found == nil && isOfficial(name) {
		// The name may be a whole address, such as 横浜市中区.
		found = slices.DeleteFunc(japan().readInside(name, nil), func(a *area) bool {
			return !strings.HasSuffix(a.Japanese, name) || !a.within(around)
		})
	}
	if len(found) != 1 {
		return nil
	}
	return found[0]
}

func keysOf(mentions []mention) (keys []string) {
	for _, m := range mentions {
		for _, a := range m.areas {
			keys = append(keys, a.Japanese)
		}
		keys = append(keys, m.keys...)
	}
	return keys
}

// reading is what one item of a list means.
type reading struct {
	keys  []string
	names Names
	known bool
	// above has the keys of the places that contain one of its own.
	above []string
}

func (a *Atlas) reading(item string) *reading {
	if r, ok := a.readings.Load(item); ok {
		return r.(*reading)
	}
	mentions := a.read(norm.NFKC.String(item), nil)
	if len(mentions) == 0 {
		mentions = unknown(item)
	}
	r := &reading{keys: keysOf(mentions), names: namesOf(mentions), known: slices.ContainsFunc(mentions, isKnown)}
	for _, key := range r.keys {
		r.above = append(r.above, a.Above(key)...)
	}
	_, isOwn := a.own[fold(item)]
	if namesakes := japan().find(fold(item), nil); len(namesakes) > 1 && !isOwn {
		r.names.English, _, _ = strings.Cut(namesakes[0].English, " (")
	}
	// A text that is already in the reader's language stays as it is, with its street and its remarks.
	if !r.known || !isOwn && hasJapanese(item) {
		r.names.Japanese = item
	}
	if !r.known || !isOwn && !hasJapanese(item) && !strings.ContainsFunc(item, unicode.IsDigit) {
		r.names.English = item
	}
	if a.remembered.Add(1)%mostReadings == 0 {
		a.readings.Clear()
	}
	a.readings.Store(item, r)
	return r
}

// Keys returns the keys of the places in a record's list, in order. The caller must not change them.
func (a *Atlas) Keys(items []string) []string {
	if len(items) == 1 {
		return a.reading(items[0]).keys
	}
	var keys []string
	for _, item := range Join(items) {
		keys = append(keys, a.reading(item).keys...)
	}
	return keys
}

// Knows reports whether an item names a built-in place or one of the platform's.
func (a *Atlas) Knows(item string) bool { return a.reading(item).known }

// Names returns what an item is called. A place that is not known stays as it is written.
func (a *Atlas) Names(item string) Names { return a.reading(item).names }

// Meet reports whether a place in either list contains one in the other.
func (a *Atlas) Meet(items, others []string) bool {
	others = Join(others)
	for _, item := range Join(items) {
		x := a.reading(item)
		for _, other := range others {
			if y := a.reading(other); share(x.keys, y.keys) || share(x.above, y.keys) || share(x.keys, y.above) {
				return true
			}
		}
	}
	return false
}

// IsInside reports whether an item names a place that is a smaller part of one that the other names.
func (a *Atlas) IsInside(item, other string) bool {
	return share(a.reading(item).above, a.reading(other).keys)
}

func share(keys, others []string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return slices.Contains(others, key) })
}

// Above returns the keys of all the places that contain one, without its own.
func (a *Atlas) Above(key string) []string {
	found := []string{key}
	for i := 0; i < len(found); i++ {
		for _, parent := range a.parentsOf(found[i]) {
			if !slices.Contains(found, parent) {
				found = append(found, parent)
			}
		}
	}
	return found[1:]
}

func (a *Atlas) parentsOf(key string) []string {
	parents := append([]string{Anywhere}, a.parents[key]...)
	if builtIn := japan().byKey[key]; builtIn != nil {
		return append(parents, keysOf(mentionsOf(builtIn.parents))...)
	}
	return append(parents, abroadParents(key)...)
}

// Prefecture returns the official name of the prefecture that a text names, in words or by its ISO code.
func Prefecture(text string) (name string, ok bool) {
	text = fold(text)
	found := japan().find(text, nil)
	isNumber := !strings.ContainsFunc(text, unicode.IsLetter)
	if len(found) == 0 || found[0].kind != kindPrefecture || isNumber || text == "都内" {
		return "", false
	}
	return found[0].Japanese, true
}

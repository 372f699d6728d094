package results

import (
	"encoding/binary"
	"errors"
	"slices"

	"scoutmail/internal/scout"
)

// Measure is something that is counted.
type Measure int

// The measures. Their numbers are stored, so add new ones at the end. Those from Scouts to Dismissals count scouts,
// and the others count mails.
const (
	Scouts Measure = iota
	Clicks
	Replies
	Applications
	Dismissals
	Mails
	Unsubscribes
	Bounces
	Complaints
)

var measureNames = [...]string{
	"scouts", "clicks", "replies", "applications", "dismissals", "mails", "unsubscribes", "bounces", "complaints",
}

func (m Measure) String() string { return measureNames[m] }

// measureOf gives the measure of each value of outcomes.kind.
var measureOf = map[scout.ResponseKind]Measure{
	scout.Click: Clicks, scout.Reply: Replies, scout.Apply: Applications, scout.Dismiss: Dismissals,
	"unsubscribe": Unsubscribes, "bounce": Bounces, "complaint": Complaints,
}

// Counts has a count of each Measure.
type Counts [len(measureNames)]int

// Dimension is what results are divided by.
type Dimension string

// The dimensions, by the names that `export results --by` takes.
const (
	ByDay     Dimension = "day"
	BySlot    Dimension = "slot"
	ByJob     Dimension = "job"
	ByCompany Dimension = "company"
	ByPlace   Dimension = "place"
	ByScore   Dimension = "score"
	ByArm     Dimension = "arm"
)

// packedBy lists the dimensions that totals hold, in the order in which they are packed.
var packedBy = [...]Dimension{BySlot, ByJob, ByCompany, ByPlace, ByScore, ByArm}

// Dimensions lists them all.
var Dimensions = append([]Dimension{ByDay}, packedBy[:]...)

// totals are the results of some mail, whole and divided by each dimension. A job's key is its number.
type totals struct {
	whole cell
	parts [len(packedBy)]map[string]*cell
}

type cell struct {
	Counts
	// lastEvent keeps a tally from counting a mail once for each of its jobs.
	lastEvent int
}

// part returns the cell of a key of the dimension packedBy[i].
func (t *totals) part(i int, key string) *cell {
	found := t.parts[i][key]
	if found == nil {
		if t.parts[i] == nil {
			t.parts[i] = map[string]*cell{}
		}
		found = new(cell)
		t.parts[i][key] = found
	}
	return found
}

func (t *totals) by(dimension Dimension) map[string]*cell {
	return t.parts[slices.Index(packedBy[:], dimension)]
}

// totalsFormat is the version of the layout of packedTotals.
const totalsFormat = 1

// packedTotals is totals as they are stored. Counts are a bit for each measure that is not 0, and then those measures.
// Each dimension has its number of keys, and then each key's length, text and counts. All numbers are varints.
type packedTotals struct {
	Format int    `db:"format"`
	Whole  []byte `db:"whole"`
	Parts  []byte `db:"parts"`
}

func (t *totals) pack() packedTotals {
	packed := packedTotals{Format: totalsFormat, Whole: t.whole.appendTo(nil)}
	for _, cells := range t.parts {
		packed.Parts = binary.AppendUvarint(packed.Parts, uint64(len(cells)))
		for key, c := range cells {
			packed.Parts = binary.AppendUvarint(packed.Parts, uint64(len(key)))
			packed.Parts = c.appendTo(append(packed.Parts, key...))
		}
	}
	return packed
}

func (c *Counts) appendTo(data []byte) []byte {
	var present uint64
	for measure, count := range c {
		if count != 0 {
			present |= 1 << measure
		}
	}
	data = binary.AppendUvarint(data, present)
	for _, count := range c {
		if count != 0 {
			data = binary.AppendUvarint(data, uint64(count))
		}
	}
	return data
}

var errDamaged = errors.New("the stored totals of results are damaged")

// add adds stored totals. Their Parts may have been left unread.
func (t *totals) add(packed packedTotals) error {
	if err := scout.CheckFormat("a total of results", packed.Format, totalsFormat); err != nil {
		return err
	}
	whole, parts := unpacker{data: packed.Whole}, unpacker{data: packed.Parts}
	whole.addCounts(&t.whole.Counts)
	for i := 0; packed.Parts != nil && i < len(t.parts); i++ {
		for left := parts.number(); left > 0 && !parts.damaged; left-- {
			key := parts.text()
			// Most keys are known already, and this form of look-up copies nothing.
			c := t.parts[i][string(key)]
			if c == nil {
				c = t.part(i, string(key))
			}
			parts.addCounts(&c.Counts)
		}
	}
	if whole.damaged || parts.damaged {
		return errDamaged
	}
	return nil
}

// unpacker reads packed values. Past the end of its data it gives zeros, and is damaged.
type unpacker struct {
	data    []byte
	damaged bool
}

func (u *unpacker) number() uint64 {
	number, size := binary.Uvarint(u.data)
	u.data, u.damaged = u.data[max(size, 0):], u.damaged || size <= 0
	return number
}

func (u *unpacker) text() (text []byte) {
	size := u.number()
	if size > uint64(len(u.data)) {
		u.damaged = true
		return nil
	}
	text, u.data = u.data[:size], u.data[size:]
	return text
}

func (u *unpacker) addCounts(to *Counts) {
	present := u.number()
	for measure := range to {
		if present&(1<<measure) != 0 {
			to[measure] += int(u.number())
		}
	}
}

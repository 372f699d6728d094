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

// totals are the results of some mail, whole and divided by each dimension.
type totals struct {
	whole Counts
	// parts are in order of key, so that adding is a merge. With a map, 90 days of jobs would take too long.
	parts [len(packedBy)][]part
	// spare is the memory that the next merge writes to.
	spare [len(packedBy)][]part
}

// part is the results of one key. A job's key is its number.
type part struct {
	key string
	Counts
}

func (t *totals) by(dimension Dimension) []part { return t.parts[slices.Index(packedBy[:], dimension)] }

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
	for _, parts := range t.parts {
		packed.Parts = binary.AppendUvarint(packed.Parts, uint64(len(parts)))
		for _, p := range parts {
			packed.Parts = binary.AppendUvarint(packed.Parts, uint64(len(p.key)))
			packed.Parts = p.appendTo(append(packed.Parts, p.key...))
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
	whole.addCounts(&t.whole)
	for i := 0; packed.Parts != nil && i < len(t.parts); i++ {
		t.parts[i], t.spare[i] = parts.merge(t.parts[i], t.spare[i]), t.parts[i]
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

// merge returns the sum of some parts and of the dimension that comes next, in the memory of spare.
func (u *unpacker) merge(known, spare []part) []part {
	keys := u.number()
	sum := slices.Grow(spare[:0], max(len(known), int(min(keys, uint64(len(u.data))))))
	for ; keys > 0 && !u.damaged; keys-- {
		key := u.text()
		passed := 0
		for passed < len(known) && known[passed].key <= string(key) {
			passed++
		}
		sum = append(sum, known[:passed]...)
		if passed == 0 || known[passed-1].key != string(key) {
			sum = append(sum, part{key: string(key)})
		}
		known = known[passed:]
		u.addCounts(&sum[len(sum)-1].Counts)
	}
	return append(sum, known...)
}

func (u *unpacker) number() uint64 {
	number, size := binary.Uvarint(u.data)
	if size <= 0 {
		u.damaged = true
		return 0
	}
	u.data = u.data[size:]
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

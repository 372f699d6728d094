package match

import (
	"encoding/binary"
	"fmt"
	"math"
	"time"
)

// packer writes a compiled record. Values have no names, so an unpacker must read them in the same order.
type packer []byte

func (p *packer) count(n int)      { *p = binary.AppendUvarint(*p, uint64(n)) }
func (p *packer) flag(set bool)    { p.count(bit(set)) }
func (p *packer) number(x float64) { *p = binary.LittleEndian.AppendUint64(*p, math.Float64bits(x)) }

func (p *packer) text(text string) {
	p.count(len(text))
	*p = append(*p, text...)
}

func (p *packer) texts(texts []string) {
	p.count(len(texts))
	for _, text := range texts {
		p.text(text)
	}
}

func (p *packer) time(t time.Time) {
	p.number(float64(t.Unix()))
	p.count(t.Nanosecond())
}

// A packed term takes three bytes: the term, and in two bits the times that it occurs, from 1 to mostTimes.
const packedTermBytes, mostTimes = 3, 4

func (p *packer) terms(counts []termCount) {
	p.count(packedTermBytes * len(counts))
	for _, c := range counts {
		packed := uint32(c.term())<<2 | uint32(min(c.times(), mostTimes)-1)
		*p = append(*p, byte(packed), byte(packed>>8), byte(packed>>16))
	}
}

// packedTerms are a text's distinct terms, in order of first appearance.
type packedTerms []byte

func (t packedTerms) len() int { return len(t) / packedTermBytes }

func (t packedTerms) at(i int) (_ term, times int) {
	b := t[i*packedTermBytes:][:packedTermBytes]
	return term(b[0])>>2 | term(b[1])<<6 | term(b[2])<<14, int(b[0]&3) + 1
}

// unpacker reads what a packer wrote. Past the end of the data it reads zeros, and notes that it was cut short.
type unpacker struct {
	rest     []byte
	cutShort bool
}

// count reads a number that is no length.
func (u *unpacker) count() int {
	n, size := binary.Uvarint(u.rest)
	if size <= 0 || n > math.MaxInt32 {
		u.rest, u.cutShort = nil, true
		return 0
	}
	u.rest = u.rest[size:]
	return int(n)
}

// length reads how many bytes or items follow.
func (u *unpacker) length() int {
	n := u.count()
	if n > len(u.rest) {
		u.rest, u.cutShort = nil, true
		return 0
	}
	return n
}

func (u *unpacker) flag() bool { return u.count() != 0 }

func (u *unpacker) number() float64 {
	if len(u.rest) < 8 {
		u.rest, u.cutShort = nil, true
		return 0
	}
	bits := binary.LittleEndian.Uint64(u.rest)
	u.rest = u.rest[8:]
	return math.Float64frombits(bits)
}

// bytes reads a text without copying it.
func (u *unpacker) bytes() []byte {
	n := u.length()
	text := u.rest[:n]
	u.rest = u.rest[n:]
	return text
}

func (u *unpacker) text() string { return string(u.bytes()) }

func (u *unpacker) texts() []string {
	texts := make([]string, u.length())
	for i := range texts {
		texts[i] = u.text()
	}
	return texts
}

func (u *unpacker) time() time.Time { return time.Unix(int64(u.number()), int64(u.count())) }

func (u *unpacker) terms() packedTerms { return u.bytes() }

// end returns an error unless the record was whole.
func (u *unpacker) end() error {
	if u.cutShort {
		return fmt.Errorf("a compiled record is damaged: %w", errCutShort)
	}
	return nil
}

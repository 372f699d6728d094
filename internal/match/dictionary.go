package match

// dictionary numbers strings from 1 as they are first seen. The numbers depend on the order of the
// input, so nothing that reaches a score may depend on them.
type dictionary map[string]uint32

func (d dictionary) id(text string) uint32 {
	id, ok := d[text]
	if !ok {
		id = uint32(len(d) + 1)
		d[text] = id
	}
	return id
}

// idOfBytes is id, but copies the text only if it is new.
func (d dictionary) idOfBytes(text []byte) uint32 {
	if id, ok := d[string(text)]; ok {
		return id
	}
	return d.id(string(text))
}

// span is where a candidate's or a title's items lie in a shared slice.
type span struct {
	First, End uint32
}

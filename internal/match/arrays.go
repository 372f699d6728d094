package match

import (
	"encoding/binary"
	"fmt"
	"unsafe"
)

// element lists the types that a pool stores in flat arrays. None has a pointer or hidden padding, so on a
// little-endian machine its memory is the same as its stored form, and any bytes make a valid value.
type element interface {
	byte | uint32 | int64 | float32 | float64 | term | span | item | profile
}

var littleEndian = binary.NativeEndian.Uint16([]byte{1, 0}) == 1

// array is a slice in a pool, whatever its type of element.
type array interface {
	// take sets the slice to nil, and returns what it held in the stored form. That may share the slice's memory.
	take() ([]byte, error)
	// load sets the slice from its stored form. The slice may go on using that memory.
	load(data []byte) error
}

type arrayOf[T element] struct{ slice *[]T }

func flat[T element](slice *[]T) array { return arrayOf[T]{slice} }

func (a arrayOf[T]) take() ([]byte, error) {
	items := *a.slice
	*a.slice = nil
	if !littleEndian {
		return binary.Append(nil, binary.LittleEndian, items)
	}
	var one T
	start := unsafe.Pointer(unsafe.SliceData(items))
	return unsafe.Slice((*byte)(start), len(items)*int(unsafe.Sizeof(one))), nil
}

func (a arrayOf[T]) load(data []byte) error {
	var one T
	size, start := int(unsafe.Sizeof(one)), unsafe.Pointer(unsafe.SliceData(data))
	if len(data)%size != 0 {
		return fmt.Errorf("%d bytes are not a whole number of %d-byte items", len(data), size)
	}
	if littleEndian && len(data) > 0 && uintptr(start)%unsafe.Alignof(one) == 0 {
		*a.slice = unsafe.Slice((*T)(start), len(data)/size)
		return nil
	}
	*a.slice = make([]T, len(data)/size)
	_, err := binary.Decode(data, binary.LittleEndian, *a.slice)
	return err
}

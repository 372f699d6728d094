package match

import (
	"bytes"
	"encoding/gob"
	"fmt"

	"scoutmail/internal/scout"
)

// format is one kind of packed data. Raise its version with any change to the layout, and keep reading the older ones.
type format struct {
	name    string
	version byte
}

var (
	poolFormat      = format{"the run's pool", 3}
	chunkFormat     = format{"the run's chunk", 1}
	partialFormat   = format{"the run's partial shortlist", 2}
	audiencesFormat = format{"the run's partial audiences", 1}
)

// versionMark comes before the version. The first release wrote neither, and none of its data starts with this byte.
const versionMark = 0xB5

// header returns the bytes that data in the format starts with.
func (f format) header() []byte { return []byte{versionMark, f.version} }

// open returns the version of some data, and what follows the header. Data with no header is of version 1.
func (f format) open(data []byte) (version int, body []byte, err error) {
	if len(data) < 2 || data[0] != versionMark {
		return 1, data, nil
	}
	version = int(data[1])
	return version, data[2:], scout.CheckFormat(f.name, version, int(f.version))
}

func (f format) damaged(cause error) error { return fmt.Errorf("%s is damaged: %w", f.name, cause) }

func appendGob[T any](data []byte, value *T) ([]byte, error) {
	buffer := bytes.NewBuffer(data)
	err := gob.NewEncoder(buffer).Encode(value)
	return buffer.Bytes(), err
}

func decodeGob[T any](data []byte) (*T, error) {
	var value T
	return &value, gob.NewDecoder(bytes.NewReader(data)).Decode(&value)
}

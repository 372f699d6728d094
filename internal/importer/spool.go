package importer

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/gob"
	"fmt"
	"io"
	"os"
)

// spoolMemory is how much a spool holds before it moves on to a file.
const spoolMemory = 8 << 20

// spool keeps values for one later reading, in bounded memory. The values are personal data, so its file loses its
// name before anything is written, and is encrypted with a key that only this process has. A kill leaves nothing.
type spool[T any] struct {
	count   int
	encoder *gob.Encoder
	// newest follows whatever is in the file.
	newest bytes.Buffer
	file   *os.File
	key    cipher.Block
	writer io.Writer
}

func (s *spool[T]) add(value *T) error {
	if s.encoder == nil {
		s.encoder = gob.NewEncoder(&s.newest)
	}
	s.count++
	if err := s.encoder.Encode(value); err != nil || s.newest.Len() < spoolMemory {
		return err
	}
	if err := s.spill(); err != nil {
		return fmt.Errorf("setting rows aside in the temporary directory, which TMPDIR names: %w", err)
	}
	return nil
}

func (s *spool[T]) spill() (err error) {
	if s.file == nil {
		key := make([]byte, 32)
		_, _ = rand.Read(key) // It never fails.
		if s.key, err = aes.NewCipher(key); err != nil {
			return err
		}
		if s.file, err = os.CreateTemp("", "scoutmail-"); err != nil {
			return err
		}
		s.writer = cipher.StreamWriter{S: s.keyStream(), W: s.file}
		if err := os.Remove(s.file.Name()); err != nil {
			return err
		}
	}
	_, err = s.newest.WriteTo(s.writer)
	return err
}

// keyStream needs no nonce, since the key encrypts one file only.
func (s *spool[T]) keyStream() cipher.Stream {
	return cipher.NewCTR(s.key, make([]byte, aes.BlockSize))
}

// drain visits the values in order, in batches no larger than those of the input.
func (s *spool[T]) drain(visit func([]*T) error) error {
	var all io.Reader = &s.newest
	if s.file != nil {
		if _, err := s.file.Seek(0, io.SeekStart); err != nil {
			return err
		}
		all = io.MultiReader(cipher.StreamReader{S: s.keyStream(), R: s.file}, all)
	}
	// The limit is never reached. It counts down the bytes of each batch.
	limited := &io.LimitedReader{R: all}
	decoder := gob.NewDecoder(limited)
	for s.count > 0 {
		const unlimited = 1 << 62
		limited.N = unlimited
		var values []*T
		for ; s.count > 0 && len(values) < batchRows && unlimited-limited.N < batchBytes; s.count-- {
			value := new(T)
			if err := decoder.Decode(value); err != nil {
				return fmt.Errorf("reading back the rows that were set aside: %w", err)
			}
			values = append(values, value)
		}
		if err := visit(values); err != nil {
			return err
		}
	}
	return nil
}

func (s *spool[T]) close() {
	if s.file != nil {
		_ = s.file.Close() // Its content is of no more use.
	}
}

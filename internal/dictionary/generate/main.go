// Command generate makes the tables of package dictionary from Debian's packages edict, kanjidic-xml and unicode-data.
//
//	go run ./internal/dictionary/generate /usr/share internal/dictionary/data
package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "generate:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) != 2 {
		return errors.New("give the folder that holds edict/ and unicode/, and the folder to write to")
	}
	source, target := args[0], args[1]
	characters, err := characterRows(source)
	if err != nil {
		return err
	}
	entries, err := readEntries(filepath.Join(source, "edict", "edict"))
	if err != nil {
		return err
	}
	return errors.Join(
		write(filepath.Join(target, "characters.gz"), characters),
		write(filepath.Join(target, "spellings.gz"), spellingRows(entries)),
		write(filepath.Join(target, "alternatives.gz"), alternativeRows(entries)),
		write(filepath.Join(target, "words.gz"), wordRows(entries)),
	)
}

func write(path string, rows []string) error {
	slices.Sort(rows)
	var packed bytes.Buffer
	out := gzip.NewWriter(&packed)
	_, err := fmt.Fprintln(out, strings.Join(slices.Compact(rows), "\n"))
	if err := errors.Join(err, out.Close()); err != nil {
		return err
	}
	return os.WriteFile(path, packed.Bytes(), 0o644)
}

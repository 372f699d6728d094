package main

import (
	"io"
	"os"

	"github.com/spf13/cobra"

	"scoutmail/internal/importer"
)

// openInput opens a file, or with - standard input, until the command ends. name stands for it in messages.
func (a *app) openInput(path string) (name string, input io.Reader, err error) {
	if path == "-" {
		return "stdin", a.stdin, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return "", nil, err
	}
	a.closers = append(a.closers, func() { _ = file.Close() })
	return path, file, nil
}

// openList opens a file that a command takes whole, and completes the options for reading it.
func (a *app) openList(path string, options *importer.Options) (importer.Source, error) {
	options.Zone = a.settings.Zone
	name, input, err := a.openInput(path)
	return importer.Stream(name, input), err
}

// declareFormat gives a command the flags that say how a file was saved.
func declareFormat(command *cobra.Command, encoding, sheet, escapes *string) {
	command.Flags().StringVar(encoding, "encoding", "",
		"encoding of a file that is not UTF-8 and has no byte-order mark, such as shift_jis")
	command.Flags().StringVar(sheet, "sheet", "", "sheet of a workbook in which several fit")
	command.Flags().StringVar(escapes, "escapes", "",
		"what a backslash is: mysql for the output of mysql --batch or INTO OUTFILE, or none for plain text")
}

// declareColumns gives a command the flags that say how to read a file, and what its columns hold.
func declareColumns(command *cobra.Command, options *importer.Options) {
	declareFormat(command, &options.Encoding, &options.Sheet, &options.Escapes)
	command.Flags().StringToStringVar(&options.Map, "map", nil,
		"`COLUMN=FIELD` names a column's field, and COLUMN=- leaves it out (repeatable)")
	command.Flags().Lookup("map").DefValue = "" // Help would show [].
}

package main

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"scoutmail/internal/display"
	"scoutmail/internal/scout"
)

// commas writes 1234567 as 1,234,567.
func commas[N int | int64](n N) string { return message.NewPrinter(language.English).Sprint(n) }

// trialMark follows the name of a run or a slot that belongs to a shadow trial.
func trialMark(shadow bool) string {
	if shadow {
		return " (shadow trial)"
	}
	return ""
}

// runName writes a run as "7 of 2026-04-01".
func runName(run *scout.Run) string {
	return fmt.Sprintf("%d of %s%s%s", run.ID, run.Date, trialMark(run.Shadow != 0), modelMark(run))
}

// modelMark names the learnt models that a run scored by, if any.
func modelMark(run *scout.Run) string {
	control, treatment := run.Settings.Model, run.Settings.Scoring(scout.Treatment).Model
	switch {
	case control != treatment:
		return fmt.Sprintf(" (model %s; in the treatment arm, %s)", control, treatment)
	case control != scout.NoModel:
		return fmt.Sprintf(" (model %s)", control)
	}
	return ""
}

func writeJSON[T any](out io.Writer, value T) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// sheet writes CSV in which, unless it is raw, no cell acts as a formula in a spreadsheet.
type sheet struct {
	csv *csv.Writer
	raw bool
}

func (a *app) newSheet() *sheet { return &sheet{csv: csv.NewWriter(a.stdout)} }

func (s *sheet) row(cells ...string) error {
	for i, cell := range cells {
		if !s.raw {
			cells[i] = display.SheetCell(cell)
		}
	}
	return s.csv.Write(cells)
}

func (s *sheet) flush() error {
	s.csv.Flush()
	return s.csv.Error()
}

// report writes a reading command's result, as JSON or through print.
func report[T any](a *app, asJSON bool, result T, err error, print func(T) error) error {
	if err != nil {
		return err
	}
	if asJSON {
		return writeJSON(a.stdout, result)
	}
	return print(result)
}

// oneLine removes control characters, so that imported text cannot break a table or control the terminal.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, unicode.IsControl), " ")
}

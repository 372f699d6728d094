package table

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

// sheetReader walks a sheet twice in step: an id is what the cell shows (007), a date what it holds.
type sheetReader struct {
	book        *excelize.File
	shown, held *excelize.Rows
	header      []string
	headerLine  int
	line        int
	from1904    bool
}

func openWorkbook(in io.Reader, options Options) (Reader, error) {
	zipped, err := io.ReadAll(io.LimitReader(in, maxWorkbookBytes+1))
	if err != nil {
		return nil, err
	}
	if len(zipped) > maxWorkbookBytes {
		return nil, fmt.Errorf("the workbook is larger than %d MiB; save it as CSV", maxWorkbookBytes>>20)
	}
	if err := checkWorkbook(zipped); err != nil {
		return nil, err
	}
	book, err := excelize.OpenReader(bytes.NewReader(zipped), excelize.Options{
		UnzipSizeLimit: maxWorkbookBytes, UnzipXMLSizeLimit: maxWorkbookBytes,
		// Japanese Excel names its date formats by numbers that mean nothing without the culture.
		CultureInfo: excelize.CultureNameJaJP,
	})
	if err != nil {
		return nil, fmt.Errorf("this is not an .xlsx workbook: %w", err)
	}
	r := &sheetReader{book: book}
	if err := r.open(options); err != nil {
		return nil, errors.Join(err, book.Close())
	}
	return r, nil
}

// open picks the visible sheet whose header has the most known names.
func (r *sheetReader) open(options Options) error {
	sheets := r.book.GetSheetList()
	if options.Sheet != "" {
		sheets = []string{options.Sheet}
	} else if len(sheets) == 0 {
		return errors.New("this zip archive is not an .xlsx workbook; unpack it first")
	}
	var (
		fitting []string
		above   [][]string
		best    int
	)
	for _, sheet := range sheets {
		if visible, _ := r.book.GetSheetVisible(sheet); !visible && options.Sheet == "" {
			continue
		}
		header, earlier, err := findHeader(r.book, sheet, options)
		if err != nil {
			return err
		}
		if known := options.countKnown(header); known > best {
			best, fitting, r.header, above = known, []string{sheet}, header, earlier
		} else if known == best {
			fitting = append(fitting, sheet)
		}
	}
	switch {
	case best == 0:
		return ErrNoHeader
	case len(fitting) > 1:
		return fmt.Errorf("the sheets %q all fit; choose one with --sheet", fitting)
	case len(r.header) > MaxColumns:
		return errTooManyColumns
	}
	if err := options.checkTitle(above); err != nil {
		return err
	}
	r.headerLine = len(above) + 1
	properties, err := r.book.GetWorkbookProps()
	if err != nil {
		return err
	}
	r.from1904 = properties.Date1904 != nil && *properties.Date1904
	if r.shown, err = r.book.Rows(fitting[0]); err == nil {
		r.held, err = r.book.Rows(fitting[0])
	}
	return err
}

func findHeader(book *excelize.File, sheet string, options Options) (header []string, above [][]string, err error) {
	rows, err := book.Rows(sheet)
	if err != nil {
		return nil, nil, err
	}
	var earlier [][]string
	for err == nil && len(earlier) < headerRows && rows.Next() {
		var names []string
		if names, err = rows.Columns(); options.countKnown(names) > options.countKnown(header) {
			header, above = trimBlanks(names, 0), earlier
		}
		earlier = append(earlier, names)
	}
	return header, above, errors.Join(err, rows.Close())
}

func (r *sheetReader) Header() []string { return r.header }

func (r *sheetReader) Close() error {
	return errors.Join(r.shown.Close(), r.held.Close(), r.book.Close())
}

func (r *sheetReader) Next() (Row, error) {
	for r.shown.Next() && r.held.Next() {
		r.line++
		shown, shownErr := r.shown.Columns()
		held, heldErr := r.held.Columns(excelize.Options{RawCellValue: true})
		if err := cmp.Or(shownErr, heldErr); err != nil {
			return Row{}, fmt.Errorf("row %d: %w", r.line, err)
		}
		if r.line <= r.headerLine || carriesNothing(shown, r.header) {
			continue
		}
		shown = append(shown, make([]string, max(len(r.header)-len(shown), 0))...)
		row := gridRow(r.line, r.header, shown, Typed)
		for i := range min(len(row.Cells), len(held)) {
			if _, err := strconv.ParseFloat(held[i], 64); err == nil && held[i] != shown[i] {
				row.Cells[i].Number, row.Cells[i].from1904 = held[i], r.from1904
			}
		}
		return row, nil
	}
	return Row{}, cmp.Or(r.shown.Error(), r.held.Error(), io.EOF)
}

// lastSheetDay is the number of 9999-12-31.
const lastSheetDay = 2_958_466

// SheetDate spells the date and time for which a cell's Number stands, leaving out a time of midnight.
func (c Cell) SheetDate() (string, error) {
	days, err := strconv.ParseFloat(c.Number, 64)
	if err != nil {
		return "", err
	}
	if days > lastSheetDay {
		return c.Number, nil // This is no count of days, but may be a date such as 20260401.
	}
	t, err := excelize.ExcelDateToTime(days, c.from1904)
	return strings.TrimSuffix(t.Round(time.Second).Format(time.DateTime), " 00:00:00"), err
}

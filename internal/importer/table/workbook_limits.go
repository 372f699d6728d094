package table

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html/charset"
)

// The library that reads workbooks holds all but their rows in memory, and takes broken XML for the end of a sheet.
// So a workbook is first checked here, in little memory.
const (
	// maxWorkbookBytes bounds a workbook, zipped and unzipped. It is held in memory, since a temporary
	// file would leave personal data behind.
	maxWorkbookBytes = 512 << 20
	// A real workbook unzips to 5 to 30 times its size. Past freeBytes, none may grow more than maxGrowth times.
	freeBytes = 32 << 20
	maxGrowth = 100
	// Outside its rows, a workbook may have freeElements XML elements, and one more for each zipped byte.
	freeElements   = 250_000
	maxRowElements = 100_000
	maxXMLDepth    = 100
	// maxPieceBytes bounds a tag, a text and the shared texts of a row. A smaller row that is too long is rejected.
	maxPieceBytes = 2 * MaxRowBytes
)

var errUnpacksTooFar = errors.New("the workbook unpacks to far more than its size explains; save it as CSV")

// workbookCheck is what the parts of a workbook have shown so far.
type workbookCheck struct {
	elementsLeft int
	// sharedLengths has the length of each shared text, which any number of cells may repeat.
	sharedLengths []int
	rowElements   int
	rowBytes      int
	// inSharedCell reports that the latest cell holds the index of a shared text.
	inSharedCell bool
}

func checkWorkbook(zipped []byte) error {
	archive, err := zip.NewReader(bytes.NewReader(zipped), int64(len(zipped)))
	if err != nil {
		return fmt.Errorf("the workbook is damaged or cut short: %w", err)
	}
	left := uint64(min(freeBytes+maxGrowth*len(zipped), maxWorkbookBytes))
	var shared, others []*zip.File
	for _, part := range archive.File {
		if part.UncompressedSize64 > left {
			return fmt.Errorf("the workbook unzips to more than %d times its size or %d MiB; save it as CSV",
				maxGrowth, maxWorkbookBytes>>20)
		}
		left -= part.UncompressedSize64
		switch name := strings.ToLower(part.Name); {
		case strings.HasSuffix(name, "sharedstrings.xml"):
			shared = append(shared, part)
		case path.Ext(name) == ".xml" && !strings.HasPrefix(name, "customxml"), path.Ext(name) == ".rels":
			others = append(others, part)
		}
	}
	check := workbookCheck{elementsLeft: freeElements + len(zipped)}
	for _, part := range slices.Concat(shared, others) {
		if err := check.part(part); errors.Is(err, errUnpacksTooFar) {
			return err
		} else if err != nil {
			// The parser's own error could quote a cell.
			return fmt.Errorf("the workbook is damaged in its part %.100q", part.Name)
		}
	}
	return nil
}

func (c *workbookCheck) part(part *zip.File) error {
	file, err := part.Open()
	if err != nil {
		return err
	}
	defer file.Close()
	piece := &io.LimitedReader{R: file}
	decoder := xml.NewDecoder(piece)
	decoder.CharsetReader = charset.NewReaderLabel
	var open []string
	for {
		piece.N = maxPieceBytes
		token, err := decoder.Token()
		switch {
		case piece.N == 0:
			return errUnpacksTooFar
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
		switch token := token.(type) {
		case xml.StartElement:
			open = append(open, token.Name.Local)
			c.countElement(token, open)
		case xml.EndElement:
			open = open[:len(open)-1]
		case xml.CharData:
			c.countText(token, open)
		}
		if c.elementsLeft < 0 || c.rowElements > maxRowElements || c.rowBytes > maxPieceBytes ||
			len(open) > maxXMLDepth {
			return errUnpacksTooFar
		}
	}
}

// countElement counts the last of the open elements.
func (c *workbookCheck) countElement(element xml.StartElement, open []string) {
	switch inRow := len(open) >= 3 && open[2] == "row"; {
	case inRow && len(open) == 3:
		c.rowElements, c.rowBytes = 0, 0
	case inRow:
		c.rowElements++
	case open[0] != "worksheet" && open[0] != "calcChain" && !strings.HasPrefix(open[0], "pivotCache"):
		// The three that are left out grow with the rows, and are not kept as elements.
		c.elementsLeft--
	}
	switch element.Name.Local {
	case "si":
		c.sharedLengths = append(c.sharedLengths, 0)
	case "c":
		c.inSharedCell = slices.Contains(element.Attr, xml.Attr{Name: xml.Name{Local: "t"}, Value: "s"})
	}
}

func (c *workbookCheck) countText(text []byte, open []string) {
	switch {
	case len(open) > 1 && open[1] == "si":
		c.sharedLengths[len(c.sharedLengths)-1] += len(text)
	case len(open) > 0 && open[len(open)-1] == "v" && c.inSharedCell:
		if i, err := strconv.Atoi(string(text)); err == nil && i >= 0 && i < len(c.sharedLengths) {
			c.rowBytes += c.sharedLengths[i]
		}
	}
}

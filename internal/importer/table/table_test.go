package table_test

import (
	"bytes"
	"encoding/csv"
	"io"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"scoutmail/internal/importer/table"
)

func readAll(file string) (rows []table.Row, err error) {
	known := func(name string) bool { return name == "id" || name == "text" }
	reader, err := table.Open(strings.NewReader(file), table.Options{Known: known})
	for err == nil {
		var row table.Row
		if row, err = reader.Next(); err == nil {
			rows = append(rows, row)
		}
	}
	return rows, err
}

func TestCellsSurviveAFileAndItsRejects(t *testing.T) {
	cell := rapid.StringOf(rapid.SampledFrom([]rune("a髙,;\t\"'=-{\n ")))
	rapid.Check(t, func(t *rapid.T) {
		texts := rapid.SliceOf(cell).Draw(t, "texts")
		var file, rejected bytes.Buffer
		writer := csv.NewWriter(&file)
		writer.Comma = rapid.SampledFrom([]rune(",;\t")).Draw(t, "separator")
		writer.UseCRLF = rapid.Bool().Draw(t, "crlf")
		records := [][]string{{"id", "text"}}
		for _, text := range texts {
			records = append(records, []string{"1", text})
		}
		require.NoError(t, writer.WriteAll(records))

		rows, err := readAll(file.String())
		require.ErrorIs(t, err, io.EOF)
		require.Len(t, rows, len(texts))
		rejects, line := table.NewRejects(&rejected, records[0]), 2
		for i, row := range rows {
			require.Equal(t, []any{line, texts[i], nil}, []any{row.Line, row.Cells[1].Text, row.Broken})
			require.NoError(t, rejects.Write(row, "cause"))
			line += 1 + strings.Count(texts[i], "\n")
		}
		rows, _ = readAll(rejected.String())
		require.Len(t, rows, len(texts))
		for i, row := range rows {
			require.Equal(t, texts[i], row.Cells[2].Text)
		}
	})
}

func TestAnOpenQuoteCostsOneRowOfALongFile(t *testing.T) {
	line := "2," + strings.Repeat("x", 1000) + "\n"
	count := 2 * table.MaxRowBytes / len(line)
	rows, err := readAll("id,text\n1,\"open\n" + strings.Repeat(line, count))
	require.ErrorIs(t, err, io.EOF)
	require.Len(t, rows, count+1)
	require.ErrorContains(t, rows[0].Broken, "quote")
	require.NoError(t, rows[1].Broken)
	require.Equal(t, count+2, rows[count].Line)
}

func FuzzOpen(f *testing.F) {
	for _, seed := range []string{
		"id,text\r\n1,\"a\n2,b\"c\n\n3", "title\nid\ttext\n1\t\xff\n",
		"\xff\xfei\x00d\x00\n\x001\x00", "import_error,id\n\"\n'=",
		`{"id": 1, "text": ["a", null, {}]}` + "\n{\"id\": ", `[{"id": "\ud800"}, 3, [], {"id": 2}]`,
		"{\n\"id\": 1}\n{", "\x1f\x8b",
		"PK\x03\x04",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, file string) {
		rows, _ := readAll(file)
		last := 1
		for _, row := range rows {
			require.GreaterOrEqual(t, row.Line, last)
			if last = row.Line; row.Broken != nil {
				continue
			}
			require.Len(t, row.Cells, len(row.Names))
			for _, cell := range row.Cells {
				require.True(t, utf8.ValidString(cell.Text))
			}
		}
	})
}

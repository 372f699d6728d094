package table_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"scoutmail/internal/importer/table"
)

// lastCells returns the last cell of each row, or what broke the row. An error that ends the file comes last.
func lastCells(file string, options table.Options) (texts []string) {
	options.Known = func(name string) bool { return name == "id" || name == "text" || name == "status" }
	reader, err := table.Open(iotest.HalfReader(strings.NewReader(file)), options)
	for err == nil {
		var row table.Row
		if row, err = reader.Next(); row.Broken != nil {
			texts = append(texts, "broken: "+row.Broken.Error())
		} else if errors.Is(err, io.EOF) {
			return texts
		} else if err == nil {
			texts = append(texts, row.Cells[len(row.Cells)-1].Text)
		}
	}
	return append(texts, "error: "+err.Error())
}

func TestMySQLEscapesAreReadOrNamed(t *testing.T) {
	for file, want := range map[string]string{
		"id\ttext\n1\ta\\nb\\tc\\\\n\n":                "a\nb\tc\\n",
		"id\ttext\n1\ta\\nb\r\\n\"c\n":                 "a\nb\n\"c",
		"id\ttext\n1\ta\\\nb\\\tc\n":                   "a\nb\tc",
		"id,text\n1,a\\,b\n":                           "a,b",
		"\"id\",\"text\"\n1,\"a \\\"b\\\", c\"\n":      `a "b", c`,
		"\"id\",\"text\"\n1,\"C:\\\\new\\\\\"\n":       `C:\new\`,
		"\"id\",\"text\"\r\n1,\"a\\\r\nb\nc\"\r\n\r\n": "a\nb\nc",
	} {
		require.Equal(t, []string{want}, lastCells(file, table.Options{Escapes: table.MySQLEscapes}))
		require.Contains(t, lastCells(file, table.Options{})[0], "--escapes mysql", file)
	}
	for _, path := range []string{`C:\new\table`, `C:\temp\`, `\\server\share`, `\5000`} {
		require.Equal(t, []string{path}, lastCells("id,text\n1,"+path+"\n", table.Options{}))
		require.Equal(t, []string{path}, lastCells("id,text\n1,\""+path+"\"\n", table.Options{}))
		require.Equal(t, []string{path}, lastCells("id\ttext\n1\t"+path, table.Options{Escapes: table.NoEscapes}))
	}
	require.Equal(t, []string{`C:\new`, `C:\Users`}, lastCells("id\ttext\n1\tC:\\new\n2\tC:\\Users", table.Options{}))
}

func TestWrappedJSON(t *testing.T) {
	const rows = `[{"id": 1, "text": "a"},` + "\n" + `{"id": 2, "text": "b"}]`
	for _, file := range []string{
		`{"RECORDS": ` + rows + `}`,
		"{\n" + `"status": "ok", "links": [{"rel": "self"}], "data": ` + rows + `, "next": null}`,
		`{"result": {"total": 2, "items": ` + rows + `}}`,
		`{"past": [{"id": 9}], "id": 1, "text": "a"}` + "\n" + `{"id": 2, "text": "b"}`,
	} {
		require.Equal(t, []string{"a", "b"}, lastCells(file, table.Options{}), file)
	}
	require.Empty(t, lastCells(`{"data": []}`, table.Options{}))

	long := "[" + strings.Repeat(`{"id": 1, "text": "a"},`, 200_000) + `{"id": 2}]`
	require.Len(t, lastCells(`{"data": `+long+`}`, table.Options{}), 200_001)
	for file, cause := range map[string]string{
		`{"a": ` + rows + `, "b": ` + rows + `}`: "more than its one list",
		`{"a": ` + long + `, "b": ` + rows + `}`: "more than its one list",
		`{"a": ` + rows + `}{"a": ` + rows + `}`: "more than its one list",
		`{"a": ` + rows:                          "cut short",
		"// Jobs\n" + rows:                       "a comment",
		" \n":                                    "the file is empty",
	} {
		texts := lastCells(file, table.Options{})
		require.Contains(t, texts[len(texts)-1], cause)
	}
}

func TestUserDefinedCharactersAreThoseOfWindows(t *testing.T) {
	// The second byte of the kanji could itself start a user-defined character.
	const name = "\xf0\x40\x93\xf1\x41\xf0\x80\xf9\xfc"
	file := "id,text\n1," + strings.Repeat(name, 5000) + "\n"
	want := strings.Repeat("\uE000二A\uE03F\uE757", 5000)
	require.Equal(t, []string{want}, lastCells(file, table.Options{Encoding: "cp932"}))
}

func smallWorkbook(t *testing.T, style *excelize.Style) string {
	t.Helper()
	book := excelize.NewFile()
	require.NoError(t, book.SetSheetRow("Sheet1", "A1", &[]string{"id", "text"}))
	require.NoError(t, book.SetSheetRow("Sheet1", "A2", &[]any{"a", 45383.5}))
	id, err := book.NewStyle(style)
	require.NoError(t, err)
	require.NoError(t, book.SetCellStyle("Sheet1", "B2", "B2", id))
	out, err := book.WriteToBuffer()
	require.NoError(t, err)
	return out.String()
}

func TestDatesInJapaneseFormats(t *testing.T) {
	var styles []*excelize.Style
	for _, id := range []int{14, 22, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 50, 51, 52, 53, 54, 55, 56, 57, 58} {
		styles = append(styles, &excelize.Style{NumFmt: id})
	}
	for _, format := range []string{
		`[$-411]ggge"年"m"月"d"日"`, `[$-411]ge\.m\.d;@`, `yyyy"年"m"月"d"日"\(aaa\)`, `[$-F800]dddd\,\ mmmm\ dd\,\ yyyy`,
		`[$-ja-JP-x-gannen]ggge"年"m"月"d"日";@`, `[DBNum1][$-411]ggge"年"m"月"d"日"`, `[$]ggge"年"m"月"d"日";@`,
	} {
		styles = append(styles, &excelize.Style{CustomNumFmt: &format})
	}
	for i, style := range styles {
		rows, _ := readAll(smallWorkbook(t, style))
		date, err := rows[0].Cells[1].SheetDate()
		assert.NoError(t, err, "style %d", i)
		assert.Equal(t, "2024-04-01 12:00:00", date, "style %d", i)
	}
}

// rewritten returns a workbook in which some text is replaced.
func rewritten(t *testing.T, workbook string, oldAndNew ...string) string {
	t.Helper()
	archive, err := zip.NewReader(strings.NewReader(workbook), int64(len(workbook)))
	require.NoError(t, err)
	var out bytes.Buffer
	writer := zip.NewWriter(&out)
	for _, part := range archive.File {
		text, err := fs.ReadFile(archive, part.Name)
		require.NoError(t, err)
		file, err := writer.Create(part.Name)
		require.NoError(t, err)
		_, err = strings.NewReplacer(oldAndNew...).WriteString(file, string(text))
		require.NoError(t, err)
	}
	require.NoError(t, writer.Close())
	return out.String()
}

func TestAWorkbookThatIsDamagedOrUnpacksTooFarIsRefused(t *testing.T) {
	book := smallWorkbook(t, &excelize.Style{})
	before := func(tag, text string, times int) string {
		return rewritten(t, book, tag, strings.Repeat(text, times)+tag)
	}
	repeated := rewritten(t, book, "<t>id</t>", "<t>"+strings.Repeat("x", 1<<20)+"</t>",
		"</row>", strings.Repeat(`<c t="s"><v>0</v></c>`, 1000)+"</row>")
	for name, c := range map[string]struct{ file, cause string }{
		"cut short":     {book[:len(book)/2], "damaged"},
		"broken row":    {before(`<row r="2"`, "<<", 1), "damaged"},
		"spaces":        {before("</sheetData>", " ", 40<<20), "times its size"},
		"shared texts":  {before("</sst>", "<si/>", 4<<20), "far more"},
		"styles":        {before("</cellXfs>", "<xf/>", 1<<20), "far more"},
		"cells":         {before("</row>", "<c/>", 1<<20), "far more"},
		"nesting":       {before("</sheetData>", "<a>", 1<<20), "far more"},
		"repeated text": {repeated, "far more"},
	} {
		var start, end runtime.MemStats
		runtime.ReadMemStats(&start)
		require.Contains(t, lastCells(c.file, table.Options{})[0], c.cause, name)
		runtime.ReadMemStats(&end)
		// This counts garbage too, so it is far above what is held at once.
		require.Less(t, end.TotalAlloc-start.TotalAlloc, uint64(128<<20), name)
	}
}

package importer_test

import (
	"bytes"
	"compress/gzip"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"

	"scoutmail/internal/importer"
	"scoutmail/internal/scout"
)

const (
	cleanHeader = "id,company_id,title,description,closes_at,locations,salary_min,salary_max\n"
	cleanRow    = "007,c1,髙橋①,\"a\nb\",2026-04-01,東京都|Remote,3000000,15000000\n"
	cleanFile   = cleanHeader + cleanRow
	cleanObject = `{"id": "007", "company_id": "c1", "title": "髙橋①", "description": "a\nb", ` +
		`"closes_at": "2026-04-01",` + "\n" +
		`"locations": ["JP-13", "Remote"], "salary_min": 3e6, "salary_max": "1,500万"}`
)

func encoded(t *testing.T, to encoding.Encoding, text string) string {
	t.Helper()
	text, err := to.NewEncoder().String(text)
	require.NoError(t, err)
	return text
}

func gzipped(t *testing.T, text string) string {
	t.Helper()
	var out bytes.Buffer
	zipper := gzip.NewWriter(&out)
	_, err := zipper.Write([]byte(text))
	require.NoError(t, err)
	require.NoError(t, zipper.Close())
	return out.String()
}

func workbook(t *testing.T) string {
	t.Helper()
	book := excelize.NewFile()
	_, err := book.NewSheet("jobs")
	require.NoError(t, err)
	require.NoError(t, book.SetCellValue("Sheet1", "A1", "Notes"))
	header := strings.Split(strings.TrimSpace(cleanHeader), ",")
	require.NoError(t, book.SetSheetRow("jobs", "B3", &header))
	cells := []any{7, "c1", "髙橋①", "a\nb", 46113, "東京、Remote", 300, 15000000}
	require.NoError(t, book.SetSheetRow("jobs", "B5", &cells))
	for cell, format := range map[string]string{"B5": "000", "F5": "m/d/yy", "H5": `0"万円"`, "I5": "0.0E+00"} {
		style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &format})
		require.NoError(t, err)
		require.NoError(t, book.SetCellStyle("jobs", cell, cell, style))
	}
	out, err := book.WriteToBuffer()
	require.NoError(t, err)
	return out.String()
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	w := newWorld(t)
	w.load(importer.Jobs, cleanFile)
	require.Equal(t, scout.Job{
		ID: "007", CompanyID: "c1", Title: "髙橋①",
		Description: "a\nb", ClosesAt: time.Date(2026, 4, 1, 14, 59, 59, 999999000, time.UTC),
		Locations: []string{"東京都", "Remote"}, SalaryMin: scout.Some[int64](3_000_000),
		SalaryMax: scout.Some[int64](15_000_000),
	}, w.job("007").Job)

	for name, file := range map[string]string{
		"semicolons":      strings.ReplaceAll(cleanFile, ",", ";"),
		"tabs":            strings.ReplaceAll(cleanFile, ",", "\t"),
		"spaces":          strings.ReplaceAll(cleanFile, ",", ", "),
		"invisible marks": strings.NewReplacer("c1", "\u200Bc1", "①", "①\x00").Replace(cleanFile),
		"BOM":             "\uFEFF" + cleanFile,
		"UTF-16":          encoded(t, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), cleanFile),
		"Shift_JIS":       encoded(t, japanese.ShiftJIS, cleanFile),
		"CRLF":            strings.ReplaceAll(cleanFile, "\n", "\r\n"),
		"CR":              strings.ReplaceAll(cleanFile, "\n", "\r"),
		"title, blanks":   "Title,Jobs for April\n\n" + cleanHeader + "\n,,,\n" + cleanRow + "\n\n",
		"index column":    "," + cleanHeader + "0," + cleanRow,
		"joined files":    cleanFile + "\uFEFF" + cleanHeader,
		"gzip":            gzipped(t, cleanFile),
		"JSON Lines":      strings.ReplaceAll(cleanObject, "\n", " "),
		"JSON array":      "[\n" + cleanObject + "\n]",
		"indented JSON":   "{\n" + cleanObject[1:],
		"workbook":        workbook(t),
		"other headers": "ID,Company Id,TITLE, description ,closesAt,Locations,Min-Salary,salary_max (yen)\n" +
			cleanRow,
		"Japanese": "年収,求人ID,企業ＩＤ,求人名,仕事内容,締切日,勤務地\n" +
			"300万円～1500万円,007,c1,髙橋①,\"a\nb\",2026年4月1日,Tokyo;東京;Remote\n",
		"unit in header": "id,company_id,title,description,closes_at,locations,年収下限(万円),年収上限（万円）\n" +
			"007,c1,髙橋①,\"a\nb\",2026/4/1,東京|Remote,300,\"1,500\"\n",
		"range in salary_min": strings.Replace(cleanFile, "3000000,15000000", "300～1500万,", 1),
	} {
		// Every field must come from the variant, so each is changed first.
		w.load(importer.Jobs, cleanHeader+"007,x,x,,,,,\n")
		var options importer.Options
		if name == "Shift_JIS" {
			options.Encoding = name
		}
		r := w.from(importer.Jobs, importer.Stream("in", iotest.OneByteReader(strings.NewReader(file))), options)
		require.Equal(t, result{Summary: importer.Summary{Rows: 1, Updated: 1}}, r, name)
		require.Equal(t, 1, w.load(importer.Jobs, cleanFile).Unchanged, name)
	}
}

func TestAWorkbooksRejectedRowKeepsItsValuesAndCurrency(t *testing.T) {
	book := excelize.NewFile()
	require.NoError(t, book.SetSheetRow("Sheet1", "A1", &[]string{"id", "last_active_at", "years", "min_salary"}))
	require.NoError(t, book.SetSheetRow("Sheet1", "A2", &[]float64{7, 46113.5, 2.5, 6e6}))
	for cell, format := range map[string]string{"A2": "000", "B2": "m/d/yy", "C2": "0", "D2": `"€"#,##0`} {
		style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &format})
		require.NoError(t, err)
		require.NoError(t, book.SetCellStyle("Sheet1", cell, cell, style))
	}
	file, err := book.WriteToBuffer()
	require.NoError(t, err)
	var rejects strings.Builder
	newWorld(t).try(importer.Candidates, file.String(), importer.Options{Rejects: &rejects})
	require.Contains(t, rejects.String(), "this is in EUR")
	require.Contains(t, rejects.String(), ",007,2026-04-01 12:00:00,2.5,6000000 EUR\n")
}

func TestFilesThatCannotBeTrusted(t *testing.T) {
	w := newWorld(t)
	zipped := gzipped(t, people(3))
	for file, cause := range map[string]string{
		"id,email,blocked_company\n":               "close to blocked_companies",
		"id,emial\n":                               "close to email",
		"id,email,blocklist\n":                     "seems to limit who is mailed",
		"id,email,mail\n":                          "both stand for email",
		"id,希望年収(日額)\n":                            "weekly or daily pay",
		"email,name\n":                             "there is no id column",
		"c1,c1@example.com\n":                      "found no header row",
		zipped[:len(zipped)-9]:                     "cut short",
		strings.Repeat("x", 1<<20):                 "found no header row",
		encoded(t, japanese.ShiftJIS, "会員ID,氏名\n"): "--encoding",
	} {
		require.ErrorContains(t, w.try(importer.Candidates, file, importer.Options{}).err, cause)
	}
	r := w.try(importer.Candidates, "id,email,name\nc1,a@example.com,\x8d\n", importer.Options{Encoding: "shift_jis"})
	require.Contains(t, r.problems[0], "not valid in its encoding")
	r = w.try(importer.Candidates, "id,avoid\n", importer.Options{Map: map[string]string{"aviod": "blocked_companies"}})
	require.ErrorContains(t, r.err, "not in the header")
	require.Zero(t, w.revision())
}

func TestColumnsAreMappedOrListed(t *testing.T) {
	w := newWorld(t)
	r := w.try(importer.Candidates, "No.,email,age,sex,blocked_company,blocked_at,notes,title\n"+
		"1,a@example.com,40,f,x,2025,n,27\" monitors\n",
		importer.Options{Map: map[string]string{
			"no": "id", "blocked_company": "blocked_companies", "blocked_at": importer.Ignore,
		}})
	want := importer.Summary{Rows: 1, Added: 1, UnmatchedBlocks: 1, Unused: []string{"age", "sex", "notes"}}
	require.Equal(t, result{Summary: want}, r)
	require.Equal(t, scout.Candidate{
		ID: "1", Email: "a@example.com", Title: `27" monitors`, BlockedCompanies: []string{"x"},
	}, w.candidate("1").Candidate)
}

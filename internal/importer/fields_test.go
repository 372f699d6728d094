package importer_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/importer"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/records"
)

const (
	ownFields = `name,of,type,title,title_en
english,candidate,level,英語力,English
managed,candidate,number,,
licences,candidate,label,,
remote,job,label,,
overtime,job,number,,
recruiter,job,text,,
`
	ownLabels = `field,code,name,name_en,parent,rank
industries,bank,銀行,"Banks, retail",fin,
industries,fin,金融,Finance,,
industries,it,IT,,,
english,a,日常会話,Daily,,1
english,b,ビジネス,Business,,2
`
)

// newPlatform is a world with ownFields and ownLabels.
func newPlatform(t *testing.T) *world {
	w := newWorld(t)
	w.load(importer.Fields, ownFields)
	w.load(importer.Labels, ownLabels)
	return w
}

func (w *world) catalogue() *scout.Catalogue {
	w.t.Helper()
	catalogue, err := w.db.Catalogues.Current(w.t.Context())
	require.NoError(w.t, err)
	return catalogue
}

func (w *world) undoLatest(dropRefusals bool) error {
	latest, err := w.db.Imports.Latest(w.t.Context(), 1)
	require.NoError(w.t, err)
	order := records.Undo{Import: latest[0].ID, By: audit.Staff{Actor: "test"}, DropRefusals: dropRefusals}
	_, err = w.db.Records.UndoImport(w.t.Context(), order)
	return err
}

func own(column string, items ...string) scout.OwnValue {
	return scout.OwnValue{Column: column, Items: items}
}

func TestOwnColumnsAreStoredPatchedAndCounted(t *testing.T) {
	w := newPlatform(t)
	const file = "id,email,英語力,managed,ng_industries,wanted_industries,accepted_max_overtime\n" +
		"c1,c1@example.com,ビジネス,１２人,\"Banks, retail|it\",fin|Space,20.0\n" +
		"c2,c2@example.com,Fluent,,,,\n" +
		"c3,c3@example.com,,,Space,,\n"
	r := w.withColumns(importer.Candidates, importer.Stream("in", strings.NewReader(file)), importer.Options{})
	require.NoError(t, r.err)
	require.Equal(t, []string{
		"in:3: english: item 1 is not a level in the list of labels of english",
		"in:4: refused_industries: item 1 is not in the list of labels of industries",
	}, r.problems)
	require.Equal(t, []importer.ColumnReading{
		{Column: "英語力", Field: "english", Filled: 2, Unrecognised: 1, FirstLine: 3},
		{Column: "managed", Field: "managed", Filled: 1},
		{Column: "ng_industries", Field: "refused_industries", Filled: 2, Unrecognised: 1, FirstLine: 4},
		{Column: "wanted_industries", Field: "wanted_industries", Filled: 1, Unrecognised: 1, FirstLine: 2},
	}, r.Columns[2:6])

	w.load(importer.Candidates, `{"id": "c1", "managed": null, "refused_remote": false}`)
	c := w.candidate("c1")
	require.Equal(t, []string{"Banks, retail", "it"}, c.Refused.Industries)
	require.Equal(t, scout.OwnValues{own("english", "ビジネス")}, c.Own)
	require.Equal(t, scout.OwnValues{own("accepted_max_overtime", "20"), own("refused_remote", "false")}, c.OwnRules)
	require.Equal(t, 1, w.load(importer.Candidates, "id,accepted_max_overtime\nc1,20\n").Unchanged)

	w.load(importer.Jobs, "id,company_id,title,scout_min_english,recruiter\nj1,co,T,b,\"A, B\nC\"\n")
	require.Equal(t, scout.OwnValues{own("recruiter", "A, B\nC")}, w.job("j1").Own)
	r = w.try(importer.Jobs, "id,scout_max_english\nj1,Daily\n", importer.Options{})
	require.Equal(t, []string{"in:2: scout_min_english: it is above scout_max_english"}, r.problems)
}

func TestARejectedRefusalHoldsUntilARowGivesItsColumn(t *testing.T) {
	w := newPlatform(t)
	w.load(importer.Labels, "field,code\nremote,full\n")
	w.load(importer.Candidates, people(1))
	require.Equal(t, 1, w.try(importer.Candidates, "id,refused_remote\nc1,ful\n", importer.Options{}).Rejected)
	w.load(importer.Candidates, people(1))
	require.Equal(t, []string{"c1"}, w.held())
	w.load(importer.Candidates, "id,refused_remote\nc1,full\n")
	require.Empty(t, w.held())
}

func TestBadFieldsAndLabelsAreRejectedWithTheirCause(t *testing.T) {
	w := newPlatform(t)
	before := w.revision()
	header := map[importer.Kind]string{importer.Fields: "name,of,type,title", importer.Labels: "field,code,parent,rank"}
	for kind, rows := range map[importer.Kind]map[string]string{
		importer.Fields: {
			"age,candidate,number,":        "age and sex",
			"x,candidate,label,性別":         "age and sex",
			"birth_year,candidate,number,": "age and sex",
			"skills,job,label,":            "already the name of a built-in column",
			"is_deleted,candidate,label,":  "already the name of a built-in column",
			"salary,job,number,":           "already the name of a built-in column",
			"min_managed,candidate,label,": "would clash with the column scout_min_managed",
			"keywords,candidate,label,":    "would clash with the column scout_keywords",
			"industries,job,number,":       "its type is label",
			"two words,job,label,":         "name: use up to 40",
			"x,job,date,":                  "expected label, level, number or text",
			"x,job,,":                      "expected label, level, number or text",
		},
		importer.Labels: {
			"industries,fin,bank,": "cycle",
			"industries,x,x,":      "cycle",
			"industries,x,nope,":   "is not the code of a label",
			"colour,red,,":         "declare it with `import fields`",
			"managed,few,,":        "no label or level field",
			"english,c,,":          "needs a rank",
			"industries,a|b,,":     "list separator",
		},
	} {
		for row, cause := range rows {
			r := w.try(kind, header[kind]+"\n"+row+"\n", importer.Options{})
			require.NoError(t, r.err, row)
			require.Len(t, r.problems, 1, row)
			require.Contains(t, r.problems[0], cause, row)
		}
	}
	require.Equal(t, 6, w.load(importer.Fields, ownFields).Unchanged)
	require.Equal(t, 5, w.load(importer.Labels, ownLabels).Unchanged)
	require.Equal(t, before, w.revision())

	const beneathACycle = "field,code,parent\nremote,c,a\nremote,a,b\nremote,b,a\nremote,ok,\n"
	r := w.try(importer.Labels, beneathACycle, importer.Options{})
	require.Equal(t, importer.Summary{Rows: 4, Added: 1, Rejected: 3}, r.Summary)
	for kind, column := range map[importer.Kind]string{
		importer.Jobs: "scout_min_education", importer.Candidates: "accepted_education",
	} {
		require.ErrorContains(t, w.try(kind, "id,"+column+"\n", importer.Options{}).err, "no field education")
	}
}

func TestAPlatformCanUseEveryColumnOfTheMostFields(t *testing.T) {
	w := newWorld(t)
	fields, header, row := "name,of,type\n", "id,company_id,title", "j1,co,T"
	for i := range scout.MaxOwnFields + 1 {
		fields += fmt.Sprintf("f%d,candidate,number\n", i)
	}
	r := w.try(importer.Fields, fields, importer.Options{})
	require.Equal(t, []string{"in:102: there can be at most 100 fields"}, r.problems)
	for i := range scout.MaxOwnFields {
		header += fmt.Sprintf(",scout_min_f%d,scout_max_f%[1]d", i)
		row += fmt.Sprintf(",-%d,%[1]d", i)
	}
	w.load(importer.Jobs, header+"\n"+row+"\n")
	require.Len(t, w.job("j1").OwnRules, 2*scout.MaxOwnFields)
	require.Equal(t, []string{"-99"}, w.job("j1").OwnRules.Get("scout_min_f99"))
}

func TestFieldsAndLabelsThatRecordsDependOnCannotSilentlyChange(t *testing.T) {
	w := newPlatform(t)
	w.load(importer.Candidates, "id,email,english,licences,refused_industries\nc1,c1@example.com,a,x|y,金融\n")
	w.load(importer.Jobs, "id,company_id,title,industries,scout_min_managed\nj1,co,T,銀行,3\n")
	frozen := w.revision()
	without := func(file, start string) string {
		return regexp.MustCompile("(?m)^"+start+".*\n").ReplaceAllString(file, "")
	}
	for cause, c := range map[string]struct {
		kind    importer.Kind
		file    string
		options importer.Options
	}{
		"licences in 1 of the candidates": {
			importer.Fields, "name,of,type\nlicences,candidate,number\n", importer.Options{Force: true},
		},
		"english in 1 of the candidates": {
			importer.Labels, without(ownLabels, "english,a"), importer.Options{Replace: true, Force: true},
		},
		"scout_min_managed in 1 of the jobs": {
			importer.Fields, without(ownFields, "managed"), importer.Options{Replace: true},
		},
		"would no longer apply": {importer.Fields, "name,of,type\nmanaged,candidate,label\n", importer.Options{}},
		"industries in 1 of the jobs": {
			importer.Labels, without(ownLabels, "industries,bank"), importer.Options{Replace: true},
		},
		`no longer be beneath "fin"`:   {importer.Labels, "field,code,parent\nindustries,bank,\n", importer.Options{}},
		"name would no longer mean it": {importer.Labels, "field,code,name\nindustries,x,金融\n", importer.Options{}},
	} {
		r := w.try(c.kind, c.file, c.options)
		require.ErrorIs(t, r.err, importer.ErrInUse, cause)
		require.ErrorContains(t, r.err, cause)
	}
	require.Equal(t, frozen, w.revision())

	w.load(importer.Labels, "field,code,name\nindustries,fin,金融業\n")
	require.Equal(t, "fin", w.catalogue().Labels("industries").Key("金融"), "a refusal by the old name still holds")
	require.NoError(t, w.undoLatest(false))
	require.Equal(t, "金融", w.catalogue().Labels("industries").Name("金融業", scout.Japanese))

	r := w.try(importer.Fields, without(ownFields, "managed"), importer.Options{Replace: true, Force: true})
	require.NoError(t, r.err)
	require.Equal(t, []string{"scout_min_managed in 1 of the jobs: the rule would no longer apply"}, r.Warnings)
	require.Nil(t, w.catalogue().Condition("scout_min_managed"))
	then, err := w.db.Catalogues.At(t.Context(), frozen)
	require.NoError(t, err)
	require.NotNil(t, then.Condition("scout_min_managed"))
	require.NoError(t, w.undoLatest(false))
	require.Equal(t, scout.Some(3.0), w.catalogue().Condition("scout_min_managed").Min.Number(&w.job("j1").Job))
}

func TestUndoKeepsAFieldThatHasRulesAndARefusalThatAnImportCarried(t *testing.T) {
	w := newPlatform(t)
	w.load(importer.Candidates, "id,email,managed,refused_remote\nc1,c1@example.com,1,a\n")
	w.load(importer.Candidates, "id,managed,refused_remote\nc1,2,b\n")
	require.NoError(t, w.undoLatest(false))
	require.Equal(t, scout.OwnValues{own("managed", "1")}, w.candidate("c1").Own)
	require.Equal(t, scout.OwnValues{own("refused_remote", "a", "b")}, w.candidate("c1").OwnRules)

	_, err := w.db.Records.UndoImport(t.Context(), records.Undo{Import: 1, By: audit.Staff{Actor: "test"}})
	require.ErrorContains(t, err, "refused_remote in 1 of the candidates")
	require.Equal(t, []string{"done"}, w.column(`SELECT state FROM imports WHERE id = 1`))
}

func TestAFeedThatLosesOwnRulesIsRefusedButForWhatLimitsMail(t *testing.T) {
	w := newPlatform(t)
	file := func(cells string) string {
		text := "id,email,refused_industries,refused_remote,accepted_max_overtime\n"
		for i := range 12 {
			text += fmt.Sprintf("c%d,c%[1]d@example.com,%s\n", i, cells)
		}
		return text
	}
	w.load(importer.Candidates, file("銀行,none,20"))
	require.Equal(t, 12, w.load(importer.Candidates, file("fin,none,20")).Updated, "the label above loses nothing")
	r := w.try(importer.Candidates, file("fin,none,"), importer.Options{})
	require.ErrorContains(t, r.err, "accepted_max_overtime would lose it")
	r = w.try(importer.Candidates, file("fin,some,10"), importer.Options{})
	require.ErrorContains(t, r.err, "refused_remote would lose a refusal")
	want := scout.OwnValues{own("accepted_max_overtime", "10"), own("refused_remote", "none", "some")}
	require.Equal(t, want, w.candidate("c1").OwnRules)
}

func TestFieldsLabelsAndTheirColumnsComeFromMySQL(t *testing.T) {
	w := newWorld(t)
	sources := importer.Sources{Store: w.db, Zone: tokyo}
	for _, feed := range []importer.Feed{
		{Kind: importer.Fields, Query: "SELECT 'grade' AS name, 'job' AS `of`, 'level' AS type, NULL AS blank"},
		{Kind: importer.Labels, Query: "SELECT 'grade' AS field, 7 AS code, NULL AS parent, 1.50 AS `rank`"},
		{Kind: importer.Jobs, Query: "SELECT 1 AS id, 2 AS company_id, 'T' AS title, 7 AS grade"},
	} {
		feed.DSN = w.dsn
		summary, err := sources.Pull(t.Context(), feed, importer.Options{})
		require.NoError(t, err)
		require.Equal(t, 1, summary.Added, feed.Kind)
	}
	require.Equal(t, scout.Some(1.5), w.catalogue().Jobs.Named("grade").Number(&w.job("1").Job))
}

func TestPlacesThatAreNotKnownAreCounted(t *testing.T) {
	w := newWorld(t)
	w.load(importer.Labels, "field,code,parent\nlocations,bay,東京都\n")
	file := strings.NewReader("id,email,locations\nc1,c1@example.com,bay|関東|Atlantis\n")
	r := w.withColumns(importer.Candidates, importer.Stream("in", file), importer.Options{})
	require.Equal(t, 1, r.Columns[2].Unrecognised)
}

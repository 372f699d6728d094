package records_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/records"
	"scoutmail/internal/store/storetest"
)

func idsOf(found records.Found) (ids []string) {
	for _, label := range found.Labels {
		ids = append(ids, label.ID)
	}
	return ids
}

func TestSearch(t *testing.T) {
	ctx := t.Context()
	db, raw := storetest.OpenWithSQL(t)
	people := []scout.Candidate{
		{ID: "Ａ１", Email: "Taro_Y@Example.com", Name: "山田　太郎"},
		{ID: "b", Email: "b@example.org", Name: "ｽｽﾞｷ ﾊﾅｺ"},
		{ID: "d", Email: "d@example.org", Name: "Ann O'Neil"},
	}
	for _, n := range []int{10, 11, 12, 13, 1} {
		people = append(people, scout.Candidate{ID: fmt.Sprint("C", n), Email: fmt.Sprint(n, "@mail.example")})
	}
	require.NoError(t, db.Records.PutCandidates(ctx, people))
	require.NoError(t, db.Records.PutJobs(ctx, []scout.Job{
		{ID: "j1", CompanyID: "acme", CompanyName: "アクメ商事", Title: "【東京】ＰＨＰエンジニア"},
		{ID: "j2", CompanyID: "bolt", Title: "PHP Engineer, 100% remote"},
	}))
	check := func(t *testing.T) {
		for text, want := range map[string][]string{
			"山田太郎": {"Ａ１"}, "太郎　山田": {"Ａ１"}, "a1": {"Ａ１"}, "ＴＡＲＯ_ｙ＠example.COM": {"Ａ１"}, "1山": nil,
			"すずき": {"b"}, "スズキハナコ": {"b"}, "ススキ": nil, "o'neil": {"d"}, "example.org": {"b", "d"},
			"%": nil, `\`: nil, "t_ro": nil,
		} {
			found, err := db.Records.FindCandidates(ctx, records.Search{Text: text, Limit: 5})
			require.NoError(t, err)
			assert.Equal(t, want, idsOf(found), text)
		}
		for text, want := range map[string][]string{
			"php": {"j1", "j2"}, "ｴﾝｼﾞﾆｱ アクメ": {"j1"}, "bolt php": {"j2"}, "100%": {"j2"}, "Ｊ２": {"j2"},
		} {
			found, err := db.Records.FindJobs(ctx, records.Search{Text: text, Limit: 5})
			require.NoError(t, err)
			assert.Equal(t, want, idsOf(found), text)
		}
	}
	t.Run("it folds case, width, spaces and kana", check)
	t.Run("the migration gives the same keys", func(t *testing.T) {
		raw.MustExec(`UPDATE candidates SET search_key = ''`)
		raw.MustExec(`UPDATE jobs SET search_key = ''`)
		require.NoError(t, db.Records.FillSearchKeys(ctx))
		check(t)
	})
	t.Run("a whole id comes first, and pages repeat nothing", func(t *testing.T) {
		var pages [][]string
		for search := (records.Search{Text: "ｃ１", Limit: 2}); len(pages) == 0 || search.After > 0; {
			found, err := db.Records.FindCandidates(ctx, search)
			require.NoError(t, err)
			pages, search.After = append(pages, idsOf(found)), found.Next
		}
		assert.Equal(t, [][]string{{"C1", "C10", "C11"}, {"C12", "C13"}}, pages)
	})
}

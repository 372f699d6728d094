package importer_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/require"

	"scoutmail/internal/importer"
	"scoutmail/internal/scout"
)

func TestIDsAsSpreadsheetsWriteThem(t *testing.T) {
	w := newWorld(t)
	var rejects bytes.Buffer
	r := w.try(importer.Candidates, `id,email,company_id,years,blocked_companies
="0071",a@example.com,="07",,="0042"|="0043"
"=""0072""",b@example.com,'07,,"=""0042,0043"""
'0073,c@example.com,07,many,="0042"|'0043
`, importer.Options{Rejects: &rejects})
	require.Equal(t, []int{2, 1}, []int{r.Added, r.Rejected})
	w.load(importer.Candidates, strings.Replace(rejects.String(), "many", "3", 1))
	for _, id := range []string{"0071", "0072", "0073"} {
		require.Equal(t, []string{"07", "0042", "0043"}, w.candidate(id).Avoids(), id)
	}
}

func TestMySQLValuesAreReadAsItsClientShowsThem(t *testing.T) {
	w := newWorld(t)
	w.sql.MustExec(`CREATE TABLE members (id BIGINT(6) ZEROFILL, email TEXT, company_id SMALLINT(4) ZEROFILL,
		years TINYINT(1), min_salary DOUBLE, is_active BIT(1), is_deleted BOOLEAN)`)
	w.sql.MustExec(`INSERT INTO members VALUES (1, 'a@example.com', 42, 3, 5e6, 1, 0),
		(2, 'b@example.com', NULL, NULL, NULL, 0, 0), (1234567, 'c@example.com', 0, NULL, NULL, 1, 1)`)
	w.sql.MustExec(`CREATE PROCEDURE all_members() SELECT * FROM members`)
	cfg, err := mysql.ParseDSN(w.dsn)
	require.NoError(t, err)
	require.NoError(t, cfg.Apply(mysql.TinyInt1IsBool(true)))
	dsn := cfg.FormatDSN()
	for _, query := range []string{`SELECT * FROM members ORDER BY email;`, `CALL all_members()`} {
		r := w.from(importer.Candidates, importer.Query("platform", dsn, query), importer.Options{})
		require.NoError(t, r.err)
		require.Equal(t, 3, r.Added+r.Unchanged)
		for _, want := range []scout.Candidate{
			{
				ID: "000001", Email: "a@example.com", CompanyID: "0042",
				Years: scout.Some(3.0), MinSalary: scout.Some[int64](5e6),
			},
			{ID: "000002", Email: "b@example.com", Status: scout.StatusPaused},
			{ID: "1234567", Email: "c@example.com", CompanyID: "0000", Status: scout.StatusWithdrawn},
		} {
			require.Equal(t, want, w.candidate(want.ID).Candidate)
		}
	}
}

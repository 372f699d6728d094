package testbed

import (
	"database/sql"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/go-sql-driver/mysql"
	"github.com/jmoiron/sqlx"
	"go.temporal.io/sdk/client"
)

func TestMain(m *testing.M) { Main(m) }

func count(t *testing.T, dsn, query string, args ...any) (n int) {
	t.Helper()
	db, err := sql.Open("mysql", dsn)
	must(t, err)
	defer db.Close()
	must(t, db.QueryRow(query, args...).Scan(&n))
	return n
}

func TestDatabasesAreSeparateAndDropped(t *testing.T) {
	outer := MySQL(t)
	var inner *mysql.Config
	t.Run("inner", func(t *testing.T) {
		var err error
		inner, err = mysql.ParseDSN(MySQL(t))
		must(t, err)
		must(t, execSQL(inner.FormatDSN(), "CREATE TABLE notes (id INT PRIMARY KEY)"))
		n := count(t, outer, "SELECT COUNT(*) FROM information_schema.tables WHERE table_schema = DATABASE()")
		if n != 0 {
			t.Errorf("the other database has %d tables", n)
		}
	})
	if count(t, outer, "SELECT COUNT(*) FROM information_schema.schemata WHERE schema_name = ?", inner.DBName) != 0 {
		t.Errorf("%s outlived its test", inner.DBName)
	}
}

func TestCollectionsAndConfigSetsAreDeleted(t *testing.T) {
	var url, name string
	t.Run("inner", func(t *testing.T) {
		url, name = Solr(t)
		resp, err := http.Post(url+"/admin/configs?action=UPLOAD&filePath=stopwords.txt&name="+name+"-v1",
			"application/octet-stream", strings.NewReader("the"))
		must(t, err)
		defer resp.Body.Close()
		if resp.StatusCode != http.StatusOK {
			t.Fatalf("upload a config set: %s", resp.Status)
		}
		solrAdmin(t, url+"/admin/collections?action=CREATE&numShards=1&name="+name)
	})
	left := slices.Concat(
		solrAdmin(t, url+"/admin/collections?action=LIST").Collections,
		solrAdmin(t, url+"/admin/configs?action=LIST").ConfigSets)
	if slices.ContainsFunc(left, func(other string) bool { return strings.HasPrefix(other, name) }) {
		t.Errorf("%s outlived its test: %v", name, left)
	}
}

func TestNamespaceTakesAWorkflowAtOnce(t *testing.T) {
	for range 5 {
		address, namespace := Temporal(t)
		c, err := client.Dial(client.Options{HostPort: address, Namespace: namespace})
		must(t, err)
		run, err := c.ExecuteWorkflow(t.Context(), client.StartWorkflowOptions{TaskQueue: "nobody"}, "Idle")
		must(t, err)
		must(t, c.TerminateWorkflow(t.Context(), run.GetID(), "", "done"))
		c.Close()
	}
}

func TestAReusedDatabaseIsAsNew(t *testing.T) {
	migrations := 0
	for range 2 {
		t.Run("use", func(t *testing.T) {
			db := sqlx.MustOpen("mysql", Migrated(t, func(dsn string) {
				migrations++
				must(t, execSQL(dsn, `CREATE TABLE seeded (n INT PRIMARY KEY, note TEXT) COLLATE utf8mb4_0900_bin
					SELECT 7 AS n`))
				must(t, execSQL(dsn, `CREATE TABLE numbered (id INT AUTO_INCREMENT PRIMARY KEY)`))
			}))
			defer db.Close()
			id, err := db.MustExec(`INSERT INTO numbered VALUES ()`).LastInsertId()
			must(t, err)
			var n int
			if must(t, db.Get(&n, `SELECT SUM(n) FROM seeded`)); n != 7 || id != 1 {
				t.Errorf("the seed is %d and the first id %d", n, id)
			}
			db.MustExec(`DELETE FROM numbered`)
			db.MustExec(`INSERT INTO seeded (n) VALUES (1)`)
			db.MustExec(`ALTER TABLE seeded RENAME COLUMN n TO m`)
		})
	}
	if migrations != 1 {
		t.Errorf("%d migrations, want 1", migrations)
	}
}

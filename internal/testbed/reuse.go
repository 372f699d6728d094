package testbed

import (
	"database/sql"
	"maps"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/jmoiron/sqlx"

	"scoutmail/internal/localstack"
)

// reusable is a migrated database, and what it was like before its first test.
type reusable struct {
	name, dsn string
	tables    map[string]tableState
	rows      map[string][][]any
}

// tableState changes with a table's rows, its columns and its next automatic id.
type tableState struct{ definition, checksum string }

// spare holds the databases that no test is using.
var spare struct {
	sync.Mutex
	databases []*reusable
}

// Migrated returns the DSN of a database that is as migrate leaves a new one. Migrating takes longer than most tests,
// so the database is put back as it was when the test ends, and serves another. A binary must use only one migrate.
func Migrated(t testing.TB, migrate func(dsn string)) (dsn string) {
	t.Helper()
	admin := need(t, localstack.MySQL).MySQLDSN
	d := takeSpare()
	if d == nil {
		d = &reusable{}
		d.name, d.dsn = createDatabase(t, admin)
	}
	t.Cleanup(func() {
		if _, benchmark := t.(*testing.B); benchmark || t.Failed() || !d.reset(t) {
			must(t, dropDatabase(admin, d.name))
			return
		}
		spare.Lock()
		defer spare.Unlock()
		spare.databases = append(spare.databases, d)
	})
	if d.tables == nil {
		migrate(d.dsn)
		d.remember(t)
	}
	return d.dsn
}

func takeSpare() (d *reusable) {
	spare.Lock()
	defer spare.Unlock()
	if len(spare.databases) > 0 {
		d, spare.databases = spare.databases[0], spare.databases[1:]
	}
	return d
}

// dropSpares is for a stack that outlives the tests.
func dropSpares() error {
	for d := takeSpare(); d != nil; d = takeSpare() {
		if err := dropDatabase(d.dsn, d.name); err != nil {
			return err
		}
	}
	return nil
}

func (d *reusable) open(t testing.TB) *sqlx.DB {
	config, err := mysql.ParseDSN(d.dsn)
	must(t, err)
	config.Params = map[string]string{"lock_wait_timeout": "60"}
	db, err := sqlx.Open("mysql", config.FormatDSN())
	must(t, err)
	db.SetMaxOpenConns(1)
	return db
}

func (d *reusable) remember(t testing.TB) {
	db := d.open(t)
	defer db.Close()
	d.tables, d.rows = tableStates(t, db), map[string][][]any{}
	for table := range d.tables {
		d.rows[table] = Rows(t, db, "SELECT * FROM "+table)
	}
}

// reset creates again each table that has changed. It reports false if the database is not fit for another test.
func (d *reusable) reset(t testing.TB) bool {
	db := d.open(t)
	defer db.Close()
	if hasLeftovers(t, db) {
		return false
	}
	now := tableStates(t, db)
	for table, was := range d.tables {
		if now[table] == was {
			continue
		}
		db.MustExec("DROP TABLE IF EXISTS " + table)
		db.MustExec(was.definition)
		for _, row := range d.rows[table] {
			db.MustExec("INSERT INTO "+table+" VALUES (?"+strings.Repeat(", ?", len(row)-1)+")", row...)
		}
	}
	// MySQL words the definition of a table that was created again a little differently.
	before := d.tables
	d.tables = tableStates(t, db)
	return maps.EqualFunc(before, d.tables, func(a, b tableState) bool { return a.checksum == b.checksum })
}

// hasLeftovers looks for a connection that could write into the next test, or a trigger that would act there.
// MySQL takes a moment to notice that a connection is closed.
func hasLeftovers(t testing.TB, db *sqlx.DB) bool {
	for range 20 {
		var leftovers int
		must(t, db.Get(&leftovers, `SELECT
			(SELECT COUNT(*) FROM information_schema.processlist WHERE db = DATABASE() AND id <> CONNECTION_ID()) +
			(SELECT COUNT(*) FROM information_schema.triggers WHERE trigger_schema = DATABASE())`))
		if leftovers == 0 {
			return false
		}
		time.Sleep(25 * time.Millisecond)
	}
	return true
}

// tableStates returns them by quoted name.
func tableStates(t testing.TB, db *sqlx.DB) map[string]tableState {
	var tables []string
	must(t, db.Select(&tables, "SELECT CONCAT('`', table_name, '`') FROM information_schema.tables "+
		"WHERE table_schema = DATABASE() AND table_type = 'BASE TABLE'"))
	states := map[string]tableState{}
	for _, table := range tables {
		var (
			name  sql.NullString
			state tableState
		)
		must(t, db.QueryRow("SHOW CREATE TABLE "+table).Scan(&name, &state.definition))
		must(t, db.QueryRow("CHECKSUM TABLE "+table).Scan(&name, &state.checksum))
		states[table] = state
	}
	return states
}

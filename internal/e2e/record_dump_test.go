//go:build record

package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"scoutmail/internal/testbed"

	"github.com/go-sql-driver/mysql"
	"github.com/jmoiron/sqlx"
)

var (
	definer    = regexp.MustCompile(` DEFINER=\S+ SQL SECURITY DEFINER`)
	sqlEscaper = strings.NewReplacer(`\`, `\\`, `'`, `\'`, "\n", `\n`, "\r", `\r`)
)

// sqlDump returns statements that recreate the site's database, in any other database and as any user.
// It stands in for mysqldump, which the local stack does not install. Nothing may write meanwhile.
func (s *site) sqlDump() string {
	config, err := mysql.ParseDSN(s.dsn)
	must(s.t, err)
	config.ParseTime = false
	db := openSQL(s.t, config.FormatDSN())
	var programs int
	must(s.t, db.Get(&programs, `SELECT
		(SELECT COUNT(*) FROM information_schema.routines WHERE routine_schema = DATABASE()) +
		(SELECT COUNT(*) FROM information_schema.triggers WHERE trigger_schema = DATABASE())`))
	if programs > 0 {
		s.t.Fatal("the schema has routines or triggers, which sqlDump must learn to write")
	}
	var names []string
	must(s.t, db.Select(&names, `SELECT table_name FROM information_schema.tables WHERE table_schema = DATABASE()
		ORDER BY table_type = 'VIEW', table_name`))
	var text strings.Builder
	for _, name := range names {
		create := fmt.Sprintf("%s", testbed.Rows(s.t, db, "SHOW CREATE TABLE `"+name+"`")[0][1])
		fmt.Fprintf(&text, "%s;\n", definer.ReplaceAllString(create, ""))
		if strings.HasPrefix(create, "CREATE TABLE") {
			text.WriteString(s.inserts(db, name))
		}
		text.WriteString("\n")
	}
	return strings.TrimSuffix(text.String(), "\n")
}

func (s *site) inserts(db *sqlx.DB, name string) string {
	var tuples []string
	for _, row := range testbed.Rows(s.t, db, "SELECT * FROM `"+name+"`") {
		var literals []string
		for _, value := range row {
			literals = append(literals, sqlLiteral(value))
		}
		tuples = append(tuples, "("+strings.Join(literals, ",")+")")
	}
	if len(tuples) == 0 {
		return ""
	}
	return "INSERT INTO `" + name + "` VALUES\n" + strings.Join(tuples, ",\n") + ";\n"
}

// sqlLiteral keeps text readable, and writes packed values in hexadecimal.
func sqlLiteral(value any) string {
	data, isBytes := value.([]byte)
	switch {
	case value == nil:
		return "NULL"
	case !isBytes:
		return fmt.Sprint(value)
	case utf8.Valid(data) && !strings.ContainsFunc(string(data), func(r rune) bool { return r < ' ' && r != '\n' }):
		return "'" + sqlEscaper.Replace(string(data)) + "'"
	default:
		return fmt.Sprintf("0x%X", data)
	}
}

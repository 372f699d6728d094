package feed

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"math/big"
	"reflect"
	"strconv"
	"strings"
)

// zerofillFlag is ZEROFILL_FLAG in a column definition of MySQL's protocol.
const zerofillFlag = 64

var errDriverChanged = errors.New("this build's MySQL driver does not tell which columns are ZEROFILL")

// column knows how to format a column's values as MySQL's own client shows them.
type column struct {
	// width is the number of digits to which a ZEROFILL number is padded.
	width int
	isBit bool
	// zone is the offset in which a TIMESTAMP is written.
	zone string
}

// describeColumns reads the definitions of a result's columns. The server sends a ZEROFILL value as 0042, but
// the driver parses every integer, and has no method for a column's flags or width. So they are read by
// reflection. Wrapping the query in a SELECT with a CAST would not work for a CALL.
func describeColumns(rows driver.Rows, offset string) ([]column, error) {
	types, hasTypes := rows.(driver.RowsColumnTypeDatabaseTypeName)
	definitions := structField(structField(reflect.Indirect(reflect.ValueOf(rows)), "rs"), "columns")
	if !hasTypes || definitions.Kind() != reflect.Slice {
		return nil, errDriverChanged
	}
	columns := make([]column, definitions.Len())
	for i := range columns {
		flags, width := structField(definitions.Index(i), "flags"), structField(definitions.Index(i), "length")
		if !flags.CanUint() || !width.CanUint() {
			return nil, errDriverChanged
		}
		switch name := types.ColumnTypeDatabaseTypeName(i); {
		case name == "TIMESTAMP":
			columns[i].zone = offset
		case name == "BIT":
			columns[i].isBit = true
		case strings.HasSuffix(name, "INT") && flags.Uint()&zerofillFlag != 0:
			columns[i].width = int(width.Uint())
		}
	}
	return columns, nil
}

// structField returns the zero Value if there is no such field.
func structField(of reflect.Value, name string) reflect.Value {
	if of.Kind() != reflect.Struct {
		return reflect.Value{}
	}
	return of.FieldByName(name)
}

// format returns a value as text, and NULL as empty.
func (c column) format(value driver.Value) string {
	switch v := value.(type) {
	case nil:
		return ""
	case []byte:
		if c.isBit {
			return new(big.Int).SetBytes(v).String()
		}
		return string(v) + c.zone
	case int64:
		return fmt.Sprintf("%0*d", c.width, v)
	case float32:
		return strconv.FormatFloat(float64(v), 'f', -1, 32)
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
	return fmt.Sprint(value)
}

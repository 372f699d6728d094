package sqldb

import "slices"

// fullErrors are MySQL's numbers for a write that found no room.
var fullErrors = []uint16{
	1021, // the disk is full
	1114, // the table is full
	3675, // a table cannot be created, since the disk is full
}

// IsFull reports whether MySQL refused a write for lack of space.
func IsFull(err error) bool {
	return slices.ContainsFunc(fullErrors, func(number uint16) bool { return IsMySQLError(err, number) })
}

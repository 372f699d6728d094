package sqldb

import (
	"database/sql"
	"errors"
	"fmt"
)

// Only returns the result of a query that finds one row at most, or ErrNotFound.
func Only[T any](found []*T, err error, what string) (*T, error) {
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("%s: %w", what, ErrNotFound)
	}
	return found[0], nil
}

// ErrNotFound reports that the thing asked for does not exist.
var ErrNotFound = errors.New("not found")

// NotFound turns the absence of a row into ErrNotFound, naming what was missing.
func NotFound(err error, what string) error {
	if errors.Is(err, sql.ErrNoRows) {
		return fmt.Errorf("%s: %w", what, ErrNotFound)
	}
	return err
}

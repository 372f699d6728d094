package workflows

import (
	"errors"

	"go.temporal.io/sdk/temporal"
)

// Cause returns what went wrong, without the layers that Temporal wraps around it.
func Cause(err error) string {
	if application, ok := errors.AsType[*temporal.ApplicationError](err); ok {
		return application.Message()
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err.Error()
}

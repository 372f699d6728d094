package api

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"strconv"

	"github.com/danielgtaylor/huma/v2"

	"scoutmail/internal/explain"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/imports"
	"scoutmail/internal/store/sqldb"
)

// outageSeconds is how long a caller should wait for a service to come back.
const outageSeconds = 5

// invalid reports a part of a request, such as query.from or body.salary_min, that cannot be used.
func invalid(location, message string) error {
	return huma.Error422UnprocessableEntity(message, &huma.ErrorDetail{Location: location, Message: message})
}

// missing turns sqldb.ErrNotFound into an error that names the part of the path.
func missing(err error, parameter, message string) error {
	if !errors.Is(err, sqldb.ErrNotFound) {
		return err
	}
	return huma.Error404NotFound(message, &huma.ErrorDetail{Location: "path." + parameter, Message: message})
}

func retryAfter(seconds int, err error) error {
	return huma.ErrorWithHeaders(err, http.Header{"Retry-After": {strconv.Itoa(seconds)}})
}

// problemOf gives any error a status. It logs no unknown error's text, which may quote an id or an address.
func (a *API) problemOf(ctx context.Context, operation string, err error) error {
	if _, known := errors.AsType[huma.StatusError](err); known {
		return err
	}
	switch {
	case errors.Is(err, explain.ErrNoSearch):
		a.Log.Warn("the API could not search for new keywords")
		return retryAfter(outageSeconds, huma.Error503ServiceUnavailable(explain.ErrNoSearch.Error()+
			", since Solr is down or far from the latest match"))
	case errors.Is(err, imports.ErrOvertaken):
		return retryAfter(1, huma.Error503ServiceUnavailable(imports.ErrOvertaken.Error()))
	case sqldb.IsOutage(err), errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		return retryAfter(outageSeconds, huma.Error503ServiceUnavailable("MySQL is down or busy; try again"))
	}
	a.Log.Warn("a request to the API failed", "operation", operation)
	return huma.Error500InternalServerError(errorFor(ctx, err.Error()))
}

const toldToSupport = "a token with the role support is told why"

// errorFor hides an error's text from a caller who may not see people, since it may quote an id or an address.
func errorFor(ctx context.Context, text string) string {
	if text == "" || callerOf(ctx).Role.Allows(scout.Support) {
		return text
	}
	return "it failed; " + toldToSupport
}

// writeProblem answers a request that reaches no operation, in the form of the operations' own errors.
func writeProblem(w http.ResponseWriter, err error) {
	if with, found := errors.AsType[huma.HeadersError](err); found {
		maps.Copy(w.Header(), with.GetHeaders())
	}
	problem, _ := errors.AsType[huma.StatusError](err)
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(problem.GetStatus())
	_ = json.NewEncoder(w).Encode(problem) // It fails only if the caller has gone.
}

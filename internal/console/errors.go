package console

import (
	"errors"
	"net/http"

	"scoutmail/internal/reason"
	"scoutmail/internal/store/consent"
	"scoutmail/internal/store/ledger"
	"scoutmail/internal/store/sqldb"
)

// pageError is an error as the operator sees it.
type pageError struct {
	status int
	why    reason.Reason
}

func (e pageError) Error() string { return e.why.String() }

// badRequest reports input that the console cannot use.
func badRequest(code reason.Code) pageError { return pageError{http.StatusBadRequest, reason.Of(code)} }

// conflict reports an order that cannot be carried out as things stand.
func conflict(code reason.Code) pageError { return pageError{http.StatusConflict, reason.Of(code)} }

func badMailState(state string) pageError {
	return pageError{http.StatusBadRequest, reason.Reason{Code: reason.BadMailState, Text: state}}
}

// pageErrorOf gives any error a status and a reason. One that it does not know is quoted.
func pageErrorOf(err error) pageError {
	if known, ok := errors.AsType[pageError](err); ok {
		return known
	}
	switch {
	case errors.Is(err, sqldb.ErrNotFound):
		return pageError{http.StatusNotFound, reason.Of(reason.NoSuchPage)}
	case errors.Is(err, ledger.ErrShadow):
		return conflict(reason.ShadowModeOn)
	case errors.Is(err, ledger.ErrSlotState):
		return conflict(reason.WrongSlotState)
	case errors.Is(err, ledger.ErrSlotPruned):
		return conflict(reason.SlotLedgerGone)
	case errors.Is(err, consent.ErrNotSuppressed):
		return conflict(reason.NotSuppressed)
	}
	return pageError{http.StatusInternalServerError, reason.Reason{Code: reason.ServiceFailed, Text: err.Error()}}
}

var errorTitles = map[int]string{
	http.StatusBadRequest:          "error.bad_request",
	http.StatusForbidden:           "staff.forbidden",
	http.StatusNotFound:            "error.not_found",
	http.StatusConflict:            "error.refused",
	http.StatusInternalServerError: "error.failed",
}

// errorPage shows an error to the operator. It logs only the route, since an error may quote an id or an address.
func (c *Console) errorPage(v *visit, err error) *page {
	shown := pageErrorOf(err)
	p := &page{template: "error", status: shown.status, Title: v.t(errorTitles[shown.status]), Body: shown.why}
	if shown.status == http.StatusInternalServerError {
		c.Log.Warn("a page of the console failed", "route", v.Pattern)
		if outage := c.outagePage(v, err); outage != nil {
			return outage
		}
		if !v.seesPeople() {
			p.Body = reason.Of(reason.FailedUnquoted)
		}
		// The trouble may pass, and the page then comes back by itself.
		p.Live = v.Method == http.MethodGet
	}
	return p
}

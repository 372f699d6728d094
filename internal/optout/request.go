package optout

import (
	"net/url"
	"strconv"
)

// action is what a button asks for. None is a toggle, so a repeat has no further effect.
type action string

const (
	unsubscribe action = "unsubscribe"
	resubscribe action = "resubscribe"
	oneADay     action = "one-a-day"
	oneAWeek    action = "one-a-week"
	pause       action = "pause"
	resume      action = "resume"
	everyMail   action = "every-mail"
	block       action = "block"
	unblock     action = "unblock"
)

// Undoes reports whether the action takes a choice back.
func (a action) Undoes() bool {
	return a == resubscribe || a == everyMail || a == resume || a == unblock
}

// request is an action and, for a block, the job whose employer it is about.
type request struct {
	action action
	// job is a place in the mail, counted from 1. A company's id could give away a name that the mail hid.
	job int
	// days is the length of a pause.
	days int
}

// parseRequest reads the request whose action is under a key of the query.
func parseRequest(query url.Values, key string) request {
	// Anything but a number names no job, and no length.
	job, _ := strconv.Atoi(query.Get("job"))
	days, _ := strconv.Atoi(query.Get("days"))
	return request{action: action(query.Get(key)), job: job, days: days}
}

// query returns the relative URL that parseRequest reads.
func (r request) query(key string) string {
	query := url.Values{key: {string(r.action)}}
	if r.job != 0 {
		query.Set("job", strconv.Itoa(r.job))
	}
	if r.days != 0 {
		query.Set("days", strconv.Itoa(r.days))
	}
	return "?" + query.Encode()
}

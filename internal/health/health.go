// Package health says why an installation's work does not move. Readiness, status, doctor, the console and the
// metrics all show its diagnosis.
package health

import (
	"encoding/json"
	"slices"

	"scoutmail/internal/reason"
	"scoutmail/internal/store/sqldb"
	"scoutmail/internal/words"
)

// Part is where a problem lies.
type Part string

// The parts, as doctor and the metrics name them.
const (
	MySQL    Part = "mysql"
	Temporal Part = "temporal"
	Workers  Part = "workers"
	Settings Part = "settings"
	Relay    Part = "relay"
	Solr     Part = "solr"
	// Schedules stands for all that Temporal stores.
	Schedules Part = "schedules"
)

// Cause is a kind of problem.
type Cause struct {
	Code reason.Code
	Part Part
	// StopsMail and StopsMatch say which work stands still.
	StopsMail, StopsMatch bool
	// Passed marks what has been made good already, and so is only a warning.
	Passed bool
}

// Causes lists them all, worst first.
var Causes = []Cause{
	{Code: reason.MySQLDown, Part: MySQL, StopsMail: true, StopsMatch: true},
	{Code: reason.MySQLReadOnly, Part: MySQL, StopsMail: true, StopsMatch: true},
	{Code: reason.MySQLFull, Part: MySQL, StopsMail: true, StopsMatch: true},
	{Code: reason.MySQLStalled, Part: MySQL, StopsMail: true, StopsMatch: true},
	{Code: reason.TemporalDown, Part: Temporal, StopsMail: true, StopsMatch: true},
	{Code: reason.WorkersDying, Part: Workers, StopsMail: true, StopsMatch: true},
	{Code: reason.SettingsDisagree, Part: Settings},
	{Code: reason.NoWorker, Part: Workers, StopsMail: true, StopsMatch: true},
	{Code: reason.RelayDown, Part: Relay, StopsMail: true},
	{Code: reason.SolrDown, Part: Solr, StopsMatch: true},
	{Code: reason.TemporalLost, Part: Schedules, Passed: true},
}

// Problem is a cause that holds now.
type Problem struct {
	Cause
	// Detail is the evidence, such as a service's own error. It may name hosts, so it is not for the public.
	Detail reason.Reason
}

// Explanation is a problem in one language.
type Explanation struct {
	// Summary says what is wrong, Effect what that means for the mail, Recovery whether it ends by itself,
	// and Action what to do.
	Summary  string `json:"summary"`
	Effect   string `json:"effect"`
	Recovery string `json:"recovery"`
	Action   string `json:"action"`
	Detail   string `json:"detail,omitempty"`
}

// In puts the problem into words.
func (p Problem) In(lang words.Language) Explanation {
	say := func(what string) string {
		text, _ := words.Say(lang, "health."+string(p.Code)+"."+what, struct{}{})
		return text
	}
	return Explanation{
		Summary: reason.Of(p.Code).In(lang), Effect: say("effect"), Recovery: say("recovery"), Action: say("action"),
		Detail: p.Detail.In(lang),
	}
}

// MarshalJSON writes the codes, and the English sentences.
func (p Problem) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		Cause reason.Code `json:"cause"`
		Part  Part        `json:"part"`
		Explanation
	}{p.Code, p.Part, p.In(words.English)})
}

// Diagnosis has each cause once, worst first. It is empty when all is well.
type Diagnosis []Problem

// Has reports whether a cause holds.
func (d Diagnosis) Has(code reason.Code) bool {
	return slices.ContainsFunc(d, func(p Problem) bool { return p.Code == code })
}

// StopsMail reports whether mail cannot be relied on to go.
func (d Diagnosis) StopsMail() bool {
	return slices.ContainsFunc(d, func(p Problem) bool { return p.StopsMail })
}

// StopsMatch reports whether a match cannot be relied on to move.
func (d Diagnosis) StopsMatch() bool {
	return slices.ContainsFunc(d, func(p Problem) bool { return p.StopsMatch })
}

// WithError adds what an error of MySQL shows, since a request may fail a moment before the next check.
func (d Diagnosis) WithError(err error) Diagnosis {
	var findings []reason.Reason
	for _, p := range d {
		findings = append(findings, reason.Of(p.Code).Because(p.Detail))
	}
	switch {
	case sqldb.IsReadOnly(err):
		findings = append(findings, findingOf(reason.MySQLReadOnly, err)...)
	case sqldb.IsFull(err):
		findings = append(findings, findingOf(reason.MySQLFull, err)...)
	case sqldb.IsUnreachable(err):
		findings = append(findings, findingOf(reason.MySQLDown, err)...)
	}
	return diagnose(findings)
}

// diagnose orders what the checks have found. A finding is a cause's code, with its detail as the reason's Cause.
func diagnose(findings []reason.Reason) Diagnosis {
	d := Diagnosis{}
	for _, cause := range Causes {
		i := slices.IndexFunc(findings, func(r reason.Reason) bool { return r.Code == cause.Code })
		// While MySQL takes no heartbeats, their absence says nothing about the workers.
		misleading := len(d) > 0 && d[0].Part == MySQL && cause.Part == Workers
		if i < 0 || misleading {
			continue
		}
		p := Problem{Cause: cause}
		if detail := findings[i].Cause; detail != nil {
			p.Detail = *detail
		}
		d = append(d, p)
	}
	return d
}

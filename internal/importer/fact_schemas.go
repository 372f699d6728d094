package importer

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"scoutmail/internal/importer/table"
	"scoutmail/internal/scout"
)

var optOutSchema = schema[scout.OptOut]{
	about:        func(o *scout.OptOut) scout.Subject { return o.Subject },
	keys:         [][]string{{"candidate_id", "email"}},
	list:         &table.BareList{Column: "email", Holds: holdsAddress},
	checkColumns: checkUndated,
	fields: []field[scout.OptOut]{{
		"candidate_id", scout.CandidateIDAliases,
		into(words, func(o *scout.OptOut) *string { return &o.CandidateID }, parseID),
	}, {
		"email", scout.EmailAliases,
		into(words, func(o *scout.OptOut) *string { return &o.Address }, parseAddress),
	}, {
		"at", "opted_out_at unsubscribed_at 日時 停止日 停止日時 配信停止日 配信停止日時",
		into(instant, func(o *scout.OptOut) *time.Time { return &o.At }, parseTime),
	}, {
		"reason", "suppression_reason 理由 停止理由 配信停止理由",
		into(words, func(o *scout.OptOut) *scout.OptOutReason { return &o.Reason }, parseReason),
	}},
}

// holdsAddress is true of a malformed address too, which must be reported, and not skipped as a heading.
func holdsAddress(text string) bool { return strings.ContainsAny(text, "@＠") }

// memberColumn matches the keys of columns that a table of all members has, and a list of opt-outs does not.
var memberColumn = regexp.MustCompile(`consent|resume|skills|^(un)?subscri(bed|ption)|同意|職務|スキル|フラグ`)

// checkUndated refuses what looks like a table of all members. It needs no time to load as opt-outs, and would
// unsubscribe everyone.
func checkUndated(has func(field string) bool, unknown []string) error {
	if has("at") || has("reason") {
		return nil
	}
	for _, name := range unknown {
		if key := nameKey(name); memberColumn.MatchString(key) || candidateStatus.columns[key] != nil {
			return fmt.Errorf("column %q suggests that not every row is an opt-out; "+
				"if every row is one, leave the column out with --map '%s=-'", name, name)
		}
	}
	return nil
}

func parseAddress(in input) (string, error) {
	email, err := parseEmail(in)
	return scout.Address(email), err
}

var exclusionSchema = schema[scout.Exclusion]{
	about:   func(e *scout.Exclusion) scout.Subject { return e.Subject },
	keys:    [][]string{{"candidate_id"}, {"job_id", "company_id"}},
	suspect: regexp.MustCompile(`^(company|employer|job)$`).MatchString,
	fields: []field[scout.Exclusion]{{
		"candidate_id", scout.CandidateIDAliases,
		into(reference, func(e *scout.Exclusion) *string { return &e.CandidateID }, parseID),
	}, {
		"job_id", scout.JobIDAliases,
		into(words, func(e *scout.Exclusion) *string { return &e.JobID }, parseID),
	}, {
		"company_id", scout.CompanyIDAliases,
		into(words, func(e *scout.Exclusion) *string { return &e.CompanyID }, parseCompanyID),
	}, {
		"reason", "理由 除外理由",
		into(words, func(e *scout.Exclusion) *string { return &e.Reason }, parseLabel),
	}},
}

var historySchema = schema[scout.PastMail]{
	about: func(s *scout.PastMail) scout.Subject { return scout.Subject{CandidateID: s.CandidateID} },
	keys:  [][]string{{"candidate_id"}, {"job_id"}, {"sent_at"}},
	fields: []field[scout.PastMail]{{
		"candidate_id", scout.CandidateIDAliases,
		into(reference, func(s *scout.PastMail) *string { return &s.CandidateID }, parseID),
	}, {
		"job_id", scout.JobIDAliases,
		into(reference, func(s *scout.PastMail) *string { return &s.JobID }, parseID),
	}, {
		"sent_at", "送信日 送信日時 配信日 配信日時",
		into(instant, func(s *scout.PastMail) *scout.Date { return &s.Day }, parseDay),
	}},
}

func parseDay(in input) (scout.Date, error) {
	at, err := parseTime(in)
	return scout.DateOf(at, in.zone), err
}

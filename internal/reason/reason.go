// Package reason says why something happened, as a code with its values. Logic reads the code. A reason becomes a
// sentence only where it is shown, from the catalogue in package words.
package reason

import (
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"slices"

	"scoutmail/internal/words"
)

// Code names a kind of reason. Codes are stored, so one is never renamed. Its sentence is the message reason.CODE.
type Code string

// Reason is a code and the values that its sentence needs. The zero Reason is no reason.
type Reason struct {
	Code Code `json:"code,omitempty"`
	// Name is the id or name of what the reason is about: a job, a slot, a rule or a domain.
	Name string `json:"name,omitempty"`
	// Text is quoted as it is, such as a relay's reply or a list of ids.
	Text string `json:"text,omitempty"`
	// TextJA takes the place of Text in Japanese, if it is set. Labels have a name in each language.
	TextJA string `json:"text_ja,omitempty"`
	// From and Until are dates or times, as they are shown.
	From  string `json:"from,omitempty"`
	Until string `json:"until,omitempty"`
	// Score is on its scale of 0 to 100.
	Score string `json:"score,omitempty"`
	// Count is what was found, and Limit what it is compared with.
	Count int `json:"count,omitempty"`
	Limit int `json:"limit,omitempty"`
	// Cause is a reason within this one's sentence, and Also another that holds beside it.
	Cause *Reason `json:"cause,omitempty"`
	Also  *Reason `json:"also,omitempty"`
}

// Of returns a reason that needs no values.
func Of(code Code) Reason { return Reason{Code: code} }

// Quote returns a reason that is only someone else's words, or none if there are none.
func Quote(text string) Reason {
	if text == "" {
		return Reason{}
	}
	return Reason{Code: Quoted, Text: text}
}

// Given reports whether there is a reason.
func (r Reason) Given() bool { return r.Code != "" }

// Because returns the reason with a cause, if that is given.
func (r Reason) Because(cause Reason) Reason {
	if cause.Given() {
		r.Cause = &cause
	}
	return r
}

// Join makes one reason of those that are given.
func Join(reasons ...Reason) (joined Reason) {
	for i := len(reasons) - 1; i >= 0; i-- {
		switch r := reasons[i]; {
		case !r.Given():
		case !joined.Given():
			joined = r
		case r.Also != nil:
			r.Also = new(Join(*r.Also, joined))
			joined = r
		default:
			r.Also = new(joined)
			joined = r
		}
	}
	return joined
}

// quoting lists the reasons whose text is a relay's reply or an error. Either may name a person.
var quoting = []Code{
	Quoted, Refused, RenderFailed, SenderStopped, RelayBusy, RelaySilent,
	RelayRefusesMail, RelayRefusesConnection, RelayCallsAllDead, RelayCallsDomainDead,
}

// WithoutQuotes returns the reason for a reader who may not see people. standIn takes the place of each quote.
func (r Reason) WithoutQuotes(standIn string) Reason {
	if slices.Contains(quoting, r.Code) {
		r.Text = standIn
	}
	if r.Cause != nil {
		r.Cause = new(r.Cause.WithoutQuotes(standIn))
	}
	if r.Also != nil {
		r.Also = new(r.Also.WithoutQuotes(standIn))
	}
	return r
}

// In returns the sentence in a language, or "" if there is no reason.
func (r Reason) In(lang words.Language) string {
	if !r.Given() {
		return ""
	}
	values := struct {
		Reason
		Cause string
	}{Reason: r}
	if lang == words.Japanese && r.TextJA != "" {
		values.Text = r.TextJA
	}
	if r.Cause != nil {
		values.Cause = r.Cause.In(lang)
	}
	sentence, _ := words.Say(lang, "reason."+string(r.Code), values)
	if r.Also != nil {
		sentence, _ = words.Say(lang, "reasons.joined", struct{ First, Rest string }{sentence, r.Also.In(lang)})
	}
	return sentence
}

// String returns the English sentence, which is what commands, exports and views show.
func (r Reason) String() string { return r.In(words.English) }

// MarshalText writes the English sentence. Use Encoded where the reason must be read back.
func (r Reason) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText quotes a sentence.
func (r *Reason) UnmarshalText(text []byte) error {
	*r = Quote(string(text))
	return nil
}

// Encoded is a Reason whose JSON has the code and the values.
type Encoded struct {
	fields
	Cause *Encoded `json:"cause,omitempty"`
	Also  *Encoded `json:"also,omitempty"`
}

// fields is Reason without its methods.
type fields Reason

// Encode returns the form in which a reason is stored or sent.
func (r Reason) Encode() Encoded {
	e := Encoded{fields: fields(r)}
	if r.Cause != nil {
		e.Cause = new(r.Cause.Encode())
	}
	if r.Also != nil {
		e.Also = new(r.Also.Encode())
	}
	return e
}

// Decode is the inverse of Encode.
func (e Encoded) Decode() Reason {
	r := Reason(e.fields)
	if e.Cause != nil {
		r.Cause = new(e.Cause.Decode())
	}
	if e.Also != nil {
		r.Also = new(e.Also.Decode())
	}
	return r
}

// Stored returns the reason as JSON, or "" if there is none.
func (r Reason) Stored() string {
	if !r.Given() {
		return ""
	}
	// Strings and integers always encode.
	data, _ := json.Marshal(r.Encode())
	return string(data)
}

// Value writes a column.
func (r Reason) Value() (driver.Value, error) { return r.Stored(), nil }

// Scan reads a column that Value wrote.
func (r *Reason) Scan(src any) error {
	data, _ := src.([]byte)
	if *r = (Reason{}); len(data) == 0 {
		return nil
	}
	var encoded Encoded
	if err := json.Unmarshal(data, &encoded); err != nil {
		return fmt.Errorf("reading a stored reason: %w", err)
	}
	*r = encoded.Decode()
	return nil
}

package console

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"

	"scoutmail/internal/display"
	"scoutmail/internal/explain"
	"scoutmail/internal/scout"
)

// draftPrefix starts the name of each input of the form, so that no field can be taken for another parameter.
const draftPrefix = "try_"

// draftView is the form in which other conditions are tried on a job, and what came of them.
type draftView struct {
	// Inputs has the conditions that are set or basic, and MoreInputs the others, of which there may be hundreds.
	Inputs, MoreInputs []draftInput
	// Audience is nil until something has been tried. Fault then says why it still is.
	Audience *explain.Audience
	Fault    string
}

type draftInput struct {
	Name, Title, Value string
	Wrong              bool
}

// tryDraft fills in the form, and counts the audience if it was sent. Nothing is stored.
func (c *Console) tryDraft(v *visit, job *jobView) (*draftView, error) {
	view, wrongField := new(draftView), ""
	fields := conditionFields(job.Catalogue)
	if v.Form.Has("try") {
		object, err := json.Marshal(draftRow(v, fields, &job.Job))
		if err != nil {
			return nil, err
		}
		view.Audience, err = c.Explainer.Audience(v.Context(), job.Run, object)
		switch fault, isFault := errors.AsType[explain.DraftError](err); {
		case isFault:
			view.Fault, wrongField = v.draftFault(fields, fault), fault.Field
		case errors.Is(err, explain.ErrNoSearch):
			view.Fault = v.t("draft.no_search")
		case err != nil:
			return nil, err
		}
	}
	basic := conditionFields(&scout.Catalogue{Conditions: scout.FieldConditions})
	for _, f := range fields {
		input := draftInput{
			Name: draftPrefix + f.Name, Title: display.JobFieldTitle(f, v.lang),
			Value: enteredText(v, f, &job.Job), Wrong: f.Name == wrongField,
		}
		if input.Value != "" || f.IsSet(&job.Job) || basic.Find(f.Name) != nil {
			view.Inputs = append(view.Inputs, input)
		} else {
			view.MoreInputs = append(view.MoreInputs, input)
		}
	}
	return view, nil
}

// draftFault says what is wrong, and calls the input by its title in place of its field's name.
func (l *language) draftFault(fields scout.Fields[scout.Job], fault explain.DraftError) string {
	cause := l.rejection(strings.TrimPrefix(fault.Error(), fault.Field+": "))
	if wrong := fields.Find(fault.Field); wrong != nil {
		return l.t("draft.bad_input", "Title", display.JobFieldTitle(wrong, l.lang), "Cause", cause)
	}
	return l.t("draft.fault", "Cause", cause)
}

// conditionFields returns the fields of a job that decide who is eligible.
func conditionFields(catalogue *scout.Catalogue) (fields scout.Fields[scout.Job]) {
	for _, condition := range catalogue.Conditions {
		for _, f := range condition.JobFields() {
			if !slices.Contains(fields, f) {
				fields = append(fields, f)
			}
		}
	}
	return fields
}

// draftRow returns a row for the importer that has only what was changed, so that all else stays exactly as stored.
// It opens the job, since a closed one reaches nobody whatever its conditions.
func draftRow(v *visit, fields scout.Fields[scout.Job], job *scout.Job) map[string]string {
	row := map[string]string{"id": job.ID, "status": "open", "closes_at": ""}
	for _, f := range fields {
		if text := enteredText(v, f, job); text != storedText(v, f, job) {
			row[f.Name] = text
			if f.Type == scout.TypePay {
				row["salary_period"] = string(cmp.Or(job.SalaryPeriod, scout.PerYear))
			}
		}
	}
	return row
}

func enteredText(v *visit, f *scout.Field[scout.Job], job *scout.Job) string {
	if v.Form.Has(draftPrefix + f.Name) {
		return v.Form.Get(draftPrefix + f.Name)
	}
	return storedText(v, f, job)
}

// storedText writes a field on one line, in a form that the importer reads.
func storedText(v *visit, f *scout.Field[scout.Job], job *scout.Job) string {
	if !f.IsSet(job) {
		return ""
	}
	switch f.At.(type) {
	case scout.TextAt[scout.Job]:
		return strings.Join(strings.Fields(f.Text(job)), " ")
	case scout.ListAt[scout.Job], scout.OwnAt[scout.Job]:
		return strings.Join(f.Names(f.List(job), scout.Locale(v.lang)), " | ")
	}
	number := f.Number(job).V
	if f.Type == scout.TypePay {
		number = cmp.Or(job.SalaryPeriod, scout.PerYear).Of(int64(number))
	}
	return strconv.FormatFloat(number, 'f', -1, 64)
}

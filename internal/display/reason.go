package display

import (
	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/words"
)

// Reason returns a reason's sentence for a page. It calls a rule by its title, where a command would give its name.
func Reason(catalogue *scout.Catalogue, why reason.Reason, lang words.Language) string {
	return withTitles(catalogue, why, lang).In(lang)
}

func withTitles(catalogue *scout.Catalogue, why reason.Reason, lang words.Language) reason.Reason {
	if why.Code == reason.NoLongerEligible {
		why.Text = ConditionTitle(catalogue, why.Name, lang)
	}
	if why.Cause != nil {
		why.Cause = new(withTitles(catalogue, *why.Cause, lang))
	}
	if why.Also != nil {
		why.Also = new(withTitles(catalogue, *why.Also, lang))
	}
	return why
}

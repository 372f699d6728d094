package console

import (
	"cmp"
	"regexp"
	"strings"

	"scoutmail/internal/display"
	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
)

func (l *language) reason(why reason.Reason) string {
	if !l.seesPeople() {
		why = why.WithoutQuotes(l.t("slot.reply_hidden"))
	}
	return l.value(why)
}

// value words what a job states, which every role may see.
func (l *language) value(why reason.Reason) string {
	return display.Reason(cmp.Or(l.catalogue.Load(), scout.BuiltIn), why, l.lang)
}

// plainWord matches a first word that is not the name of a setting, a field or a host.
var plainWord = regexp.MustCompile(`^[a-z]+[ ,:;'’]`)

// sentence words a reason that stands alone. It starts with a capital, unless it starts with a command or with one
// of the reason's values, which must stay as they were written.
func (l *language) sentence(why reason.Reason) string {
	text := l.reason(why)
	first := plainWord.FindString(text)
	withoutValues := reason.Of(why.Code).In(l.lang)
	if first == "" || first == "scoutmail " || !strings.HasPrefix(withoutValues, first) {
		return text
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

// original introduces words that cannot be translated, such as a service's error.
func (l *language) original(text string) string { return l.t("page.original", "Text", text) }

// mailReason says what became of a mail, and marks what the relay replied.
func (l *language) mailReason(why reason.Reason) string { return l.reason(l.wordReplies(why)) }

func (l *language) wordReplies(why reason.Reason) reason.Reason {
	if why.Code == reason.Quoted {
		why.Text = l.t("slot.reply", "Text", why.Text)
	}
	if why.Cause != nil {
		why.Cause = new(l.wordReplies(*why.Cause))
	}
	return why
}

// failure words the cause of a failed run, which is stored as English text.
func (l *language) failure(cause string) string {
	switch cause {
	case "":
		return ""
	case scout.RunTerminated:
		return l.t("run.terminated")
	case scout.RunAnalysisChanged:
		return l.t("run.analysis_changed")
	}
	return l.reason(reason.Quote(l.original(cause)))
}

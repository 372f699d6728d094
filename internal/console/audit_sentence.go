package console

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/words"
)

// objectForms take apart the objects that hold several values. Entries are never rewritten, so a form must also match
// what earlier releases stored. Each group is a value for the action's sentence.
var objectForms = map[string]*regexp.Regexp{
	audit.SignIn:       whole(`(?P<Role>\w+) \((?P<Method>\w+)\)`),
	audit.Look:         whole(`job (?P<Job>.+)|(?P<Seen>.+)`),
	"create-token":     whole(`(?P<Name>.+) \((?P<Role>\w+)\)`),
	"unsuppress":       whole(`.*?(?:of slot (?P<Slot>\S+ \S+).*?)?(?:\bat (?P<Domain>\S+))?`),
	"frequency":        whole(`(?P<Frequency>\w+)`),
	"lift-hold":        whole(`(?P<Hold>\w*)`),
	"forget":           whole(`number (?P<Number>\d+)`),
	"redrive":          whole(`(?P<Slot>.+) \[(?P<States>.+)\](?: (?P<Count>\d+))?`),
	"from-last-run":    whole(`(?P<Slot>.+), run (?P<Number>\d+)`),
	"employer-quota":   whole(`(?P<Name>.+) (?:none|(?P<Count>\d+))`),
	"daily-cap":        whole(`none|(?P<Count>\d+)(?: \+(?P<Share>.+))?`),
	"cohort":           whole(`a list of (?P<Count>\d+)|(?P<Share>.+%)`),
	"start-experiment": whole(`(?P<Name>\S+) (?P<Share>\S+) ?(?P<Settings>.*)`),
	"use-model":        whole(`none|(?P<Number>\d+)`),
	"import":           whole(`(?P<Count>\d+) (?P<Kind>\w+)`),
	"force-import":     whole(`import (?P<Number>\d+): .*`),
	"undo-import":      whole(`import (?P<Number>\d+) of (?P<Kind>\w+)(?P<Refusals>, with its refusals)?`),
}

func whole(pattern string) *regexp.Regexp { return regexp.MustCompile(`(?s)^(?:` + pattern + `)$`) }

// valueSections has the section of the catalogue that puts a group's value into words.
var valueSections = map[string]string{
	"Role": "role", "Method": "method", "Seen": "seen", "Frequency": "frequency", "Hold": "hold", "Kind": "records",
}

// erasable lists the actions whose entries lose their subject and object when a person is forgotten.
var erasable = []string{
	audit.Look, "optout", "block", "unblock", "unsuppress", "frequency", "pause-mail", "resume-mail", "lift-hold",
	"redrive",
}

// auditSentence says what was done. An entry that it cannot read still shows all that it holds.
func (l *language) auditSentence(e audit.Entry) string {
	action, whom := l.name("action", e.Action), cmp.Or(e.CandidateID, e.Address)
	if e.Subject == (scout.Subject{}) && e.Object == "" && slices.Contains(erasable, e.Action) {
		return l.t("log.erased", "Action", action)
	}
	if values, read := l.objectValues(e); read {
		values["Whom"] = whom
		if sentence, known := words.Say(l.lang, messagePrefix+"did."+e.Action, values); known {
			return sentence
		}
	}
	return l.t("log.unworded", "Action", action, "Details", strings.TrimSpace(whom+" "+e.Object))
}

func (l *language) objectValues(e audit.Entry) (values map[string]string, read bool) {
	values = map[string]string{"Object": e.Object}
	form := objectForms[e.Action]
	if form == nil {
		return values, true
	}
	groups := form.FindStringSubmatch(e.Object)
	for i := 1; i < len(groups); i++ {
		name := form.SubexpNames()[i]
		values[name] = l.objectValue(name, groups[i])
	}
	return values, groups != nil
}

func (l *language) objectValue(name, text string) string {
	switch {
	case text == "":
		return ""
	case valueSections[name] != "":
		return l.name(valueSections[name], text)
	case name == "Count":
		count, _ := strconv.Atoi(text) // Its form allows only digits.
		return number(count)
	case name == "States":
		states := strings.Fields(text)
		for i, state := range states {
			states[i] = l.name("state", state)
		}
		return strings.Join(states, l.t("language.comma"))
	}
	return text
}

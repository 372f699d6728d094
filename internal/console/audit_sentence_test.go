package console

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/words"
)

func TestAnEntryOfTheAuditLogReadsAsASentence(t *testing.T) {
	languages := newConsole(t, "").languages
	const slot = "2026-04-01 morning"
	for _, c := range []struct{ action, candidate, object, want string }{
		{"sign-in", "", "support (oidc)", "Signed in by single sign-on, with the role “support”."},
		{"create-token", "", "site (platform)", "Created the API token site, with the role “platform”."},
		{"look", "c1", "profile", "Looked at the profile of c1."},
		{"look", "c1", "job j 1", "Looked at how c1 fares with the job j 1."},
		{"look", "", "", "Look at a person: the person has since been forgotten."},
		{"block", "c1", "acme", "Blocked the company acme for c1."},
		{"unsuppress", "c1", "", "Lifted the suppression of c1."},
		{"unsuppress", "c1", "bounce", "Lifted the suppression of c1, as one of many."},
		{
			"unsuppress", "c1", "bounce of slot " + slot + " since 2026-04-01T00:00:00Z at a.example",
			"Lifted the suppression of c1, as one of many from the slot 2026-04-01 morning at a.example.",
		},
		{"frequency", "c1", "weekly", "Set the frequency of c1 to “One mail a week”."},
		{"lift-hold", "c1", "", "Lifted the holds on c1."},
		{"lift-hold", "", "optouts", "Lifted every hold of the kind “Rejected opt-out”."},
		{"forget", "", "number 1234", "Erased the personal data of the candidate with the internal number 1234."},
		{
			"redrive", "", slot + " [failed expired] 1200",
			"Redrove 1,200 mails of the slot " + slot + " (Failed, Expired).",
		},
		{"redrive", "c1", slot + " [failed] 1", "Redrove 1 mail to c1 of the slot " + slot + " (Failed)."},
		{"redrive", "", slot + " [failed]", "Redrove the mail of the slot " + slot + " (Failed)."},
		{"from-last-run", "", slot + ", run 3", "Let the slot " + slot + " send from the earlier run 3."},
		{"employer-quota", "", "acme 2 5", "Set the daily quota of the company acme 2 to 5."},
		{"employer-quota", "", "acme none", "Lifted the daily quota of the company acme."},
		{"daily-cap", "", "5000 +30%", "Set the daily cap to 5,000, growing by 30% a day."},
		{"daily-cap", "", "none", "Lifted the daily cap."},
		{"cohort", "", "2.5%", "Set the cohort to 2.5% of all addresses."},
		{"cohort", "", "a list of 12", "Set the cohort to a list of candidates, 12 in all."},
		{"start-experiment", "", "q 50% pacing=off", "Started the experiment q on 50% of candidates, with pacing=off."},
		{"use-model", "", "none", "Stopped using a learnt model."},
		{"import", "", "3 optouts", "Sent records of opt-outs through the API, 3 in all."},
		{"force-import", "", "import 4: a; b", "Forced import 4, though it changed more than the guard allows."},
		{"undo-import", "", "import 4 of jobs", "Undid import 4, of jobs."},
		{"change setting", "", "min_fit", "Changed the setting min_fit."},
		{"redrive", "", "another form", "Redrive: another form"},
		{"a-later-action", "c1", "x", "a-later-action: c1 x"},
	} {
		entry := audit.Entry{Action: c.action, Subject: scout.Subject{CandidateID: c.candidate}, Object: c.object}
		assert.Equal(t, c.want, languages[words.English].auditSentence(entry))
		japanese := languages[words.Japanese].auditSentence(entry)
		assert.NotEqual(t, c.want, japanese)
		assert.NotContains(t, japanese, "<no value>")
	}
}

func TestEveryActionHasANameAndASentence(t *testing.T) {
	for _, lang := range words.Languages {
		messages := messagesOf(t, lang)
		for key := range messages {
			if action, isSentence := strings.CutPrefix(key, "did."); isSentence {
				assert.NotEmpty(t, messages["action."+action], "%s has no name in %s", action, lang)
			}
		}
		for action := range actions {
			assert.NotEmpty(t, messages["did."+action], "%s has no sentence in %s", action, lang)
		}
	}
}

package display

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/words"
)

func TestAReasonOnAPageCallsARuleByItsTitle(t *testing.T) {
	failed := reason.Reason{Code: reason.NoLongerEligible, Name: "scout_skills"}
	why := reason.Join(reason.Of(reason.NoJobLeft).Because(failed), failed)
	for _, lang := range words.Languages {
		sentence := Reason(scout.BuiltIn, why, lang)
		assert.Contains(t, sentence, ConditionTitle(scout.BuiltIn, "scout_skills", lang))
		assert.NotContains(t, sentence, "scout_skills")
	}
	assert.Contains(t, why.String(), "scout_skills")
}

package console

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/words"
)

func languageFor(lang words.Language) *language { return &language{lang: lang, zone: time.UTC} }

func TestOnlyOurOwnFirstWordGetsACapital(t *testing.T) {
	l := languageFor(words.English)
	assert.Equal(t, "There is no such page or record", l.sentence(reason.Of(reason.NoSuchPage)))
	for _, kept := range []reason.Reason{
		reason.Quote("dial tcp: refused"), reason.Quote("scoutmail worker"), {},
		{Code: reason.BadMailState, Text: "claimed"}, {Code: reason.SourceNeverRead, Name: "jobs"},
	} {
		assert.Equal(t, kept.String(), l.sentence(kept))
	}
	style, err := files.ReadFile("static/style.css")
	require.NoError(t, err)
	assert.NotContains(t, string(style), "text-transform")
}

func TestOurOwnCausesOfAFailedRunAreTranslated(t *testing.T) {
	l := languageFor(words.Japanese)
	for _, cause := range []string{scout.RunTerminated, scout.RunAnalysisChanged} {
		assert.NotContains(t, l.failure(cause), cause)
	}
	assert.Equal(t, "エラーの原文: timeout", l.failure("timeout"))
}

func TestARelaysReplyShowsOnlyWithQuotes(t *testing.T) {
	l, why := languageFor(words.English), reason.Of(reason.RanOut).Because(reason.Quote("451 Try later"))
	assert.Contains(t, l.mailReason(why, true), "451 Try later")
	assert.NotContains(t, l.mailReason(why, false), "451")
}

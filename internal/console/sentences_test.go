package console

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/words"
)

func languageFor(lang words.Language) *language {
	return &language{lang: lang, role: scout.Support, zone: time.UTC, catalogue: new(atomic.Pointer[scout.Catalogue])}
}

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

func TestAViewerIsShownNoReplyOfTheRelay(t *testing.T) {
	const reply = "550 <someone@example.com> is unknown"
	support, viewer := languageFor(words.English), languageFor(words.English)
	viewer.role = scout.Viewer
	for _, why := range []reason.Reason{
		reason.Of(reason.RanOut).Because(reason.Quote(reply)),
		reason.Join(reason.Of(reason.RanOut), reason.Reason{Code: reason.RelayRefusesMail, Text: reply}),
	} {
		assert.Contains(t, support.mailReason(why), reply)
		assert.NotContains(t, viewer.mailReason(why), "someone")
	}
	assert.NotContains(t, viewer.failure(reply), "someone")
	assert.Equal(t, "Go OR Rust", viewer.value(reason.Quote("Go OR Rust")), "a job's keywords are no reply")
}

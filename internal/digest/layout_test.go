package digest

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"scoutmail/internal/scout"
)

func TestAJobWithNoLinkSaysHowToAskAboutIt(t *testing.T) {
	for contact, link := range map[string]string{
		"help@example.com":         "mailto:help@example.com?subject=R%26D%20%28j1%29",
		"https://example.com/help": "https://example.com/help",
		"03-1234-5678":             "",
		"Support help@example.com": "",
	} {
		options := Options{Sender: sampleSender}
		options.Sender.Contact = contact
		renderer := must(New(options))
		for locale, sentence := range map[scout.Locale]string{
			scout.English:  "contact " + contact + " and quote job ID j1.",
			scout.Japanese: "求人ID「j1」を添えて " + contact + " まで",
		} {
			m := sampleMail(locale)
			m.Offers = []Offer{{Job: scout.Job{ID: "j1", Title: "R&D"}}}
			content := must(renderer.Preview(m))
			assert.Contains(t, content.Text, sentence)
			assert.Contains(t, content.HTML, sentence)
			assert.Equal(t, link != "", strings.Contains(content.HTML, `<a href="`+link), contact)

			m.Offers[0].Job.URL = "https://example.com/j1"
			content = must(renderer.Preview(m))
			assert.NotContains(t, content.Text+content.HTML, sentence)
		}
	}
}

// fullLayout returns a mail that has every part of the layout.
func fullLayout(t *testing.T) string {
	m := sampleMail(scout.English)
	m.Offers[0].Job.Message = "Hello"
	return must(newRenderer(t, Options{}).Preview(m)).HTML
}

var styledTag = regexp.MustCompile(`<(\w+)[^>]* style="([^"]*)"[^>]*>`)

func TestTheLayoutNeedsNothingThatOutlookIgnores(t *testing.T) {
	tags := styledTag.FindAllStringSubmatch(fullLayout(t), -1)
	require.NotEmpty(t, tags)
	for _, tag := range tags {
		name, style := tag[1], tag[2]
		assert.NotRegexp(t, `max-width|float|position|flex|grid|auto|url\(|var\(`, style)
		switch name {
		case "div", "p", "span", "b":
			assert.NotRegexp(t, `padding|width|background|border`, style, "<%s>", name)
		case "a":
			assert.NotRegexp(t, `margin|background|border`, style, "a button must be a table cell")
		}
	}
}

func TestEveryColourHasOneForDarkMode(t *testing.T) {
	page := fullLayout(t)
	_, dark, found := strings.Cut(page, "prefers-color-scheme:dark")
	require.True(t, found)
	dark, _, _ = strings.Cut(dark, "</style>")
	// The button is the same in both modes, and the tables' text has a rule for all cells.
	exempt := regexp.MustCompile(`bgcolor="#1a6fc4"|color:#ffffff|^<table[^>]*[;"]color:`)
	coloured := regexp.MustCompile(`<[^>]*(bgcolor=|color:|background:)[^>]*>`)
	_, body, _ := strings.Cut(page, "</head>")
	for _, tag := range coloured.FindAllString(body, -1) {
		if exempt.MatchString(tag) {
			continue
		}
		class := regexp.MustCompile(`class="(\w+)"`).FindStringSubmatch(tag)
		require.NotNil(t, class, tag)
		assert.Contains(t, dark, "."+class[1]+"{")
	}
}

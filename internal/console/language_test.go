package console

import (
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"scoutmail/internal/scout"
)

func TestBothLanguagesHaveEveryWord(t *testing.T) {
	languages, verb := newConsole(t, "").languages, regexp.MustCompile(`%[^a-z%]*[a-z%]`)
	verbs := func(l *language) map[string]string {
		all := map[string]string{}
		for section, words := range l.words {
			for key, format := range words {
				all[section+"_"+key] = strings.Join(verb.FindAllString(format, -1), "")
			}
		}
		return all
	}
	english, japanese := verbs(languages[scout.English]), verbs(languages[scout.Japanese])
	for _, key := range slices.Concat(slices.Collect(maps.Keys(english)), slices.Collect(maps.Keys(japanese))) {
		en, inEnglish := english[key]
		if ja, inJapanese := japanese[key]; !inEnglish || !inJapanese || en != ja {
			t.Errorf("%s is missing from a language, or takes %q in one and %q in the other", key, en, ja)
		}
	}

	var used []string
	for name := range actions {
		used = append(used, "action."+name, "action."+name+".ask", "action."+name+".effect", "action."+name+".done")
	}
	sections := strings.Join(slices.Collect(maps.Keys(languages[scout.English].words)), "|")
	literal, folder := regexp.MustCompile(`"((?:`+sections+`)\.[a-z_.-]*[a-z])"`), os.DirFS(".")
	for _, pattern := range []string{"*.go", "templates/*.html", "templates/pages/*.html"} {
		names, err := fs.Glob(folder, pattern)
		must(t, err)
		for _, name := range names {
			source, err := fs.ReadFile(folder, name)
			must(t, err)
			for _, found := range literal.FindAllSubmatch(source, -1) {
				used = append(used, string(found[1]))
			}
		}
	}
	for _, key := range used {
		if _, known := english[strings.ReplaceAll(key, ".", "_")]; !known {
			t.Errorf("%s is used, and has no words", key)
		}
	}
	if len(used) < 200 {
		t.Errorf("only %d uses of words were found", len(used))
	}
}

func TestStoredReasonsAreTranslated(t *testing.T) {
	languages := newConsole(t, "").languages
	for _, c := range [][2]string{
		{"2026-05-03 is a blackout date", "2026-05-03 は配信休止日です"},
		{"any of $1, Go", "$1, Go のいずれか"},
		{"RCPT TO: 552 Mailbox full", "RCPT TO: 552 Mailbox full"},
	} {
		if en, ja := languages[scout.English].reason(c[0]), languages[scout.Japanese].reason(c[0]); en != c[0] || ja != c[1] {
			t.Errorf("%q shows as %q and %q", c[0], en, ja)
		}
	}
	for header, want := range map[string]scout.Locale{"ja,en-US;q=0.9": "ja", "en-GB,ja;q=0.5": "en", "fr": "en", "": "en"} {
		if got := preferredLocale(header); got != want {
			t.Errorf("%q gives %s", header, got)
		}
	}
}

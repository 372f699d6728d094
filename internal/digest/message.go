package digest

import (
	"regexp"
	"strings"
)

// nameMark stands for the name while a message is edited. oneLine has removed it from the recruiter's own text.
const nameMark = "\x00"

// The parts of a placeholder.
const (
	nameWord = `[ .]*(?:(?:candidate|user|member|full|first|last|f|l)[ ._-]?)?name *|` +
		` *(?:(?:候補者|求職者|会員)の?)?(?:お?名前|氏名) *| *(?:候補者名|求職者名|会員名|姓名?) *`
	opening = `\$?[{｛]{1,2}|[\[［]{1,2}|[<＜]{1,2}|[%％]{1,2}|[#＃]{1,2}|\*\|`
	closing = `[}｝]{1,2}|[\]］]{1,2}|[>＞]{1,2}|[%％]{1,2}|[#＃]{1,2}|\|\*`
	// honorific follows a name in Japanese.
	honorific = `[ 　]?(?:様|さま|さん|殿)`
)

var (
	placeholder = regexp.MustCompile(`(?i)(?:` + opening + `)(?:` + nameWord + `)(?:` + closing + `)`)
	// Without an honorific, 【氏名】 is a heading and ○○ may stand for anything.
	blankName = regexp.MustCompile(`(?:【(?:` + nameWord + `)】|[○〇◯●]{2,4})(` + honorific + `)`)
)

// withoutName rewrites the phrases around a name that is missing. The first that applies to a place is used.
var withoutName = []struct {
	phrase      *regexp.Regexp
	replacement string
}{
	{regexp.MustCompile(`(?m)^\x00(?:` + honorific + `へ?)?[、。！!,:]?$\n*`), ""},
	{regexp.MustCompile(`(?m)(^|[。！])\x00` + honorific + `[、。！!, 　]+`), "$1"},
	{regexp.MustCompile(`(?m)[、 　]\x00` + honorific + `([。！!]|$)`), "$1"},
	{regexp.MustCompile(`\x00` + honorific), "あなた"},
	{regexp.MustCompile(`\x00([\p{Hiragana}])`), "あなた$1"},
	{regexp.MustCompile(`\b(?:Mr|Ms|Mrs|Mx|Dr)\.? \x00|\x00-san\b`), nameMark},
	{regexp.MustCompile(`\bDear \x00`), "Hello"},
	{regexp.MustCompile(`(?i)\b(hi|hello|hey|greetings|morning|afternoon|evening|thanks|thank you),? \x00`), "$1"},
	{regexp.MustCompile(`(?m), \x00([,.!?]|$)`), "$1"},
	{regexp.MustCompile(`(?m)(^|[.!?] )\x00[,:] `), "${1}Hello, "},
	{regexp.MustCompile(`(?m)(^|[.!?] )\x00['’]s\b`), "${1}Your"},
	{regexp.MustCompile(`\x00['’]s\b`), "your"},
	{regexp.MustCompile(`\x00`), "you"},
}

// recruiterMessage is a recruiter's message, with nameMark in place of each placeholder for the name.
type recruiterMessage string

// readMessage never runs the message as a template. Anything that is not a placeholder stays as it was typed.
func readMessage(message string) recruiterMessage {
	if message == "" {
		return ""
	}
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u2028", "\n").Replace(message), "\n")
	for i, line := range lines {
		lines[i] = oneLine(line)
	}
	text := placeholder.ReplaceAllString(strings.Join(lines, "\n"), nameMark)
	text = blankName.ReplaceAllString(text, nameMark+"$1")
	return recruiterMessage(text)
}

// lines returns the message for someone, whose name may be missing.
func (m recruiterMessage) lines(name string) []string {
	text := string(m)
	if name == "" && strings.Contains(text, nameMark) {
		for _, rule := range withoutName {
			text = rule.phrase.ReplaceAllString(text, rule.replacement)
		}
	}
	text = strings.ReplaceAll(text, nameMark, clip(name, maxNameRunes))
	for strings.Contains(text, "\n\n\n") {
		text = strings.ReplaceAll(text, "\n\n\n", "\n\n")
	}
	if text = strings.TrimSpace(text); text == "" {
		return nil
	}
	return strings.Split(text, "\n")
}

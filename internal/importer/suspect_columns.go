package importer

import (
	"fmt"
	"regexp"
	"strings"

	"scoutmail/internal/scout"
)

// The patterns here match the keys of unknown columns that may limit who is mailed. Leaving one out could send
// mail against a refusal, so the file is refused until the column is mapped.

func anyOf(patterns ...string) *regexp.Regexp { return regexp.MustCompile(strings.Join(patterns, "|")) }

var (
	stopsRecord = anyOf(
		`delet|^del(fl|at)|deactivat|inactiv|suspen[ds]|paused|archived|publish|visib(le|ility)|hidden`,
		`^(is)?(private|valid|invalid|disabled)(fla?g)?$`,
		`(active|enabled?|disabled?|public|stop|open|closed?)(fla?g|status)$`,
		`削除|停止|休止|公開|非表示|無効|有効(フラグ|区分|状態)`,
	)
	refusesWork = anyOf(
		`^ng([^o]|occ)|[^a-z]ng([^a-z]|$)|^refus|^avoid|^unwanted|^undesired|^disliked?|exclud`,
		`除外|拒否|希望しない|避けたい|したくない|対象外`,
	)
	stopsCandidate = anyOf(
		`^accepted`,
		`block|blacklist|denylist|^(current)?(company|employer)$|consent|opt(ed)?(out|in$)|unsubscri|suppress`,
		`withdr[ae]w|banned|^donot|^dont|^(is)?(bounced?|cancell?ed)|opentowork|^(is|not)looking`,
		`^(e?mail|scout|contact|digest|send|delivery|notification)*(freq|frequency|cadence)$`,
		`^(is|can|no|allows?|accepts?|receives?|wants?|stop)(e?mail|scout|contact)(s|ed|able|mails?)?(fla?g)?$`,
		`^(e?mail|scout|contact|marketing|notification)+s?(ok|ng|allowed|enabled|disabled|stop|stopped|denied|`+
			`refused|permission|status|settings?|preferences?|fla?g)$`,
		`ブロック|同意|退会|休会|解約|受信|受け?取|転職意[欲向思]|会員(ステータス|状態)`,
		`^頻度|(配信|メール|スカウト|通知|送信|連絡)(頻度|可|不|禁止|許|希望|設定|区分|フラグ|対象)`,
	)
	stopsJob = anyOf(
		`^scout|^スカウト|quota$|^(is)?(closed|open)$|^(posting|listing|recruit(ing|ment))status$`,
		`deadline$|^valid(through|until)$|(掲載|募集)(フラグ|可否|状態|終了|中止|期限)|有効期限`,
	)
	// describesStop matches a column that tells about a stop or a publication, and is none itself.
	describesStop = anyOf(
		`reason$|(deleted|published)by$|理由$|削除者|^(first|last)?publish(ed)?(at|on|date)$|^publisher|^公開(開始)?日時?$`,
		`^accepted(at|on|date|time|by|terms.*|tos|privacy.*|polic.*|count)?$`,
		`^(最終|前回).*受信|受信(数|件数|回数)$`,
	)
)

func suspectOfCandidate(key string) bool { return suspectOfRecord(key, stopsCandidate) }

func suspectOfJob(key string) bool { return suspectOfRecord(key, stopsJob) }

func suspectOfRecord(key string, ofKind *regexp.Regexp) bool {
	stops := ofKind.MatchString(key) || stopsRecord.MatchString(key) || refusesWork.MatchString(key)
	return stops && !describesStop.MatchString(key)
}

// ruleColumn matches a column that is named like a rule. Its group is the name of the rule's field.
var ruleColumn = regexp.MustCompile(`^(?:scout_(?:not_|min_|max_)?|accepted_(?:min_|max_)?|refused_)(.+)$`)

// ruleAdvice returns what to tell someone whose unknown column looks like a rule, or "".
func ruleAdvice(name string) string {
	rule := ruleColumn.FindStringSubmatch(scout.Fold(name))
	switch {
	case rule == nil:
		return ""
	case scout.IsProtected(name):
		return "the law bars age and sex as conditions; "
	}
	return fmt.Sprintf("no field %s with such a rule is declared, which `import fields` does; ", rule[1])
}

var (
	negatingPrefixes = strings.Fields("ng no non not un ex x dis anti except without never 非 不")
	negatingSuffixes = strings.Fields("ng not except 以外 不可")
	// negatingRemark turns a name round, as in 業種(NG).
	negatingRemark = regexp.MustCompile(`[(\[【※] ?(ng|not|exclude[ds]?|refused|avoid|除外|以外|不可|希望しない) ?([)\]】]|$)`)
)

// affirmed returns what key would be without each word that might negate it: industries for ngindustries.
func affirmed(key string) (keys []string) {
	rest, isCondition := strings.CutPrefix(key, "scout")
	for _, prefix := range negatingPrefixes {
		if stem, found := strings.CutPrefix(rest, prefix); found && isCondition {
			keys = append(keys, "scout"+stem)
		} else if found {
			keys = append(keys, stem)
		}
	}
	for _, suffix := range negatingSuffixes {
		if stem, found := strings.CutSuffix(key, suffix); found {
			keys = append(keys, stem)
		}
	}
	return keys
}

// otherBound reports that one key is about a lowest value and the other about a highest.
func otherBound(a, b string) bool {
	return strings.Contains(a, "min") && strings.Contains(b, "max") ||
		strings.Contains(a, "max") && strings.Contains(b, "min")
}

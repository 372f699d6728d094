package value

import (
	"errors"
	"regexp"
	"strings"

	"scoutmail/internal/scout"
)

// The patterns here are for folded text.
var (
	periodWords = map[scout.PayPeriod]*regexp.Regexp{
		scout.PerYear: regexp.MustCompile(`年[収俸額給]制?|[/ ] ?(年|year|yr)$|/ ?(年|year|yr)|` +
			`per (year|annum)|a year|yearly|annually|annual|p\.a\.`),
		scout.PerMonth: regexp.MustCompile(`(日給)?月[給収額俸]制?|^月|/ ?(月|(month|mo|m)\b)|(per|a) month|monthly`),
		scout.PerHour:  regexp.MustCompile(`時給制?|時間[給額]|/ ?(時間?|(hour|hr|h)\b)|(per|an) hour|hourly`),
	}
	otherPeriod    = regexp.MustCompile(`[週日][給額当]|/ ?([週日]|(wk?|d)\b)|week|daily|\bday`)
	errOtherPeriod = errors.New("this is weekly or daily pay; give it for a year, a month or an hour")

	currencyWords = map[scout.Currency]*regexp.Regexp{
		scout.Yen:    regexp.MustCompile(`[¥\\円]|jpy|yen`),
		scout.Dollar: regexp.MustCompile(`(us)?\$|usd|ドル`),
		scout.Euro:   regexp.MustCompile(`€|euros?|eur|ユーロ`),
		scout.Pound:  regexp.MustCompile(`£|gbp|ポンド`),
	}

	// payRemark is a note in brackets, or one that follows the amount, such as +賞与 or ※経験による.
	payRemark = regexp.MustCompile(`(?s)\([^()]*\)|【[^【】]*】|\[[^\[\]]*\]|` +
		`(※|\n|\+ ?[^\d ]|[、,/]? ?(応相談|経験|能力|doe\b|negotiable|depending|plus )).*$`)
	// payFiller says nothing about the amount.
	payFiller = regexp.MustCompile(`初年度|入社時|想定|希望|予定|モデル|理論|基本給|給与|税込み?|程度|前後|[くぐ]らい|約|` +
		`salary|about|around|approx\.?|:`)
	undisclosed = regexp.MustCompile(`相談|非公開|非開示|不明|未定|規定|経験|能力|考慮|記載なし|未記載|こだわらない|` +
		`negotia|\bdoe\b|competitive|disclosed|confidential|unknown|not (stated|specified)|\btb[acd]\b|depend|commens`)
	anyAmount = regexp.MustCompile(`[\d万円]`)
)

// cutWords removes the words of whichever key the text has words of, and returns that key. It reports false if the
// text has words of two keys.
func cutWords[K ~string](text string, words map[K]*regexp.Regexp) (rest string, key K, ok bool) {
	rest = text
	for candidate, pattern := range words {
		if !pattern.MatchString(text) {
			continue
		}
		if key != "" {
			return text, "", false
		}
		rest, key = pattern.ReplaceAllString(text, ""), candidate
	}
	return strings.TrimSpace(rest), key, true
}

// cutPeriod returns text without its period and its remarks. A remark gives the period only where the rest has none,
// as in 【年俸】500万円, and only if it has no amount of its own.
func cutPeriod(text string) (rest string, period scout.PayPeriod, err error) {
	rest = strings.TrimSpace(payRemark.ReplaceAllString(text, ""))
	rest, period, ok := cutWords(rest, periodWords)
	switch {
	case !ok:
		return "", "", errors.New("it gives pay for two periods; put one of them in brackets")
	case otherPeriod.MatchString(rest):
		return "", "", errOtherPeriod
	}
	for _, remark := range payRemark.FindAllString(text, -1) {
		if period != "" || strings.ContainsAny(remark, "0123456789") {
			continue
		}
		if remark, period, _ = cutWords(strings.Trim(remark, "()【】[]"), periodWords); otherPeriod.MatchString(remark) {
			return "", "", errOtherPeriod
		}
	}
	return strings.TrimSpace(payFiller.ReplaceAllString(rest, "")), period, nil
}

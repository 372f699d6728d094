package value

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"scoutmail/internal/scout"
)

// hundredth is the step between two lengths of experience, in years. It turns "under 3" into "at most 2.99".
const hundredth = 0.01

var (
	errNotExperience = errors.New("this is not a length of experience such as 5, 3年6ヶ月, 10年以上 or 未経験")

	// The patterns are for folded text.
	anyExperience = regexp.MustCompile(`^(経験(年数)?(不問|問わず)|問わない|(指定|制限|上限|下限)(なし|無し)|any|` +
		`未経験者?(でも|も)?(可|可能|ok|歓迎))$`)
	noExperience     = regexp.MustCompile(`^((実務|業務)?(未経験者?(のみ)?|経験(なし|無し))|新卒|no experience)$`)
	experienceFiller = regexp.MustCompile(`\([^()]*\)|(実務|業務)?経験|約|およそ|程度|前後|[くぐ]らい|ほど|間|about|` +
		`(of )?experience`)
	experienceRange = regexp.MustCompile(`[~〜–—−-]|から| to `)
	orMore          = regexp.MustCompile(`以上|\+|or more|at least`)
	moreThan        = regexp.MustCompile(`超え?|more than|over`)
	orLess          = regexp.MustCompile(`以下|以内|まで|or less|up to`)
	lessThan        = regexp.MustCompile(`未満|less than|under|<`)
	yearsAndMonths  = regexp.MustCompile(`^(?:([\d.,]+) *(?:年|years?|yrs?|y)(半|目)?)?(?:と|,| |and)*` +
		`(?:([\d.]+) *(?:[ヶヵかカケ箇]?月|months?|mos?))?$`)
)

// Experience is a length in years, for which Least equals Most, or a range. An open end is not set.
type Experience struct{ Least, Most scout.Opt[float64] }

// ParseExperience reads a length of at most limit years, or a range of them.
func ParseExperience(text string, limit float64) (e Experience, err error) {
	if whole, err := strconv.ParseUint(text, 10, 8); err == nil && float64(whole) <= limit {
		return Experience{scout.Some(float64(whole)), scout.Some(float64(whole))}, nil
	}
	if len(text) > maxBytes {
		return e, errTooLong
	}
	text = scout.Fold(text)
	if years, err := decimal(text); err == nil {
		e = Experience{scout.Some(years), scout.Some(years)}
	} else if e, err = experienceInWords(text); err != nil {
		return Experience{}, err
	}
	switch {
	case max(e.Least.V, e.Most.V) > limit:
		return Experience{}, fmt.Errorf("the number is above %.0f", limit)
	case e.Most.Valid && e.Least.V > e.Most.V:
		return Experience{}, errors.New("the range starts above its end")
	}
	return e, nil
}

func experienceInWords(text string) (e Experience, err error) {
	switch {
	case anyExperience.MatchString(text):
		return e, nil
	case noExperience.MatchString(text):
		return Experience{Most: scout.Some(0.0)}, nil
	case strings.HasPrefix(text, "-") || strings.HasPrefix(text, "−"):
		return e, errors.New("the number is negative")
	}
	text = strings.TrimSpace(experienceFiller.ReplaceAllString(text, ""))
	if !experienceRange.MatchString(text) {
		text = strings.Replace(text, "以上", "以上~", 1)
	}
	ends := experienceRange.Split(strings.Replace(text, "up to ", "or less ", 1), 3)
	low, high := ends[0], ends[len(ends)-1]
	if len(ends) > 2 {
		return e, errNotExperience
	}
	// In 3～6ヶ月 the unit covers both ends.
	if _, err := decimal(low); err == nil && len(ends) == 2 && onlyMonths.MatchString(high) {
		low += "ヶ月"
	}
	var lowErr, highErr error
	if !orLess.MatchString(low) && !lessThan.MatchString(low) {
		e.Least, lowErr = experienceEnd(low, orMore, moreThan, hundredth)
	}
	if !orMore.MatchString(high) && !moreThan.MatchString(high) {
		e.Most, highErr = experienceEnd(high, orLess, lessThan, -hundredth)
	}
	if lowErr != nil || highErr != nil || e == (Experience{}) {
		return Experience{}, errNotExperience
	}
	return e, nil
}

var onlyMonths = regexp.MustCompile(`^[^年y]*(月|mo)`)

// experienceEnd reads one end of a range. An exclusive end moves by step.
func experienceEnd(text string, inclusive, exclusive *regexp.Regexp, step float64) (scout.Opt[float64], error) {
	if !exclusive.MatchString(text) {
		step = 0
	}
	text = strings.TrimSpace(exclusive.ReplaceAllString(inclusive.ReplaceAllString(text, ""), ""))
	if text == "" {
		return scout.Opt[float64]{}, nil
	}
	years, err := lengthInYears(strings.Replace(text, "半年", "6ヶ月", 1))
	return scout.Some(max(math.Round((years+step)*100)/100, 0)), err
}

func lengthInYears(text string) (float64, error) {
	parts := yearsAndMonths.FindStringSubmatch(text)
	if parts == nil || parts[1]+parts[3] == "" {
		return decimal(text)
	}
	years, yearsErr := decimal(cmp.Or(parts[1], "0"))
	months, monthsErr := decimal(cmp.Or(parts[3], "0"))
	switch parts[2] {
	case "半":
		years += 0.5
	case "目":
		years-- // Someone in their third year has finished two.
	}
	return years + months/12, cmp.Or(yearsErr, monthsErr)
}

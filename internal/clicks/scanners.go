package clicks

import (
	"net/http"
	"regexp"
	"slices"
	"time"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/results"
)

const (
	// tooSoon is less time than a person needs to get a mail, open it and choose a job.
	tooSoon = 5 * time.Second
	// A filter that checks a mail on delivery does so within scanTime, and opens all of its links within burst.
	scanTime = 15 * time.Minute
	burst    = 5 * time.Second
)

var (
	// programs matches the user agents of mail filters, link previews, crawlers and HTTP libraries. A bare "bot" would
	// also match the phones of Cubot.
	programs = regexp.MustCompile(`(?i)^$|bot(/|-|;|\)|$)|crawl|spider|scan|preview|headless|externalhit|whatsapp|` +
		`proofpoint|mimecast|barracuda|symantec|trendmicro|forcepoint|sophos|ironport|safelinks|google-safety|` +
		`existence discovery|protocol discovery|^(curl|wget|python|go-http|java|apache-http|libwww|axios|node|ruby)`)
	speculative = regexp.MustCompile(`(?i)prefetch|prerender|preview`)
)

// isProgram reports whether a request shows by itself that no person made it.
func isProgram(r *http.Request) bool {
	saysSpeculative := func(header string) bool { return speculative.MatchString(r.Header.Get(header)) }
	return r.Method != http.MethodGet || programs.MatchString(r.UserAgent()) ||
		slices.ContainsFunc([]string{"Sec-Purpose", "Purpose", "X-Purpose", "X-Moz"}, saysSpeculative)
}

// byPeople returns those of one mail's visits that no scanner made.
func byPeople(visits []results.Visit) []results.Visit {
	return slices.DeleteFunc(slices.Clone(visits), func(v results.Visit) bool {
		age := v.At.Sub(v.SentAt)
		if age < tooSoon {
			return true
		}
		if age > scanTime || v.Links < 2 {
			return false
		}
		opened := map[scout.JobNum]bool{}
		for _, other := range visits {
			if other.At.Sub(v.At).Abs() <= burst {
				opened[other.Job] = true
			}
		}
		return len(opened) >= v.Links
	})
}

package digest

import (
	"fmt"
	"strings"

	"scoutmail/internal/scout"
)

// Reasons returns the facts that a mail gives for a pair, in plain words for staff.
func Reasons(c *scout.Candidate, job *scout.Job) []string {
	var texts []string
	for _, r := range reasons(c, job) {
		text := "shared " + string(r.Kind) + ": " + strings.Join(r.Labels, ", ")
		switch r.Kind {
		case payAbove:
			text = fmt.Sprintf("pays at least the %d asked for", r.Pay)
		case payReaches:
			text = fmt.Sprintf("pay can reach the %d asked for", r.Pay)
		case enoughYears:
			text = fmt.Sprintf("%v years of experience are enough", r.Years)
		case eligible:
			text = "meets the job's conditions"
		}
		texts = append(texts, text)
	}
	return texts
}

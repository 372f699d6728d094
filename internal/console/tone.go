package console

import "fmt"

// tone is how much attention something needs. The style sheet has a colour for each.
type tone string

const (
	idle tone = "idle"
	good tone = "good"
	busy tone = "busy"
	warn tone = "warn"
	bad  tone = "bad"
)

// toneOf returns the tone of a run's, a slot's or a mail's state.
func toneOf(state any) tone {
	switch fmt.Sprint(state) {
	case "published", "finished", "sent":
		return good
	case "running", "waiting", "sending", "pending":
		return busy
	case "paused", "held", "unknown", "expired", "bounced", "stalled", "ran_out":
		return warn
	case "failed", "abandoned", "nothing_sent":
		return bad
	}
	return idle
}

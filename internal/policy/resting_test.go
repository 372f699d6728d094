package policy

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"scoutmail/internal/scout"
)

func TestResting(t *testing.T) {
	type days = []scout.Date
	for name, c := range map[string]struct {
		bounced, sent days
		date          scout.Date
		rests         bool
	}{
		"two weeks of bounces":       {days{1, 8, 15}, nil, 16, true},
		"its last day":               {days{1, 8, 15}, nil, 28, true},
		"it ends by itself":          {days{1, 8, 15}, nil, 29, false},
		"the next mail bounces too":  {days{1, 8, 15, 29}, nil, 30, true},
		"the next mail arrives":      {days{1, 8, 15, 31}, days{29}, 32, false},
		"a bad week":                 {days{1, 2, 3, 4, 5, 6, 7}, nil, 8, false},
		"two bounces":                {days{1, 20}, nil, 21, false},
		"a mail arrived in between":  {days{1, 8, 15}, days{4}, 16, false},
		"a mail arrived before":      {days{2, 9, 16}, days{1}, 17, true},
		"later mail may yet bounce":  {days{1, 8, 15}, days{16, 17}, 20, true},
		"later mail has not bounced": {days{1, 8, 15}, days{16, 17}, 23, false},
	} {
		assert.Equal(t, c.rests, SoftBounces{c.bounced, c.sent}.Resting(c.date).Given(), name)
	}
}

package keyword_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"scoutmail/internal/keyword"
)

func TestAnIndexOfAllTheCasesAgreesWithThem(t *testing.T) {
	var index keyword.Index
	nums := map[string]uint32{}
	for _, c := range cases {
		for _, text := range slices.Concat(c.finds, c.misses) {
			if _, added := nums[text]; !added {
				nums[text] = uint32(len(nums))
				index.Add(nums[text], keyword.Lines(strings.Split(text, "|")))
			}
		}
	}
	for _, c := range cases {
		found := index.Search(c.term)
		for _, text := range c.finds {
			assert.Contains(t, found, nums[text], "%s in %s", c.term, text)
		}
		for _, text := range c.misses {
			assert.NotContains(t, found, nums[text], "%s in %s", c.term, text)
		}
	}
}

package match_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"scoutmail/internal/match"
	"scoutmail/internal/scout"
)

func TestScoresReadSpellingsAsKeywordsDo(t *testing.T) {
	for _, pair := range [][2]string{
		{"組込み", "組み込み"}, {"証券", "證券"}, {"ウェブ", "ウエブ"}, {"マネージャー", "マネジャー"}, {"cafe", "café"},
	} {
		job := scout.Job{Title: pair[0], Description: pair[0], Skills: pair[:1]}
		var candidates []scout.Candidate
		for _, text := range []string{pair[0], pair[1], "経理"} {
			candidates = append(candidates, scout.Candidate{Title: text, Resume: text, Skills: []string{text}})
		}
		for _, part := range []func(match.Parts) scout.Score{titlePart, skillsPart, resumePart} {
			shares := newSmallMarket().shares(t, part, job, candidates...)
			assert.Equal(t, shares[0], shares[1], pair)
			assert.Greater(t, shares[1], shares[2], pair)
		}
	}
}

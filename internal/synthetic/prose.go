package synthetic

import (
	"math/rand/v2"
	"strings"
)

// A frame is a sentence cut at the places where keywords go. Kana, spaces or punctuation stand on
// both sides of each, so that no keyword runs into its neighbour.
type frame []string

var (
	japaneseFrames = frames(
		"入社後は_を中心に幅広い案件を受け持ってきました。",
		"_の仕組みを整えてから、_にも範囲を広げています。",
		"直近の3年間は_と_の取りまとめを任されています。",
		"後輩を育てるかたわら、_や_で成果を上げました。",
		"得意な分野は_で、_や_についても実務の経験があります。",
	)
	englishFrames = frames(
		"Took charge of _ across three offices. ",
		"Moved from _ to _ as the business grew. ",
		"Trained new colleagues in _, _ and the basics of _. ",
	)
)

func frames(sentences ...string) []frame {
	cut := make([]frame, len(sentences))
	for i, sentence := range sentences {
		cut[i] = strings.Split(sentence, "_")
	}
	return cut
}

const bytesPerWord = 64

// write returns text that holds each of the words once, and no other keyword.
func write(r *rand.Rand, frames []frame, words []string) string {
	var text strings.Builder
	text.Grow(len(words) * bytesPerWord)
	for len(words) > 0 {
		f := oneOf(r, frames...)
		if len(f)-1 > len(words) {
			continue
		}
		text.WriteString(f[0])
		for _, after := range f[1:] {
			text.WriteString(words[0])
			text.WriteString(after)
			words = words[1:]
		}
	}
	return strings.TrimSpace(text.String())
}

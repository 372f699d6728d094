package spelling

import (
	"slices"
	"strings"
)

const (
	numerals = "一二三四五六七八九十"
	// Counters are the kanji that make the number before them a grade or a kind: 2級, 2種, 3次元, 4大, 3交代.
	Counters = "級種次相類段号輪軸大交年部半期"
)

// unifyNumeral writes a grade or an ordinal up to 99 in digits. Other numerals are parts of words, as in 一般 and 三菱.
func unifyNumeral(chars []rune, start int) {
	const longest = 3 // 九十九
	end := start
	for end < start+longest && strings.ContainsRune(numerals, At(chars, end)) {
		end++
	}
	before, after := At(chars, start-1), At(chars, end)
	isOne := end == start+1 && chars[start] == '一'
	switch {
	case isOne && IsKatakana(before) && IsKatakana(after): // typed for the long vowel mark
		chars[start] = 'ー'
	case isOne && strings.ContainsRune("統均同唯単", before), strings.ContainsRune(numerals+"百千", before):
		return // it ends a word such as 統一, or a larger number
	case strings.ContainsRune("第甲乙丙", before) || strings.ContainsRune(Counters, after):
		writeDigits(chars, start, end)
	}
}

func writeDigits(chars []rune, start, end int) {
	digits := make([]rune, 0, end-start+1)
	for at := start; at < end; at++ {
		switch {
		case chars[at] != '十':
			digits = append(digits, '1'+rune(slices.Index([]rune(numerals), chars[at])))
		case end == start+1:
			return // 10 takes more room than 十 leaves
		case at == start:
			digits = append(digits, '1')
		case at == end-1:
			digits = append(digits, '0')
		}
	}
	overwrite(chars[start:end], digits)
}

// overwrite replaces characters by as many or fewer.
func overwrite(chars, with []rune) {
	for at := copy(chars, with); at < len(chars); at++ {
		chars[at] = dropped
	}
}

package spelling

import "strings"

// contextualKatakana are the characters that unifyKatakana may change.
const contextualKatakana = "-ーヴァィゥェォイ"

// unifyKatakana settles how a loanword's sounds are written.
func unifyKatakana(chars []rune, at int) {
	before, after := At(chars, at-1), At(chars, at+1)
	switch chars[at] {
	case '-': // メ-カ-, but not システム-A
		if IsKatakana(before) && before != 'ー' && !isASCIIWordCharacter(after) {
			chars[at] = 'ー'
		}
	case 'ー': // Eーcommerce
		if isASCIIWordCharacter(before) {
			chars[at] = '-'
		}
	case 'ヴ':
		chars[at] = 'ブ'
		if vowel := strings.IndexRune("ァィゥェォ", after); vowel >= 0 {
			chars[at], chars[at+1] = dropped, firstOf("バビブベボ"[vowel:])
		}
	case 'ァ', 'ィ', 'ゥ', 'ェ', 'ォ':
		// ティ and ディ are sounds of their own. In Unicode, each large vowel follows the small one.
		if before != 'テ' && before != 'デ' {
			chars[at]++
		}
	case 'イ': // メイル is メール, but in カフェイベント a word begins here
		if strings.ContainsRune("エケゲセゼテデネヘベペメレ", before) && !strings.ContainsRune("ンベメ", after) {
			chars[at] = 'ー'
		}
	}
}

func isASCIIWordCharacter(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}

// AppendLoanword appends a katakana word without the long vowels that writers disagree on: サーバー is サーバ, and
// インターフェース is インタフェース. In a short word they stay, since ビール is not ビル.
func AppendLoanword[C uint16 | rune](out, word []C) []C {
	const longestShortWord = 3
	if last := len(word) - 1; last >= longestShortWord && word[last] == 'ー' {
		word = word[:last]
	}
	for i, c := range word {
		if c != 'ー' || i == 0 || len(word) <= longestShortWord {
			out = append(out, c)
		}
	}
	return out
}

// Loanword is AppendLoanword for a string.
func Loanword(word string) string {
	if !strings.Contains(word, "ー") {
		return word
	}
	chars := []rune(word)
	return string(AppendLoanword(chars[:0], chars))
}

const hiraganaToKatakana = 'ァ' - 'ぁ'

// Katakana writes the hiragana of a text as katakana.
func Katakana(text string) string { return shift(text, 'ぁ', 'ゖ', hiraganaToKatakana) }

// Hiragana writes the katakana of a text as hiragana.
func Hiragana(text string) string { return shift(text, 'ァ', 'ヶ', -hiraganaToKatakana) }

func shift(text string, first, last, by rune) string {
	return strings.Map(func(r rune) rune {
		if first <= r && r <= last {
			return r + by
		}
		return r
	}, text)
}

package keyword

import (
	"regexp"
	"strings"

	"scoutmail/internal/spelling"
)

// amount matches what follows a number that counts time or things, and so is no version or score.
var amount = regexp.MustCompile(`(?i)^\+? ?(年|[かカケ箇]月|名|人|件|社|years?\b|yrs?\b|months?\b)`)

const (
	longestUnit = len("+ months.")
	// maxVersions is how many shorter versions find a longer one: 3 and 3.11 find 3.11.2.
	maxVersions = 2
)

// versionStart returns where a version number begins (java8, c++17, oracle19c), or 0 if there is none (b2b, log4j,
// 2024).
func versionStart(word []rune) int {
	end, shortestName := len(word), 1
	if isLetter(word[end-1]) {
		end, shortestName = end-1, 4
	}
	at := end
	for at > 0 && (isNumeric(word[at-1]) || word[at-1] == ',') {
		at--
	}
	if at == end || at < shortestName {
		return 0
	}
	return at
}

// isShortName reports a letter or two with one digit, which is part of the name: S3, EC2.
func isShortName(word []rune, version int) bool {
	return version > 0 && version <= 2 && len(word) == version+1 && isLetter(word[version-1])
}

// countsUnits reports whether the text after a number makes it an amount.
func countsUnits(rest []rune) bool {
	return amount.MatchString(string(rest[:min(len(rest), longestUnit)]))
}

// addVersions lets Python3 find Python 3.11, and Python開発 find Python3開発.
func addVersions(words []Word) {
	for i := 1; i < len(words); i++ {
		name, version := &words[i-1], &words[i]
		if !isDigit(firstOf(version.Form)) || name.Form == pause || name.script == number || name.isJapanese() {
			continue
		}
		if version.gap == "" {
			version.addForm(name.Form)
		}
		added := 0
		for at, r := range version.Form {
			if !isDigit(r) && added < maxVersions {
				version.addForm(version.Form[:at])
				added++
			}
		}
	}
}

var romanNumerals = map[string]string{"i": "1", "ii": "2", "iii": "3", "iv": "4", "v": "5"}

// readRomanNumerals reads 第Ⅲ相 as 第3相. I, IV and V are words too, so they need a neighbour that asks for a number.
func readRomanNumerals(words []Word) {
	for i := range words {
		word := &words[i]
		if word.script != letters || romanNumerals[word.Form] == "" {
			continue
		}
		follows := i > 0 && (words[i-1].Form == "第" || words[i-1].Form == "phase" || words[i-1].Form == "フエズ")
		counts := i+1 < len(words) && strings.ContainsRune(spelling.Counters, firstOf(words[i+1].Form))
		if follows || counts || strings.HasPrefix(word.Form, "ii") {
			word.Form, word.script = romanNumerals[word.Form], number
		}
	}
}

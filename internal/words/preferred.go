package words

import "golang.org/x/text/language"

// matcher has the languages in the order of Languages.
var matcher = language.NewMatcher([]language.Tag{language.English, language.Japanese})

// Preferred returns the language that best suits an Accept-Language header.
func Preferred(acceptLanguage string) Language {
	_, i := language.MatchStrings(matcher, acceptLanguage)
	return Languages[i]
}

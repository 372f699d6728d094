package reason

// Why a keyword does or does not find a text.
const (
	KeywordFound      Code = "keyword_found"
	KeywordAbsent     Code = "keyword_absent"
	KeywordInsideWord Code = "keyword_inside_word"
	KeywordIsProse    Code = "keyword_is_prose"
	KeywordWordsApart Code = "keyword_words_apart"
	KeywordHasNoWord  Code = "keyword_has_no_word"
)

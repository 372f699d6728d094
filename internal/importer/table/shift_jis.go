package table

import (
	"unicode/utf8"

	"golang.org/x/text/transform"
)

// withUserCharacters completes a Shift_JIS decoder, which refuses CP932's user-defined characters. Like Windows, it
// gives them the private code points from U+E000, so a name is the same as in a file that Windows saved as UTF-8.
type withUserCharacters struct{ transform.Transformer }

func (t withUserCharacters) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	for {
		start, character := nextUserCharacter(src[read:])
		n, m, err := t.Transformer.Transform(dst[written:], src[read:read+start], atEOF)
		written, read = written+n, read+m
		if err != nil || character == 0 {
			return written, read, err
		}
		if len(dst)-written < utf8.RuneLen(character) {
			return written, read, transform.ErrShortDst
		}
		written, read = written+utf8.EncodeRune(dst[written:], character), read+2
	}
}

// nextUserCharacter returns the first user-defined character and its offset, or else 0 and the length of text.
func nextUserCharacter(text []byte) (offset int, character rune) {
	const perLeadByte = 188
	for i := 0; i+1 < len(text); i++ {
		lead, trail := text[i], text[i+1]
		if lead < 0x81 || 0xA0 <= lead && lead < 0xE0 || lead > 0xFC {
			continue
		}
		if 0xF0 <= lead && lead <= 0xF9 && 0x40 <= trail && trail <= 0xFC && trail != 0x7F {
			if trail > 0x7F {
				trail--
			}
			return i, 0xE000 + rune(lead-0xF0)*perLeadByte + rune(trail-0x40)
		}
		i++
	}
	return len(text), 0
}

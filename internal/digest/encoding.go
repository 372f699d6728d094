package digest

import (
	"bytes"
	"encoding/base64"
)

// maxLine is the most characters that MIME allows in a line of encoded text.
const maxLine = 76

// The standard library's writers go byte by byte, which took a fifth of a mail's time. These append whole runs.

// appendBase64 encodes text whose lines end in LF. Each line that it appends ends in CRLF.
func appendBase64(out, text []byte) []byte {
	var room [maxLine / 4 * 3]byte
	// held has the bytes of the next encoded line.
	held := room[:0]
	flush := func() {
		out, held = append(base64.StdEncoding.AppendEncode(out, held), "\r\n"...), held[:0]
	}
	add := func(run []byte) {
		for len(run) > 0 {
			n := min(len(run), len(room)-len(held))
			if held, run = append(held, run[:n]...), run[n:]; len(held) == len(room) {
				flush()
			}
		}
	}
	for line := range bytes.Lines(text) {
		line, ended := bytes.CutSuffix(line, []byte("\n"))
		if add(line); ended {
			add([]byte("\r\n"))
		}
	}
	if len(held) > 0 {
		flush()
	}
	return out
}

// appendQuotedPrintable encodes text whose lines end in LF. Each line that it appends ends in CRLF.
func appendQuotedPrintable(out, text []byte) []byte {
	for line := range bytes.Lines(text) {
		line, ended := bytes.CutSuffix(line, []byte("\n"))
		out = appendQuotedLine(out, line)
		if !ended {
			out = append(out, '=')
		}
		out = append(out, "\r\n"...)
	}
	return out
}

func appendQuotedLine(out, line []byte) []byte {
	const hex = "0123456789ABCDEF"
	// One column is left for the "=" of a soft line break.
	room := maxLine - 1
	for len(line) > 0 {
		plain := 0
		for limit := min(room, len(line)); plain < limit && isPlain(line[plain]); {
			plain++
		}
		// Relays may drop a space that ends a line.
		if plain == len(line) && line[plain-1] == ' ' {
			plain--
		}
		out, line, room = append(out, line[:plain]...), line[plain:], room-plain
		switch {
		case len(line) == 0:
		case room < 3:
			out, room = append(out, "=\r\n"...), maxLine-1
		default:
			out, line, room = append(out, '=', hex[line[0]>>4], hex[line[0]&15]), line[1:], room-3
		}
	}
	return out
}

func isPlain(b byte) bool { return b >= ' ' && b <= '~' && b != '=' }

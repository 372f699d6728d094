package bounce

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
)

// separator starts each message of an mbox. It has a time, which a sentence that starts with "From" has not.
var separator = regexp.MustCompile(`^From \S* .*\d:\d\d`)

// EachInMbox visits the first MaxBytes of each message in an mbox. Any other input is one message.
func EachInMbox(input io.Reader, visit func(message []byte) error) error {
	lines := bufio.NewReader(input)
	start, _ := lines.Peek(len("From "))
	isMbox := string(start) == "From "
	var message []byte
	for afterBlank, atStart := false, true; ; {
		line, err := lines.ReadSlice('\n')
		if isMbox && afterBlank && separator.Match(line) {
			if err := visit(message); err != nil {
				return err
			}
			message = nil
		}
		message = append(message, line[:min(len(line), MaxBytes-len(message))]...)
		afterBlank = atStart && len(bytes.TrimRight(line, "\r\n")) == 0
		atStart = err == nil
		switch {
		case errors.Is(err, io.EOF):
			return visit(message)
		case err != nil && !errors.Is(err, bufio.ErrBufferFull):
			return err
		}
	}
}

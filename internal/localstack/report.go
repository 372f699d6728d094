package localstack

import (
	"fmt"
	"io"
	"log"
	"os"
	"strings"
)

// reporter writes whole lines of progress, from any goroutine.
type reporter struct{ out *log.Logger }

func newReporter(w io.Writer) reporter {
	if w == nil {
		w = io.Discard
	}
	return reporter{log.New(w, "", 0)}
}

func (r reporter) line(format string, args ...any) { r.out.Printf(format, args...) }

// logTail is the end of a log, worded to follow an error message.
func logTail(path string) string {
	const maxBytes, maxLines = 8 << 10, 20
	f, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer f.Close()
	_, _ = f.Seek(-maxBytes, io.SeekEnd) // fails on a shorter file, which is then read whole
	text, _ := io.ReadAll(io.LimitReader(f, maxBytes))
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	if lines[0] == "" {
		return fmt.Sprintf("; %s is empty", path)
	}
	return fmt.Sprintf("; %s ends:\n  %s", path, strings.Join(lines[max(0, len(lines)-maxLines):], "\n  "))
}

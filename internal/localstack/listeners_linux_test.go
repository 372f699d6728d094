package localstack

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func wantLoopbackOnly(t *testing.T, name Service, pid int) {
	t.Helper()
	descriptors, err := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
	must(t, err)
	open := map[string]bool{}
	for _, path := range descriptors {
		target, _ := os.Readlink(path)
		open[target] = true
	}
	const address, status, inode, listening = 1, 3, 9, "0A"
	listeners := 0
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		text, _ := os.ReadFile(table) // there is no tcp6 without IPv6
		for line := range strings.Lines(string(text)) {
			row := strings.Fields(line)
			if row[status] != listening || !open["socket:["+row[inode]+"]"] {
				continue
			}
			listeners++
			// 127.0.0.1, plain or mapped into IPv6, in little-endian words.
			host, _, _ := strings.Cut(row[address], ":")
			if host != "0100007F" && host != "0000000000000000FFFF00000100007F" {
				t.Errorf("%s listens on %s", name, row[address])
			}
		}
	}
	if listeners < len(services[name].ports) {
		t.Errorf("found only %d listeners of %s", listeners, name)
	}
}

package localstack

import (
	"os/exec"
	"strconv"
	"strings"
	"testing"
)

func wantLoopbackOnly(t *testing.T, name Service, pid int) {
	t.Helper()
	out, err := exec.Command("lsof", "-a", "-nP", "-p", strconv.Itoa(pid), "-iTCP", "-sTCP:LISTEN", "-Fn").Output()
	must(t, err)
	for line := range strings.Lines(string(out)) {
		if address, ok := strings.CutPrefix(line, "n"); ok && !strings.Contains(address, loopback) {
			t.Errorf("%s listens on %s", name, address)
		}
	}
}

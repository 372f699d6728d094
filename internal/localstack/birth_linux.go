package localstack

import (
	"bytes"
	"fmt"
	"os"
	"strings"
)

// birthOf returns when a live process started, which tells it apart from others that reuse its pid.
func birthOf(pid int) (birth string, alive bool) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return "", false
	}
	// Fields of proc_pid_stat(5), counted from after the command name, which may hold spaces and brackets.
	const status, threads, startTicks = 0, 17, 19
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	// The first thread can be a zombie while the others still hold ports and file locks.
	if len(fields) <= startTicks || fields[status] == "Z" && fields[threads] == "1" {
		return "", false
	}
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id") // ticks restart at each boot
	return fields[startTicks] + "@" + string(bytes.TrimSpace(boot)), true
}

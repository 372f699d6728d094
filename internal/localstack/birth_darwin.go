package localstack

import (
	"strconv"

	"golang.org/x/sys/unix"
)

// birthOf returns when a live process started, which tells it apart from others that reuse its pid.
func birthOf(pid int) (birth string, alive bool) {
	const zombie = 5 // SZOMB in sys/proc.h
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil || info.Proc.P_stat == zombie {
		return "", false
	}
	return strconv.FormatInt(info.Proc.P_starttime.Nano(), 10), true
}

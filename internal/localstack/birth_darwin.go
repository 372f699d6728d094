package localstack

import (
	"strconv"

	"golang.org/x/sys/unix"
)

// birthOf tells a live process from every other that has had or will have its pid.
func birthOf(pid int) (birth string, alive bool) {
	const zombie = 5 // SZOMB in sys/proc.h
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil || info.Proc.P_stat == zombie {
		return "", false
	}
	return strconv.FormatInt(info.Proc.P_starttime.Nano(), 10), true
}

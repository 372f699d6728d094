package memory

import "golang.org/x/sys/unix"

// useHugePages gives one advice for the memory that is not yet in use, and one for the rest. Either may be refused.
func useHugePages(bytes []byte) {
	_ = unix.Madvise(bytes, unix.MADV_HUGEPAGE)
	_ = unix.Madvise(bytes, unix.MADV_COLLAPSE)
}

//go:build amd64 || arm64

package memory

import "unsafe"

// prefetch asks for each 64-byte cache line that has any of the bytes.
//
//go:noescape
func prefetch(start unsafe.Pointer, bytes uintptr)

// Package memory gives hints to the processor, the system and the collector, about large data.
// No hint changes a result, and each does nothing where it is not supported.
package memory

import "unsafe"

// Prefetch has the processor bring items into its cache, and does not wait for them.
func Prefetch[T any](items []T) {
	prefetch(unsafe.Pointer(unsafe.SliceData(items)), uintptr(len(items))*unsafe.Sizeof(items[0]))
}

// PrefetchOne is Prefetch for a single item.
func PrefetchOne[T any](item *T) { prefetch(unsafe.Pointer(item), unsafe.Sizeof(*item)) }

const hugePage = 2 << 20

// UseHugePages asks the system to keep a slice, to its capacity, in huge pages. The processor remembers where only a
// few thousand pages are, and takes longer to find another than to read from it.
func UseHugePages[T any](items []T) {
	start := unsafe.Pointer(unsafe.SliceData(items))
	bytes := unsafe.Slice((*byte)(start), uintptr(cap(items))*unsafe.Sizeof(items[0]))
	toBoundary := int(-uintptr(start) % hugePage)
	if pages := (len(bytes) - toBoundary) / hugePage; pages > 0 {
		useHugePages(bytes[toBoundary:][:pages*hugePage])
	}
}

// Package headroom tells whether a large allocation would fit under a cap on
// address space, such as ulimit -v or a cluster's h_vmem. One that does not fit
// ends a Go program with a stack dump, so callers ask first.
package headroom

import (
	"fmt"
	"runtime"
)

const (
	small  = 32 << 20 // bytes that are not worth asking about
	margin = 96 << 20 // for the heap's growth in steps of 64 MiB, and all that is small
)

// Check returns an error if the process is capped and cannot take n more bytes.
func Check(n int64) error {
	if n < small || !capped() || canMap(n+margin) {
		return nil
	}
	runtime.GC() // The heap never gives address space back, so count what is free in it.
	var heap runtime.MemStats
	runtime.ReadMemStats(&heap)
	if int64(heap.HeapIdle) >= n {
		return nil
	}
	return fmt.Errorf("it needs about %d MiB of memory, which the cap on this process (ulimit -v) does not leave", n>>20)
}

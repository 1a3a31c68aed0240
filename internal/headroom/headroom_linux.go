package headroom

import (
	"math"

	"golang.org/x/sys/unix"
)

func capped() bool {
	var limit unix.Rlimit
	return unix.Getrlimit(unix.RLIMIT_AS, &limit) == nil && limit.Cur != unix.RLIM_INFINITY
}

// canMap reserves address space, without touching memory, and lets it go.
func canMap(n int64) bool {
	space, err := unix.Mmap(-1, 0, int(min(n, math.MaxInt)), unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON)
	return err == nil && unix.Munmap(space) == nil
}

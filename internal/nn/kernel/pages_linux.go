package kernel

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// preferHugePages asks Linux to back a large buffer with huge pages, as NumPy
// does. A sweep over a map then misses the TLB far less. It is only advice, so
// the range may take in the buffer's neighbours, and a refusal does no harm.
func preferHugePages[T float32 | int32](buffer []T) {
	const large, huge = 256 << 10, 2 << 20 // bytes
	if size := 4 * uintptr(len(buffer)); size >= large {
		first := uintptr(unsafe.Pointer(&buffer[0]))
		from, to := first&^(huge-1), (first+size+huge-1)&^(huge-1)
		_, _, _ = unix.Syscall(unix.SYS_MADVISE, from, to-from, unix.MADV_HUGEPAGE)
	}
}

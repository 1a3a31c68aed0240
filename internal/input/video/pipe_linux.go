package video

import (
	"os"

	"golang.org/x/sys/unix"
)

// framePipe returns the two ends of a channel for frames. It is a pair of sockets, which
// Linux fills in larger pieces than a pipe, so that a frame crosses it in half the time.
func framePipe() (out, in *os.File, err error) {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	// Both only save time. The second lets Go's scheduler do the waiting.
	_ = unix.SetsockoptInt(ends[1], unix.SOL_SOCKET, unix.SO_SNDBUF, pipeBytes/2) // Linux doubles it.
	_ = unix.SetNonblock(ends[0], true)
	return os.NewFile(uintptr(ends[0]), "frames"), os.NewFile(uintptr(ends[1]), "frames"), nil
}

// pipeBytes is the most that may wait in the channel.
const pipeBytes = 1 << 20

//go:build !linux

package video

import "os"

func framePipe() (out, in *os.File, err error) { return os.Pipe() }

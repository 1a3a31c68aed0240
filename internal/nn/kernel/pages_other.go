//go:build !linux

package kernel

func preferHugePages[T float32 | int32]([]T) {}

//go:build !linux

package headroom

func capped() bool      { return false }
func canMap(int64) bool { return true }

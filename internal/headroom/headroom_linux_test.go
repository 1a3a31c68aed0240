package headroom

import (
	"fmt"
	"os"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/kenyon/kenyon/internal/testkit"
)

func TestOnlyWhatFitsUnderTheCapPasses(t *testing.T) {
	var old unix.Rlimit
	if err := unix.Getrlimit(unix.RLIMIT_AS, &old); err != nil || capped() {
		t.Skip("needs a process without a cap")
	}
	if err := Check(1 << 40); err != nil {
		t.Errorf("without a cap: %v", err)
	}
	var pages uint64
	if _, err := fmt.Sscan(string(testkit.Read(t, "/proc/self/statm")), &pages); err != nil {
		t.Fatal(err)
	}
	limit := unix.Rlimit{Cur: pages*uint64(os.Getpagesize()) + 1<<30, Max: old.Max}
	if err := unix.Setrlimit(unix.RLIMIT_AS, &limit); err != nil || !capped() {
		t.Skip("needs to set a cap, which an emulator ignores")
	}
	defer func() { _ = unix.Setrlimit(unix.RLIMIT_AS, &old) }()
	if fits, exceeds := Check(1<<28), Check(1<<31); fits != nil || exceeds == nil {
		t.Errorf("a quarter of the room gave %v, and twice the room %v", fits, exceeds)
	}
}

package main

import (
	"bytes"
	"context"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kenyon/kenyon/internal/dev/testkit"
)

func TestAStreamThatStopsKeepsItsCodesUnderAnotherName(t *testing.T) {
	frame := append([]byte("P6 16 16 255\n"), make([]byte, 16*16*3)...)
	// stopped encodes a stream that must end with status, and returns what was saved of it.
	stopped := func(ctx context.Context, stream io.Reader, name string, status int) []byte {
		output := testkit.Write(t, filepath.Join(t.TempDir(), name), []byte("old"))
		got := execute(ctx, stream, encodeSmall(annFixture, "--threads", "1", "-o", output, "-")...)
		kept, _ := filepath.Glob(filepath.Join(filepath.Dir(output), "codes.partial-*"+filepath.Ext(name)))
		if got.status != status || len(kept) != 1 || !strings.Contains(got.stderr, filepath.Base(kept[0])) {
			t.Fatalf("got %+v, and the files %q", got, kept)
		}
		if string(testkit.Read(t, output)) != "old" {
			t.Error("the earlier output was replaced")
		}
		return testkit.Read(t, kept[0])
	}

	whole := filepath.Join(t.TempDir(), "whole.npy")
	execute(t.Context(), bytes.NewReader(bytes.Repeat(frame, 3)), encodeSmall(annFixture, "-o", whole, "-")...)
	cutOff := bytes.NewReader(append(bytes.Repeat(frame, 3), frame[:100]...))
	if !bytes.Equal(stopped(t.Context(), cutOff, "codes.npy", statusFailed), testkit.Read(t, whole)) {
		t.Error("what was kept is not the codes of the three whole frames")
	}

	ctx, stdin := interruptedCamera(t)
	if kept := stopped(ctx, stdin, "codes.npz", statusInterrupted); !bytes.Contains(kept, []byte("codes.npy")) {
		t.Error("what was kept after an interruption has no codes")
	}
}

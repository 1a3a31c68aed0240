package main

import (
	"context"
	"io"
	"strings"
	"testing"
)

// outcome is what one run of the program did.
type outcome struct {
	stdout, stderr string
	status         int
}

// execute runs the program in this process. stdin may be nil.
func execute(ctx context.Context, stdin io.Reader, args ...string) outcome {
	if stdin == nil {
		stdin = strings.NewReader("")
	}
	var stdout, stderr strings.Builder
	status := run(ctx, args, stdin, &stdout, &stderr)
	return outcome{stdout.String(), stderr.String(), status}
}

// succeed runs the program, requires success, and returns its standard output.
func succeed(t *testing.T, args ...string) string {
	t.Helper()
	got := execute(t.Context(), nil, args...)
	if got.status != 0 {
		t.Fatalf("kenyon %s: status %d: %s", strings.Join(args, " "), got.status, got.stderr)
	}
	return got.stdout
}

// refuse runs the program and requires a failure, told in one line that
// contains want.
func refuse(t *testing.T, want string, args ...string) outcome {
	t.Helper()
	got := execute(t.Context(), nil, args...)
	if got.status == 0 || strings.Count(got.stderr, "\n") != 1 || !strings.Contains(got.stderr, want) {
		t.Errorf("kenyon %s: status %d and %q, want a one-line failure with %q", strings.Join(args, " "), got.status, got.stderr, want)
	}
	return got
}

//go:build unix

// Package command runs programs for the benchmarks, and measures them.
package command

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"
)

// Usage is what a command took. Linux counts the caller's memory into Bytes, so
// measure before loading anything large.
type Usage struct {
	Wall, Processor time.Duration
	Bytes           int64 // resident, at the peak
}

// Megabytes returns the peak for a table.
func (u Usage) Megabytes() string { return fmt.Sprintf("%d MB", u.Bytes/1e6) }

// Command is a program, with what it is given besides arguments.
type Command struct {
	Program string
	Env     []string // added to ours
	Input   string
}

// Run returns the program's output.
func (c Command) Run(args ...string) ([]byte, Usage, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(context.Background(), c.Program, args...)
	cmd.Env, cmd.Stdin, cmd.Stderr = append(os.Environ(), c.Env...), strings.NewReader(c.Input), &stderr
	began := time.Now()
	out, err := cmd.Output()
	if err != nil {
		return nil, Usage{}, fmt.Errorf("%s: %w: %s", filepath.Base(c.Program), err, bytes.TrimSpace(stderr.Bytes()))
	}
	ended := cmd.ProcessState
	u := Usage{time.Since(began), ended.UserTime() + ended.SystemTime(), int64(ended.SysUsage().(*syscall.Rusage).Maxrss)} //nolint:unconvert // 32 bits on some systems
	if runtime.GOOS != "darwin" {
		u.Bytes *= 1024
	}
	return out, u, nil
}

// BuildKenyon builds the command into a folder.
func BuildKenyon(dir string) (Command, error) {
	kenyon := Command{Program: filepath.Join(dir, "kenyon")}
	_, _, err := Command{Program: "go", Env: []string{"CGO_ENABLED=0"}}.Run("build", "-o", kenyon.Program, "github.com/kenyon/kenyon/cmd/kenyon")
	return kenyon, err
}

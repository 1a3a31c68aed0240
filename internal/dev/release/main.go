// Release builds the command for every supported system, as archives with checksums.
//
//	go run ./internal/dev/release [-o dist] [-targets linux/arm64,...] v1.0.0
//
// Run it at the root of the repository. One commit and one version of Go give
// the same bytes on any machine.
package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

const (
	command    = "./cmd/kenyon"
	allTargets = "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64,windows/arm64"
)

// manual is what goes with the program, where it is in the repository.
var manual = []string{"LICENSE", "README.md", "docs", "models/README.md", "examples"}

func main() {
	log.SetFlags(0)
	out := flag.String("o", "dist", "the folder to write")
	targets := flag.String("targets", allTargets, "systems and processors")
	flag.Parse()
	if flag.NArg() != 1 || !regexp.MustCompile(`^v\d+\.\d+\.\d+(-[\w.]+)?$`).MatchString(flag.Arg(0)) {
		log.Fatal("usage: go run ./internal/dev/release [-o FOLDER] [-targets OS/ARCH,...] v1.2.3")
	}
	if err := release(*out, flag.Arg(0), strings.Split(*targets, ",")); err != nil {
		log.Fatal(err)
	}
}

// release writes SHA256SUMS last, so a folder without one is not a release.
func release(out, version string, targets []string) error {
	shared, err := readAll(os.DirFS("."), manual)
	if err != nil {
		return err
	}
	sumsPath := filepath.Join(out, "SHA256SUMS")
	if err := errors.Join(os.MkdirAll(out, 0o777), os.RemoveAll(sumsPath)); err != nil {
		return err
	}
	var sums []byte
	for _, name := range targets {
		var t target
		t.system, t.processor, _ = strings.Cut(name, "/")
		own, err := t.build(version)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		folder, extension, pack := fmt.Sprintf("kenyon-%s-%s-%s", version, t.system, t.processor), ".tar.gz", packTar
		if t.system == "windows" {
			extension, pack = ".zip", packZip
		}
		var archive bytes.Buffer
		if err := pack(&archive, folder, append(own, shared...)); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(out, folder+extension), archive.Bytes(), 0o666); err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive.Bytes()), folder+extension)
		log.Printf("%s, %.1f MB", filepath.Join(out, folder+extension), float64(archive.Len())/1e6)
	}
	return os.WriteFile(sumsPath, sums, 0o666)
}

type target struct{ system, processor string }

// goTool runs go for the target, at the baseline of its processor whatever the environment says.
func (t target) goTool(args ...string) (string, error) {
	cmd := exec.CommandContext(context.Background(), "go", args...)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+t.system, "GOARCH="+t.processor, "GOAMD64=v1", "GOARM64=v8.0")
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	return strings.TrimSpace(string(out)), err
}

// build returns the program, and the licences of what is linked into it.
func (t target) build(version string) ([]file, error) {
	dir, err := os.MkdirTemp("", "kenyon-release")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if _, err := t.goTool("build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w -X main.version="+version, "-o", dir, command); err != nil {
		return nil, err
	}
	program, err := readAll(os.DirFS(dir), []string{"."})
	if err != nil {
		return nil, err
	}
	program[0].mode = 0o755
	licences, err := t.licences()
	return append(program, licences...), err
}

func (t target) licences() (files []file, err error) {
	const format = `{{if .Standard}}go {{.Root}}{{else if not .Module.Main}}{{.Module.Path}} {{.Module.Dir}}{{end}}`
	list, err := t.goTool("list", "-deps", "-f", format, command)
	if err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	for line := range strings.Lines(list) {
		module, dir, _ := strings.Cut(strings.TrimSpace(line), " ")
		if seen[module] {
			continue
		}
		seen[module] = true
		var names []string
		for _, pattern := range []string{"*LICEN[SC]E*", "COPYING*"} {
			matches, _ := fs.Glob(os.DirFS(dir), pattern) // fails only on a bad pattern
			names = append(names, matches...)
		}
		found, err := readAll(os.DirFS(dir), names)
		if err != nil || len(found) == 0 {
			return nil, errors.Join(fmt.Errorf("cannot read a licence of %s in %s", module, dir), err)
		}
		for _, f := range found {
			f.name = "licences/" + module + "/" + f.name
			files = append(files, f)
		}
	}
	return files, nil
}

package experiment

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/kenyon/kenyon/internal/dev/testkit"
	"github.com/kenyon/kenyon/internal/encode"
	"github.com/kenyon/kenyon/internal/model/modelfile"
	"github.com/kenyon/kenyon/internal/nn/kernel"
)

// counted runs classify on more images than the cache keeps in one entry, and
// counts those it encodes. It is interrupted at the image numbered stop.
func counted(t *testing.T, folder, cache string, seed uint64, stop int) (accuracies []float64, encoded int, err error) {
	model, err := modelfile.Open(testkit.Fixture("ann.safetensors"))
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s := Setup{Models: []*modelfile.Model{model}, Options: encode.Options{Width: 8, Height: 8, Scan: 2, Seed: seed, Threads: 1}, Cache: cache}
	s.Progress = func(task string, done, _ int) {
		if strings.Contains(task, "encoding") {
			if encoded++; done == stop {
				cancel()
			}
		}
	}
	p := DefaultProbing()
	p.Repeats = 2
	r, err := Classify(ctx, s, folder, p)
	if err != nil {
		return nil, encoded, err
	}
	return r.Accuracies, encoded, nil
}

func TestAnInterruptedRunResumesToTheSameResult(t *testing.T) {
	const images, never = 72, -1
	folder, cache := filepath.Join(t.TempDir(), "route"), t.TempDir()
	if err := os.CopyFS(folder, os.DirFS(filepath.Join(testkit.Root(), "examples", "route"))); err != nil {
		t.Fatal(err)
	}
	want, _, _ := counted(t, folder, "", 0, never)
	if _, _, err := counted(t, folder, cache, 0, piece+2); !errors.Is(err, context.Canceled) {
		t.Fatalf("interrupting: %v", err)
	}
	check := func(what string, wantEncoded int) {
		t.Helper()
		if got, encoded, err := counted(t, folder, cache, 0, never); err != nil || encoded != wantEncoded || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %v after encoding %d images, %v; want %v after %d", what, got, encoded, err, want, wantEncoded)
		}
	}
	check("resumed", images-piece)
	check("repeated", 0)

	entries, _ := filepath.Glob(filepath.Join(cache, "*"))
	for _, entry := range entries {
		data := testkit.Read(t, entry)
		data[len(data)-1]++
		testkit.Write(t, entry, data)
	}
	check("damaged", images)

	if _, encoded, _ := counted(t, folder, cache, 1, never); encoded != images {
		t.Errorf("another seed encoded %d images", encoded)
	}
	testkit.Write(t, filepath.Join(folder, "day", "01.jpg"), testkit.Read(t, testkit.Fixture("pictures/clean.png")))
	if _, encoded, _ := counted(t, folder, cache, 0, never); encoded != piece {
		t.Errorf("a changed file had %d images encoded, want %d", encoded, piece)
	}
}

func TestRunsWithMoreScansAndFewerShareThem(t *testing.T) {
	model, err := modelfile.Open(testkit.Fixture("ann.safetensors"))
	if err != nil {
		t.Fatal(err)
	}
	for _, adapt := range []bool{false, true} {
		folder := t.TempDir()
		for _, scans := range []int{2, 4, 1} {
			var means [2]float64
			encoded := 0
			for i, cache := range []string{"", folder} {
				s := Setup{Models: []*modelfile.Model{model}, Options: encode.Options{Width: 4, Height: 4, Scan: 2, Adapt: adapt}, Cache: cache}
				s.Progress = func(string, int, int) { encoded += i }
				r, err := Compare(t.Context(), s, filepath.Join(testkit.Root(), "examples", "flowers"), Sampling{Scans: scans, Repeats: 1})
				if err != nil {
					t.Fatal(err)
				}
				means[i] = r.Within
			}
			if means[0] != means[1] || (encoded == 0) != (scans == 1 && !adapt) {
				t.Errorf("%d scans, adapt %v: %v without the cache and with it, after encoding %d images", scans, adapt, means, encoded)
			}
		}
	}
}

// The test runs itself as another build, and on another tier.
func TestTheCacheKeepsBuildsAndTiersApart(t *testing.T) {
	if folder := os.Getenv("KENYON_TEST_CACHE"); folder != "" {
		stored, err := remember(cache(folder), "key", func() (string, error) { return os.Getenv("KENYON_TEST_VALUE"), nil })
		fmt.Println(stored, kernel.Tier(), err)
		return
	}
	folder := t.TempDir()
	run := func(program, value string, env ...string) []string {
		child := exec.CommandContext(t.Context(), program, "-test.run", t.Name())
		child.Env = append(append(os.Environ(), env...), "KENYON_TEST_CACHE="+folder, "KENYON_TEST_VALUE="+value)
		out, err := child.Output()
		if err != nil {
			t.Fatal(err)
		}
		return strings.Fields(string(out))
	}
	this, other := os.Args[0], filepath.Join(t.TempDir(), "other.exe")
	if err := os.WriteFile(other, append(testkit.Read(t, this), 0), 0o700); err != nil {
		t.Fatal(err)
	}
	first := run(this, "first")
	if again := run(this, "again"); again[0] != "first" {
		t.Errorf("the same program got %q", again)
	}
	if got := run(this, "plain", "GODEBUG=cpu.all=off"); got[1] != first[1] && got[0] != "plain" {
		t.Errorf("another tier got %q", got)
	}
	if runtime.GOOS == "linux" { // elsewhere a changed program may be refused
		if got := run(other, "other"); got[0] != "other" {
			t.Errorf("another build got %q", got)
		}
	}
}

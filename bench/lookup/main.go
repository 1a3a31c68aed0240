// Lookup times this build against an earlier release on large maps, as whole
// commands, and prints a Markdown table.
//
//	go run ./bench/lookup -release OLD -kenyon NEW [-places 100000,1000000] STORED QUERIES OTHERS
//
// The three folders are walks along one route, with equal numbers of frames. A map
// is the frames of STORED amid places spliced from those of OTHERS, so that cells are
// as unevenly used as in real codes and many places resemble a query a little.
// A million places take 6.3 GB of disk, and the release 4 GB of memory.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kenyon/kenyon/bench/internal/codes"
	"github.com/kenyon/kenyon/memory"
)

const tolerance = 3 // frames

func main() {
	release := flag.String("release", "", "the command of a release that writes version 1")
	ours := flag.String("kenyon", "kenyon", "this build's command")
	sizes := flag.String("places", "100000,1000000", "numbers of stored places")
	if flag.Parse(); flag.NArg() != 3 || *release == "" {
		log.Fatal("usage: lookup -release OLD [flags] STORED QUERIES OTHERS")
	}
	folder := codes.Must(os.MkdirTemp("", "lookup"))
	defer os.RemoveAll(folder)
	maps := newMaps(flag.Arg(0), flag.Arg(2))
	old, current := program{*release, filepath.Join(folder, "old.kmem")}, program{*ours, filepath.Join(folder, "new.kmem")}

	fmt.Println("| Places | | One `recall` | Adding one place | A further lookup | Recall@1 | Bytes a place |\n|--:|---|--:|--:|--:|--:|--:|")
	for size := range strings.SplitSeq(*sizes, ",") {
		places := codes.Must(strconv.Atoi(size))
		maps.write(places, old.memory, current.memory)
		a, b := old.measure(flag.Arg(1), places), current.measure(flag.Arg(1), places)
		for i, m := range []measured{a, b} {
			fmt.Printf("| %d | %s | %.2f s | %.2f s | %.1f ms | %.1f%% | %.0f |\n",
				places, []string{"Version 1", "Version 2"}[i], m.recall, m.add, 1e3*m.lookup, 100*m.right, m.bytes)
		}
		fmt.Printf("| | Ratio | %.1f× | %.1f× | %.1f× | %.3f | %.2f |\n", a.recall/b.recall, a.add/b.add, a.lookup/b.lookup, b.right/a.right, b.bytes/a.bytes)
	}
}

type program struct{ command, memory string }

type measured struct{ recall, add, lookup, right, bytes float64 }

// run returns the seconds that a command took on one thread, and what it printed.
func (p program) run(args ...string) (float64, []byte) {
	cmd := exec.CommandContext(context.Background(), p.command, append(args, "--threads", "1")...)
	cmd.Stderr = os.Stderr
	start := time.Now()
	out := codes.Must(cmd.Output())
	return time.Since(start).Seconds(), out
}

func (p program) median(rounds int, args ...string) float64 {
	seconds := make([]float64, rounds)
	for i := range seconds {
		seconds[i], _ = p.run(args...)
	}
	slices.Sort(seconds)
	return seconds[rounds/2]
}

func (p program) measure(queries string, places int) (m measured) {
	frames, rounds := codes.Must(filepath.Glob(filepath.Join(queries, "*"))), 3
	if places >= 500_000 {
		rounds = 1
	}
	m.bytes = float64(codes.Must(os.Stat(p.memory)).Size()) / float64(places)
	recall := []string{"recall", "--memory", p.memory, "--json", "--top", "1"}
	m.recall = p.median(rounds, append(recall, frames[0])...)

	// The walk is asked several times over, or the opening's noise would swamp the lookups.
	const laps = 3
	walk := slices.Repeat([]string{queries}, laps)
	all, lines := p.run(append(recall, walk...)...)
	discard := filepath.Join(filepath.Dir(p.memory), "codes.jsonl")
	encoding := p.median(1, append([]string{"encode", "-o", discard}, walk...)...) - p.median(1, "encode", "-o", discard, frames[0])
	m.lookup = (all - m.recall - encoding) / float64(laps*len(frames)-1)
	for i, line := range slices.Collect(bytes.Lines(lines))[:len(frames)] {
		var answer struct{ Places []memory.Place }
		codes.Check(json.Unmarshal(line, &answer))
		if at, err := strconv.Atoi(answer.Places[0].Name); err == nil && max(at-i, i-at) <= tolerance {
			m.right += 1 / float64(len(frames))
		}
	}
	m.add = p.median(rounds, "learn", "--memory", p.memory, "--places", frames[0])
	return m
}

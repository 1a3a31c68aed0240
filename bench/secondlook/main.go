//go:build linux || darwin

// Secondlook times the search for mutual nearest positions beside OpenCV's BFMatcher, on the same bits
// and one core, and prints a Markdown table.
//
//	go run ./bench/secondlook [-python PYTHON] [-model M] WALK
//
// WALK is a folder of frames. Each time is the processor's, and the median of several rounds.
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
	"runtime"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/kenyon/kenyon"
	"github.com/kenyon/kenyon/bench/internal/codes"
	"github.com/kenyon/kenyon/internal/nn/kernel"
)

const (
	rounds = 5
	others = 40 // views that one is matched with
)

var ctx = context.Background()

func main() {
	python := flag.String("python", "python3", "a Python with OpenCV")
	name := flag.String("model", "scout", "a built-in model or a model file")
	if flag.Parse(); flag.NArg() != 1 {
		log.Fatal("usage: secondlook [flags] WALK")
	}
	views := codes.Walk(codes.Must(kenyon.Open(*name)), flag.Arg(0))
	runtime.GOMAXPROCS(1)
	fmt.Printf("`%s`, kernel tier `%s`\n\n", *name, kenyon.IntegerTier())
	compareMatchers(*python, views[:min(1+others, len(views))])
}

func processorSeconds() float64 {
	var now unix.Timespec
	codes.Check(unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &now))
	return float64(now.Nano()) / 1e9
}

// timeEach returns the seconds that one of n tasks takes.
func timeEach(n int, do func(task int)) float64 {
	var seconds [rounds]float64
	for round := range seconds {
		start := processorSeconds()
		for task := range n {
			do(task)
		}
		seconds[round] = (processorSeconds() - start) / float64(n)
	}
	slices.Sort(seconds[:])
	return seconds[rounds/2]
}

// opencv reads views as JSON, and prints the seconds that matching the first with another takes, and the pairs.
const opencv = `
import json, sys, time, timeit, cv2, numpy as np
cv2.setNumThreads(1)
query, *others = np.array(json.load(sys.stdin), np.uint8)
match = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match
seconds = timeit.repeat(lambda: [match(query, other) for other in others], timer=time.process_time, number=1, repeat=5)
pairs = [[(m.queryIdx, m.trainIdx) for m in match(query, other)] for other in others]
print(json.dumps({"seconds": np.median(seconds) / len(others), "pairs": pairs}))
`

func compareMatchers(python string, views []kenyon.Code) {
	var bits [][]kernel.BitString
	for _, view := range views {
		bits = append(bits, view.Local.Positions)
	}
	var theirs struct {
		Seconds float64
		Pairs   [][][2]int
	}
	cmd := exec.CommandContext(ctx, python, "-c", opencv)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(codes.Must(json.Marshal(bits))), os.Stderr
	codes.Check(json.Unmarshal(codes.Must(cmd.Output()), &theirs))

	var search kernel.Nearest
	n, references := len(bits[0]), bits[1:]
	nearest, distances, least := make([]int32, n), make([]byte, n), make([]byte, n)
	search.SetQueries(bits[0])
	for i, pairs := range theirs.Pairs {
		search.Find(nearest, distances, least, references[i])
		for _, pair := range pairs {
			if int(nearest[pair[0]]) != pair[1] || distances[pair[0]] != least[pair[1]] {
				log.Fatalf("OpenCV pairs the positions %v of views 0 and %d, and Kenyon does not", pair, i+1)
			}
		}
	}
	ours := timeEach(len(references), func(i int) { search.Find(nearest, distances, least, references[i]) })
	var matcher kenyon.Matcher
	matcher.SetQuery(views[0].Local, nil)
	scored := timeEach(len(references), func(i int) { matcher.Score(views[1+i].Local) })
	fmt.Printf("| Two views of %d positions | Time | Against OpenCV |\n|---|--:|--:|\n| `BFMatcher` with a cross-check | %.0f µs | |\n", n, 1e6*theirs.Seconds)
	fmt.Printf("| Kenyon's mutual nearest positions | %.1f µs | %.0f× |\n", 1e6*ours, theirs.Seconds/ours)
	fmt.Printf("| The same, with the neighbours' support and the score | %.1f µs | %.0f× |\n", 1e6*scored, theirs.Seconds/scored)
}

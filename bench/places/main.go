// Places prints a Markdown table of Recall@1 on five real routes, for single frames: by the
// Kenyon code alone, and with the second look.
//
//	go run ./bench/places [flags] DATA MODEL...
//
// DATA is the folder that holds the routes, which docs/models/results.md lists. A MODEL is a built-in
// model, a model file, or one of the peers orb and dinov2. They need a Python with OpenCV,
// PyTorch and transformers, and take minutes, so their answers are kept for the next run.
//
// With -time, it adds the time from a query's pixels to its answer on one core, on the first route.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kenyon/kenyon"
	"github.com/kenyon/kenyon/bench/internal/codes"
	"github.com/kenyon/kenyon/internal/input/eye"
)

// A method answers every query of a trial in one or more ways, each a row of the table.
type method interface {
	rows() []string
	answer(t trial) []outcome
}

// outcome is one row's answers to a trial.
type outcome struct {
	Answers []int     // a reference for each query
	Bytes   float64   // that one place takes to store
	Seconds []float64 // for each query that is timed
}

func main() {
	names := flag.String("routes", "gardens-point,stromovka,campus,railway,landmarks", "the `routes` to run")
	every := flag.Int("every", 1, "ask one query in `N`")
	size := flag.String("size", "", "resize images to `WxH` (default the model's)")
	timed := flag.Bool("time", false, "time the first route's queries, which needs an idle machine")
	python := flag.String("python", "python3", "the `program` that runs the peers")
	cache := flag.String("cache", filepath.Join(codes.Must(os.UserCacheDir()), "kenyon-peers"), "the `folder` that keeps the peers' answers")
	var options kenyon.Options
	flag.IntVar(&options.Threads, "threads", 0, "encode on `N` cores (default all)")
	if flag.Parse(); flag.NArg() < 2 || *every < 1 {
		log.Fatal("usage: places [flags] DATA MODEL...")
	}
	if *size != "" {
		var err error
		options.Width, options.Height, err = eye.ParseSize(*size)
		codes.Check(err)
	}
	var trials []trial
	for name := range strings.SplitSeq(*names, ",") {
		i := slices.IndexFunc(fiveRoutes, func(r route) bool { return r.name == name })
		if i < 0 {
			log.Fatalf("there is no route %q", name)
		}
		trials = append(trials, fiveRoutes[i].open(flag.Arg(0), *every))
	}
	headings := append(strings.Split(*names, ","), "Mean", "Bytes a place")
	if *timed {
		trials[0].timed, headings = min(40, len(trials[0].queries)), append(headings, "Time a frame")
	}
	fmt.Printf("| | %s |\n|---|%s\n", strings.Join(headings, " | "), strings.Repeat("--:|", len(headings)))
	for _, name := range flag.Args()[1:] {
		if peerRows[name] != nil {
			printRows(peer{name, *python, *cache}, trials)
		} else {
			printRows(model{name, options}, trials)
		}
	}
}

func printRows(m method, trials []trial) {
	var outcomes [][]outcome
	for _, t := range trials {
		outcomes = append(outcomes, m.answer(t))
	}
	for row, name := range m.rows() {
		var recalls, bytes float64
		fmt.Printf("| %s |", name)
		for i, t := range trials {
			recall := t.recall(outcomes[i][row].Answers)
			recalls, bytes = recalls+recall, bytes+outcomes[i][row].Bytes
			fmt.Printf(" %.1f |", recall)
		}
		fmt.Printf(" %.1f | %.0f |", recalls/float64(len(trials)), bytes/float64(len(trials)))
		if seconds := slices.Sorted(slices.Values(outcomes[0][row].Seconds)); len(seconds) > 0 {
			fmt.Printf(" %.1f ms |", 1000*seconds[len(seconds)/2])
		}
		fmt.Println()
	}
}

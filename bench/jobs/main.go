//go:build unix

// Jobs times Kenyon's commands and libraries on whole jobs, and prints the Markdown table of
// docs/models/performance.md. Run it on an idle machine, from the root of a clone:
//
//	go run ./bench/jobs [-python PYTHON] [-release KENYON] [-only REGEXP] PHOTOGRAPHS
//
// PHOTOGRAPHS has at least 1,000 pictures in a folder for each class, and most inputs are made from them.
// Each job runs on an input and on a tenth of it, beside a peer or the least work that it needs.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"runtime"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/kenyon/kenyon/bench/internal/codes"
	"github.com/kenyon/kenyon/internal/nn/kernel"
)

func main() {
	var s shell
	python := flag.String("python", "python3", "a Python with NumPy, SciPy, Pillow, scikit-learn and nir")
	release := flag.String("release", "", "the `kenyon` of an earlier release, which condition is set against")
	only := flag.String("only", "", "measure the jobs whose names match this `regexp`")
	flag.BoolVar(&s.processorTime, "cpu", false, "give the processor's time, which other programs disturb less than the clock's")
	flag.StringVar(&s.folder, "keep", "", "keep the inputs in this `folder`, and use those that are there")
	flag.Parse()
	log.SetFlags(0)
	if flag.NArg() != 1 {
		log.Fatal("usage: jobs [flags] PHOTOGRAPHS")
	}
	codes.Check(run(&s, flag.Arg(0), *python, *release, codes.Must(regexp.Compile(*only))))
}

// run goes on past a job that fails, so that a long run is not lost.
func run(s *shell, photographs, python, release string, only *regexp.Regexp) (err error) {
	if s.folder == "" {
		if s.folder, err = os.MkdirTemp("", "kenyon-jobs"); err != nil {
			return err
		}
		defer os.RemoveAll(s.folder)
	}
	if err := s.start(photographs, python, release); err != nil {
		return err
	}
	fmt.Printf("%s/%s, %d cores, %s kernels, %s.\n\n", runtime.GOOS, runtime.GOARCH, runtime.GOMAXPROCS(0), kernel.IntegerTier(), runtime.Version())
	fmt.Println("| Job | Input | Time | Peak memory | Set against | Ratio | A tenth of the input |\n|---|---|--:|--:|---|--:|--:|")
	var failed []string
	for _, j := range jobs {
		if !only.MatchString(j.name) {
			continue
		}
		if release == "" && strings.Contains(j.against.line, "$RELEASE") {
			j.against = reference{}
		}
		if err := j.printRow(s); err != nil {
			log.Printf("%s: %v", j.name, err)
			failed = append(failed, j.name)
		}
	}
	if failed != nil {
		return fmt.Errorf("these jobs failed: %s", strings.Join(failed, "; "))
	}
	return nil
}

func (j job) printRow(s *shell) error {
	input, tenth, ratio, against := j.input, "", "", ""
	if j.size > 0 {
		small, other, err := j.measure(s, j.size/10)
		if err != nil {
			return err
		}
		if input, tenth = message.NewPrinter(language.English).Sprintf(j.input, j.size), small.duration(); other.seconds > 0 {
			tenth += fmt.Sprintf(" (%.2f)", small.seconds/other.seconds)
		}
	}
	large, other, err := j.measure(s, j.size)
	if err != nil {
		return err
	}
	if other.seconds > 0 {
		against, ratio = fmt.Sprintf("%s: %s, %s", j.against.name, other.duration(), other.Megabytes()), fmt.Sprintf("%.2f", large.seconds/other.seconds)
	}
	fmt.Printf("| %s | %s | %s | %s | %s | %s | %s |\n", j.name, input, large.duration(), large.Megabytes(), against, ratio, tenth)
	return nil
}

// measure runs the job, and what it is set against if there is such a thing, on an input of some size.
func (j job) measure(s *shell, size int) (own, other cost, err error) {
	if own, err = s.measure(j.line, size); err == nil && j.against.line != "" {
		other, err = s.measure(j.against.line, size)
	}
	return own, other, err
}

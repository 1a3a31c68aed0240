//go:build unix

// Library does the jobs of bench/jobs that call Go, and prints how long the calls took.
// c/library.c and python/library.py do the first kind in the same way.
//
//	library batch|encode|code-only|recall|map|steer PIXELS WIDTH HEIGHT [MEMORY]
//	library decode PHOTOGRAPHS
//	library probe CODES.jsonl
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"image"
	"image/jpeg"
	"io"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/kenyon/kenyon"
	"github.com/kenyon/kenyon/bench/internal/codes"
	"github.com/kenyon/kenyon/internal/eval/measure"
	"github.com/kenyon/kenyon/internal/sys/parallel"
	"github.com/kenyon/kenyon/memory"
)

var ctx = context.Background()

func main() {
	var watch stopwatch
	switch args := os.Args[1:]; {
	case len(args) == 2 && args[0] == "decode":
		decode(&watch, args[1])
	case len(args) == 2 && args[0] == "probe":
		probe(&watch, args[1])
	case len(args) >= 4:
		file, size := codes.Must(os.Open(args[1])), image.Pt(codes.Must(strconv.Atoi(args[2])), codes.Must(strconv.Atoi(args[3])))
		if args[0] == "batch" {
			encodeBatch(&watch, file, size)
		} else {
			eachFrame(&watch, file, size, frameJob(args[0], args[len(args)-1]))
		}
	default:
		log.Fatal("usage: library JOB INPUT...")
	}
	fmt.Println("timed", watch.clock.Seconds(), watch.processor.Seconds())
}

// A stopwatch adds up the time of some calls.
type stopwatch struct{ clock, processor time.Duration }

func (s *stopwatch) time(call func()) {
	began, used := time.Now(), processorTime()
	call()
	s.clock, s.processor = s.clock+time.Since(began), s.processor+processorTime()-used
}

func processorTime() time.Duration {
	var usage syscall.Rusage
	codes.Check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// read fills a frame with the next RGB pixels of a file, and reports whether there were any.
func read(file io.Reader, frame *image.RGBA) bool {
	rgb := frame.Pix[len(frame.Pix)/4:] // Each pixel is then moved to an earlier place.
	if _, err := io.ReadFull(file, rgb); err != nil {
		return false
	}
	for i := range len(rgb) / 3 {
		copy(frame.Pix[4*i:], rgb[3*i:][:3])
		frame.Pix[4*i+3] = 0xff
	}
	return true
}

func encodeBatch(watch *stopwatch, file io.Reader, size image.Point) {
	var images []image.Image
	for frame := image.NewRGBA(image.Rectangle{Max: size}); read(file, frame); frame = image.NewRGBA(frame.Rect) {
		images = append(images, frame)
	}
	encoder := codes.Must(codes.Must(kenyon.Open("forager")).NewEncoder(kenyon.Options{}))
	watch.time(func() { codes.Must(encoder.EncodeBatch(ctx, images)) })
}

func eachFrame(watch *stopwatch, file io.Reader, size image.Point, job func(image.Image)) {
	for frame := image.NewRGBA(image.Rectangle{Max: size}); read(file, frame); {
		watch.time(func() { job(frame) })
	}
}

// frameJob returns what a robot's program does with each frame.
func frameJob(name, memoryPath string) func(image.Image) {
	model := codes.Must(kenyon.Open("ranger"))
	encoder := codes.Must(model.NewEncoder(kenyon.Options{CodeOnly: name == "code-only"}))
	encode := func(frame image.Image) kenyon.Code { return codes.Must(encoder.Encode(ctx, frame)) }
	switch name {
	case "recall":
		walk := codes.Must(codes.Must(memory.Load(memoryPath)).NewWalk(1))
		return func(frame image.Image) { codes.Must(walk.Recall(encode(frame), 1)) }
	case "map":
		empty := codes.Must(memory.New(codes.Must(memory.SourceOf(model, kenyon.Options{}))))
		mapper := codes.Must(empty.NewMapper(memory.MapOptions{}))
		return func(frame image.Image) { codes.Must(mapper.Add(memory.Frame{Code: encode(frame)}, 1)) }
	case "steer":
		learned := codes.Must(memory.Load(memoryPath))
		pilot := codes.Must(codes.Must(model.NewEncoder(learned.Source().Options)).NewPilot(learned.Route()))
		return func(frame image.Image) { codes.Must(pilot.Steer(frame)) }
	}
	return func(frame image.Image) { encode(frame) }
}

// decode passes each photograph through the standard library's decoder, on every core.
func decode(watch *stopwatch, folder string) {
	paths := codes.Must(filepath.Glob(filepath.Join(folder, "*", "*")))
	watch.time(func() {
		codes.Check(parallel.For(ctx, len(paths), runtime.GOMAXPROCS(0), func(i, _ int) {
			file := codes.Must(os.Open(paths[i]))
			defer file.Close()
			codes.Must(jpeg.Decode(file))
		}))
	})
}

// probe fits the default probe of kenyon classify to a file of codes, whose classes are their images' folders.
func probe(watch *stopwatch, path string) {
	var all []kenyon.Code
	var labels []int
	var classes []string
	for lines := json.NewDecoder(codes.Must(os.Open(path))); lines.More(); {
		var row struct {
			Name string
			kenyon.Code
		}
		codes.Check(lines.Decode(&row))
		class := filepath.Dir(row.Name)
		if !slices.Contains(classes, class) {
			classes = append(classes, class)
		}
		all, labels = append(all, row.Code), append(labels, slices.Index(classes, class))
	}
	all = measure.Unit(all)
	watch.time(func() { codes.Must(measure.FitProbe(ctx, all, labels, len(classes), 20, runtime.GOMAXPROCS(0))) })
}

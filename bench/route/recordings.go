package main

import (
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"

	"github.com/kenyon/kenyon"
)

func filesOf(folder ...string) []string {
	return must(filepath.Glob(filepath.Join(append(folder, "*")...)))
}

// teach returns a pilot for the route that some files show.
func teach(encoder *kenyon.Encoder, fov float64, files []string) *kenyon.Pilot {
	pass := must(encoder.NewPass(nil, kenyon.PassOptions{FOV: fov}))
	for _, file := range files {
		must(0, pass.Add(must(kenyon.ReadImage(file))))
	}
	return must(encoder.NewPilot(must(new(kenyon.Route).With(pass))))
}

// replay returns a pilot's answers to every nth file, from a fresh start.
func replay(pilot *kenyon.Pilot, files []string, n int) (answers []kenyon.Steering) {
	pilot.Reset()
	for i := 0; i < len(files); i += n {
		answers = append(answers, must(pilot.Steer(must(kenyon.ReadImage(files[i])))))
	}
	return answers
}

// sussex replays a robot's panoramas at several speeds.
func sussex(encoder *kenyon.Encoder, folder string) {
	taught, repeat := filesOf(folder, "teach"), filesOf(folder, "repeat")
	pilot := teach(encoder, 360, taught)
	for _, n := range []int{1, 3, 6} {
		var largest float64
		for _, s := range replay(pilot, taught, n) {
			largest = max(largest, math.Abs(s.Turn))
		}
		fmt.Printf("Sussex against itself at %d views a frame: the largest turn is %.1f°.\n", n, largest)
	}
	slow, changed := replay(pilot, repeat, 1), 0
	for first := range 3 {
		for i, s := range replay(pilot, repeat[first:], 3) {
			if !s.Known || math.Abs(s.Turn-slow[first+3*i].Turn) > 10 {
				changed++
			}
		}
		fmt.Printf("Its repeat at three times the speed, from each frame up to %d: %d turns change by 10° or are unknown, of %d.\n",
			first, changed, (first+1)*len(repeat)/3)
	}
}

// halfTaught teaches the first 100 frames of one walk, and replays the first 200 of another, in
// which equal numbers are the same place.
func halfTaught(encoder *kenyon.Encoder, data string) {
	const taught, tolerance = 100, 5 // frames
	fmt.Println("| Taught, replayed | Known and right, of 100 | Known elsewhere on the route | Known beyond it, of 95 |\n|---|--:|--:|--:|")
	for _, walks := range [][3]string{
		{"campus", "day", "evening"}, {"railway", "summer", "winter"}, {"tunnels", "summer", "winter"},
		{"gardens-point", "day_left", "day_right"}, {"gardens-point", "day_left", "night_right"},
	} {
		pilot := teach(encoder, 60, filesOf(data, walks[0], walks[1])[:taught])
		var right, wrong, beyond int
		for i, s := range replay(pilot, filesOf(data, walks[0], walks[2])[:2*taught], 1) {
			switch {
			case !s.Known:
			case i >= taught+tolerance:
				beyond++
			case max(s.Index-i, i-s.Index) > tolerance:
				wrong++
			case i < taught:
				right++
			}
		}
		fmt.Printf("| %s: %s, %s | %d | %d | %d |\n", walks[0], walks[1], walks[2], right, wrong, beyond)
	}
}

// stromovka learns each summer view alone, and steers by its winter twin.
func stromovka(encoder *kenyon.Encoder, folder string) {
	const tolerance = 17.5 // pixels
	file := must(os.Open(filepath.Join(folder, "offsets.csv")))
	defer file.Close()
	pairs := must(csv.NewReader(file).ReadAll())[1:]
	right, known := 0, 0
	for _, pair := range pairs {
		pilot := teach(encoder, 60, []string{filepath.Join(folder, "summer", pair[0])})
		winter := must(kenyon.ReadImage(filepath.Join(folder, "winter", pair[0])))
		s := must(pilot.Steer(winter))
		if math.Abs(s.Shift*float64(winter.Bounds().Dx())-must(strconv.ParseFloat(pair[1], 64))) <= tolerance {
			right++
		}
		if s.Known {
			known++
		}
	}
	fmt.Printf("Stromovka: the shift is right for %d of %d pairs, and %d are known.\n", right, len(pairs), known)
}

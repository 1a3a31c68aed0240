// Known measures how well a memory closes loops, tells mapped places from others and
// follows real motion, and prints the Markdown tables of docs/reference/maps.md.
//
//	go run ./bench/known [-model M] [-corridor DIR] DATA
//
// DATA has a folder for each route, named as in the routes variable, and rtabmap-loop.
// A route that is missing is left out. DIR is one that bench/corridor drew.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"

	"github.com/kenyon/kenyon"
	"github.com/kenyon/kenyon/bench/internal/codes"
	"github.com/kenyon/kenyon/memory"
	"github.com/kenyon/kenyon/models"
)

// A route is two walks whose equal numbers are the same place.
type route struct {
	folder, firstWalk, secondWalk string
	tolerance                     int // frames by which a right answer may miss

	source        memory.Source
	first, second []kenyon.Code
}

var routes = []route{
	{folder: "gardens-point", firstWalk: "day_left", secondWalk: "night_right", tolerance: 4},
	{folder: "campus", firstWalk: "day", secondWalk: "evening", tolerance: 3},
	{folder: "railway", firstWalk: "summer", secondWalk: "winter", tolerance: 2},
	{folder: "tunnels", firstWalk: "summer", secondWalk: "winter", tolerance: 2},
}

// falseBeyond is the frames by which an answer must miss to be false, and not just imprecise.
const falseBeyond = 10

func main() {
	name := flag.String("model", models.DefaultForPlaces, "a built-in model or a model file")
	corridor := flag.String("corridor", "", "a drawn corridor")
	single := flag.Bool("single", false, "also ask for the half mapped routes one frame at a time")
	motion := flag.Bool("motion", false, "also ask for the second walks backwards, faster, with stops and out of order")
	if flag.Parse(); flag.NArg() != 1 {
		log.Fatal("usage: known [flags] DATA")
	}
	model := codes.Must(kenyon.Open(*name))
	source := codes.Must(memory.SourceOf(model, kenyon.Options{}))
	for i := range routes {
		routes[i].folder = filepath.Join(flag.Arg(0), routes[i].folder)
	}
	routes = append(routes, route{folder: *corridor, firstWalk: "first", secondWalk: "second", tolerance: 3})
	routes = slices.DeleteFunc(routes, func(r route) bool { return !exists(r.folder) })

	fmt.Println("| Route | Loops closed; false | Half mapped: places known; false | Right, of the answers with a confidence of 0.8 to 0.95 |\n|---|--:|--:|--:|")
	for i := range routes {
		r := &routes[i]
		r.source, r.first, r.second = source, codes.Walk(model, filepath.Join(r.folder, r.firstWalk)), codes.Walk(model, filepath.Join(r.folder, r.secondWalk))
		loops, sequence := r.loops(), r.halfMapped(10)
		fmt.Printf("| `%s` | %s | %s | %d of %d |\n", filepath.Base(r.folder), loops, sequence,
			loops.borderlineRight+sequence.borderlineRight, loops.borderline+sequence.borderline)
	}
	if room := filepath.Join(flag.Arg(0), "rtabmap-loop"); exists(room) {
		t := roomLoops(source, codes.Walk(model, filepath.Join(room, "frames")), filepath.Join(room, "truth.bmp"))
		fmt.Printf("| `rtabmap-loop` | %d of %d; %d | | %d of %d |\n", t.found, t.findable, t.wrong, t.borderlineRight, t.borderline)
	}
	if *single {
		fmt.Println("\n| Single frames | Half mapped: places known; false | Right, of the answers with a confidence of 0.8 to 0.95 |\n|---|--:|--:|")
		for _, r := range routes {
			t := r.halfMapped(1)
			fmt.Printf("| `%s` | %s | %d of %d |\n", filepath.Base(r.folder), t, t.borderlineRight, t.borderline)
		}
	}
	if *motion {
		printMotions(routes)
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// A tally counts the answers of one walk.
type tally struct {
	findable, found, wrong      int
	borderline, borderlineRight int // answers whose confidence is near 0.9
}

// add counts an answer. An answer may be neither right nor false.
func (t *tally) add(a memory.Answer, findable, right, isFalse bool) {
	t.findable += count(findable)
	t.found += count(a.Known && findable && right)
	t.wrong += count(a.Known && isFalse)
	if a.Confidence >= 0.8 && a.Confidence < 0.95 {
		t.borderline, t.borderlineRight = t.borderline+1, t.borderlineRight+count(right)
	}
}

func (t tally) String() string {
	return fmt.Sprintf("%.0f%%; %d", 100*float64(t.found)/float64(t.findable), t.wrong)
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

func apart(a, b int) int { return max(a-b, b-a) }

// loops maps the first walk and then the second, without saying where one ends.
func (r *route) loops() (t tally) {
	mapper := codes.Must(codes.Must(memory.New(r.source)).NewMapper(memory.MapOptions{}))
	for i, c := range slices.Concat(r.first, r.second) {
		v, miss := codes.Must(mapper.Add(memory.Frame{Code: c}, 1)), len(r.first)
		if len(v.Places) > 0 {
			miss = apart(v.Places[0].Index%len(r.first), i%len(r.first))
		}
		t.add(v.Answer, i >= len(r.first), miss <= r.tolerance, miss > falseBeyond)
	}
	return t
}

// learn returns a walk of so many frames in a memory of the first walk's first places.
func (r *route) learn(places, frames int) *memory.Walk {
	m := codes.Must(memory.New(r.source))
	for _, c := range r.first[:places] {
		codes.Check(m.LearnPlace("", c))
	}
	return codes.Must(m.NewWalk(frames))
}

// halfMapped learns the first half of the first walk, and asks for all of the second.
func (r *route) halfMapped(frames int) (t tally) {
	half := len(r.first) / 2
	walk := r.learn(half, frames)
	for i, c := range r.second {
		a := codes.Must(walk.Recall(c, 1))
		miss := apart(a.Places[0].Index, i)
		t.add(a, i < half, miss <= r.tolerance, miss > falseBeyond)
	}
	return t
}

// roomLoops maps a walk whose truth is white in row i and column j if frame i revisits j.
func roomLoops(source memory.Source, walk []kenyon.Code, truthPath string) (t tally) {
	truth := codes.Must(kenyon.ReadImage(truthPath))
	mapper := codes.Must(codes.Must(memory.New(source)).NewMapper(memory.MapOptions{}))
	for i, c := range walk {
		var revisited []int
		for j := range walk {
			if red, _, _, _ := truth.At(j, i).RGBA(); red > 0x7fff {
				revisited = append(revisited, j)
			}
		}
		v := codes.Must(mapper.Add(memory.Frame{Code: c}, 1))
		right := len(v.Places) > 0 && slices.Contains(revisited, v.Places[0].Index)
		t.add(v.Answer, revisited != nil, right, !right)
	}
	return t
}

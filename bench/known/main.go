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
	{folder: "stromovka", firstWalk: "summer", secondWalk: "winter", tolerance: 2},
	{folder: "lens-events", firstWalk: "reference", secondWalk: "query", tolerance: 4},
}

// falseBeyond is the frames by which an answer must miss to be false, and not just imprecise.
const falseBeyond = 10

func main() {
	name := flag.String("model", models.DefaultForPlaces, "a built-in model or a model file")
	corridor := flag.String("corridor", "", "a drawn corridor")
	single := flag.Bool("single", false, "also ask for the half mapped routes one frame at a time")
	motion := flag.Bool("motion", false, "also ask for the second walks backwards, faster, with stops and out of order")
	short := flag.Bool("short", false, "also map short stretches, and map onto places that have no local codes")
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
		var loops tally
		r.closeLoops(&loops, r.first, r.second, 0)
		sequence := r.halfMapped(10)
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
	if *short {
		printShort(routes)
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

// closeLoops maps one walk and then another, without saying where the first ends, and counts
// the answers. So many of the first's frames are learned beforehand, as by an earlier run.
func (r *route) closeLoops(t *tally, first, second []kenyon.Code, learned int) {
	mapper := codes.Must(r.memoryOf(first[:learned]).NewMapper(memory.MapOptions{}))
	for i, c := range slices.Concat(first[learned:], second) {
		frame := learned + i
		v, miss := codes.Must(mapper.Add(memory.Frame{Code: c}, 1)), falseBeyond+1
		if len(v.Places) > 0 {
			miss = apart(v.Places[0].Index%len(first), frame%len(first))
		}
		t.add(v.Answer, frame >= len(first), miss <= r.tolerance, miss > falseBeyond)
	}
}

func (r *route) memoryOf(places []kenyon.Code) *memory.Memory {
	m := codes.Must(memory.New(r.source))
	for _, c := range places {
		codes.Check(m.LearnPlace("", c))
	}
	return m
}

// learn returns a walk of so many frames in a memory of the first walk's first places.
func (r *route) learn(places, frames int) *memory.Walk {
	return codes.Must(r.memoryOf(r.first[:places]).NewWalk(frames))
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

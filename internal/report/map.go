package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/kenyon/kenyon/internal/place"
	"github.com/kenyon/kenyon/internal/place/graph"
	"github.com/kenyon/kenyon/internal/report/figure"
)

// mostPairs keeps a page to some tens of megabytes.
const mostPairs = 2000

// Map shows a map's path and its loops. pictures returns a JPEG file, or nil, for each of some frames.
func Map(name string, path []place.Waypoint, pictures func([]place.Waypoint) [][]byte) Page {
	places := slices.DeleteFunc(slices.Clone(path), func(w place.Waypoint) bool { return w.Index < 0 })
	closes := func(w place.Waypoint) bool { return w.Loop != nil && w.Loop.Index < len(places) }
	loops := slices.DeleteFunc(slices.Clone(path), func(w place.Waypoint) bool { return !closes(w) })
	walks := walkTable(path)
	p := Page{Command: "map", Title: "The path and the loops of " + cmp.Or(name, "a map")}
	p.Lines = []string{"A loop is a frame that was recognised as an earlier place."}
	p.Tables = []Table{walks}
	for _, counted := range []string{plural(len(places), "place"), plural(len(loops), "loop"), plural(len(walks.Rows)-1, "walk")} {
		number, noun, _ := strings.Cut(counted, " ")
		p.Headlines = append(p.Headlines, Headline{number, noun})
	}

	var figures []Figure
	if g, _ := graph.New(path, graph.Noise{}); len(g.Nodes) > 0 { // The defaults are allowed.
		var metres float64
		for _, e := range g.Steps {
			if g.Node(e.From).Stretch == g.Node(e.To).Stretch {
				metres += math.Hypot(e.X, e.Y)
			}
		}
		p.Headlines = append(p.Headlines, Headline{fmt.Sprintf("%.1f m", metres), "travelled"})
		figures = append(figures, pathFigure(g))
	} else {
		p.Warnings = append(p.Warnings, "The map has no poses and no odometry, so its path cannot be drawn from above.")
	}
	if len(path) > 0 {
		p.add("Path", append(figures, loopFigure(path, closes, len(figures) == 0))...)
	}
	p.addPairs(loops, places, pictures)
	return p
}

func walkTable(path []place.Waypoint) Table {
	t := Table{Rows: [][]string{{"walk", "first frame", "places", "loops", "loops not stored as places"}}}
	for len(path) > 0 {
		first, frames, places, loops := path[0], 0, 0, 0
		for ; len(path) > 0 && path[0].Walk == first.Walk; path = path[1:] {
			if frames++; path[0].Index >= 0 {
				places++
			}
			if path[0].Loop != nil {
				loops++
			}
		}
		t.Rows = append(t.Rows, []string{strconv.Itoa(first.Walk), first.Name, strconv.Itoa(places), strconv.Itoa(loops), strconv.Itoa(frames - places)})
	}
	return t
}

// walkSeries returns the series of a walk, which it adds to the list unless it is the last there.
func walkSeries(list *[]figure.Series, walk int, style figure.Style) *figure.Series {
	const mostNamed = 8
	name := fmt.Sprint("walk ", walk)
	if walk >= mostNamed {
		name, walk = "later walks", mostNamed
	}
	if n := len(*list); n == 0 || (*list)[n-1].Name != name {
		*list = append(*list, figure.Series{Name: name, Colour: figure.Colour(walk), Style: style})
	}
	return &(*list)[len(*list)-1]
}

func pathFigure(g *graph.Graph) Figure {
	chart := figure.Chart{Plan: true, Across: figure.Axis{Title: "x, in metres"}, Up: figure.Axis{Title: "y, in metres"}}
	for i, n := range g.Nodes {
		s := walkSeries(&chart.Series, n.Walk, figure.Line)
		if s.X != nil && g.Nodes[i-1].Stretch != n.Stretch {
			s.X, s.Y = append(s.X, math.NaN()), append(s.Y, math.NaN())
		}
		s.X, s.Y = append(s.X, n.X), append(s.Y, n.Y)
	}
	links := figure.Series{Name: "loop", Colour: figure.Baseline, Style: figure.Links, Thin: true}
	for _, e := range g.Loops {
		from, to := g.Node(e.From), g.Node(e.To)
		links.X, links.Y = append(links.X, from.X), append(links.Y, from.Y)
		links.DX, links.DY = append(links.DX, to.X-from.X), append(links.DY, to.Y-from.Y)
	}
	if links.X != nil {
		chart.Series = append(chart.Series, links)
	}
	return Figure{
		"The path from above",
		"A grey line joins the two frames of each loop, so its length is the drift. A walk whose first loop is far from closed is first shifted and turned as a whole to close it.",
		chart.Draw(),
	}
}

func loopFigure(path []place.Waypoint, closes func(place.Waypoint) bool, wide bool) Figure {
	chart := figure.Chart{Across: figure.Counting("Frame, in the order of mapping", 0, len(path)), Up: figure.Counting("Place at which it was recognised", 0, 1)}
	for i, w := range path {
		if chart.Up.Max = max(chart.Up.Max, float64(w.Index)); closes(w) {
			s := walkSeries(&chart.Series, w.Walk, figure.Dots)
			s.X, s.Y = append(s.X, float64(i)), append(s.Y, float64(w.Loop.Index))
		}
	}
	if wide {
		chart.Width = figure.Full
	}
	return Figure{"The loops in order", "A stretch that is travelled again shows as a line of dots. Look at the two frames of a dot that stands alone.", chart.Draw()}
}

// addPairs shows the two frames of each loop.
func (p *Page) addPairs(loops, places []place.Waypoint, pictures func([]place.Waypoint) [][]byte) {
	shown := min(len(loops), mostPairs)
	if shown < len(loops) {
		p.Warnings = append(p.Warnings, fmt.Sprintf("The frames of %d of the %d loops are shown, evenly spread.", shown, len(loops)))
	}
	var frames []place.Waypoint
	for i := range shown {
		w := loops[i*len(loops)/shown]
		frames = append(frames, w, places[w.Loop.Index])
	}
	section, missing := Section{Title: "The two frames of each loop", Pairs: make([]Pair, shown)}, 0
	for i, picture := range pictures(frames) {
		w, pair := frames[i], &section.Pairs[i/2]
		label := fmt.Sprint("place ", w.Index)
		if w.Index < 0 {
			label = "revisit"
		}
		if pair.Photos[i%2] = (Photo{picture, fmt.Sprintf("%s, walk %d", label, w.Walk), w.Name}); picture == nil {
			missing++
		}
		if i%2 == 0 {
			pair.Caption = fmt.Sprintf("Confidence %.2f", w.Loop.Confidence)
			if h := w.Loop.Heading; h != nil {
				pair.Caption += fmt.Sprintf(", turned %+.1f° ± %.1f° to the left", h.Degrees, h.Uncertainty)
			}
		}
	}
	if missing > 0 {
		p.Warnings = append(p.Warnings, fmt.Sprintf("No picture was found for %s. A memory keeps only the names of its frames, which are read again from the current folder.", plural(missing, "frame")))
	}
	if shown > 0 {
		p.Sections = append(p.Sections, section)
	}
}

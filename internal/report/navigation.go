package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/kenyon/kenyon/internal/eval/experiment"
	"github.com/kenyon/kenyon/internal/eval/navigation"
	"github.com/kenyon/kenyon/internal/report/figure"
	"github.com/kenyon/kenyon/world"
)

var protocolTitles = map[string]string{
	navigation.Resets:  "With resets",
	navigation.Free:    "Free",
	navigation.Hard:    "Hard",
	navigation.Passes:  "Hard, with passes at ±15 and ±30 cm",
	navigation.Reverse: "Free, in reverse",
}

const (
	grassColour = "#c5ddb8"
	routeColour = "#222222"
)

// byProtocol groups a result's rows. The model's is the first of each group.
func byProtocol(r *navigation.Result) (groups [][]navigation.Row) {
	for i, row := range r.Rows {
		if i == 0 || row.Protocol != r.Rows[i-1].Protocol {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], row)
	}
	return groups
}

func arrivals(row navigation.Row) string {
	return fmt.Sprintf("%d of %d", row.Arrivals, len(row.Walks))
}

// NavigationSummary has a table for each protocol.
func NavigationSummary(r *navigation.Result) Summary {
	s := Summary{Lines: []string{fmt.Sprintf("%s in a world of %s (%s); views of 360×75, learned every 10 cm", r.Model, plural(r.Blades, "blade"), r.World)}}
	for _, rows := range byProtocol(r) {
		t := Table{protocolTitles[rows[0].Protocol], [][]string{{"controller", "arrivals", "cm off the route"}}}
		for _, row := range rows {
			t.Rows = append(t.Rows, []string{row.Controller, arrivals(row), fmt.Sprintf("%.1f", 100*row.MeanDistance)})
		}
		if rows[0].Protocol == navigation.Resets {
			t.Rows[0] = append(t.Rows[0], "errors a route")
			for i, row := range rows {
				t.Rows[i+1] = append(t.Rows[i+1], fmt.Sprintf("%.2f", row.Errors))
			}
		}
		s.Tables = append(s.Tables, t)
	}
	return s
}

// Navigation shows the walks from above, and what the ant sees and decides along one route.
func Navigation(r *navigation.Result) Page {
	scene := navigation.SceneOf(r)
	p := Page{
		Command: "navigate", Title: "How an ant follows a route by sight", Summary: NavigationSummary(r),
		Subjects: []experiment.Subject{{Name: r.Model, Fingerprint: r.Fingerprint, Cells: scene.Cells}},
	}
	p.Subjects[0].Options.Seed = scene.Seed
	var plans []Figure
	for _, rows := range byProtocol(r) {
		own, title := rows[0], protocolTitles[rows[0].Protocol]
		if own.Protocol == navigation.Resets {
			p.Headlines = append(p.Headlines, Headline{fmt.Sprintf("%.2f", own.Errors), "errors a route, with resets"})
		} else {
			p.Headlines = append(p.Headlines, Headline{arrivals(own), "arrive: " + title})
		}
		plans = append(plans, Figure{title, "Every walk, from above. The dot is the end of the route as it was taught.", pathsChart(scene, rows).Draw()})
	}
	p.add("Paths", plans...)
	p.add("Along "+scene.Shown.Name, append([]Figure{arrowsFigure(scene), familiarityFigure(scene)}, viewFigures(scene)...)...)
	return p
}

// trace adds a line, or a shape, to a series.
func trace(s *figure.Series, points ...world.Point) {
	for _, p := range points {
		s.X, s.Y = append(s.X, p.X), append(s.Y, p.Y)
	}
	s.X, s.Y = append(s.X, math.NaN()), append(s.Y, math.NaN())
}

// habitat returns a plan of routes and the grass around them, with series between the two.
func habitat(scene *navigation.Scene, routes []world.Route, series ...figure.Series) figure.Chart {
	const margin = 0.7
	lines, nests := figure.Series{Name: "route", Colour: routeColour, Thin: true, Dashed: true}, figure.Series{Colour: routeColour, Style: figure.Dots}
	c := figure.Chart{
		Plan:   true,
		Across: figure.Axis{Title: "x, in metres", Min: math.Inf(1), Max: math.Inf(-1)},
		Up:     figure.Axis{Title: "y, in metres", Min: math.Inf(1), Max: math.Inf(-1)},
	}
	for _, r := range routes {
		var points []world.Point
		for _, p := range r.Poses(0) {
			points = append(points, p.Point)
			c.Across.Min, c.Across.Max = min(c.Across.Min, p.X-margin), max(c.Across.Max, p.X+margin)
			c.Up.Min, c.Up.Max = min(c.Up.Min, p.Y-margin), max(c.Up.Max, p.Y+margin)
		}
		trace(&lines, points...)
		nests.X, nests.Y = append(nests.X, points[len(points)-1].X), append(nests.Y, points[len(points)-1].Y)
	}
	// A plan widens its narrower axis, so the grass fills a square.
	grass, reach := figure.Series{Name: "grass", Colour: grassColour, Style: figure.Shapes}, 0.6*max(c.Across.Max-c.Across.Min, c.Up.Max-c.Up.Min)
	for _, b := range scene.Blades {
		corner := func(i int) world.Point { return world.Point{X: b.Corners[i][0], Y: b.Corners[i][1]} }
		if math.Abs(corner(0).X-(c.Across.Min+c.Across.Max)/2) < reach && math.Abs(corner(0).Y-(c.Up.Min+c.Up.Max)/2) < reach {
			trace(&grass, corner(0), corner(1), corner(2))
		}
	}
	c.Series = slices.Concat([]figure.Series{nests, lines}, series, []figure.Series{grass})
	return c
}

func pathsChart(scene *navigation.Scene, rows []navigation.Row) figure.Chart {
	series := make([]figure.Series, len(rows))
	for i, row := range rows {
		series[i] = figure.Series{Name: row.Controller, Colour: figure.Colour(i), Thin: i > 0}
		for _, w := range row.Walks {
			trace(&series[i], w.Path...)
		}
	}
	return habitat(scene, slices.DeleteFunc(slices.Clone(scene.Routes), func(r world.Route) bool {
		return !slices.ContainsFunc(rows[0].Walks, func(w navigation.Walk) bool { return w.Route == r.Name })
	}), series...)
}

func arrowsFigure(scene *navigation.Scene) Figure {
	const length = 0.17
	known := figure.Series{Name: "known", Colour: figure.Colour(0), Style: figure.Arrows}
	unsure := figure.Series{Name: "not known", Colour: figure.Colour(1), Style: figure.Arrows}
	for _, a := range scene.Arrows {
		s := &unsure
		if a.Known {
			s = &known
		}
		sin, cos := math.Sincos(a.Heading * math.Pi / 180)
		s.X, s.Y, s.DX, s.DY = append(s.X, a.X), append(s.Y, a.Y), append(s.DX, length*cos), append(s.DY, length*sin)
	}
	series := slices.DeleteFunc([]figure.Series{known, unsure}, func(s figure.Series) bool { return s.X == nil })
	return Figure{
		"Steering on and beside the route", "The way that an ant would head after learning the route once, at points along it and 15 and 30 cm to each side.",
		habitat(scene, []world.Route{scene.Shown}, series...).Draw(),
	}
}

func whereabouts(g navigation.Glance) string {
	if g.Aside == 0 {
		return "on the route"
	}
	return fmt.Sprintf("%.0f cm to the left", 100*g.Aside)
}

func familiarityFigure(scene *navigation.Scene) Figure {
	c := figure.Chart{Across: figure.Axis{Title: "Turn to the left, in degrees", Min: -180, Max: 180}, Up: figure.Axis{Title: "Familiarity"}}
	for i, g := range scene.Glances {
		c.Series = append(c.Series, figure.Series{Name: whereabouts(g), Colour: figure.Colour(i), X: g.Turns, Y: g.Familiarity})
	}
	return Figure{"Familiarity against heading", "Halfway along the route: how well the scene would agree with the learned view if the ant turned by each angle.", c.Draw()}
}

func viewFigures(scene *navigation.Scene) (figures []Figure) {
	for _, g := range scene.Glances {
		figures = append(figures, Figure{"The ant's view, " + whereabouts(g), "360° halfway along, with the heading in the middle.", figure.Photograph(g.View, figure.Half)})
	}
	return figures
}

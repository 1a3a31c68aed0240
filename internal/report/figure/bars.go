package figure

import (
	"cmp"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Bars is a horizontal bar for each value, with the values in a column beside them.
type Bars struct {
	Across Axis
	Bars   []Bar
	Guides []Guide // all upright
	// Own and Other head the columns of values, where bars have an Other.
	Own, Other string
}

// Bar is one value among several.
type Bar struct {
	Name, Colour string
	Value        float64
	Interval     []float64 // its two ends, or nil
	Repeats      []float64 // drawn as dots
	Other        *float64  // a figure to judge it by, drawn as a stroke across the bar
	OtherText    string    // how Other is written, if not as the axis would
}

func (b Bars) paired() bool {
	return slices.ContainsFunc(b.Bars, func(bar Bar) bool { return bar.Other != nil })
}

// Draw widens the axis, if need be, to hold every value.
func (b Bars) Draw() Drawing {
	const pitch, longName, column = 28, 190, 52
	names := make([]string, len(b.Bars))
	for i, bar := range b.Bars {
		span := Spanning("", []float64{b.Across.Min, b.Across.Max, bar.Value, *cmp.Or(bar.Other, &bar.Value)}, bar.Interval, bar.Repeats)
		names[i], b.Across.Min, b.Across.Max = bar.Name, span.Min, span.Max
	}
	p := newPlot(b.Across, Counting("", 0, len(names)))
	fromTop(p)
	nameTicks(&p.Y, names, longName)
	add(p, &plotter.Grid{Vertical: pen(faint, 1)})
	for i, bar := range b.Bars {
		bar.addTo(p, float64(i))
	}
	b.Guides = slices.Clone(b.Guides)
	for i := range b.Guides {
		b.Guides[i].Upright = true
	}
	keys, spare, heading := addGuides(p, b.Guides), float64(column-rightMargin+4), panel{}
	if b.paired() {
		keys, spare, heading.height = append(keys, key{b.Other, []plot.Thumbnailer{&plotter.Line{LineStyle: pen(ink, 3)}}}), spare+column, fontSize
	}
	p.Add(layer(func(c draw.Canvas, p *plot.Plot) {
		_, y := p.Transforms(&c)
		cells := func(height vg.Length, texts ...string) {
			for i, s := range texts {
				write(c, lettering(fontSize), draw.XRight, vg.Point{X: vg.Length(Half - spare - rightMargin + column*float64(i+1) - 1), Y: height}, s)
			}
		}
		if b.paired() {
			cells(c.Max.Y+fontSize/2, b.Own, b.Other)
		}
		for i, bar := range b.Bars {
			if cells(y(float64(i)), b.Across.reading(bar.Value)); bar.Other != nil {
				cells(y(float64(i)), "", cmp.Or(bar.OtherText, b.Across.reading(*bar.Other)))
			}
		}
	}))
	across, _ := room(p, Half)
	return newDrawing(Half, b.records, heading, plotPanel(p, Half, pitch*float64(len(names)), spare), legend(across-rightMargin, Half, keys))
}

// whisker is an interval, as gonum's error bars take it.
type whisker struct {
	plotter.XYs
	plotter.XErrors
}

func (b Bar) addTo(p *plot.Plot, at float64) {
	add(p, &plotter.BarChart{Values: plotter.Values{b.Value}, XMin: at, Horizontal: true, Width: 16, Color: translucent(b.Colour, 0.7)})
	if b.Interval != nil {
		bars, err := plotter.NewXErrorBars(whisker{plotter.XYs{{X: b.Interval[0], Y: at}}, plotter.XErrors{{High: b.Interval[1] - b.Interval[0]}}})
		if err == nil { // an interval that is not a number is not drawn
			bars.LineStyle, bars.CapWidth = pen(ink, 1), 8
			add(p, bars)
		}
	}
	dots := Series{Style: Dots, Colour: ink, X: b.Repeats}
	for i := range b.Repeats {
		dots.Y = append(dots.Y, at+0.44*((float64(i)+0.5)/float64(len(b.Repeats))-0.5))
	}
	dots.addTo(p, 0, 1.3)
	if b.Other != nil {
		add(p, &plotter.Line{XYs: plotter.XYs{{X: *b.Other, Y: at - 0.4}, {X: *b.Other, Y: at + 0.4}}, LineStyle: pen(ink, 3)})
	}
}

func (b Bars) records(add func(...any)) {
	repeats, intervals := 0, false
	for _, bar := range b.Bars {
		repeats, intervals = max(repeats, len(bar.Repeats)), intervals || bar.Interval != nil
	}
	line := func(name, value, low, high, other any, repeat func(i int) any) {
		cells := []any{name, value}
		if intervals {
			cells = append(cells, low, high)
		}
		if b.paired() {
			cells = append(cells, other)
		}
		add(row(repeats, repeat, cells...)...)
	}
	line("name", cmp.Or(b.Across.Title, "value"), "low", "high", b.Other, func(i int) any { return "repeat " + strconv.Itoa(i+1) })
	for _, bar := range b.Bars {
		var other any
		if bar.Other != nil {
			other = *bar.Other
		}
		line(bar.Name, bar.Value, optional(bar.Interval, 0), optional(bar.Interval, 1), other, func(i int) any { return optional(bar.Repeats, i) })
	}
	for _, g := range b.Guides {
		line(g.Name, g.Value, nil, nil, nil, func(int) any { return nil })
	}
}

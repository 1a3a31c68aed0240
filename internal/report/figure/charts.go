package figure

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// Series is points that belong together.
type Series struct {
	Name, Colour string
	X, Y         []float64
	Dashed       bool
}

// Lines joins each series' points, and marks them where they are few.
func Lines(across, up Axis, series []Series) SVG {
	var c canvas
	p := plot{box{54, 10, Half - 54 - 20, 250}, across, up}
	c.axisLeft(p)
	c.axisBelow(p)
	keys := make([]key, len(series))
	for i, s := range slices.Backward(series) { // the first is drawn on top
		keys[i] = key{s.Name, s.Colour, i}
		var points strings.Builder
		for j, x := range s.X {
			fmt.Fprintf(&points, "%.1f,%.1f ", p.atX(x), p.atY(s.Y[j]))
			if len(s.X) <= 10 {
				c.marker(p.atX(x), p.atY(s.Y[j]), 3, i, s.Colour)
			}
		}
		dashes := "none"
		if s.Dashed {
			dashes = "5 3"
		}
		c.add(`<polyline points="%s" fill="none" stroke="%s" stroke-width="1.8" stroke-linejoin="round" stroke-dasharray="%s"/>`,
			points.String(), s.Colour, dashes)
	}
	return c.svg(Half, c.legend(p.x, p.bottom()+axisRoom, Half, keys))
}

// Scatter draws points whose coordinates mean nothing but nearness. It gives
// each series a colour and a shape of its own.
func Scatter(series []Series) SVG {
	var c canvas
	frame := box{1, 1, Half - 2, 400}
	p := plot{box{frame.x + 14, frame.y + 14, frame.w - 28, frame.h - 28}, Axis{}, Axis{}}
	var xs, ys []float64
	for _, s := range series {
		xs, ys = append(xs, s.X...), append(ys, s.Y...)
	}
	p.across, p.up = Spanning("", xs), Spanning("", ys)
	radius := 2.4
	if len(xs) < 300 {
		radius = 4
	}
	c.outline(frame)
	var keys []key
	c.add(`<g fill-opacity=".8">`)
	for i, s := range series {
		k := key{s.Name, Colour(i), i / len(palette)}
		keys = append(keys, k)
		for j, x := range s.X {
			c.marker(p.atX(x), p.atY(s.Y[j]), radius, k.shape, k.colour)
		}
	}
	c.add(`</g>`)
	if len(keys) > 4*len(palette) {
		keys = nil // colours and shapes have begun to repeat
	}
	return c.svg(Half, c.legend(0, frame.bottom()+8, Half, keys))
}

// Spanning returns the axis that just holds some values.
func Spanning[T float32 | float64](title string, rows ...[]T) Axis {
	a := Axis{Title: title, Min: math.Inf(1), Max: math.Inf(-1)}
	for _, row := range rows {
		for _, v := range row {
			a.Min, a.Max = min(a.Min, float64(v)), max(a.Max, float64(v))
		}
	}
	return a
}

// Bar is one value among several.
type Bar struct {
	Name, Colour string
	Value        float64
	Interval     []float64 // its two ends, or nil
	Repeats      []float64 // drawn as dots
	Target       *float64  // the paper's figure, drawn as a stroke across the bar
}

// Bars draws a horizontal bar for each value, and writes the value at its end.
// Where there are targets, both are written in columns, so that neither is taken
// for the other.
func Bars(across Axis, bars []Bar) SVG {
	const pitch, limit, column = 28, 34, 48
	var c canvas
	left := 0.0
	for _, b := range bars {
		left = max(left, textWidth(limit, b.Name)+8)
	}
	p := plot{box{left, 4, Half - left - column, pitch * float64(len(bars))}, across, Axis{}}
	targets := slices.ContainsFunc(bars, func(b Bar) bool { return b.Target != nil })
	if targets {
		p.y, p.w = p.y+fontSize, p.w-column-8
		c.text(Half-column, p.y-8, before, "ours")
		c.text(Half, p.y-8, before, "paper")
	}
	for _, v := range across.ticks() {
		c.line(p.atX(v), p.y, p.atX(v), p.bottom(), faint)
	}
	for i, b := range bars {
		y, end := p.y+pitch*(float64(i)+0.5), p.atX(b.Value)
		c.text(p.x-8, y, before, shorten(b.Name, limit))
		c.add(`<rect %s fill="%s" fill-opacity=".7"/>`, box{p.x, y - 8, max(0, end-p.x), 16}, b.Colour)
		if b.Interval != nil {
			low, high := p.atX(b.Interval[0]), p.atX(b.Interval[1])
			c.add(`<path d="M%.1f %.1fv8m0-4H%.1fm0-4v8" fill="none" stroke="%s"/>`, low, y-4, high, ink)
			end = max(end, high)
		}
		for j, v := range b.Repeats {
			c.marker(p.atX(v), y-6+12*(float64(j)+0.5)/float64(len(b.Repeats)), 1.3, 0, ink)
			end = max(end, p.atX(v))
		}
		if b.Target != nil {
			c.rect(box{p.atX(*b.Target) - 1.5, y - 11, 3, 22}, target)
			c.text(Half, y, before, across.reading(*b.Target))
		}
		if targets {
			c.text(Half-column, y, before, across.reading(b.Value))
		} else {
			c.text(end+6, y, after, across.reading(b.Value))
		}
	}
	c.axisBelow(p)
	if targets {
		return c.svg(Half, c.legend(p.x, p.bottom()+axisRoom, Half, []key{{"the paper", target, 2}}))
	}
	return c.svg(Half, p.bottom()+axisRoom)
}

// Columns sets every series' Y side by side along the whole of an axis, one
// series after another.
func Columns(width float64, across Axis, title string, series []Series) SVG {
	var c canvas
	var values []float64
	var keys []key
	for _, s := range series {
		values = append(values, s.Y...)
		if s.Name != "" {
			keys = append(keys, key{s.Name, s.Colour, 2})
		}
	}
	p := plot{box{58, 10, width - 58 - 20, 170}, across, Spanning(title, values, []float64{0})}
	c.axisLeft(p)
	x, pitch := p.x, p.w/float64(len(values))
	for _, s := range series {
		c.add(`<path stroke="%s" stroke-width="%.2f" d="`, s.Colour, max(pitch*0.85, min(pitch, 1), 0.6))
		for _, v := range s.Y {
			c.add("M%.2f %.1fV%.1f", x+pitch/2, p.atY(0), p.atY(v))
			x += pitch
		}
		c.add(`"/>`)
	}
	c.axisBelow(p)
	if keys == nil {
		return c.svg(width, p.bottom()+axisRoom)
	}
	return c.svg(width, c.legend(p.x, p.bottom()+axisRoom, width, keys))
}

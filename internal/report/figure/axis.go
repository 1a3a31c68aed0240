package figure

import (
	"image"
	"math"
	"strconv"
)

// Axis is a range of values, and what they are.
type Axis struct {
	Title    string
	Min, Max float64
	Percent  bool // show shares as percentages
	Whole    bool // put ticks at whole numbers only
}

// Shares is an axis from 0 to 100%.
func Shares(title string) Axis { return Axis{Title: title, Max: 1, Percent: true} }

// Counting is an axis of n things numbered from first, each as wide as the next.
func Counting(title string, first, n int) Axis {
	return Axis{Title: title, Min: float64(first) - 0.5, Max: float64(first+n) - 0.5, Whole: true}
}

// share returns how far along the axis v lies.
func (a Axis) share(v float64) float64 {
	if a.Max == a.Min {
		return 0
	}
	return (v - a.Min) / (a.Max - a.Min)
}

// ticks returns at most six round values.
func (a Axis) ticks() []float64 {
	if a.Max <= a.Min {
		return []float64{a.Min}
	}
	rough := (a.Max - a.Min) / 5.5
	step := math.Pow(10, math.Floor(math.Log10(rough)))
	for _, factor := range [...]float64{1, 2, 5, 10} {
		if step*factor >= rough {
			step *= factor
			break
		}
	}
	if a.Whole {
		step = max(1, step)
	}
	var ticks []float64
	for i := int(math.Ceil(a.Min / step)); float64(i)*step <= a.Max+step*1e-9; i++ {
		ticks = append(ticks, float64(i)*step)
	}
	return ticks
}

func (a Axis) label(v float64) string {
	switch {
	case a.Percent:
		return strconv.FormatFloat(100*v, 'g', 3, 64) + "%"
	case a.Whole || math.Abs(v) >= 100:
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	return strconv.FormatFloat(v, 'g', 3, 64)
}

// reading writes a measured value with as many decimals as the tables give it.
func (a Axis) reading(v float64) string {
	switch {
	case a.Percent:
		return strconv.FormatFloat(100*v, 'f', 1, 64) + "%"
	case a.Max <= 1:
		return strconv.FormatFloat(v, 'f', 3, 64)
	}
	return a.label(v)
}

// plot is a box with an axis along each side.
type plot struct {
	box
	across, up Axis
}

func (p plot) atX(v float64) float64 { return p.x + p.w*p.across.share(v) }
func (p plot) atY(v float64) float64 { return p.bottom() - p.h*p.up.share(v) }

// axisRoom is the space that ticks and a title take beside a plot.
const axisRoom = 44

func (c *canvas) axisBelow(p plot) {
	c.line(p.x, p.bottom(), p.right(), p.bottom(), rule)
	for _, v := range p.across.ticks() {
		c.line(p.atX(v), p.bottom(), p.atX(v), p.bottom()+4, rule)
		c.text(p.atX(v), p.bottom()+14, centred, p.across.label(v))
	}
	c.text(p.x+p.w/2, p.bottom()+33, centred, p.across.Title)
}

// axisLeft rules the plot at each tick.
func (c *canvas) axisLeft(p plot) {
	for _, v := range p.up.ticks() {
		c.line(p.x, p.atY(v), p.right(), p.atY(v), faint)
		c.text(p.x-6, p.atY(v), before, p.up.label(v))
	}
	c.turned(9, p.y+p.h/2, -90, centred, p.up.Title)
}

// axisDown labels rows, which count from the top.
func (c *canvas) axisDown(b box, a Axis) {
	for _, v := range a.ticks() {
		y := b.y + b.h*a.share(v)
		c.line(b.x-4, y, b.x, y, rule)
		c.text(b.x-7, y, before, a.label(v))
	}
	c.turned(9, b.y+b.h/2, -90, centred, a.Title)
}

// colourBar draws a key between x and x+width, and returns the height below it.
func (c *canvas) colourBar(x, y, width float64, colours ramp, a Axis) float64 {
	strip := image.NewRGBA(image.Rect(0, 0, 128, 1))
	for i := range 128 {
		strip.SetRGBA(i, 0, colours.at(float64(i)/127))
	}
	b := box{x, y, width, 7}
	c.pixels(b, strip)
	c.outline(b)
	c.text(b.x, y+18, after, a.label(a.Min))
	c.text(b.x+b.w/2, y+18, centred, a.Title)
	c.text(b.right(), y+18, before, a.label(a.Max))
	return y + 28
}

// key is an entry in a legend.
type key struct {
	name, colour string
	shape        int
}

// legend flows keys from x to right, and returns the height below them.
func (c *canvas) legend(x, y, right float64, keys []key) float64 {
	const limit, line = 2 * longLabel, 18
	at := x
	for _, k := range keys {
		width := 20 + textWidth(limit, k.name)
		if at > x && at+width > right {
			at, y = x, y+line
		}
		c.marker(at+5, y+line/2, 4, k.shape, k.colour)
		c.text(at+14, y+line/2, after, shorten(k.name, limit))
		at += width
	}
	return y + line + 2
}

package figure

import (
	"cmp"
	"image/color"
	"math"
	"slices"

	hues "gonum.org/v1/plot/palette"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Link joins a point of one picture to a point of the next. Coordinates are shares of a
// picture's width and height, from its top left corner.
type Link struct {
	FromX, FromY, ToX, ToY float64
	Strength               float64 // from 0 to 1
}

// drawLinks marks both ends of each link with a dot of one colour, whose area is its strength.
// It draws an even sample of many links, and a line for only the strongest few, since
// more would hide the pictures.
func drawLinks(from, to draw.Canvas, links []Link) {
	const dots, lines, largest = 30, 4, 3.5
	at := func(c draw.Canvas, x, y float64) vg.Point { return vg.Point{X: c.X(x), Y: c.Y(1 - y)} }
	sample := make([]Link, min(len(links), dots))
	for i := range sample {
		sample[i] = links[i*len(links)/len(sample)]
	}
	links = slices.SortedStableFunc(slices.Values(sample), func(a, b Link) int { return cmp.Compare(a.Strength, b.Strength) })
	for _, l := range links[max(len(links)-lines, 0):] {
		from.StrokeLines(draw.LineStyle{Color: translucent("#ffffff", 0.75), Width: 0.8}, []vg.Point{at(from, l.FromX, l.FromY), at(to, l.ToX, l.ToY)})
	}
	for _, l := range links {
		radius := vg.Length(largest * math.Sqrt(l.Strength))
		colour := hues.HSVA{H: 0.83 * l.FromX, S: 0.45 + 0.55*l.FromY, V: 1, A: 1}
		for _, centre := range []vg.Point{at(from, l.FromX, l.FromY), at(to, l.ToX, l.ToY)} {
			from.DrawGlyphNoClip(draw.GlyphStyle{Color: color.Black, Radius: radius + 0.5, Shape: draw.CircleGlyph{}}, centre)
			from.DrawGlyphNoClip(draw.GlyphStyle{Color: colour, Radius: radius, Shape: draw.CircleGlyph{}}, centre)
		}
	}
}

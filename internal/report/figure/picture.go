package figure

import (
	"image"
	"image/color"
	"slices"
)

// fit returns the box in which a picture fills a width, or else a height.
func fit(m image.Image, width, height float64) box {
	size := m.Bounds().Size()
	scale := min(width/float64(size.X), height/float64(size.Y))
	w := scale * float64(size.X)
	return box{(width - w) / 2, 0, w, scale * float64(size.Y)}
}

// Photograph draws a picture by itself.
func Photograph(m image.Image) SVG {
	var c canvas
	b := fit(m, Small, Small)
	c.photograph(b, m)
	return c.svg(Small, b.h)
}

// View draws green and blue planes in those colours, pixel for pixel.
func View(planes []float32, width, height int) SVG {
	m := image.NewRGBA(image.Rect(0, 0, width, height))
	for i := range width * height {
		m.SetRGBA(i%width, i/width, color.RGBA{0, level(planes[i]), level(planes[width*height+i]), 255})
	}
	var c canvas
	b := fit(m, Small, Small)
	c.pixels(b, m)
	return c.svg(Small, b.h)
}

func level(v float32) uint8 { return uint8(255*v + 0.5) }

// Plane is a value at each place in the field of view.
type Plane struct {
	Width, Height int
	Values        []float32
}

// HeatMap draws activity over a faint picture of brightness, which may be finer.
// The scale ends at the 99th percentile, so that a few peaks do not leave the rest dark.
func HeatMap(activity, brightness Plane, title string) SVG {
	scale, sorted := Spanning(title, activity.Values), slices.Sorted(slices.Values(activity.Values))
	if high := float64(sorted[len(sorted)*99/100]); high > scale.Min {
		scale.Max = high
	}
	m := image.NewRGBA(image.Rect(0, 0, brightness.Width, brightness.Height))
	for i, v := range brightness.Values {
		x, y := i%brightness.Width, i/brightness.Width
		value := activity.Values[y*activity.Height/brightness.Height*activity.Width+x*activity.Width/brightness.Width]
		m.SetRGBA(x, y, mix(glowing.at(scale.share(float64(value))), color.RGBA{level(v), level(v), level(v), 255}, 0.25))
	}
	var c canvas
	b := fit(m, Small, Small)
	c.pixels(b, m)
	return c.svg(Small, c.colourBar(1, b.h+6, Small-2, glowing, scale))
}

// Path draws fixations on a picture, from dark to light. They are given in the
// pixels of a picture of the stated size, of which m may be a smaller copy.
func Path(m image.Image, size image.Point, fixations []image.Rectangle) SVG {
	var c canvas
	b := fit(m, Half, Half)
	c.photograph(b, m)
	scale, last := b.w/float64(size.X), float64(max(1, len(fixations)-1))
	patches := make([]box, len(fixations))
	for i, f := range fixations {
		patches[i] = box{b.x + scale*float64(f.Min.X), scale * float64(f.Min.Y), scale * float64(f.Dx()), scale * float64(f.Dy())}
		c.add(`<rect %s fill="none" stroke="#fff" stroke-opacity=".5"/>`, patches[i])
	}
	c.add(`<polyline fill="none" stroke="#fff" stroke-width="1.6" stroke-linejoin="round" points="`)
	for _, p := range patches {
		c.add("%.1f,%.1f ", p.x+p.w/2, p.y+p.h/2)
	}
	c.add(`"/><g stroke="#fff">`)
	for i, p := range patches {
		c.marker(p.x+p.w/2, p.y+p.h/2, 4.5, 0, hex(glowing.at(float64(i)/last)))
	}
	c.add(`</g>`)
	return c.svg(Half, c.colourBar(1, b.h+6, Half-2, glowing, Axis{Title: "Fixation", Min: 1, Max: float64(len(fixations)), Whole: true}))
}

// Tile is a picture with a few short lines under it. The first line takes the colour.
type Tile struct {
	Picture image.Image
	Colour  string
	Lines   []string
}

// Gallery sets tiles in rows. Each tile is cut to its column's width.
func Gallery(width float64, columns int, tiles []Tile) SVG {
	const gap, line = 8, 15
	var c canvas
	side := (width - gap*float64(columns-1)) / float64(columns)
	y := 0.0
	for start := 0; start < len(tiles); start += columns {
		row := tiles[start:min(start+columns, len(tiles))]
		height, lines := 0.0, 0
		for _, t := range row {
			height, lines = max(height, fit(t.Picture, side, side*0.8).h), max(lines, len(t.Lines))
		}
		for i, t := range row {
			b := fit(t.Picture, side, height)
			b.x, b.y = float64(i)*(side+gap), y+height-b.h
			c.photograph(b, t.Picture)
			for j, s := range t.Lines {
				style := ` font-size="11"`
				if j == 0 && t.Colour != "" {
					style += ` font-weight="bold" fill="` + t.Colour + `"`
				}
				c.text(b.x, y+height+line*(float64(j)+0.7), style, shorten(s, int(side/6)))
			}
		}
		y += height + line*float64(lines) + 12
	}
	return c.svg(width, y)
}

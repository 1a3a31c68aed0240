// Package figure draws charts as SVG that stands alone: it has its own white
// ground and fonts, and refers to nothing outside itself, so that the same bytes
// serve in a page and as a file for a paper. Any text may be passed in.
package figure

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"html"
	"image"
	"image/jpeg"
	"image/png"
	"strings"
	"unicode"
	"unicode/utf8"
)

// SVG is one figure.
type SVG struct {
	Markup string
	Width  float64
}

// The widths that figures are drawn at, in pixels. Text is sized to match.
const (
	Small = 240.0
	Half  = 460.0
	Full  = 960.0
)

const (
	fontSize  = 12
	longLabel = 24 // characters, beyond which a label is shortened
)

type canvas struct {
	strings.Builder
}

// add writes markup. Strings among its arguments must already be escaped.
func (c *canvas) add(format string, args ...any) { fmt.Fprintf(c, format, args...) }

func (c *canvas) svg(width, height float64) SVG {
	return SVG{fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" `+
		`width="%.0f" height="%.0f" viewBox="0 0 %.0[1]f %.0[2]f" font-family="Helvetica,Arial,sans-serif" font-size="%[3]d" fill="%s">`+
		`<rect width="100%%" height="100%%" fill="#fff"/>%s</svg>`, width, height, fontSize, ink, c.String()), width}
}

// box is a rectangle on the canvas.
type box struct{ x, y, w, h float64 }

func (b box) right() float64  { return b.x + b.w }
func (b box) bottom() float64 { return b.y + b.h }

func (b box) String() string {
	return fmt.Sprintf(`x="%.2f" y="%.2f" width="%.2f" height="%.2f"`, b.x, b.y, b.w, b.h)
}

// Where text lies relative to its position.
const (
	after   = ``
	centred = ` text-anchor="middle"`
	before  = ` text-anchor="end"`
)

// text writes a line whose middle is at height y.
func (c *canvas) text(x, y float64, attributes, s string) {
	c.add(`<text x="%.1f" y="%.1f" dy=".35em"%s>%s</text>`, x, y, attributes, escape(s))
}

func (c *canvas) turned(x, y, degrees float64, anchor, s string) {
	c.text(x, y, fmt.Sprintf(`%s transform="rotate(%g %.1f %.1f)"`, anchor, degrees, x, y), s)
}

func (c *canvas) line(x1, y1, x2, y2 float64, colour string) {
	c.add(`<path d="M%.1f %.1fL%.1f %.1f" stroke="%s"/>`, x1, y1, x2, y2, colour)
}

func (c *canvas) rect(b box, colour string) { c.add(`<rect %s fill="%s"/>`, b, colour) }

func (c *canvas) outline(b box) { c.add(`<rect %s fill="none" stroke="%s"/>`, b, rule) }

// marker draws one of four shapes, so that more classes than colours can be told apart.
func (c *canvas) marker(x, y, radius float64, shape int, colour string) {
	switch r := radius; shape % 4 {
	case 0:
		c.add(`<circle cx="%.1f" cy="%.1f" r="%g" fill="%s"/>`, x, y, r, colour)
	case 1:
		c.add(`<path d="M%.1f %.1fl%.1f %.1fh%.1fz" fill="%s"/>`, x, y-1.3*r, 1.2*r, 2.2*r, -2.4*r, colour)
	case 2:
		c.rect(box{x - 0.9*r, y - 0.9*r, 1.8 * r, 1.8 * r}, colour)
	default:
		c.add(`<circle cx="%.1f" cy="%.1f" r="%g" fill="none" stroke="%s"/>`, x, y, r, colour)
	}
}

// pixels stretches an image over b, with every pixel a sharp rectangle.
func (c *canvas) pixels(b box, m image.Image) {
	var data bytes.Buffer
	must(png.Encode(&data, m))
	c.embed(b, `style="image-rendering:pixelated"`, "png", data.Bytes())
}

func (c *canvas) photograph(b box, m image.Image) {
	var data bytes.Buffer
	must(jpeg.Encode(&data, m, &jpeg.Options{Quality: 85}))
	c.embed(b, "", "jpeg", data.Bytes())
}

func (c *canvas) embed(b box, attributes, kind string, data []byte) {
	c.add(`<image %s preserveAspectRatio="none" %s xlink:href="data:image/%s;base64,%s"/>`,
		b, attributes, kind, base64.StdEncoding.EncodeToString(data))
}

// must is for encoding to memory, which fails only on an empty image.
func must(err error) {
	if err != nil {
		panic(err)
	}
}

// Printable replaces what XML forbids and terminals obey, such as control characters.
func Printable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Noncharacter_Code_Point, r) {
			return unicode.ReplacementChar
		}
		return r
	}, s)
}

func escape(s string) string { return html.EscapeString(Printable(s)) }

// shorten keeps both ends of a long label, since names often differ only at the end.
func shorten(s string, limit int) string {
	runes := []rune(s)
	if len(runes) <= limit {
		return s
	}
	return string(runes[:limit/2]) + "…" + string(runes[len(runes)-(limit-1)/2:])
}

// textWidth estimates the widest of some labels once shortened to limit.
func textWidth(limit int, labels ...string) float64 {
	widest := 0
	for _, s := range labels {
		widest = max(widest, min(limit, utf8.RuneCountInString(s)))
	}
	return 8 + float64(widest)*fontSize*0.52
}

package main

import (
	"image"
	"image/color"
	"math"
)

// colour is red, green and blue from 0 to 1.
type colour [3]float64

func hex(rgb int) colour {
	return colour{float64(rgb>>16) / 255, float64(rgb>>8&255) / 255, float64(rgb&255) / 255}
}

func (c colour) mix(other colour, share float64) colour {
	for i := range c {
		c[i] += (other[i] - c[i]) * clamp(share)
	}
	return c
}

func (c colour) under(light colour) colour {
	return colour{c[0] * light[0], c[1] * light[1], c[2] * light[2]}
}

func (c colour) times(k float64) colour { return c.under(colour{k, k, k}) }

func clamp(v float64) float64 { return max(0, min(1, v)) }

// opaque is an opacity of 1 inside a shape and 0 outside.
func opaque(inside bool) float64 {
	if inside {
		return 1
	}
	return 0
}

// A shader gives the colour and opacity of a shape, for u and v in [-1, 1].
type shader func(u, v float64) (colour, float64)

// samples is the number of samples along each side of a pixel.
const samples = 3

// canvas is a picture being painted. Positions on it are in picture heights,
// from the top left corner.
type canvas struct {
	width, height int // in samples
	paint         []colour
}

func newCanvas(width, height int, ground func(x, y float64) colour) *canvas {
	c := &canvas{width: width * samples, height: height * samples}
	c.paint = make([]colour, c.width*c.height)
	unit := float64(c.height)
	for i := range c.paint {
		c.paint[i] = ground(float64(i%c.width)/unit, float64(i/c.width)/unit)
	}
	return c
}

// stamp paints a shape centred on (x, y), whose u axis points along angle and
// whose half sides are ru and rv.
func (c *canvas) stamp(x, y, ru, rv, angle float64, shade shader) {
	unit := float64(c.height)
	sin, cos := math.Sincos(angle)
	rx, ry := ru*math.Abs(cos)+rv*math.Abs(sin), ru*math.Abs(sin)+rv*math.Abs(cos)
	for row := max(0, int((y-ry)*unit)); row < min(c.height, int((y+ry)*unit)+1); row++ {
		for col := max(0, int((x-rx)*unit)); col < min(c.width, int((x+rx)*unit)+1); col++ {
			dx, dy := float64(col)/unit-x, float64(row)/unit-y
			u, v := (dx*cos+dy*sin)/ru, (dy*cos-dx*sin)/rv
			if math.Abs(u) > 1 || math.Abs(v) > 1 {
				continue
			}
			ink, opacity := shade(u, v)
			at := &c.paint[row*c.width+col]
			*at = at.mix(ink, opacity)
		}
	}
}

// stroke paints a shape whose u axis runs from (x, y) for a length along angle.
func (c *canvas) stroke(x, y, length, width, angle float64, shade shader) {
	sin, cos := math.Sincos(angle)
	c.stamp(x+cos*length/2, y+sin*length/2, length/2, width/2, angle, shade)
}

// develop averages the samples into pixels.
func (c *canvas) develop() image.Image {
	out := image.NewRGBA(image.Rect(0, 0, c.width/samples, c.height/samples))
	for y := range out.Rect.Dy() {
		for x := range out.Rect.Dx() {
			var mean colour
			for i := range samples * samples {
				mean = mean.mix(c.paint[(y*samples+i/samples)*c.width+x*samples+i%samples], 1/float64(i+1))
			}
			level := func(channel int) uint8 { return uint8(255*clamp(mean[channel]) + 0.5) }
			out.SetRGBA(x, y, color.RGBA{level(0), level(1), level(2), 255})
		}
	}
	return out
}

// flat is a rectangle of one colour.
func flat(ink colour) shader {
	return func(_, _ float64) (colour, float64) { return ink, 1 }
}

// ball is a disc lit from the top left.
func ball(ink colour) shader {
	return func(u, v float64) (colour, float64) {
		return ink.times(1 - 0.14*u - 0.22*v), opaque(u*u+v*v < 1)
	}
}

// glow is a disc that fades towards its rim.
func glow(ink colour, opacity float64) shader {
	return func(u, v float64) (colour, float64) { return ink, opacity * clamp(2*(1-math.Hypot(u, v))) }
}

// blade is a veined petal or leaf. A bluntness of 1 makes it pointed, and less
// makes it rounder.
func blade(base, tip colour, bluntness float64) shader {
	return func(u, v float64) (colour, float64) {
		along := (u + 1) / 2
		across := v / math.Pow(math.Sin(math.Pi*math.Pow(along, 1.9-0.9*bluntness)), bluntness)
		shading := 1 + 0.035*math.Cos(11*across) - 0.07*across - 0.2*math.Pow(across, 8)
		return base.mix(tip, 1.5*along).times(shading), opaque(math.Abs(across) < 1)
	}
}

package main

import "math"

// kind is a species. bloom paints one head of radius r centred on (x, y).
type kind struct {
	name  string
	bloom func(c *canvas, d dice, x, y, r float64)
}

// A bee sees no red, so the kinds differ in green, in blue and in outline.
var kinds = []kind{{"cornflower", cornflower}, {"daisy", daisy}, {"poppy", poppy}, {"sunflower", sunflower}}

// portrait paints a flower and a few smaller ones against foliage.
func portrait(k kind, d dice) *canvas {
	top, bottom := d.pick(hex(0x7fae6a), hex(0x5d9160), hex(0x8fb8a8), hex(0x94a95a)), hex(0x24502f)
	c := newCanvas(192, 192, func(_, y float64) colour { return top.mix(bottom, y) })
	for range 36 {
		r := d.between(0.05, 0.2)
		ink := d.pick(hex(0x1d4529), hex(0x4f8a44), hex(0xa9c97a), hex(0x2f6b45))
		c.stamp(d.Float64(), d.Float64(), r, r, 0, glow(ink, 0.4))
	}
	for range 9 {
		leaf := blade(hex(0x1f4a2a), d.pick(hex(0x3f7d3c), hex(0x5a9648)), 1)
		c.stroke(d.Float64(), 1.1, d.between(0.4, 0.8), d.between(0.03, 0.1), -math.Pi/2+d.between(-0.5, 0.5), leaf)
	}
	x, y, r := d.between(0.42, 0.58), d.between(0.4, 0.54), d.between(0.3, 0.42)
	around := d.between(0, 2*math.Pi)
	for range d.IntN(3) {
		around += d.between(1.5, 2.5)
		plant(c, k, d, x+0.48*math.Cos(around), y+0.48*math.Sin(around), d.between(0.13, 0.2))
	}
	plant(c, k, d, x, y, r)
	light := hex(0xffffff).mix(d.pick(hex(0xffe9c8), hex(0xdbe6ff)), d.Float64()).times(d.between(0.92, 1.06))
	for i := range c.paint {
		c.paint[i] = c.paint[i].under(light)
	}
	return c
}

// plant paints a stem with a leaf, and a head on top of its own shadow.
func plant(c *canvas, k kind, d dice, x, y, r float64) {
	lean := math.Pi/2 + d.between(-0.25, 0.25)
	c.stroke(x, y, 1.3, 0.08*r, lean, func(_, v float64) (colour, float64) { return hex(0x5f9a45).times(1 + 0.25*v), 1 })
	side := float64(2*d.IntN(2) - 1)
	c.stroke(x+1.4*r*math.Cos(lean), y+1.4*r*math.Sin(lean), r, 0.3*r, lean+2*side, blade(hex(0x3c7a38), hex(0x74ad52), 1))
	c.stamp(x+0.08*r, y+0.12*r, 1.15*r, 1.15*r, 0, glow(hex(0x0c2412), 0.4))
	k.bloom(c, d, x, y, r)
}

// whorl paints a ring of petals, each a little different.
func whorl(c *canvas, d dice, x, y, length, width float64, count int, petal shader) {
	start := d.between(0, 2*math.Pi)
	for _, i := range d.Perm(count) {
		angle := start + 2*math.Pi*(float64(i)+d.between(-0.15, 0.15))/float64(count)
		tone := d.between(0.93, 1.03)
		c.stroke(x, y, length*d.between(0.9, 1.04), width, angle, func(u, v float64) (colour, float64) {
			ink, opacity := petal(u, v)
			return ink.times(tone), opacity
		})
	}
}

// florets paints a disc of seeds on the golden-angle spiral.
func florets(c *canvas, x, y, r float64, count int, inner, outer colour) {
	c.stamp(x, y, r, r, 0, ball(inner.times(0.7)))
	size := 0.85 * r / math.Sqrt(float64(count))
	for i := range count {
		out := math.Sqrt(float64(i) / float64(count))
		sin, cos := math.Sincos(float64(i) * math.Pi * (3 - math.Sqrt(5)))
		c.stamp(x+r*out*cos, y+r*out*sin, size, size, 0, ball(inner.mix(outer, out*out).times(1-0.15*out*(sin+cos))))
	}
}

func sunflower(c *canvas, d dice, x, y, r float64) {
	petals := 17 + d.IntN(6)
	whorl(c, d, x, y, 1.05*r, 0.27*r, petals, blade(hex(0xb85c00), hex(0xf2b10c), 0.85))
	whorl(c, d, x, y, 0.97*r, 0.25*r, petals, blade(hex(0xe07f00), hex(0xffd51f), 0.85))
	florets(c, x, y, d.between(0.38, 0.46)*r, 220, hex(0x2e1c0c), hex(0x8a5418))
}

func daisy(c *canvas, d dice, x, y, r float64) {
	petals := 15 + d.IntN(7)
	whorl(c, d, x, y, r, 0.19*r, petals, blade(hex(0x9aa5b5), hex(0xe2e6f2), 0.5))
	whorl(c, d, x, y, 0.94*r, 0.19*r, petals, blade(hex(0xd5dbd8), hex(0xffffff), 0.5))
	florets(c, x, y, d.between(0.22, 0.28)*r, 90, hex(0xe6c619), hex(0xffb914))
}

func poppy(c *canvas, d dice, x, y, r float64) {
	red := hex(0xe8261c).mix(hex(0xf7481e), d.Float64())
	whorl(c, d, x, y, r, 1.15*r, 5, blade(hex(0x70060c), red.times(0.88), 0.45))
	whorl(c, d, x, y, 0.82*r, r, 4, blade(hex(0x8c0610), red, 0.45))
	c.stamp(x, y, 0.38*r, 0.38*r, 0, glow(hex(0x16060f), 1))
	whorl(c, d, x, y, 0.3*r, 0.03*r, 30, blade(hex(0x0c0610), hex(0x4a3a52), 0.4))
	c.stamp(x, y, 0.12*r, 0.12*r, 0, ball(hex(0x8fa860)))
	whorl(c, d, x, y, 0.12*r, 0.025*r, 8, blade(hex(0x39421f), hex(0x39421f), 1))
}

func cornflower(c *canvas, d dice, x, y, r float64) {
	blue := hex(0x3f74ff).mix(hex(0x6f86ff), d.Float64())
	trumpets, start := 8+d.IntN(3), d.between(0, 2*math.Pi)
	for _, i := range d.Perm(trumpets) {
		angle := start + 2*math.Pi*float64(i)/float64(trumpets)
		sin, cos := math.Sincos(angle)
		c.stroke(x, y, 0.7*r, 0.16*r, angle, blade(hex(0x2a1f9c), blue.times(0.9), 0.6))
		for _, lobe := range []float64{-2, 2, -1, 1, 0} {
			length := r * (d.between(0.6, 0.68) - 0.04*math.Abs(lobe))
			c.stroke(x+0.38*r*cos, y+0.38*r*sin, length, 0.15*r, angle+0.26*lobe, blade(hex(0x2438d0), blue.times(1.12), 1))
		}
	}
	whorl(c, d, x, y, 0.42*r, 0.1*r, 16, blade(hex(0x2a1070), hex(0x8a55e8), 0.9))
	florets(c, x, y, 0.15*r, 24, hex(0x24104f), hex(0x5b34b0))
}

package main

import "math"

// billboard paints a landmark in metres: across from its foot, and up.
type billboard struct {
	*canvas
	pass
	x, y, scale float64
}

// put paints a shape centred on (across, up), in the light of the pass.
func (b billboard) put(across, up, width, height float64, shape shader) {
	b.shine(across, up, width, height, func(u, v float64) (colour, float64) {
		ink, opacity := shape(u, v)
		return b.shade(ink, focal/b.scale), opacity
	})
}

// shine is put for a shape that gives its own light.
func (b billboard) shine(across, up, width, height float64, shape shader) {
	b.stamp(b.x+across*b.scale, b.y-up*b.scale, width*b.scale/2, height*b.scale/2, 0, shape)
}

func (b billboard) shadow(width float64) {
	b.put(0, 0, width, width*b.scale*1.4, glow(hex(0x1c3a22), 0.5))
}

func (b billboard) trunk(width, height float64) {
	b.shadow(10 * width)
	b.put(0, height/2, width, height, flat(hex(0x5a4030)))
}

// gable narrows from its full width at the foot to a share of it at the top.
func gable(ink colour, top float64) shader {
	return func(u, v float64) (colour, float64) {
		return ink.times(1 - 0.16*u - 0.08*v), opaque(math.Abs(u) < top+(1-top)*(v+1)/2)
	}
}

func oak(b billboard, d dice) {
	size := d.between(1.6, 2.7)
	leaves := d.pick(hex(0x3f8a3c), hex(0x5c9e3a), hex(0x2f7442), hex(0xd9922e), hex(0xf0b5c8))
	b.trunk(0.2*size, 1.5*size)
	for i := range 22 {
		sin, cos := math.Sincos(d.between(0, 2*math.Pi))
		out, clump := size*(0.8-0.025*float64(i)), size*d.between(0.6, 0.95)
		b.put(out*cos, 1.9*size+0.8*out*sin, clump, clump, ball(leaves.times(0.88+0.17*sin)))
	}
}

func fir(b billboard, d dice) {
	height, needles := d.between(5, 9), hex(0x1f5a40).times(d.between(0.8, 1.3))
	b.trunk(0.3, height/3)
	for tier := range 5 {
		t := float64(tier)
		b.put(0, height*(0.3+0.14*t), height*(0.5-0.08*t), 0.32*height, gable(needles.times(0.9+0.06*t), 0))
	}
}

func poplar(b billboard, d dice) {
	height := d.between(6, 10)
	b.trunk(0.25, 2)
	b.put(0, 1+height/2, 0.22*height, height, ball(d.pick(hex(0x6aa53c), hex(0xc9bb3c))))
}

func haystack(b billboard, d dice) {
	size := d.between(2, 3)
	b.shadow(1.4 * size)
	b.put(0, 0, size, 1.8*size, func(u, v float64) (colour, float64) {
		ink, opacity := ball(hex(0xd8ac48))(u, v)
		return ink.times(1 + 0.04*math.Sin(28*v)), opacity * opaque(v < 0)
	})
}

func cottage(b billboard, d dice) {
	width, floors := d.between(3.5, 5), 1+d.IntN(2)
	height := 0.5 + 2*float64(floors)
	b.shadow(1.4 * width)
	b.put(0, height/2, width, height, gable(d.pick(hex(0xf3ead8), hex(0xb8483a), hex(0xe9c46a), hex(0x9cc0d8)), 1))
	b.put(0.25*width, height+1.6, 0.45, 1.2, flat(hex(0x7a5545)))
	b.put(0, height+0.85, 1.16*width, 1.8, gable(d.pick(hex(0xa8452f), hex(0x4a5260)), d.between(0, 0.7)))
	b.put(0, 0.85, 0.8, 1.7, flat(hex(0x4c3326)))
	for i := range 2 * floors {
		across, up := 0.6*width*(float64(i%2)-0.5), 1.4+2*float64(i/2)
		b.put(across, up, 0.9, 1.05, flat(hex(0xffffff)))
		b.shine(across, up, 0.7, 0.85, flat(b.window))
	}
}

func shrub(b billboard, d dice) {
	size, petals := d.between(0.4, 1), d.pick(hex(0xffffff), hex(0xffd51f), hex(0xe8261c), hex(0x6f86ff))
	b.shadow(2 * size)
	for range 6 {
		b.put(size*d.between(-0.5, 0.5), size*d.between(0.25, 0.5), 0.8*size, 0.7*size, ball(hex(0x38783a)))
	}
	for range 14 {
		b.put(size*d.between(-0.65, 0.65), size*d.between(0.2, 0.75), 0.11, 0.11, ball(petals))
	}
}

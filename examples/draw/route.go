package main

import (
	"cmp"
	"math"
	"slices"
)

// The route is a lane that winds along z. Distances on the ground are in metres.
const (
	stride    = 4.0 // between frames
	eyeHeight = 1.7
	focal     = 1.05 // in picture heights
	horizon   = 0.58
	aspect    = 16.0 / 9
)

// pass is one walk along the lane.
type pass struct {
	name                string
	offset              float64 // to the right of the lane's middle
	zenith, haze, light colour
	cloud, window       colour
}

var passes = []pass{
	{"day", -0.3, hex(0x4a92dd), hex(0xd3e8f2), hex(0xffffff), hex(0xffffff), hex(0x35506b)},
	{"dusk", 0.3, hex(0x5a6cb4), hex(0xfbc596), hex(0xe6c4b2), hex(0xffc4b4), hex(0xffd97a)},
}

// lane returns the x of the lane's middle.
func lane(z float64) float64 { return 9*math.Sin(z/21) + 2.5*math.Sin(z/9+1) }

// landmark stands upright at (x, z), and always faces the eye.
type landmark struct {
	x, z  float64
	paint func(b billboard, d dice)
}

type landscape []landmark

// survey scatters landmarks beside the lane. Each stretch has its own mixture.
func survey(d dice) landscape {
	var land landscape
	place := func(z, near, far float64, paint func(billboard, dice)) {
		side := float64(2*d.IntN(2) - 1)
		land = append(land, landmark{lane(z) + side*d.between(near, far), z, paint})
	}
	stretches := []func(billboard, dice){oak, cottage, fir, haystack, poplar, cottage, oak, fir}
	for z := 0.0; z < framesPerPass*stride+70; z += 1.7 {
		usual := stretches[int(z/20)%len(stretches)]
		if d.IntN(3) == 0 {
			usual = stretches[d.IntN(len(stretches))]
		}
		if d.IntN(4) > 0 {
			place(z, 5, 16, usual)
		}
		place(z+0.5, 22, 60, stretches[2*d.IntN(4)])
		place(z+1, 2, 6, shrub)
	}
	return land
}

// viewpoint returns the eye's x at a point of the lane, and its heading to the right.
func (p pass) viewpoint(z float64) (x, heading float64) {
	return lane(z) + p.offset, math.Atan2(lane(z+7)-lane(z), 7)
}

// view paints what is seen from a point of the lane, looking along it.
func (land landscape) view(p pass, z float64) *canvas {
	x, heading := p.viewpoint(z)
	sin, cos := math.Sincos(heading)
	c := newCanvas(256, 144, func(px, py float64) colour {
		right, up := (px-aspect/2)/focal, (horizon-py)/focal
		if up >= 0 {
			return p.sky(heading+math.Atan(right), up)
		}
		depth := eyeHeight / -up
		return p.shade(ground(x+depth*(sin+right*cos), z+depth*(cos-right*sin)), depth)
	})
	ahead := func(i int) float64 { return (land[i].x-x)*sin + (land[i].z-z)*cos }
	var seen []int
	for i := range land {
		if ahead(i) > 2 && ahead(i) < 90 {
			seen = append(seen, i)
		}
	}
	slices.SortFunc(seen, func(a, b int) int { return cmp.Compare(ahead(b), ahead(a)) })
	for _, i := range seen {
		scale, right := focal/ahead(i), (land[i].x-x)*cos-(land[i].z-z)*sin
		land[i].paint(billboard{c, p, aspect/2 + right*scale, horizon + eyeHeight*scale, scale}, newDice(1000+i))
	}
	return c
}

// shade is how a colour looks in this light from a distance.
func (p pass) shade(ink colour, depth float64) colour {
	return ink.under(p.light).mix(p.haze, 0.6*(1-math.Exp(-depth/110)))
}

func (p pass) sky(bearing, up float64) colour {
	switch {
	case up < 0.04+0.025*math.Sin(5*bearing+2)+0.008*math.Sin(13*bearing):
		return p.shade(hex(0x4c8a58), 120)
	case up < 0.11+0.05*math.Sin(3.1*bearing)+0.02*math.Sin(8.3*bearing+1):
		return p.shade(hex(0x5b7fa8), 220)
	}
	cloud := math.Sin(4*bearing+9*up+math.Sin(11*bearing)/2) * math.Sin(24*up+2*math.Sin(3*bearing))
	return p.haze.mix(p.zenith, 2.1*up).mix(p.cloud, 1.4*(cloud-0.5))
}

// ground is the colour of the lane, its verge or the fields beyond.
func ground(x, z float64) colour {
	out := math.Abs(x-lane(z)) + 0.08*math.Sin(2.3*z)
	mottle := 1 + 0.04*math.Sin(2.1*x+math.Sin(1.3*z))*math.Sin(1.7*z+math.Sin(x))
	switch {
	case out < 1.2:
		return hex(0xdcc69c).times(mottle - 0.05*math.Cos(5*out))
	case out < 4:
		return hex(0x6fa84a).times(mottle)
	}
	crops := []colour{hex(0x5c9a45), hex(0xd9bd55), hex(0x7fb552), hex(0x8d78c4), hex(0x4a8842)}
	field := int(math.Abs(z/24+7)) + 2*int(opaque(x > lane(z)))
	return crops[field%len(crops)].times(mottle)
}

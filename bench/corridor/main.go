// Corridor draws two walks down an office corridor, whose places nearly all look
// alike, as DIR/first and DIR/second. Equal numbers are the same place.
//
//	go run ./bench/corridor [-seed N] DIR
//	kenyon places --tolerance 2 --reference DIR/first --query DIR/second
package main

import (
	"bytes"
	"flag"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/kenyon/kenyon/bench/internal/codes"
)

// Lengths are in metres.
const (
	frames, stride   = 111, 0.35
	width, height    = 160, 120
	halfWidth        = 1.0
	ceiling, eye     = 2.6, 1.4
	length, fireDoor = 70, 22 // a partition stands at every multiple of fireDoor
)

type colour [3]float64

func grey(v float64) colour { return colour{v, v, v} }

// panel is a rectangle on a wall.
type panel struct {
	from, to, bottom, top float64
	colour
}

type corridor struct {
	walls [2][]panel // later panels cover earlier ones
	lamps []float64
}

// pose is a camera. A walker sways, turns a little, and is seldom on the very spot.
type pose struct{ x, z, yaw, pitch, exposure float64 }

func main() {
	seed := flag.Uint64("seed", 0, "decides the corridor and the walks")
	if flag.Parse(); flag.NArg() != 1 {
		log.Fatal("usage: corridor [-seed N] DIR")
	}
	r := rand.New(rand.NewPCG(*seed, 1))
	c := furnish(r)
	for i, walk := range []string{"first", "second"} {
		folder, lane := filepath.Join(flag.Arg(0), walk), -0.12+0.27*float64(i)
		codes.Check(os.MkdirAll(folder, 0o755))
		for frame := range frames {
			at := float64(frame)
			p := pose{
				x: lane + 0.1*math.Sin(at/7+20*lane), z: 1 + at*stride + 0.08*r.NormFloat64(),
				yaw: 0.045 * r.NormFloat64(), pitch: 0.02 * r.NormFloat64(), exposure: 0.92 + 0.16*r.Float64(),
			}
			var file bytes.Buffer
			codes.Check(png.Encode(&file, c.photograph(p, r)))
			codes.Check(os.WriteFile(filepath.Join(folder, fmt.Sprintf("%03d.png", frame)), file.Bytes(), 0o644))
		}
	}
}

// furnish lines the walls with identical doors and a few notices.
func furnish(r *rand.Rand) (c corridor) {
	between := func(low, high float64) float64 { return low + (high-low)*r.Float64() }
	for side := range c.walls {
		wall := []panel{{0, length, 0, 0.1, grey(0.25)}}
		for z := between(0, 2); z < length; z += between(1, 2) {
			switch u := r.Float64(); {
			case u < 0.55:
				wall = append(wall, panel{z, z + 0.95, 0, 2.1, grey(0.3)}, panel{z + 0.07, z + 0.88, 0, 2.03, colour{0.42, 0.3, 0.2}},
					panel{z + 0.35, z + 0.6, 1.38, 1.55, grey(0.8)})
				z += between(1, 2)
			case u < 0.8:
				wall = append(wall, panel{z, z + between(0.3, 1.1), 1.2, between(1.5, 1.95), grey(between(0.3, 0.95))})
				z += between(0.5, 1)
			}
		}
		c.walls[side] = wall
	}
	for z := 0.0; z < length; z += between(2.6, 3.4) {
		c.lamps = append(c.lamps, z)
	}
	return c
}

func (c corridor) photograph(p pose, r *rand.Rand) image.Image {
	const focal = width / 1.2
	img := image.NewRGBA(image.Rect(0, 0, width, height))
	sin, cos := math.Sincos(p.yaw)
	for i := range width * height {
		across, up := (float64(i%width)+0.5-width/2)/focal, (height/2-0.5-float64(i/width))/focal
		seen, light := c.trace(p, across*cos+sin, up+p.pitch, cos-across*sin)
		level := func(v float64) uint8 { return uint8(255 * min(max(v*light*p.exposure+0.015*r.NormFloat64(), 0), 1)) }
		img.SetRGBA(i%width, i/width, color.RGBA{level(seen[0]), level(seen[1]), level(seen[2]), 255})
	}
	return img
}

// trace returns the colour of what a ray meets, and the light that falls there.
func (c corridor) trace(p pose, dx, dy, dz float64) (seen colour, light float64) {
	toWall, toPlane := math.Abs((math.Copysign(halfWidth, dx)-p.x)/dx), math.Abs(eye/dy)
	if dy > 0 {
		toPlane = (ceiling - eye) / dy
	}
	t := min(toWall, toPlane, (math.Ceil((p.z+3)/fireDoor)*fireDoor-p.z)/dz)
	x, y, z, toLamp := p.x+t*dx, eye+t*dy, p.z+t*dz, math.Inf(1)
	for _, lamp := range c.lamps {
		toLamp = min(toLamp, math.Abs(z-lamp))
	}
	switch {
	case t == toWall:
		seen = colour{0.75, 0.73, 0.66}
		for _, q := range c.walls[int(max(math.Copysign(1, dx), 0))] {
			if q.from <= z && z < q.to && q.bottom <= y && y < q.top {
				seen = q.colour
			}
		}
	case t == toPlane && dy < 0:
		seen = colour{0.3, 0.31, 0.35}
	case t == toPlane && toLamp < 0.35 && math.Abs(x) < 0.3:
		seen = grey(1.6)
	case t != toPlane && math.Abs(x) < 0.5 && y < 2:
		seen = grey(0.3)
	default:
		seen = grey(0.6)
	}
	return seen, 0.75 + 0.25*math.Exp(-toLamp*toLamp)
}

package main

import (
	"math"
	"math/rand/v2"
)

// side is the models' input size. Images are spoilt at that size, since resizing
// would average noise and blur away.
const side = 75

// effect gives a spoilt pixel from the clean plane around it.
type effect func(p plane, x, y int, random *rand.Rand) float64

type condition struct {
	name  string
	pixel effect
}

var conditions = []condition{
	{"Clean", dim(1)},
	{"Dimmed to 1/2", dim(0.5)},
	{"Dimmed to 1/8", dim(0.125)},
	{"Noise, σ = 0.03", noise(0.03)},
	{"Noise, σ = 0.1", noise(0.1)},
	{"Blur, σ = 0.75 px", blur(0.75)},
	{"Blur, σ = 1.5 px", blur(1.5)},
	{"Shifted left by 8 px", shift(8)},
	{"Shifted left by 15 px", shift(15)},
}

// spoil returns the images under the condition, rounded to bytes as a camera's are.
func (c condition) spoil(clean views, random *rand.Rand) views {
	spoilt := make(views, len(clean))
	for n, planes := range clean {
		spoilt[n] = make([]float32, len(planes))
		for i := range planes {
			v := c.pixel(planes[i-i%(side*side):], i%side, i/side%side, random)
			spoilt[n][i] = float32(math.Round(255*max(0, min(1, v)))) / 255
		}
	}
	return spoilt
}

type plane []float32

// at mirrors the plane beyond its edges.
func (p plane) at(x, y int) float64 {
	mirror := func(i int) int { return min(max(i, -i), 2*(side-1)-i) }
	return float64(p[mirror(y)*side+mirror(x)])
}

func dim(gain float64) effect {
	return func(p plane, x, y int, _ *rand.Rand) float64 { return gain * p.at(x, y) }
}

func noise(deviation float64) effect {
	return func(p plane, x, y int, random *rand.Rand) float64 { return p.at(x, y) + deviation*random.NormFloat64() }
}

func shift(pixels int) effect {
	return func(p plane, x, y int, _ *rand.Rand) float64 { return p.at(x+pixels, y) }
}

func blur(deviation float64) effect {
	radius := int(2.5*deviation + 0.5)
	var weights []float64
	var total float64
	for d := -radius; d <= radius; d++ {
		w := math.Exp(-float64(d*d) / (2 * deviation * deviation))
		weights, total = append(weights, w), total+w
	}
	return func(p plane, x, y int, _ *rand.Rand) (sum float64) {
		for i, down := range weights {
			for j, across := range weights {
				sum += down * across * p.at(x+j-radius, y+i-radius)
			}
		}
		return sum / (total * total)
	}
}

// Package blank tells the codes of frames that show nothing, such as darkness or a lens cap.
//
// The strongest cells win however weak their drive, so such a frame has a full
// code, which every such frame shares. Left alone, they would all be one place.
package blank

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/kenyon/kenyon/internal/model/code"
)

// Codes are one model's codes for a few empty scenes. They never change, so copies may share them.
type Codes []Code

// Code is the code of one empty scene.
type Code struct {
	code.Code
	Threshold float32 // a frame whose cosine with it is at least this is blank
}

// Match reports whether c is the code of a blank frame, or has no active cell.
func (codes Codes) Match(c code.Code) bool {
	if len(codes) == 0 {
		return code.Norm(c) == 0
	}
	length, activity := code.Norm(c), c.Dense() // Looking cells up is much quicker than merging two lists.
	return length == 0 || slices.ContainsFunc(codes, func(b Code) bool {
		var dot, power float64 // in one loop, so that the two sums' additions overlap
		for i, v := range b.Values {
			dot, power = dot+float64(activity[b.Cells[i]])*float64(v), power+float64(v)*float64(v)
		}
		return dot/(length*math.Sqrt(power)) >= float64(b.Threshold)
	})
}

// Learn draws empty scenes of a model's input size, encodes them on some threads, and keeps the
// codes that differ from each other. Some models' codes are all somewhat alike, so each
// threshold lies part of the way from a cluttered scene's cosine up to 1.
func Learn(width, height, cells, threads int, encode func(image.Image) code.Code) (codes Codes) {
	const duplicate, threshold = 0.9, 0.4 // shares of that way
	cluttered, empty := encodeScenes(width, height, threads, encode)
	for _, draws := range empty {
		sum := make([]float32, cells)
		for _, c := range draws {
			for i, cell := range c.Cells {
				sum[cell] += c.Values[i]
			}
		}
		c, usual := code.FromDense(sum), 0.0
		for _, other := range cluttered {
			usual = max(usual, c.Cosine(other))
		}
		if len(c.Cells) > 0 && !slices.ContainsFunc(codes, func(b Code) bool { return c.Cosine(b.Code) >= usual+duplicate*(1-usual) }) {
			codes = append(codes, Code{c, float32(usual + threshold*(1-usual))})
		}
	}
	return codes
}

// encodeScenes returns the codes of a few cluttered scenes, and of every draw of each empty one.
// The scenes are drawn in turn, from one source of noise, while the earlier ones are compressed and encoded.
func encodeScenes(width, height, threads int, encode func(image.Image) code.Code) (cluttered []code.Code, empty [][]code.Code) {
	const clutteredScenes = 4
	var workers errgroup.Group
	workers.SetLimit(threads)
	start := func(s scene, img image.Image, into *code.Code) {
		workers.Go(func() error {
			*into = encode(s.compress(img))
			return nil
		})
	}
	random, cluttered := rand.New(rand.NewPCG(1, 1)), make([]code.Code, clutteredScenes)
	for i := range cluttered {
		start(scene{}, clutter(width, height, random), &cluttered[i])
	}
	for _, s := range scenes() {
		draws := make([]code.Code, s.draws)
		for i := range draws {
			start(s, s.draw(width, height, random), &draws[i])
		}
		empty = append(empty, draws)
	}
	_ = workers.Wait()
	return cluttered, empty
}

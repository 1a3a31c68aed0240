package experiment

import (
	"context"
	"image"
	"math"
	"slices"

	"github.com/kenyon/kenyon/internal/eval/measure"
	"github.com/kenyon/kenyon/internal/input/eye"
	"github.com/kenyon/kenyon/internal/place/track"
	"github.com/kenyon/kenyon/internal/sys/parallel"
)

// baselineSize returns the size at which the baselines see a frame. It is the model's,
// halved until it is about as small as the paper's 75×75. The work grows with every pixel
// of every pair of frames, and a difference of pixels gains little from fine detail.
func (s Subject) baselineSize() (width, height int) {
	const mostPixels = 80 * 80
	for width, height = s.Options.Width, s.Options.Height; width*height > mostPixels; {
		width, height = (width+1)/2, (height+1)/2
	}
	return width, height
}

// baselinePixels returns an image as the baselines see it: a plane of bytes for each channel.
func (s Subject) baselinePixels(img image.Image, channels eye.Channels) []byte {
	width, height := s.baselineSize()
	e := eye.New(width, height, channels)
	planes := make([]float32, e.Len())
	e.Look(planes, img)
	pixels := make([]byte, len(planes))
	for i, v := range planes {
		pixels[i] = byte(float32(math.MaxUint8*v) + 0.5)
	}
	return pixels
}

// judgeBaselines measures the two baselines. It overwrites the pixels.
func (s Setup) judgeBaselines(ctx context.Context, r *Recognition, subject Subject, queries, references [][]byte) error {
	width, height := subject.baselineSize()
	flat := make([]bool, len(queries))
	for q, pixels := range queries {
		flat[q] = measure.Flat(pixels, width*height)
	}
	judge := func(result *Retrieval) error {
		m, err := measure.SAD(ctx, queries, references, s.threads())
		r.followBaseline(m, flat)
		*result = r.judge(m, measure.BestMatches(m, r.Truth, r.Slack))
		return err
	}
	if err := judge(&r.Baselines.SAD); err != nil {
		return err
	}
	all := references
	if r.Query != r.Reference {
		all = slices.Concat(queries, references)
	}
	err := parallel.For(ctx, len(all), s.threads(), func(i, _ int) { measure.NormalisePatches(all[i], width, height) })
	if err != nil {
		return err
	}
	return judge(&r.Baselines.PatchSAD)
}

// followBaseline gives a baseline the recogniser's filter: it replaces the similarities
// of single frames with the scores of sequences, and cuts off the recent frames.
func (r *Recognition) followBaseline(m measure.Matrix, blank []bool) {
	tracker, row := track.New(r.Sequence), make([]float64, r.References)
	for q := range m {
		stored := r.References
		if r.Loops {
			stored = q
		}
		for i, difference := range m[q][:stored] {
			row[i] = float64(difference) / math.MaxUint8
		}
		scores, _ := tracker.Next(track.Observation{Similarity: row[:stored], Recent: stored - r.candidates(q), Blank: blank[q]})
		m[q] = m[q][:len(scores)]
		for i, score := range scores {
			m[q][i] = float32(score)
		}
	}
}

package paper

import (
	"context"
	"slices"

	"github.com/kenyon/kenyon/internal/circuit"
	"github.com/kenyon/kenyon/internal/kernel"
	"github.com/kenyon/kenyon/internal/parallel"
)

// centre subtracts their mean from rows of projection neurons, and returns it.
func centre(rows []float32) []float32 {
	mean := make([]float32, projectionNeurons)
	for vpn := range slices.Chunk(rows, projectionNeurons) {
		kernel.AddScaled(mean, vpn, projectionNeurons/float32(len(rows)))
	}
	for vpn := range slices.Chunk(rows, projectionNeurons) {
		kernel.AddScaled(vpn, mean, -1)
	}
	return mean
}

func calibrate(ctx context.Context, w *weights, sample *circuit.Sample, lesson circuit.Lesson) error {
	x, setup := newWiring(w.design.fused(), w), circuit.Setup{Width: sample.Width, Height: sample.Height}
	lobes, vpn := make([]*lobe, lesson.Threads), make([]float32, sample.Count*projectionNeurons)
	err := parallel.For(ctx, sample.Count, lesson.Threads, func(i, worker int) {
		if lobes[worker] == nil {
			lobes[worker] = newLobe(x, setup, false)
		}
		planes := make([]float32, 2*sample.Width*sample.Height)
		sample.Planes(i, planes)
		lobes[worker].look(planes)
		copy(row(vpn, i, projectionNeurons), lobes[worker].now.vpn)
	})
	mean := centre(vpn)
	for t, name := range circuit.Tracts {
		kernel.AddScaled(w.named(name+".bias"), row(mean, t, tractWidth), -1)
	}
	return err
}

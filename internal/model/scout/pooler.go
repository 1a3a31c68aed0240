package scout

import (
	"slices"

	"github.com/kenyon/kenyon/internal/model/circuit"
	"github.com/kenyon/kenyon/internal/model/optic"
	"github.com/kenyon/kenyon/internal/nn/integer"
	"github.com/kenyon/kenyon/internal/nn/kernel"
)

// pooler is a trunk under a grid of the caller's.
type pooler struct {
	*trunk
	steps, pooled []float32 // of the features
}

// NewPooler implements circuit.Retinotopic.
func (n *Network) NewPooler(setup circuit.Setup, grid circuit.Grid) (circuit.Pooler, error) {
	if err := setup.CheckLesions(n.design.Extents(n.spec)); err != nil {
		return nil, err
	}
	cut := *n
	cut.design = n.design.Shallow(setup.Features)
	cut.stages, cut.steps = n.stages[:len(cut.design.Stages)], n.steps[:len(cut.design.Stages)+1]
	t := cut.newTrunk(setup, optic.Tract{Grid: grid})
	return &pooler{trunk: t, steps: cut.featureSteps(0), pooled: make([]float32, len(t.features[0]))}, nil
}

// featureSteps returns what one unit is worth in each feature of a stage and the later ones.
func (n *Network) featureSteps(from int) []float32 {
	steps := slices.Concat(n.steps[from+1:]...)
	kernel.Scale(steps, 1.0/integer.FeatureScale)
	return steps
}

// toFloats converts regions of features.
func toFloats(dst []float32, features []int16, steps []float32) {
	for first := 0; first < len(features); first += len(steps) {
		for c, step := range steps {
			dst[first+c] = step * float32(features[first+c])
		}
	}
}

func (p *pooler) Channels() int { return len(p.steps) }

func (p *pooler) Pool(planes []float32) []float32 {
	p.see(planes)
	toFloats(p.pooled, p.features[0], p.steps)
	return p.pooled
}

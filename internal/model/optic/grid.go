package optic

import (
	"github.com/kenyon/kenyon/internal/model/circuit"
	"github.com/kenyon/kenyon/internal/nn/kernel"
	"github.com/kenyon/kenyon/internal/nn/layer"
)

// GridReadout pools every stage under a grid of the caller's. Take every stage,
// and then ask for the Features.
type GridReadout struct {
	pooling  *pooling
	channels int
}

// NewGridReadout returns one for images of the size that setup gives.
func (n *Network) NewGridReadout(setup circuit.Setup, grid circuit.Grid) *GridReadout {
	return &GridReadout{pooling: n.design.newPooling(setup, Tract{Grid: grid}), channels: n.design.Features(0)}
}

// Take pools the activity of one stage.
func (r *GridReadout) Take(stage int, activity layer.Map) { r.pooling.Pool(stage, activity) }

// Features returns what circuit.Pooler's Pool does.
func (r *GridReadout) Features() []float32 {
	features := r.pooling.features[0]
	kernel.Root(features, features)
	return features
}

// Channels implements circuit.Pooler.
func (r *GridReadout) Channels() int { return r.channels }

type pooler struct {
	*Trunk
	*GridReadout
}

// NewPooler implements circuit.Retinotopic.
func (n *Network) NewPooler(setup circuit.Setup, grid circuit.Grid) (circuit.Pooler, error) {
	if err := setup.CheckLesions(n.design.Extents(n.spec)); err != nil {
		return nil, err
	}
	cut := *n
	cut.design = n.design.Shallow(setup.Features)
	readout := cut.NewGridReadout(setup, grid)
	return pooler{cut.NewTrunk(setup, readout.Take), readout}, nil
}

func (p pooler) Pool(planes []float32) []float32 {
	p.See(planes)
	return p.Features()
}

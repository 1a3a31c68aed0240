package paper

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/kenyon/kenyon/internal/model/circuit"
	"github.com/kenyon/kenyon/internal/nn/layer"
	"github.com/kenyon/kenyon/internal/nn/tensor"
)

type network struct {
	*weights
	plain, quickened, fused func() *wiring
	approximate             *network // if not nil, it runs the images that are large enough
}

func newNetwork(w *weights) *network {
	return &network{w, w.wired(w.design), w.wired(w.design.quickened()), w.wired(w.design.fused()), nil}
}

// wired returns a function that lays out the weights for a design when it is first called.
func (w *weights) wired(d design) func() *wiring {
	return sync.OnceValue(func() *wiring { return newWiring(d, w) })
}

// Approximate implements circuit.Approximator.
func (n *network) Approximate() circuit.Network {
	either, large := *n, *n
	either.approximate, large.fused = &large, n.wired(n.design.approximate())
	return &either
}

func (n *network) Spec() circuit.Spec  { return n.spec }
func (n *network) Weights() tensor.Set { return n.tensors(n.values) }

func (n *network) NewRunner(setup circuit.Setup) (circuit.Runner, error) {
	if err := checkSize(setup.Width, setup.Height); err != nil {
		return nil, err
	}
	if err := setup.CheckLesions(n.extents()); err != nil {
		return nil, err
	}
	if n.approximate != nil && layer.PaysForLargeTiles(setup.Height, setup.Width) {
		n = n.approximate
	}
	if !n.design.spiking {
		return newConventionalRunner(n, setup), nil
	}
	if setup.Adapt || setup.UnitRange {
		return nil, errors.New("adaptation and the input range belong to paper-ann, not paper-snn")
	}
	return newStepper(n.weights, n.fused(), setup), nil
}

// extents lists what can be lesioned.
func (w *weights) extents() []circuit.Extent {
	var extents []circuit.Extent
	for i, s := range w.design.stages {
		if i < w.design.firstTract() || w.design.spiking { // where the tracts are maps of their own
			extents = append(extents, circuit.Extent{Stage: s.name, Channels: s.channels()})
		}
	}
	return append(extents, circuit.Extent{Stage: "vpn", Channels: projectionNeurons}, circuit.Extent{Stage: "kc", Channels: w.spec.Cells})
}

// silence zeroes the listed channels of each pixel.
func silence(pixels []float32, channels int, listed []int) {
	for _, c := range listed {
		for i := c; i < len(pixels); i += channels {
			pixels[i] = 0
		}
	}
}

func checkSize(width, height int) error {
	if min(width, height) < circuit.MinSide {
		return fmt.Errorf("the network needs at least %[1]d×%[1]d pixels, not %d×%d", circuit.MinSide, width, height)
	}
	return nil
}

// costs returns each stage's size and multiply-adds, ending with the Kenyon cells.
func (w *weights) costs(setup circuit.Setup) []circuit.Cost {
	pixels := setup.Width * setup.Height
	var costs []circuit.Cost
	for _, s := range w.design.stages {
		costs = append(costs, circuit.Cost{Stage: s.name, Neurons: pixels * s.channels(), MultiplyAdds: int64(pixels) * int64(s.in*s.fanOut())})
	}
	return append(costs, circuit.Cost{Stage: "kc", Neurons: w.spec.Cells, MultiplyAdds: int64(len(w.inputs))})
}

func vector(name string, values []float32) circuit.Activity {
	return circuit.Activity{Name: name, Tensor: tensor.Tensor{Shape: []int{len(values)}, Data: slices.Clone(values)}}
}

func vpnStage(vpn []float32) circuit.Activity {
	s := vector("vpn", vpn)
	s.Tracts = [3]int{tractWidth, tractWidth, tractWidth}
	return s
}

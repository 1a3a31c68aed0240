package foragersnn

import (
	"math"

	"github.com/kenyon/kenyon/internal/circuit"
	"github.com/kenyon/kenyon/internal/circuit/forager"
	"github.com/kenyon/kenyon/internal/kernel"
	"github.com/kenyon/kenyon/internal/layer"
)

// lobe is the Kenyon cells that one tract feeds, and their APL neuron, which is
// graded. Nothing ranks the cells: APL's inhibition grows with the tract's spikes
// and with the cells' own, and only dendrites that stand above it charge their soma.
type lobe struct {
	forager.Lobe
	dendrite, soma []float32

	// APL's level is in units of the spread of the dendrites. Were they normally
	// distributed, the model's share of them would stand above restingLevel, with
	// a mean of typical.
	level, restingLevel, typical float32
	strength                     float32 // a cell's Σ weight², on average
}

func newLobe(l forager.Lobe, spec circuit.Spec, wiring layer.Projection) lobe {
	z := math.Sqrt2 * math.Erfcinv(2*spec.Sparsity)
	weights := wiring.Weights[l.FirstCell*wiring.FanIn:][:l.Cells*wiring.FanIn]
	return lobe{
		Lobe: l, dendrite: make([]float32, l.Cells), soma: make([]float32, l.Cells),
		restingLevel: float32(z) + lift, typical: float32(math.Exp(-z*z/2) / math.Sqrt(2*math.Pi) / spec.Sparsity),
		strength: kernel.Dot(weights, weights) / float32(l.Cells),
	}
}

func (l *lobe) rest() {
	clear(l.dendrite)
	for cell := range l.soma {
		l.soma[cell] = somaInit*stagger(0, 0, l.FirstCell+cell)
	}
	l.level = l.restingLevel
}

// receive adds the tract's spikes to the dendrites, and counts them and the
// synapses that they reached.
func (l *lobe) receive(t *tract, a axons, keep float32) (spikes, operations int64) {
	dendrite, first := l.dendrite, int32(l.FirstCell)
	for cell := range dendrite {
		dendrite[cell] *= keep
	}
	for i, spike := range t.spikes {
		if spike == 0 {
			continue
		}
		synapses, sign := a.of(l.FirstNeuron+i), float32(spike)
		for _, s := range synapses {
			dendrite[s.cell-first] += sign * s.weight
		}
		spikes, operations = spikes+1, operations+int64(len(synapses))
	}
	return spikes, operations
}

// fire appends the cells that spike. A typical winner does on a share rate of the steps.
func (l *lobe) fire(fired []int32, t *tract, rate float32) []int32 {
	spread := float32(math.Sqrt(float64(l.strength * kernel.Dot(t.sent, t.sent) / float32(len(t.sent)))))
	if spread == 0 {
		return fired
	}
	before, inhibition, gain := len(fired), l.level*spread, rate/(l.typical*spread)
	for cell, d := range l.dendrite {
		if d > inhibition {
			if l.soma[cell] += min(d*gain, 1); l.soma[cell] >= 1 {
				l.soma[cell]--
				fired = append(fired, int32(l.FirstCell+cell))
			}
		}
	}
	wanted := rate * float32(l.Winners) * quota
	l.level = max(l.level+feedback*(float32(len(fired)-before)-wanted)/(wanted+calm), 0)
	return fired
}

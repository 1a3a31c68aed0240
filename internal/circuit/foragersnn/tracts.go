package foragersnn

import (
	"math"

	"github.com/kenyon/kenyon/internal/circuit/forager"
	"github.com/kenyon/kenyon/internal/layer"
)

// axons are the Kenyon cells' synapses, listed by the neuron that they read.
type axons struct {
	first    []int32 // for each neuron and one more, where its synapses begin
	synapses []synapse
}

type synapse struct {
	cell   int32
	weight float32
}

func newAxons(p layer.Projection) axons {
	a := axons{make([]int32, forager.ProjectionNeurons()+1), make([]synapse, len(p.Inputs))}
	for _, neuron := range p.Inputs {
		a.first[neuron]++
	}
	for i := 1; i < len(a.first); i++ {
		a.first[i] += a.first[i-1]
	}
	for k := len(p.Inputs) - 1; k >= 0; k-- {
		neuron := p.Inputs[k]
		a.first[neuron]--
		a.synapses[a.first[neuron]] = synapse{int32(k / p.FanIn), p.Weights[k]}
	}
	return a
}

func (a axons) of(neuron int) []synapse { return a.synapses[a.first[neuron]:a.first[neuron+1]] }

// tract is the projection neurons of one tract. Each of forager's is a pair, an
// ON and an OFF cell.
type tract struct {
	gain   float32   // from forager's values to spikes a step
	sent   []float32 // ON spikes less OFF spikes, leaking away
	spikes []int8    // of the last step: 1 for ON, −1 for OFF
}

func newTract(t forager.Tract) tract {
	return tract{float32(math.Sqrt(float64(t.Width))) / tractHeadroom, make([]float32, t.Neurons()), make([]int8, t.Neurons())}
}

// fire lets a cell spike wherever that brings sent closer to what the dendrite
// holds now, kept up for the whole window. So later spikes make good the errors
// of earlier ones.
func (t *tract) fire(dendrites []float32, w window) {
	for i, value := range dendrites {
		sent := float32(w.keep * t.sent[i])
		potential := float32(value*(t.gain*w.steps)) - sent
		var spike int8
		if potential > 0.5 {
			spike = 1
		}
		if potential < -0.5 {
			spike = -1
		}
		t.sent[i], t.spikes[i] = sent+float32(spike), spike
	}
}

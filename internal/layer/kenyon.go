package layer

import (
	"math/rand/v2"
	"slices"
)

// Projection connects each Kenyon cell to FanIn projection neurons.
type Projection struct {
	FanIn   int
	Inputs  []int32   // cells × FanIn
	Weights []float32 // cells × FanIn
}

// DrawInputs fills inputs with distinct neurons from first to first+count−1, in ascending order.
func DrawInputs(inputs []int32, first, count int, rng *rand.Rand) {
	for i := 0; i < len(inputs); {
		if n := int32(first + rng.IntN(count)); !slices.Contains(inputs[:i], n) {
			inputs[i] = n
			i++
		}
	}
	slices.Sort(inputs)
}

// Drive computes each cell's weighted sum of its inputs.
func (p Projection) Drive(drive, neurons []float32) {
	for cell := range drive {
		var sum float32
		weights := p.Weights[cell*p.FanIn:][:p.FanIn]
		for k, input := range p.Inputs[cell*p.FanIn:][:p.FanIn] {
			sum += weights[k] * neurons[input]
		}
		drive[cell] = sum
	}
}

// Backward adds what the gradient of the drive owes to the neurons and the weights.
func (p Projection) Backward(dNeurons, dWeights, neurons, dDrive []float32) {
	for cell, g := range dDrive {
		for k := cell * p.FanIn; g != 0 && k < (cell+1)*p.FanIn; k++ {
			dNeurons[p.Inputs[k]] += g * p.Weights[k]
			dWeights[k] += g * neurons[p.Inputs[k]]
		}
	}
}

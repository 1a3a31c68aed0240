// Package foragersnn is forager in spikes: the same weights in integrate-and-fire
// neurons, from the lamina to the Kenyon cells. docs/models/spiking.md explains the
// design.
package foragersnn

import (
	"fmt"
	"slices"

	"github.com/kenyon/kenyon/internal/model/circuit"
	"github.com/kenyon/kenyon/internal/model/forager"
	"github.com/kenyon/kenyon/internal/model/optic"
	"github.com/kenyon/kenyon/internal/nn/kernel"
	"github.com/kenyon/kenyon/internal/nn/layer"
	"github.com/kenyon/kenyon/internal/nn/tensor"
)

const name = "forager-snn"

var firstDesign = &design{forager.Design, version1}

// Architecture is the spiking forager, which is converted and not trained.
var Architecture = circuit.Architecture{
	Default:        spiking(forager.Architecture.Default, firstDesign),
	Version1Design: firstDesign.String(),
	DefaultInput:   forager.Architecture.DefaultInput,
	Input:          forager.Architecture.Input,
	BytesPerPixel:  750,
	Spiking:        true,
	HoldsFixations: true,
	Wraps:          true,
	Load:           load,
	Random:         random,
	Convert:        func(from circuit.Network) circuit.Network { return spikingForm(from.(*optic.Network), version1) },
	ConvertedFrom:  forager.Architecture.Default.Arch,
}

// spiking and conventional turn each form's Spec into the other's.
func spiking(spec circuit.Spec, d *design) circuit.Spec {
	spec.Arch, spec.Design = name, d.String()
	return spec
}

func conventional(spec circuit.Spec, d *design) circuit.Spec {
	spec.Arch, spec.Design = forager.Architecture.Default.Arch, d.Design.String()
	return spec
}

// ceilings holds, for each channel of each stage, the activity in forager at
// which its neurons fire on every step.
type ceilings [][]float32

// Network is a forager and its ceilings. It implements circuit.Network.
type Network struct {
	source   *optic.Network
	design   *design
	ceilings ceilings

	filters []layer.Filter // from spikes to shares of a ceiling
	lamina  *layer.Direct  // filters[0], whose input is graded
	fanOut  []int32        // the Kenyon cells that each projection neuron reaches
}

// A channel's ceiling lies this many deviations above its mean. Lower ones
// clip more activity, and higher ones resolve it less finely.
const ceilingDeviations float32 = 3.5

// leastCeiling keeps the weights of a channel that is never active finite.
const leastCeiling = 1e-3

func spikingForm(source *optic.Network, constants dynamics) *Network {
	all := make(ceilings, len(source.Design().Stages))
	for i := range all {
		means, deviations := source.Spread(i)
		for c, mean := range means {
			all[i] = append(all[i], max(mean+ceilingDeviations*deviations[c], deviations[c], leastCeiling))
		}
	}
	return assemble(source, constants, all)
}

func assemble(source *optic.Network, constants dynamics, all ceilings) *Network {
	d := &design{*source.Design(), constants}
	n := &Network{source: source, design: d, ceilings: all, fanOut: make([]int32, d.ProjectionNeurons())}
	for _, neuron := range source.Kenyon().Inputs {
		n.fanOut[neuron]++
	}
	worth := slices.Repeat([]float32{1}, d.Retina.Channels())
	for i := range d.Stages {
		n.filters, worth = append(n.filters, rescaled(source.Filter(i), worth, all[i])), all[i]
	}
	n.lamina = layer.NewDirect(n.filters[0])
	n.lamina.Stride = d.Stages[0].Stride
	return n
}

// rescaled returns f for inputs and outputs that are counted in these units.
func rescaled(f layer.Filter, in, out []float32) layer.Filter {
	scaled := f
	scaled.Weights, scaled.Bias = kernel.Floats(len(f.Weights)), kernel.Floats(f.Out)
	for row := range len(f.Weights) / f.Out {
		for c, unit := range out {
			scaled.Weights[row*f.Out+c] = f.Weights[row*f.Out+c] * in[row%f.In] / unit
		}
	}
	for c, unit := range out {
		scaled.Bias[c] = f.Bias[c] / unit
	}
	return scaled
}

// Source implements circuit.Converted.
func (n *Network) Source() circuit.Network { return n.source }

// Receptors implements circuit.ReceptorCounter.
func (n *Network) Receptors() int { return n.source.Receptors() }

// Spec implements circuit.Network.
func (n *Network) Spec() circuit.Spec { return spiking(n.source.Spec(), n.design) }

func ceilingName(s optic.Stage) string { return s.Name + ".ceiling" }

// Weights implements circuit.Network.
func (n *Network) Weights() tensor.Set {
	set := n.source.Weights()
	for i, values := range n.ceilings {
		set[ceilingName(n.design.Stages[i])] = tensor.Tensor{Shape: []int{len(values)}, Data: values}
	}
	return set
}

func load(spec circuit.Spec, weights tensor.Set) (circuit.Network, error) {
	d, err := parseDesign(spec.Design)
	if err != nil {
		return nil, err
	}
	source, err := optic.Load(conventional(spec, d), weights)
	if err != nil {
		return nil, err
	}
	all := make(ceilings, len(d.Stages))
	for i, s := range d.Stages {
		if all[i], err = weights.Get(ceilingName(s), s.Out); err != nil {
			return nil, err
		}
		if least := slices.Min(all[i]); least < leastCeiling {
			return nil, fmt.Errorf("tensor %s holds %g, which is below %g", ceilingName(s), least, leastCeiling)
		}
	}
	return assemble(source, d.dynamics, all), nil
}

func random(spec circuit.Spec, seed uint64) (circuit.Network, error) {
	d, err := parseDesign(spec.Design)
	if err != nil {
		return nil, err
	}
	source, err := optic.Random(conventional(spec, d), seed)
	if err != nil {
		return nil, err
	}
	return spikingForm(source, d.dynamics), nil
}

// NewRunner implements circuit.Network.
func (n *Network) NewRunner(setup circuit.Setup) (circuit.Runner, error) {
	if err := n.checkLesions(setup); err != nil {
		return nil, err
	}
	return n.newStepper(setup), nil
}

func (n *Network) checkLesions(setup circuit.Setup) error {
	extents := n.design.Extents(n.source.Spec())
	extents[len(extents)-2].Channels *= 2 // vpn's ON and OFF
	return setup.CheckLesions(extents)
}

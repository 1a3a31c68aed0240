// Package paper holds the two networks of ApiaViz (Hines and others): the
// conventional paper-ann and the spiking paper-snn. docs/models/networks.md has their tables.
package paper

import (
	"slices"

	"github.com/kenyon/kenyon/internal/nn/kernel"
	"github.com/kenyon/kenyon/internal/nn/kernel/winograd"
	"github.com/kenyon/kenyon/internal/nn/layer"
)

// A design is a network as a list of stages, up to its projection neurons, which
// are the means of the last three stages.
type design struct {
	spiking    bool
	stages     []stage
	largeTiles bool // the maps must have room for large Winograd tiles
}

// A stage is a layer of neurons over the image.
type stage struct {
	name   string
	source int // the stage that it reads, or photoreceptors
	from   int // the first channel that it reads
	in     int // and how many
	side   int
	convs  []conv // their outputs, one after another, are its channels
	norm   string // the name of its homeostasis, if it has a norm

	slope     float32 // conventional: of the rectifier below zero, 1 for none
	neuron    string  // spiking: the name under which a file holds its constants
	threshold float32

	pooled bool // only each channel's mean goes on
	// packedFilter lays out its filter for a faster algorithm than the direct one, if it is not nil.
	packedFilter func(layer.Filter) *layer.Winograd
}

// A conv is one of the paper's convolutions.
type conv struct {
	name        string
	out, groups int
	bias        bool
	feed        feed
}

// feed is what a convolution makes of its stage's input before weighting it.
type feed int

const (
	asIs        feed = iota
	onOff            // the channels, then their negatives
	achromatic       // the mean of the channels, on every input
	retinaOnOff      // the photoreceptors through the retina's weights, then as onOff
)

// The stages, in order.
const (
	photoreceptors = iota - 1
	retina
	lamina
	medulla
	lobula
)

const (
	tractWidth        = 64
	projectionNeurons = 3 * tractWidth
	retinaChannels    = 6

	defaultDecay    = 0.9
	kenyonNeuron    = "kc_sparsity"
	kenyonThreshold = 1
)

func tract(name string, from, in int) stage {
	return stage{
		name: name, source: lobula, from: from, in: in, side: 1, convs: []conv{{name, tractWidth, 1, true, asIs}},
		slope: 1, neuron: name + "_lif", threshold: 0.9, pooled: true,
	}
}

// plain returns a network as the paper defines it.
func plain(spiking bool) design {
	chromatic, grey, lobulaName := "lam_c", "lam_a", "lobula"
	if spiking {
		chromatic, grey, lobulaName = "med_c", "med_a", "lobula_conv"
	}
	return design{spiking: spiking, stages: []stage{
		{
			name: "retina", source: photoreceptors, in: 2, side: 1,
			convs: []conv{{"retina", retinaChannels, 2, spiking, asIs}},
			slope: 1, neuron: "retina_lif", threshold: 0.01,
		}, {
			name: "lamina", source: retina, in: retinaChannels, side: 3,
			convs: []conv{{"lamina", 12, 12, spiking, onOff}},
			norm:  "lamina_ln", slope: 0.1, neuron: "lamina_lif", threshold: 0.1,
		}, {
			name: "medulla", source: lamina, in: 12, side: 3,
			convs: []conv{{chromatic, 24, 2, true, asIs}, {grey, 24, 1, true, achromatic}},
			norm:  "med_ln", slope: 0.1, neuron: "med_lif", threshold: 0.5,
		}, {
			name: "lobula", source: medulla, in: 48, side: winograd.Taps,
			convs: []conv{{lobulaName, 128, 1, true, asIs}},
			norm:  "lobula_ln", slope: 0, neuron: "lobula_lif", threshold: 0.75,
		},
		tract("asot", 0, 48), tract("aiot", 48, 48), tract("lot", 96, 32),
	}}
}

// quickened returns a design that computes the same projection neurons faster. The
// lobula uses Winograd's algorithm and, unless it spikes, is averaged before the
// tracts and not after.
func (d design) quickened() design {
	d.stages = slices.Clone(d.stages)
	d.stages[lobula].packedFilter, d.stages[lobula].pooled = layer.NewWinograd, !d.spiking
	return d
}

// fused is quickened with the retina folded into the lamina's filter, where there
// are no spikes between them.
func (d design) fused() design {
	if d = d.quickened(); d.spiking {
		return d
	}
	first := d.stages[lamina].convs[0]
	first.feed = retinaOnOff
	d.stages[lamina].in, d.stages[lamina].convs = d.stages[retina].in, []conv{first}
	d.stages = d.stages[lamina:]
	for i := range d.stages {
		d.stages[i].source--
	}
	return d
}

// approximate is fused with the lobula on large tiles, which takes a quarter less time
// at 75×75. The lobula's currents are then off by about 1e-4, and their means by far less.
func (d design) approximate() design {
	d = d.fused()
	d.stages[d.firstTract()-1].packedFilter, d.largeTiles = layer.NewForwardLargeWinograd, true
	return d
}

// newMap returns a map of zeros that suits the design's convolutions.
func (d design) newMap(height, width, channels, pad int) layer.Map {
	if d.largeTiles {
		return layer.NewLargeTileMap(height, width, channels, pad)
	}
	return layer.NewMap(height, width, channels, pad)
}

// firstTract is the index of the first of the three stages that end a design.
func (d design) firstTract() int { return len(d.stages) - 3 }

// border returns how much border the readers of a stage need.
func (d design) border(source int) int {
	return d.stages[slices.IndexFunc(d.stages, func(s stage) bool { return s.source == source })].side / 2
}

func (s stage) channels() (n int) {
	for _, c := range s.convs {
		n += c.out
	}
	return n
}

// width is the stage's channels as they lie in a map.
func (s stage) width() int { return kernel.Panels(s.channels()) }

// inputs is the number of channels that a convolution of the stage has, after its feed.
func (s stage) inputs(c conv) int {
	if c.feed == onOff || c.feed == retinaOnOff {
		return 2 * retinaChannels
	}
	return s.in
}

// fanOut is how many synapses of the stage one neuron of its source reaches.
func (s stage) fanOut() (n int) {
	for _, c := range s.convs {
		n += s.side * s.side * c.out / c.groups * s.inputs(c) / s.in
	}
	return n
}

// Package forager is the default model: a small optic design for green and blue.
// docs/models/networks.md explains it.
package forager

import (
	"github.com/kenyon/kenyon/internal/input/views"
	"github.com/kenyon/kenyon/internal/model/circuit"
	"github.com/kenyon/kenyon/internal/model/optic"
	"github.com/kenyon/kenyon/internal/nn/layer"
)

// Design is also that of every forager whose file states none, so it never changes.
var Design = optic.Design{
	// The margins raise a side to 1, 2, 3 or 4 above a multiple of 8. Only then does the
	// lobula's last row or column overlap its border of zeros. The tracts are centred on
	// what that evokes, so at any other size all codes would share an offset.
	Retina: optic.RetinaDesign{Receptors: 2, Surround: 9, ContrastFloor: 0.1, ColourFloor: 0.2, Dark: 0.005, Margins: []int{1, 0, 0, 0, 0, 4, 3, 2}},
	Border: layer.Zero,
	Stages: []optic.Stage{
		{Name: "lamina", Out: 32, Side: 5, Stride: 2},
		{Name: "medulla", Out: 64, Side: 3, Stride: 2},
		{Name: "inner_medulla", Out: 80, Side: 3, Stride: 1},
		{Name: "lobula", Out: 160, Side: 3, Stride: 2},
		{Name: "deep_lobula", Out: 400, Side: 1, Stride: 1},
	},
	Tracts: [...]optic.Tract{
		{Grid: circuit.Grid{Rows: 1, Columns: 1, SpreadY: 0.25, SpreadX: 0.25}, Width: 512, Whitening: 0.25, Share: 0.3125, Gain: 0.9},
		{Grid: circuit.Grid{Rows: 8, Columns: 1, SpreadY: 0.0625, SpreadX: 0.3}, Width: 192, Whitening: 0.5, Surround: 0.9, Share: 0.4375, Gain: 1},
		{Grid: circuit.Grid{Rows: 8, Columns: 6, SpreadY: 0.0625, SpreadX: 0.1}, Width: 32, Whitening: 0.5, Surround: 0.9, Share: 0.25, Gain: 0.65},
	},
}

// glances are two looks at any parts of an object, in its own colours.
var glances = views.Twice("glances", views.Anywhere(0.2), views.Look(0.4), views.Jitter)

// revisits are one place on two journeys: a little nearer, displaced sideways by up
// to the share shift of the view, and in other light.
func revisits(leastArea, shift float64) views.Pair {
	return views.Pair{
		Name:   "revisits",
		Place:  views.Journeys{LeastArea: leastArea, MostArea: 0.9, Zoom: 0.06, Shift: shift}.Viewports,
		First:  []views.Change{views.Look(0), views.Either(0.5, views.Jitter, views.Weather(0))},
		Second: []views.Change{views.Look(0.05), views.Weather(0.2)},
	}
}

// One head must tell which crops come from one image. The other must tell which of the
// 3×3 regions of two nearly aligned views are the same, whatever the light.
var heads = optic.Heads{{Grid: 1, Hidden: 400}, {Grid: 3, Places: true}}

var recipe = circuit.Recipe{
	Epochs: 8, Batch: 100, Rate: 4e-3, Warmup: 0.03, WeightDecay: 0.05, Clip: 5, Centre: 6000,
	Objective: circuit.Objective{
		Views: views.Plan{Width: 48, Height: 48, LeastArea: 0.2, Pairs: []views.Pair{glances, revisits(0.5, 0.25), glances, revisits(0.5, 0.25), glances}},
		Terms: []circuit.Term{heads}, Temperature: 0.12,
	},
}

// Architecture is the conventional forager.
var Architecture = optic.Architecture(circuit.Architecture{
	Default:        circuit.Spec{Arch: "forager", Cells: 16384, FanIn: 7, Sparsity: 0.05, Design: Design.String()},
	Version1Design: Design.String(),
	DefaultInput:   circuit.InputFormat{Width: 75, Height: 75, Channels: "GB"},
	BytesPerPixel:  300,
	Recipes:        map[string]circuit.Recipe{circuit.DefaultRecipe: recipe, circuit.PaperRecipe: circuit.Paper(heads)},
}, optic.TrainingPlan{Glances: glances, Revisits: revisits(0.6, 0.16)})

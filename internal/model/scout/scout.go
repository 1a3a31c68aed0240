// Package scout is the model to choose for quality: an optic design for three colours,
// trained in floats and run in integers. docs/models/networks.md explains it.
package scout

import (
	"github.com/kenyon/kenyon/internal/input/views"
	"github.com/kenyon/kenyon/internal/model/circuit"
	"github.com/kenyon/kenyon/internal/model/optic"
	"github.com/kenyon/kenyon/internal/nn/layer"
)

var design = optic.Design{
	Retina: optic.RetinaDesign{Receptors: 3, Surround: 9, ContrastFloor: 0.1, ColourFloor: 0.2, Dark: 0.005},
	Border: layer.Reflect,
	Stages: []optic.Stage{
		{Name: "lamina", Out: 32, Side: 5, Stride: 2},
		{Name: "medulla", Out: 64, Side: 3, Stride: 2},
		{Name: "inner_medulla", Out: 64, Side: 3, Stride: 1},
		{Name: "lobula", Out: 128, Side: 3, Stride: 2},
		{Name: "inner_lobula", Out: 128, Side: 3, Stride: 1},
		{Name: "deep_lobula", Out: 192, Side: 3, Stride: 1},
		{Name: "glomeruli", Out: 512, Side: 1, Stride: 1},
	},
	Tracts: [...]optic.Tract{
		{Grid: circuit.Grid{Rows: 1, Columns: 1, SpreadY: 0.26, SpreadX: 0.26}, Width: 640, Whitening: 0.35, Share: 0.375, Gain: 1.3},
		{Grid: circuit.Grid{Rows: 5, Columns: 1, SpreadY: 0.085, SpreadX: 0.3}, From: 3, Width: 640, Whitening: 0.5, Surround: 0.5, Share: 0.25, Gain: 0.8},
		{Grid: circuit.Grid{Rows: 5, Columns: 4, SpreadY: 0.085, SpreadX: 0.115}, From: 3, Width: 320, Whitening: 0.5, Surround: 0.6, Share: 0.375, Gain: 1.15},
	},
}

// glances are two looks at any parts of an object, in its own colours and then after these changes.
func glances(last ...views.Change) views.Pair {
	return views.Twice("glances", views.Anywhere(0.2), views.Look(0.4), views.Jitter, views.All(last...))
}

// revisits are one place on two journeys, from another viewpoint and in another light and season.
func revisits(journeys views.Journeys) views.Pair {
	return views.Pair{
		Name: "revisits", Place: journeys.Viewports,
		First:  []views.Change{views.Look(0), views.Either(0.5, views.Jitter, views.Weather(0))},
		Second: []views.Change{views.Look(0.05), views.Weather(0.25, views.Sometimes(0.2, views.Cover), views.Sometimes(0.2, views.Foliage))},
	}
}

var heads = optic.Heads{{Grid: 1, Hidden: 512}, {Grid: 3, Places: true}}

var recipe = circuit.Recipe{
	Epochs: 4, Batch: 100, Rate: 4e-3, Warmup: 0.01, WeightDecay: 0.08, Clip: 5, Muon: true, Centre: 3000, Sharp: true,
	Objective: circuit.Objective{
		Terms: []circuit.Term{heads}, Temperature: 0.12,
		Views: views.Plan{Width: 48, Height: 48, LeastArea: 0.1, Pairs: []views.Pair{
			glances(views.Sometimes(0.1, views.Grey)), revisits(views.Journeys{LeastArea: 0.11, MostArea: 0.35, Sharp: true, Zoom: 0.1, Shift: 0.25, Slant: 0.12}),
		}},
	},
}

var plan = optic.TrainingPlan{
	Triples: true,
	Floor:   0.02,
	Glances: glances(), Revisits: revisits(views.Journeys{LeastArea: 0.6, MostArea: 0.9, Zoom: 0.06, Shift: 0.2}),
	OtherInputs: []circuit.InputFormat{
		{Width: 360, Height: 45, Channels: "RGB"}, {Width: 256, Height: 64, Channels: "RGB"}, {Width: 64, Height: 160, Channels: "RGB"},
		{Width: 75, Height: 75, Channels: "RGB"}, {Width: 152, Height: 120, Channels: "GGG"},
		{Width: 360, Height: 22, Channels: "RGB"}, {Width: 90, Height: 23, Channels: "RGB"}, {Width: 36, Height: 10, Channels: "RGB"},
		{Width: 32, Height: 32, Channels: "RGB"}, {Width: 40, Height: 320, Channels: "RGB"},
	},
}

// Architecture is the conventional scout.
var Architecture = inIntegers(circuit.Architecture{
	Default:       circuit.Spec{Arch: "scout", Cells: 32768, FanIn: 7, Sparsity: 0.05, Design: design.String()},
	DefaultInput:  circuit.InputFormat{Width: 160, Height: 120, Channels: "RGB"},
	BytesPerPixel: 200,
	Recipes:       map[string]circuit.Recipe{circuit.DefaultRecipe: recipe, circuit.PaperRecipe: circuit.Paper(heads)},
}, plan)

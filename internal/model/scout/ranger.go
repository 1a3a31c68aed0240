package scout

import (
	"github.com/kenyon/kenyon/internal/input/views"
	"github.com/kenyon/kenyon/internal/model/circuit"
	"github.com/kenyon/kenyon/internal/model/optic"
	"github.com/kenyon/kenyon/internal/nn/layer"
)

var rangerDesign = optic.Design{
	Retina: design.Retina,
	Border: layer.Reflect,
	Stages: []optic.Stage{
		{Name: "lamina", Out: 32, Side: 5, Stride: 2},
		{Name: "medulla", Out: 48, Side: 3, Stride: 2},
		{Name: "inner_medulla", Out: 48, Side: 3, Stride: 1},
		{Name: "lobula", Out: 96, Side: 3, Stride: 2},
		{Name: "inner_lobula", Out: 112, Side: 3, Stride: 1},
		{Name: "deep_lobula", Out: 144, Side: 3, Stride: 1},
	},
	Tracts: [...]optic.Tract{
		{Grid: circuit.Grid{Rows: 1, Columns: 1, SpreadY: 0.26, SpreadX: 0.26}, Width: 384, Whitening: 0.5, Share: 0.25, Gain: 0.7},
		{Grid: circuit.Grid{Rows: 5, Columns: 1, SpreadY: 0.085, SpreadX: 0.3}, From: 3, Width: 192, Whitening: 0.5, Surround: 0.5, Share: 0.25, Gain: 0.65},
		{Grid: circuit.Grid{Rows: 5, Columns: 4, SpreadY: 0.085, SpreadX: 0.115}, From: 3, Width: 128, Whitening: 0.5, Surround: 0.6, Share: 0.5, Gain: 1},
	},
}

var rangerRecipe = circuit.Recipe{
	Draw: views.Scenes, DrawnPairs: 9600,
	Epochs: 15, Batch: 24, Rate: 4e-3, Warmup: 0.01, WeightDecay: 0.1, Clip: 5, Muon: true, Centre: 3000,
	Objective: circuit.Objective{
		Terms: []circuit.Term{optic.Positions{Distractors: 368}}, Temperature: 0.08,
		Views: views.Plan{Width: 96, Height: 96, LeastArea: 0.25, Pairs: []views.Pair{
			revisits(views.Journeys{LeastArea: 0.3, MostArea: 0.7, Zoom: 0.2, Shift: 0.25, Slant: 0.12}),
		}},
	},
}

var rangerPlan = optic.TrainingPlan{
	Triples: true, Floor: 0.03, Glances: plan.Glances, Revisits: plan.Revisits,
	OtherInputs: []circuit.InputFormat{{Width: 184, Height: 144, Channels: "GGG"}, {Width: 360, Height: 45, Channels: "RGB"}, {Width: 75, Height: 75, Channels: "RGB"}},
}

// Ranger is the model for places: scout's arithmetic, trained on drawn scenes alone.
// docs/models/networks.md explains it.
var Ranger = inIntegers(circuit.Architecture{
	Default:       circuit.Spec{Arch: "ranger", Cells: 32768, FanIn: 7, Sparsity: 0.05, Design: rangerDesign.String()},
	DefaultInput:  circuit.InputFormat{Width: 192, Height: 144, Channels: "RGB"},
	BytesPerPixel: 200,
	Recipes:       map[string]circuit.Recipe{circuit.DefaultRecipe: rangerRecipe},
}, rangerPlan)

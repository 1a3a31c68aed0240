package optic

import (
	"github.com/kenyon/kenyon/internal/model/circuit"
	"github.com/kenyon/kenyon/internal/nn/tensor"
	"github.com/kenyon/kenyon/internal/train/views"
)

// A Course is what training needs to know besides the design. None of it is left
// in a trained network.
type Course struct {
	Heads []Head
	// Triples uses layer.Triples where it fits, which is quicker and rounds differently.
	Triples bool
	// The tracts are fitted to ignore what differs between two views of an image:
	// Glances for a tract of one region, and Revisits for the others.
	Glances, Revisits views.Pair
	// They are also fitted to ignore what all images gain or lose alike when they are seen in
	// these ways. Each has three channels, and another size than the model's.
	Sights []circuit.Sight
	// Floor keeps the fit from trusting a direction only because the views leave it
	// unchanged. It is a whiten.Discriminant's, and 0 means the usual one.
	Floor float64
}

// A Head reads the means of the last stage over Grid × Grid regions, and must tell
// which region of which other view shows the same.
type Head struct {
	// Places gives it the pairs that are views of one place. Otherwise it has the rest.
	Places bool
	Grid   int
	Hidden int // the width of a layer before the last, if not 0
}

// Architecture completes facts, whose Default has a design, with all that the
// family shares.
func Architecture(facts circuit.Architecture, course Course) circuit.Architecture {
	facts.Input, facts.UnitFixations, facts.Wraps = "v/255", true, true
	facts.Load = func(spec circuit.Spec, weights tensor.Set) (circuit.Network, error) { return Load(spec, weights) }
	facts.Random = func(spec circuit.Spec, seed uint64) (circuit.Network, error) { return Random(spec, seed) }
	facts.Learn = func(from circuit.Network, lesson circuit.Lesson) (circuit.Learner, error) {
		return NewLearner(from.(*Network), course, lesson), nil
	}
	return facts
}

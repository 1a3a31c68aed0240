package route

import (
	"cmp"
	"math"
	"slices"

	"github.com/kenyon/kenyon/internal/model/local"
)

// A Pass is one walk along the whole route.
type Pass struct {
	Aside float64 // metres to the left
	Views []View
	// Local holds each view's local code, or nil for a blank view. It is nil if the design has no second look.
	Local []*local.Code
	// Gaps holds, for each view, the metres from the view before it, or unknownGap. It is nil
	// if no view came with a pose.
	Gaps []float64
}

// unknownGap stands for a distance between two views that was not measured.
const unknownGap = -1

// joined returns a new pass with the views of p and then those of next.
func (p Pass) joined(next Pass) Pass {
	whole := Pass{Aside: next.Aside, Views: slices.Concat(p.Views, next.Views), Local: slices.Concat(p.Local, next.Local)}
	if p.Gaps != nil || next.Gaps != nil {
		whole.Gaps = slices.Concat(p.gaps(), next.gaps())
	}
	return whole
}

// gaps returns Gaps, or in place of nil an unknownGap for each view.
func (p Pass) gaps() []float64 {
	if p.Gaps == nil {
		return slices.Repeat([]float64{unknownGap}, len(p.Views))
	}
	return p.Gaps
}

// distances returns the metres from the first view to each, or nil if the pass has no measured
// length. A gap that is not known counts as the mean of the others.
func (p Pass) distances() []float64 {
	var sum, measured float64
	for _, gap := range p.Gaps {
		if gap != unknownGap {
			sum, measured = sum+gap, measured+1
		}
	}
	if sum == 0 {
		return nil
	}
	along := make([]float64, len(p.Views))
	for i := 1; i < len(along); i++ {
		gap := p.Gaps[i]
		if gap == unknownGap {
			gap = sum / measured
		}
		along[i] = along[i-1] + gap
	}
	return along
}

// Route is what has been learned. It has at least one view in each of at least
// one pass, and never changes.
type Route struct {
	Design Design
	Passes []Pass
}

// maxPasses bounds the work of a step, which looks at every pass.
const maxPasses = 32

// Views returns how many views the passes hold in all.
func (r *Route) Views() (n int) {
	for _, p := range r.Passes {
		n += len(p.Views)
	}
	return n
}

// anyLocalCode returns the local code of some view, or nil if none has one.
func (r *Route) anyLocalCode() *local.Code { return cmp.Or(r.Passes[0].Local...) }

// mainPass returns the number of the first pass that lies nearest the route. An answer's Index
// counts its views.
func (r *Route) mainPass() (mainPass int) {
	for i, p := range r.Passes {
		if math.Abs(p.Aside) < math.Abs(r.Passes[mainPass].Aside) {
			mainPass = i
		}
	}
	return mainPass
}

// Package circuit says what every model offers: how it is described, run,
// stepped and trained. The models themselves are the packages beside it.
//
// An image reaches a model as planes: height × width values in [0, 1] for each
// kind of photoreceptor, such as green and then blue.
package circuit

import (
	"github.com/kenyon/kenyon/internal/model/code"
	"github.com/kenyon/kenyon/internal/nn/tensor"
)

// Limits on what a model or a run may ask for.
const (
	MinSide  = 3
	MaxCells = 1 << 20
	MaxFanIn = 64
	MaxSteps = 1000
)

// Network is a model's weights, ready to run. It never changes, and is safe for
// concurrent use.
type Network interface {
	Spec() Spec
	// Weights returns what a model file stores. The caller must not change it.
	Weights() tensor.Set
	// NewRunner returns a Coder, or a Stepper if the architecture is spiking.
	// It fails if the network cannot honour setup.
	NewRunner(setup Setup) (Runner, error)
}

// ReceptorCounter is a Network whose design says how many photoreceptors it has.
type ReceptorCounter interface {
	Network
	Receptors() int
}

// Approximator is a Network that can also run by a faster algorithm, which computes
// the same function with more rounding error. It is for weights whose codes nobody stores.
type Approximator interface {
	Network
	Approximate() Network
}

// Tracts are the three bundles of projection neurons, in order.
var Tracts = [3]string{"asot", "aiot", "lot"}

// Runner holds the working memory for one image at a time. It is not safe for
// concurrent use.
type Runner interface {
	// SetThreads lets the following calls split an image between n goroutines.
	// The default is 1, and results do not depend on it.
	SetThreads(n int)
	// Costs returns, stage by stage, the work of one image for a Coder, and the
	// work since the last Reset for a Stepper.
	Costs() []Cost
}

// Coder runs a conventional network.
type Coder interface {
	Runner
	// Encode allocates nothing but its result.
	Encode(planes []float32) code.Code
	// Stages runs the plain path and returns every stage's activity, ending with
	// "vpn", "drive" and "code".
	Stages(planes []float32) []Activity
}

// Stepper runs a spiking network, whose potentials last from step to step.
type Stepper interface {
	Runner
	// Reset returns the potentials to rest, and seeds the input spikes.
	Reset(seed uint64)
	// Show sets the frame that the following steps see.
	Show(planes []float32)
	// ShowSpikes is Show for ready-made input spikes: planes of 0 and 1.
	ShowSpikes(planes []float32)
	// Step advances time by one step and returns the Kenyon cells that fired, in
	// ascending order. The result lasts until the next call.
	Step() []int32
	// Spikes returns a copy of every stage's spikes in the last step, ending
	// with "vpn" (the share of each projection neuron's field that fired) and "kc".
	// A stage that is graded gives its values.
	Spikes() []Activity
}

// EventStepper is a Stepper that has cells for an event camera.
type EventStepper interface {
	Stepper
	// ShowEvents gives each of the following steps its own events, and then none. The counts
	// are steps × 2 × height × width, ON before OFF, and must last until they are used.
	ShowEvents(counts []float32)
}

// Activity is that of one stage: channels × height × width for a map, and
// a vector otherwise.
type Activity struct {
	Name string
	// Tracts, for "vpn" alone, is how many of the values belong to each tract.
	Tracts [3]int
	tensor.Tensor
}

// Cost is the work of one stage.
type Cost struct {
	Stage   string
	Neurons int
	// MultiplyAdds is what the stage's input synapses cost a conventional
	// network for one image, as the model is defined and before any shortcut.
	MultiplyAdds int64
	// Spikes counts those the stage fired, and SynapticOps the events that
	// reached its input synapses. Both are 0 in a conventional network.
	Spikes, SynapticOps int64
}

// Grid is Rows × Columns Gaussian windows over a map, with evenly spaced centres.
type Grid struct {
	Rows    int `json:"rows"`
	Columns int `json:"columns"`
	// SpreadY and SpreadX are a window's deviations, as shares of the map's height and width.
	SpreadY float64 `json:"spread_y"`
	SpreadX float64 `json:"spread_x"`
}

// Regions returns how many windows there are. They are numbered row by row.
func (g Grid) Regions() int { return g.Rows * g.Columns }

// Retinotopic is a Network whose retina and trunk can serve another readout than its own.
type Retinotopic interface {
	Network
	NewPooler(setup Setup, grid Grid) (Pooler, error)
}

// Pooler runs a retina and a trunk, and pools their maps over a grid. It is not
// safe for concurrent use, and a result lasts until the next call.
type Pooler interface {
	SetThreads(n int)
	// Channels returns how many features a region has.
	Channels() int
	// Pool returns, region by region, each channel's root mean square under the window.
	Pool(planes []float32) []float32
}

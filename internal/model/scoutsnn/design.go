// Package scoutsnn is a spiking network that can leave the simulator. After its
// retina it is one chain of linear connections and leaky integrate-and-fire neurons,
//
//	v ← (1 − Leak)·v + current;  spike = v > 1;  after a spike, v ← 0
//
// which NIR can state and its importers run unchanged. It takes images and an event
// camera's spikes, and learns to imitate a conventional network. docs/models/spiking.md
// explains the design.
package scoutsnn

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/kenyon/kenyon/internal/model/circuit"
	"github.com/kenyon/kenyon/internal/model/optic"
	"github.com/kenyon/kenyon/internal/nn/layer"
)

// Design is everything but the weights that decides a code. As in optic.Design, a
// new field must be omitted when it is zero, and then change nothing.
//
// Every stage spikes, and every tract reads the last one alone, since importers run
// only a chain. Each of a tract's neurons is a pair, ON and OFF. A tract's Gain is the
// root mean square of what a neuron receives in Steps steps, in thresholds.
type Design struct {
	optic.Design
	Events EventDesign `json:"events"`
	// Leak is the share of a potential that is lost in a step. It is a power of two, by
	// which every simulator scales exactly.
	Leak float32 `json:"leak"`
	// Steps is the number of time steps an image that the gains are calibrated for.
	Steps int `json:"steps"`
	// Inhibition, from 0 to 1, is how much of the Kenyon cells' sparsity comes from
	// inhibition that grows with their input, and not from their threshold.
	Inhibition float64 `json:"inhibition"`
}

// EventDesign holds the constants of the cells that pass on a camera's events.
type EventDesign struct {
	// Gain is how many spikes a pixel fires for as many events as its surround has.
	Gain float64 `json:"gain"`
	// Floor is the share of the frame's mean that is added to every surround.
	Floor float64 `json:"floor"`
}

// polarities is the number of event channels, ON and then OFF. They follow the graded ones.
const polarities = 2

// last returns the stage that the tracts read.
func (d *Design) last() optic.Stage { return d.Stages[len(d.Stages)-1] }

// in returns how many channels stage i reads.
func (d *Design) in(i int) int {
	if i == 0 {
		return d.In(0) + polarities
	}
	return d.In(i)
}

// extents lists the stages that can be lesioned.
func (d *Design) extents(spec circuit.Spec) []circuit.Extent {
	extents := d.Extents(spec)
	extents[0].Channels += polarities
	extents[len(extents)-2].Channels *= polarities
	return extents
}

// String returns the design's JSON.
func (d *Design) String() string {
	text, _ := json.Marshal(d) // Its numbers are finite.
	return string(text)
}

func parseDesign(text string) (*Design, error) {
	d := &Design{}
	if err := circuit.DecodeDesign(text, d); err != nil {
		return nil, err
	}
	if err := d.Check(); err != nil {
		return nil, err
	}
	if err := d.checkSpiking(); err != nil {
		return nil, fmt.Errorf("its design is not supported: %w", err)
	}
	return d, nil
}

// checkSpiking names the first part of the design that NIR cannot state, or that is out of range.
func (d *Design) checkSpiking() error {
	fraction, _ := math.Frexp(float64(d.Leak))
	switch {
	case d.Border != layer.Zero || len(d.Retina.Margins) > 0:
		return errors.New("NIR has only a border of zeros, and no margins")
	case slices.ContainsFunc(d.Tracts[:], func(t optic.Tract) bool { return t.From != len(d.Stages)-1 }):
		return fmt.Errorf("every tract must read from the last stage, which is %d", len(d.Stages)-1)
	case fraction != 0.5 || d.Leak > 0.25 || d.Leak < 1.0/1024:
		return errors.New("the leak is a power of two from 1/1024 to 1/4")
	case d.Steps < 1 || d.Steps > circuit.MaxSteps:
		return fmt.Errorf("there are 1 to %d steps", circuit.MaxSteps)
	case d.Inhibition < 0 || d.Inhibition > 1:
		return errors.New("the inhibition is from 0 to 1")
	case d.Events.Gain < 0.01 || d.Events.Gain > 100 || d.Events.Floor < 0 || d.Events.Floor > 100:
		return errors.New("the events' gain is from 0.01 to 100, and their floor from 0 to 100")
	}
	return nil
}

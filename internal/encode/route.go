package encode

import (
	"errors"
	"reflect"
	"strconv"

	"github.com/kenyon/kenyon/internal/input/eye"
	"github.com/kenyon/kenyon/internal/route"
)

// Unwrap returns the encoder inside a *kenyon.Encoder. The public package sets it, for the
// experiments that take one of its encoders and make controls from the model.
var Unwrap func(public any) *Encoder

// ForRoutes returns the model with those of e's options that bear on a route.
func (e *Encoder) ForRoutes() route.Model {
	m := route.Model{
		Name: e.model.Name, Fingerprint: e.model.Fingerprint(), Network: e.model.Network, UsualCells: e.model.Arch.Default.Cells,
		Setup: e.plan.setup, Channels: e.plan.channels, Blind: e.plan.blind, Threads: e.threads,
		NewLocalCoder: e.model.NewLocalCoder,
	}
	if seed, err := strconv.ParseUint(e.model.Training["wiring-seed"], 10, 64); err == nil {
		m.Wiring = 1 + eye.Seed(seed)>>32
	}
	return m
}

// CheckOnlyForRoutes refuses an encoder with any option that has no effect on a route.
func (e *Encoder) CheckOnlyForRoutes() error {
	o := e.Options()
	plain, err := newPlan(e.model, Options{Channels: o.Channels, Silence: o.Silence, Threads: o.Threads, CodeOnly: o.CodeOnly})
	if err == nil && !reflect.DeepEqual(plain.Options, o) {
		err = errors.New("of the encoding options, only channels, silence and threads have an effect on a route, so leave the others out")
	}
	return err
}

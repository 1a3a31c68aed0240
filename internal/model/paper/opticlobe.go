package paper

import (
	"slices"

	"github.com/kenyon/kenyon/internal/model/circuit"
	"github.com/kenyon/kenyon/internal/nn/kernel"
	"github.com/kenyon/kenyon/internal/nn/layer"
)

// An opticLobe runs a design at one size, from the photoreceptors to the projection neurons.
type opticLobe struct {
	*wiring
	setup   circuit.Setup
	runners []*stageRunner
	team    layer.Team
	scratch [][]float32
	now     *moment

	silencedVPN []int
}

// A moment is the whole lobe's activity at one time.
type moment struct {
	input  layer.Map
	states []stageState
	vpn    []float32
}

// source returns what a stage reads.
func (m *moment) source(s stage) layer.Map {
	if s.source == photoreceptors {
		return m.input
	}
	return m.states[s.source].output()
}

// newOpticLobe returns a lobe whose one moment is kept, or works in place.
func newOpticLobe(x *wiring, setup circuit.Setup, kept bool) *opticLobe {
	l := &opticLobe{wiring: x, setup: setup, silencedVPN: setup.Silenced("vpn", projectionNeurons)}
	for i := range projectionNeurons {
		if setup.Silence[i/tractWidth] {
			l.silencedVPN = append(l.silencedVPN, i)
		}
	}
	l.now = l.newMoment(len(l.stages), kept)
	for _, s := range l.runners {
		s.silenced = setup.Silenced(s.name, s.channels())
		if tract := slices.Index(circuit.Tracts[:], s.name); tract >= 0 && setup.Silence[tract] { // a stage of its own, where it spikes
			s.silenced = circuit.Setup{Lesions: []circuit.Lesion{{Stage: s.name}}}.Silenced(s.name, s.channels())
		}
	}
	l.SetThreads(1)
	return l
}

// newMoment holds the stages before end. The first time, it also makes their runners.
func (l *opticLobe) newMoment(end int, kept bool) *moment {
	m := &moment{
		input: layer.NewMap(l.setup.Height, l.setup.Width, 2, l.border(photoreceptors)),
		vpn:   make([]float32, projectionNeurons),
	}
	for i, s := range l.stages[:end] {
		if i == len(l.runners) {
			l.runners = append(l.runners, newStageRunner(l.wiring, i, m.source(s)))
		}
		m.states = append(m.states, l.runners[i].newState(l.design, kept))
	}
	return m
}

// SetThreads implements circuit.Runner.
func (l *opticLobe) SetThreads(n int) {
	n = max(1, min(n, l.setup.Height))
	l.team.Resize(n)
	for len(l.scratch) < n {
		size := 0
		for _, s := range l.runners {
			size = max(size, s.conv.Scratch())
		}
		l.scratch = append(l.scratch, kernel.Floats(size))
	}
	for _, s := range l.runners {
		s.scratch = l.scratch
	}
}

// see sets the input to planes·scale + shift.
func (m *moment) see(planes []float32, scale, shift float32) {
	in := m.input
	for y := range in.H {
		row, green, blue := in.Row(y), planes[y*in.W:][:in.W], planes[(in.H+y)*in.W:][:in.W]
		for x := range in.W {
			row[2*x], row[2*x+1] = green[x]*scale+shift, blue[x]*scale+shift
		}
		in.Reflect(y)
	}
}

// forward computes now from its input and the potentials before, which may be now's.
func (l *opticLobe) forward(now, before *moment) {
	l.team.Start()
	l.forwardTo(len(l.runners), now, before)
	l.team.Stop()
	for t, state := range now.states[l.firstTract():] {
		copy(row(now.vpn, t, tractWidth), state.mean.Data)
	}
	silence(now.vpn, projectionNeurons, l.silencedVPN)
}

// forwardTo runs the stages' runners before end.
func (l *opticLobe) forwardTo(end int, now, before *moment) {
	for i, s := range l.runners[:end] {
		s.forward(&l.team, &now.states[i], now.source(s.stage), before.states[i].potential)
	}
}

// backward carries the gradient of a kept moment's projection neurons back through it.
func (l *opticLobe) backward(m *moment, dVPN []float32, grad *folded) {
	l.prepareBackward(m)
	for t, s := range l.runners[l.firstTract():] {
		copy(s.back.output.Data, row(dVPN, t, tractWidth))
	}
	l.backwardFrom(len(l.runners)-1, m, grad)
}

// prepareBackward makes room for the gradients of the stages that m holds.
func (l *opticLobe) prepareBackward(m *moment) {
	for i := range m.states {
		if s := l.runners[i]; s.back == nil {
			s.back = s.newBack(&m.states[i])
		}
	}
}

// backwardFrom goes from a stage, whose output has its gradient, to the photoreceptors.
func (l *opticLobe) backwardFrom(last int, m *moment, grad *folded) {
	for i := last; i >= 0; i-- {
		s := l.runners[i]
		var dSrc layer.Map
		if s.source != photoreceptors {
			dSrc = l.runners[s.source].back.output
		}
		s.backward(&m.states[i], m.source(s.stage), dSrc, grad.stages[i])
	}
}

// drain moves the filters' gradients into grad.
func (l *opticLobe) drain(grad *folded) {
	for i, s := range l.runners {
		s.conv.Drain(grad.stages[i].Filter)
	}
}

// maps copies out the activity of the stages before end.
func (l *opticLobe) maps(end int) []circuit.Activity {
	var stages []circuit.Activity
	for i, s := range l.stages[:end] {
		stages = append(stages, circuit.Activity{Name: s.name, Tensor: l.now.states[i].activity.Planes(s.channels())})
	}
	return stages
}

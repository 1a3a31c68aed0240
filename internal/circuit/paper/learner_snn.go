package paper

import (
	"context"
	"fmt"

	"github.com/kenyon/kenyon/internal/circuit"
	"github.com/kenyon/kenyon/internal/kernel"
	"github.com/kenyon/kenyon/internal/parallel"
)

const (
	// tapeBytes bounds the memory of all workers' tapes, and so how many work at once.
	tapeBytes = 1500 << 20
	// pixelBytes is what one step of a tape holds for each pixel, borders aside.
	pixelBytes = 4 * 800
)

// spikingLearner trains paper-snn by backpropagation through time. Its second
// pass runs each view again onto a tape, so memory does not grow with the batch.
type spikingLearner struct {
	*learner
	steppers []*stepper // by worker
	tapes    []*tape    // by worker, of whom there may be fewer

	// present puts the input of one step of a view before a stepper.
	present func(p *photoreceptor, view []float32, step int)
}

// A tape is every step of one view. Its first moment is rest.
type tape struct {
	*lobe
	moments    []*moment
	potentials [][]float32 // of the Kenyon cells, by step
}

func newSpikingLearner(l *learner) (*spikingLearner, error) {
	steps := l.lesson.Steps
	if steps < 1 || steps > circuit.MaxSteps {
		return nil, fmt.Errorf("training takes 1 to %d time steps, not %d", circuit.MaxSteps, steps)
	}
	tapes := tapeBytes / pixelBytes / (steps + 1) / (l.setup.Width * l.setup.Height)
	if tapes == 0 {
		return nil, fmt.Errorf("%d steps of %d×%d views need over %d MB: take fewer steps or smaller views",
			steps, l.setup.Width, l.setup.Height, tapeBytes>>20)
	}
	return &spikingLearner{
		learner: l, steppers: make([]*stepper, l.lesson.Threads), tapes: make([]*tape, min(tapes, l.lesson.Threads)),
		present: func(p *photoreceptor, view []float32, step int) {
			if step == 0 {
				p.Show(view)
			}
		},
	}, nil
}

// start returns a worker's stepper at rest, seeded for a view.
func (s *spikingLearner) start(batch circuit.Batch, view, worker int) *stepper {
	if s.steppers[worker] == nil {
		s.steppers[worker] = newStepper(s.weights, s.wiring, s.setup)
	}
	s.steppers[worker].Reset(batch.Seed + uint64(view))
	return s.steppers[worker]
}

func (s *spikingLearner) Step(ctx context.Context, batch circuit.Batch, loss circuit.Loss) (float64, error) {
	views, cells := len(batch.Views), s.spec.Cells
	s.begin(views)
	err := parallel.For(ctx, views, s.lesson.Threads, func(view, worker int) {
		run := s.start(batch, view, worker)
		for step := range s.lesson.Steps {
			s.present(&run.photoreceptor, batch.Views[view], step)
			run.Step()
		}
		kernel.AddScaled(row(s.codes, view, cells), run.cells.total[:cells], 1/float32(s.lesson.Steps))
	})
	if err != nil {
		return 0, err
	}
	value := loss(s.codes, s.dCodes, cells)
	return value, s.sumGradients(ctx, views, 1, len(s.tapes), func(view, worker int, grad *folded) *lobe {
		t := s.record(batch, view, worker)
		t.rewind(row(s.dCodes, view, cells), grad)
		return t.lobe
	})
}

// record runs a view again, with the same input spikes, onto the worker's tape.
func (s *spikingLearner) record(batch circuit.Batch, view, worker int) *tape {
	run := s.start(batch, view, worker)
	if s.tapes[worker] == nil {
		s.tapes[worker] = newTape(newLobe(s.wiring, s.setup, false), s.lesson.Steps, s.spec.Cells)
	}
	t := s.tapes[worker]
	for step, now := range t.moments[1:] {
		s.present(&run.photoreceptor, batch.Views[view], step)
		run.draw()
		now.see(run.spikes, 1, 0)
		t.forward(now, t.moments[step])
		run.cells.step(s.wiring, now.vpn)
		copy(t.potentials[step], run.cells.potential)
	}
	return t
}

func newTape(l *lobe, steps, cells int) *tape {
	t := &tape{lobe: l, moments: []*moment{l.now}}
	for range steps {
		t.moments, t.potentials = append(t.moments, l.newMoment(true)), append(t.potentials, kernel.Floats(kernel.Panels(cells)))
	}
	return t
}

// rewind carries the gradient of the cells' mean spikes back through every step.
func (t *tape) rewind(dCode []float32, grad *folded) {
	n := len(t.potentials[0])
	dSpikes, dDrive, carry := make([]float32, n), make([]float32, n), make([]float32, n)
	kernel.AddScaled(dSpikes[:len(dCode)], dCode, 1/float32(len(t.potentials)))
	for step := len(t.potentials) - 1; step >= 0; step-- {
		now := t.moments[step+1]
		var dVPN [projectionNeurons]float32
		t.neurons[kenyonNeuron].FireBack(dDrive, dSpikes, carry, t.potentials[step])
		t.kenyon.Backward(dVPN[:], grad.kenyon, now.vpn, dDrive[:len(dCode)])
		t.backward(now, dVPN[:], grad)
	}
	for _, s := range t.sheets {
		clear(s.back.carry.Data)
	}
}

package paper

import (
	"slices"

	"github.com/kenyon/kenyon/internal/nn/kernel"
	"github.com/kenyon/kenyon/internal/nn/layer"
)

// A stageState is one stage's activity at one time.
type stageState struct {
	current   layer.Map // after the convolution
	potential layer.Map // spiking only
	activity  layer.Map
	mean      layer.Map // 1×1: each channel's mean activity, if the stage is pooled or spiking
	pooled    bool
}

// output is what the stage's readers see.
func (f *stageState) output() layer.Map {
	if f.pooled {
		return f.mean
	}
	return f.activity
}

// A stageRunner runs one stage at one size.
type stageRunner struct {
	stage
	spiking  bool
	cell     kernel.Neuron
	conv     layer.Conv
	norm     *layer.Norm // nil without one
	response kernel.Affine
	silenced []int // channels

	work    layer.Map // the inhibited current, and any activity that need not last
	border  int
	rowSums []float32 // each row's activity, summed by channel
	sums    []float32

	// What the phases below work on, and the phases as tasks for a team.
	src, before               layer.Map
	now                       *stageState
	scratch                   [][]float32 // by worker
	convolveTask, respondTask func(part, worker int)

	back *stageGradients
}

func newStageRunner(x *wiring, i int, src layer.Map) *stageRunner {
	s := &stageRunner{stage: x.stages[i], spiking: x.spiking, cell: x.neurons[x.stages[i].neuron]}
	s.work = x.newMap(src.H, src.W, s.width(), 0)
	s.conv = x.packedFilters[i].Plan(s.work, src)
	if s.stage.norm != "" {
		s.norm = layer.NewNorm(s.work, x.folded.stages[i].gain, x.folded.stages[i].offset)
	}
	if i < x.firstTract() {
		s.border = x.border(i)
	}
	s.response = kernel.Affine{Scale: slices.Repeat([]float32{1}, s.work.C), Shift: make([]float32, s.work.C), Slope: s.slope}
	s.rowSums, s.sums = kernel.Floats(s.work.H*s.work.C), kernel.Floats(s.work.C)
	s.convolveTask, s.respondTask = s.convolve, s.respond
	return s
}

// newState returns a state that works in place wherever it can. One that is kept
// has its own copy of all that the backward pass reads.
func (s *stageRunner) newState(d design, kept bool) stageState {
	f := stageState{current: s.work, activity: s.work, mean: layer.NewMap(1, 1, s.work.C, 0), pooled: s.pooled}
	if kept && s.norm != nil {
		f.current = s.work.Like()
	}
	if s.border > 0 || kept && !s.pooled {
		f.activity = d.newMap(s.work.H, s.work.W, s.work.C, s.border)
	}
	if s.spiking {
		f.potential = s.work.Like()
	}
	return f
}

// forward computes now from src and, if spiking, the potentials before.
func (s *stageRunner) forward(team *layer.Team, now *stageState, src, before layer.Map) {
	s.now, s.src, s.before = now, src, before
	team.Do(s.conv.Bands(), s.convolveTask)
	if s.norm != nil {
		s.response.Scale, s.response.Shift = s.norm.Total()
		team.Do(s.work.H, s.respondTask)
	}
	if s.pooled || s.spiking {
		clear(s.sums)
		kernel.SumPixels(s.sums, s.rowSums)
		for c, sum := range s.sums {
			now.mean.Data[c] = sum / float32(s.work.H*s.work.W)
		}
	}
}

// convolve takes a band as far as it can go without the whole map's statistics,
// while it is in cache.
func (s *stageRunner) convolve(band, worker int) {
	from, to := s.conv.Forward(s.now.current, s.src, band, s.scratch[worker])
	for y := from; y < to; y++ {
		if s.norm != nil {
			s.norm.Inhibit(s.work, s.now.current, y)
		} else {
			s.respond(y, worker)
		}
	}
}

// respond turns one row's input into activity.
func (s *stageRunner) respond(y, _ int) {
	activity, sums := s.now.activity.Row(y), s.rowSums[y*s.work.C:][:s.work.C]
	clear(sums)
	switch {
	case s.spiking:
		s.cell.Fire(activity, s.now.potential.Row(y), s.before.Row(y), s.work.Row(y), s.response.Scale, s.response.Shift, sums)
	case s.pooled:
		s.response.Sum(sums, s.work.Row(y))
	default:
		s.response.Apply(activity, s.work.Row(y))
	}
	silence(activity, s.work.C, s.silenced)
	silence(sums, s.work.C, s.silenced)
	s.now.activity.Reflect(y)
}

// stageGradients is what the backward pass adds to a stageRunner.
type stageGradients struct {
	output         layer.Map // the gradient of the state's output, which its readers add to
	current        layer.Map
	carry          layer.Map // spiking: the gradient of the next step's potentials
	spread         []float32 // pooled: the gradient of one row's activity
	sums, products []float32
}

func (s *stageRunner) newBack(f *stageState) *stageGradients {
	b := &stageGradients{
		output: f.output().Like(), current: s.work.Like(), spread: kernel.Floats(s.work.Pitch),
		sums: kernel.Floats(s.work.C), products: kernel.Floats(s.work.C),
	}
	if s.spiking {
		b.carry = s.work.Like()
	}
	return b
}

// backward carries s.back.output, which it clears, through a kept state into
// dSrc and grad. The filter's gradient stays in s.conv.
func (s *stageRunner) backward(f *stageState, src, dSrc layer.Map, grad foldedStage) {
	b := s.back
	b.output.ReflectBack()
	if s.pooled {
		for i := range b.spread {
			b.spread[i] = b.output.Data[i%s.work.C] / float32(s.work.H*s.work.W)
		}
	}
	if s.norm != nil {
		s.normalise(f.current)
	}
	clear(b.sums)
	clear(b.products)
	for y := range s.work.H {
		s.respondBack(f, y)
	}
	if s.norm != nil {
		s.norm.Backward(b.current, s.work, f.current, b.sums, b.products, grad.gain, grad.offset)
	}
	s.conv.Backward(dSrc, src, b.current)
	clear(b.output.Data)
}

// normalise returns s.work and the norm to how a current left them.
func (s *stageRunner) normalise(current layer.Map) {
	for y := range s.work.H {
		s.norm.Inhibit(s.work, current, y)
	}
	s.response.Scale, s.response.Shift = s.norm.Total()
}

func (s *stageRunner) respondBack(f *stageState, y int) {
	b, response := s.back, s.response
	g, row := b.spread, b.current.Row(y)
	if !s.pooled {
		g = b.output.Row(y)
	}
	if s.spiking {
		s.cell.FireBack(row, g, b.carry.Row(y), f.potential.Row(y))
		if s.norm == nil {
			return
		}
		g, response.Slope = row, 1
	}
	response.Back(row, g, s.work.Row(y), b.sums, b.products)
}

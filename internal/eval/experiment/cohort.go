package experiment

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/kenyon/kenyon/internal/encode"
	"github.com/kenyon/kenyon/internal/eval/measure"
	"github.com/kenyon/kenyon/internal/eval/stimulus"
	"github.com/kenyon/kenyon/internal/model/code"
	"github.com/kenyon/kenyon/internal/model/derive"
	"github.com/kenyon/kenyon/internal/model/modelfile"
	"github.com/kenyon/kenyon/memory"
)

// A cohort is bees that share an optic lobe and a schedule. Each has Kenyon
// cells, input spikes and an order of trials of its own.
type cohort struct {
	Schedule
	model    *modelfile.Model
	options  encode.Options
	rewired  bool // false if the model takes no new Kenyon cells
	subject  Subject
	stimuli  []stimulus.Stimulus // Plus, then Minus
	probes   stimulus.Series
	warnings Warnings
}

func newCohort(ctx context.Context, s Setup, p Schedule, source *stimulus.Source) (*cohort, error) {
	c := &cohort{Schedule: p, model: s.Models[0], options: s.Options, rewired: true}
	c.options.Threads = max(1, s.threads()/p.Bees)
	model, err := c.wire(ctx, 0)
	if err != nil {
		if p.Cells != 0 || p.FanIn != 0 || p.Sparsity != 0 {
			return nil, err
		}
		model, c.rewired = c.model, false
		c.warnings.add("%s takes no new Kenyon cells, so its bees differ only in their trials and input spikes", c.model.Name)
	}
	if c.subject, err = newSubject(c.model.Name, Model, model, c.options); err != nil {
		return nil, err
	}
	c.subject.Fingerprint = c.model.Fingerprint()
	if _, err := c.newEye(model, 0, p.TestSilence); err != nil {
		if option, ok := errors.AsType[*encode.OptionError](err); ok {
			option.Option = "test-silence"
		}
		return nil, err
	}
	for _, name := range slices.Concat(p.Plus, p.Minus) {
		each, err := source.One(ctx, name)
		if err != nil {
			return nil, err
		}
		c.stimuli = append(c.stimuli, each)
	}
	if len(p.Probes) > 0 {
		c.probes, err = source.Series(ctx, p.Probes)
	} else {
		c.probes, err = source.Around(ctx, c.stimuli[0], append(slices.Clone(c.stimuli), source.Blank())[len(p.Plus)])
	}
	return c, err
}

func (c *cohort) wire(ctx context.Context, seed uint64) (*modelfile.Model, error) {
	if !c.rewired {
		return c.model, nil
	}
	return derive.Model(ctx, c.model, derive.Request{Cells: c.Cells, FanIn: c.FanIn, Sparsity: c.Sparsity, Seed: &seed})
}

func (c *cohort) newEye(model *modelfile.Model, seed uint64, lesions []string) (*encode.Encoder, error) {
	options := c.options
	options.Seed, options.Silence = seed, slices.Concat(options.Silence, lesions)
	return encode.New(model, options)
}

// record is what one bee did.
type record struct {
	valences           [][]float64 // by stimulus, then by trials so far
	choices            []float64
	gradient, lesioned []float64
	silent             bool // whether a trial had no active cell
}

// A bee is one of a cohort, in the course of its schedule.
type bee struct {
	*cohort
	record
	random  *rand.Rand
	encoder *encode.Encoder
	memory  *memory.Memory
	seen    map[[2]int]code.Code // by stimulus and exemplar
}

// run takes one bee through the phases.
func (c *cohort) run(ctx context.Context, number int) (record, error) {
	b := &bee{cohort: c, random: rand.New(rand.NewPCG(c.options.Seed, uint64(number))), seen: map[[2]int]code.Code{}}
	b.valences = make([][]float64, len(c.stimuli))
	seed := b.random.Uint64()
	model, err := c.wire(ctx, seed)
	if err == nil {
		b.encoder, err = c.newEye(model, seed, nil)
	}
	if err == nil {
		b.memory, err = memory.New(memory.Source{Cells: c.subject.Cells})
	}
	if err == nil {
		err = b.memory.SetRule(c.Rule)
	}
	for trial := 0; trial < len(Phases)*c.Trials && err == nil; trial++ {
		if err = b.train(ctx, trial/c.Trials); err == nil && trial == c.Trials-1 {
			err = b.test(ctx, model, seed)
		}
	}
	if err == nil {
		_, err = b.look(ctx)
	}
	return b.record, err
}

// look draws an exemplar of each stimulus, and notes what the bee expects of them.
func (b *bee) look(ctx context.Context) ([]code.Code, error) {
	codes := make([]code.Code, len(b.stimuli))
	for i, each := range b.stimuli {
		key := [2]int{i, b.random.IntN(each.Exemplars)}
		if _, ok := b.seen[key]; !ok {
			c, err := see(ctx, b.encoder, each, key[1])
			if err != nil {
				return nil, err
			}
			b.seen[key] = c
		}
		codes[i] = b.seen[key]
	}
	valences, err := b.memory.Valences(codes)
	if err != nil {
		return nil, err
	}
	for i, v := range valences {
		b.valences[i] = append(b.valences[i], v)
	}
	if len(b.Minus) == 0 {
		valences = append(valences, 0)
	}
	var chances []float64
	for _, plus := range valences[:len(b.Plus)] {
		for _, minus := range valences[len(b.Plus):] {
			pair, err := memory.Choose([]float64{plus, minus}, b.Temperature)
			if err != nil {
				return nil, err
			}
			chances = append(chances, pair[0])
		}
	}
	b.choices = append(b.choices, measure.Mean(chances))
	return codes, ctx.Err()
}

// train gives each stimulus one trial, in random order.
func (b *bee) train(ctx context.Context, phase int) error {
	codes, err := b.look(ctx)
	if err != nil {
		return err
	}
	for _, i := range b.random.Perm(len(codes)) {
		reward, other := b.rewards(phase)
		if i >= len(b.Plus) {
			reward = other
		}
		if err := b.memory.LearnReward(reward, codes[i]); errors.Is(err, memory.ErrSilent) {
			b.silent = true
		} else if err != nil {
			return err
		}
	}
	return nil
}

// test measures the gradient, from which the bee learns nothing.
func (b *bee) test(ctx context.Context, model *modelfile.Model, seed uint64) (err error) {
	if b.gradient, err = b.probe(ctx, b.encoder); err != nil || b.TestSilence == nil {
		return err
	}
	lesioned, err := b.newEye(model, seed, b.TestSilence)
	if err == nil {
		b.lesioned, err = b.probe(ctx, lesioned)
	}
	return err
}

// probe returns each probe's mean valence over an even spread of its exemplars.
func (b *bee) probe(ctx context.Context, encoder *encode.Encoder) ([]float64, error) {
	var means []float64
	for _, each := range b.probes.Stimuli {
		var codes []code.Code
		for _, exemplar := range spread(positions(0, each.Exemplars), b.Exemplars) {
			c, err := see(ctx, encoder, each, exemplar)
			if err != nil {
				return nil, err
			}
			codes = append(codes, c)
		}
		valences, err := b.memory.Valences(codes)
		if err != nil {
			return nil, err
		}
		means = append(means, measure.Mean(valences))
	}
	return means, nil
}

func see(ctx context.Context, encoder *encode.Encoder, s stimulus.Stimulus, exemplar int) (code.Code, error) {
	img, err := s.Picture(exemplar)
	if err != nil {
		return code.Code{}, err
	}
	return encoder.Encode(ctx, img)
}

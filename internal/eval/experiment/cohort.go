package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kenyon/kenyon/internal/encode"
	"github.com/kenyon/kenyon/internal/eval/schedule"
	"github.com/kenyon/kenyon/internal/eval/stimulus"
	"github.com/kenyon/kenyon/internal/model/derive"
	"github.com/kenyon/kenyon/internal/model/modelfile"
	"github.com/kenyon/kenyon/internal/plasticity"
)

// Limits on the size of an experiment, which keep it within a few hundred megabytes.
const (
	mostProbePictures = 10_000
	mostValences      = 5_000_000 // of every stimulus, for every bee after every round
)

// A cohort is bees that share an optic lobe and a schedule. Each has Kenyon
// cells, noise and an order of trials of its own.
type cohort struct {
	CohortProtocol
	rule    plasticity.Rule
	model   *modelfile.Model
	rewired bool // false if the model takes no new Kenyon cells
	subject Subject
	threads int // for each bee

	phases  [][]step
	trained []*stimulus.Stimulus // those of the rows in which bees learn, in order of appearance
	probes  stimulus.Series      // of the probe row, if there is one

	intact, impaired *presenter // the second is nil without TestSilence
	warnings         Warnings
}

// A step is a row of the schedule with its stimuli.
type step struct {
	schedule.Row
	stimuli []*stimulus.Stimulus
}

func newCohort(ctx context.Context, s Setup, p CohortProtocol, phases [][]schedule.Row, source *stimulus.Source) (*cohort, error) {
	c := &cohort{CohortProtocol: p, model: s.Models[0], rewired: true, threads: max(1, s.threads()/p.Bees)}
	c.rule, _ = p.Apply(plasticity.DefaultRule()) // which Check has tried
	model, err := c.wire(ctx, 0)
	if err != nil {
		if p.Cells != 0 || p.FanIn != 0 || p.Sparsity != 0 {
			return nil, err
		}
		model, c.rewired = c.model, false
		c.warnings.add("%s takes no new Kenyon cells, so its bees differ only in their trials and input spikes", c.model.Name)
	}
	if c.intact, err = newPresenter(model, s.Options, source.Eye); err != nil {
		return nil, err
	}
	c.subject = subjectOf(c.model.Name, Model, c.intact.shared)
	c.subject.Fingerprint = c.model.Fingerprint() // of the model that was named, and not of the first bee's wiring
	c.warnings = append(c.warnings, c.Materials.warnings(c.subject)...)
	if source.FOV = c.intact.options.FOV; p.TestSilence != nil {
		s.Options.Silence = slices.Concat(s.Options.Silence, p.TestSilence)
		if c.impaired, err = newPresenter(model, s.Options, source.Eye); err != nil {
			if option, ok := errors.AsType[*encode.OptionError](err); ok {
				option.Option = "test-silence"
			}
			return nil, err
		}
	}
	if err := c.findStimuli(ctx, phases, source); err != nil {
		return nil, err
	}
	return c, cmp.Or(c.checkSize(), c.checkReceptors())
}

// wire returns the model with the Kenyon cells that a seed draws.
func (c *cohort) wire(ctx context.Context, seed uint64) (*modelfile.Model, error) {
	if !c.rewired {
		return c.model, nil
	}
	return derive.Model(ctx, c.model, derive.Request{Cells: c.Cells, FanIn: c.FanIn, Sparsity: c.Sparsity, Seed: &seed})
}

func (c *cohort) findStimuli(ctx context.Context, phases [][]schedule.Row, source *stimulus.Source) (err error) {
	var probe *schedule.Row
	for _, rows := range phases {
		steps := make([]step, len(rows))
		for i, row := range rows {
			if steps[i].Row = row; row.Mode == schedule.Probe {
				probe = &rows[i]
				continue
			}
			if row.Mode == schedule.Rest && c.rule.Kind != plasticity.Opposing {
				c.warnings.add("a rest changes nothing under the %s rule; under --rule opposing it brings recovery", c.rule.Kind)
			}
			for _, name := range row.Options {
				each, err := source.One(ctx, name)
				if err != nil {
					return err
				}
				if steps[i].stimuli = append(steps[i].stimuli, each); row.Mode.Trains() && !slices.Contains(c.trained, each) {
					c.trained = append(c.trained, each)
				}
			}
		}
		c.phases = append(c.phases, steps)
	}
	switch first := c.firstTraining()[0]; {
	case probe == nil && c.TestSilence != nil:
		err = errors.New("--test-silence repeats the probes, and the schedule has none: add a probe row, or --probe")
	case probe == nil:
	case len(probe.Options) > 0:
		c.probes, err = source.Series(ctx, probe.Options)
	default:
		other, _ := source.One(ctx, "colour:grey")
		if minus := slices.Index(first.Plus, false); minus >= 0 {
			other = first.stimuli[minus]
		}
		c.probes, err = source.Around(ctx, first.stimuli[slices.Index(first.Plus, true)], other)
	}
	return err
}

// firstTraining returns the first phase in which bees learn.
func (c *cohort) firstTraining() []step {
	return c.phases[slices.IndexFunc(c.phases, func(phase []step) bool { return phase[0].Mode.Trains() })]
}

// points returns how many points a phase adds to the curves: one for each round of trials, or one for a rest.
func points(phase []step) (n int) {
	for _, s := range phase {
		if s.Mode.Trains() {
			n = max(n, s.Trials)
		} else if s.Mode == schedule.Rest {
			n = 1
		}
	}
	return n
}

func (c *cohort) checkSize() error {
	pictures, rounds, options := 0, 0, len(c.trained)
	for _, probe := range c.probes.Stimuli {
		pictures += min(probe.Exemplars, c.Exemplars)
	}
	for _, phase := range c.phases {
		rounds, options = rounds+points(phase), max(options, len(phase))
	}
	if pictures > mostProbePictures {
		return fmt.Errorf("the %d probes have %d pictures, and the limit is %d: give fewer --exemplars, or a shorter --probe", len(c.probes.Stimuli), pictures, mostProbePictures)
	}
	if values := float64(c.Bees) * float64(rounds) * float64(options); values > mostValences {
		return fmt.Errorf("%d bees in %d rounds would give %.0f valences, and the limit is %d: give fewer --bees, trials or stimuli", c.Bees, rounds, values, mostValences)
	}
	return nil
}

// checkReceptors refuses a phase that rewards two stimuli differently, where the receptors cannot tell them apart.
func (c *cohort) checkReceptors() error {
	type offer struct {
		stimulus *stimulus.Stimulus
		reward   float64
		row      int
	}
	known := likenesses{}
	for _, phase := range c.phases {
		var offers []offer
		for row, s := range phase {
			for i := range s.Rewards {
				offers = append(offers, offer{s.stimuli[i], s.Expected(i), row})
			}
		}
		for i, b := range offers {
			for _, a := range offers[:i] {
				// One stimulus in two rows is partial reinforcement.
				if a.reward != b.reward && (a.stimulus != b.stimulus || a.row == b.row) {
					if err := known.checkDiffer(c.intact, a.stimulus, b.stimulus); err != nil {
						return err
					}
				}
			}
		}
	}
	return nil
}

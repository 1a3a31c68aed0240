package experiment

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/kenyon/kenyon/internal/eval/measure"
	"github.com/kenyon/kenyon/internal/eval/stimulus"
	"github.com/kenyon/kenyon/internal/input/dataset"
	"github.com/kenyon/kenyon/internal/sys/parallel"
	"github.com/kenyon/kenyon/memory"
)

// Schedule is how a cohort of bees is conditioned.
type Schedule struct {
	// Plus and Minus name the stimuli of the two sides, and Probes those of the
	// gradient. With no Minus, a bee chooses between Plus and nothing.
	Plus   []string `json:"plus"`
	Minus  []string `json:"minus"`
	Probes []string `json:"probes,omitempty"`
	// PlusReward and MinusReward follow them in acquisition. Reversal swaps the two.
	PlusReward  float64 `json:"plus_reward"`
	MinusReward float64 `json:"minus_reward"`

	Bees      int `json:"bees"`
	Trials    int `json:"trials"`    // of each stimulus, in each phase
	Exemplars int `json:"exemplars"` // of a drawn stimulus, and the most of a probe

	Rule        memory.Rule `json:"rule"`
	Temperature float64     `json:"temperature"`
	// TestSilence, if any, are lesions with which the gradient is tested again.
	TestSilence []string `json:"test_silence,omitempty"`

	// Cells, FanIn and Sparsity replace the model's where they are not 0.
	Cells    int             `json:"-"`
	FanIn    int             `json:"-"`
	Sparsity float64         `json:"-"`
	Reading  dataset.Reading `json:"-"`
}

// DefaultSchedule is what a user gets by saying nothing.
func DefaultSchedule() Schedule {
	return Schedule{PlusReward: 1, MinusReward: -1, Bees: 20, Trials: 10, Exemplars: 6, Rule: memory.DefaultRule(), Temperature: memory.DefaultTemperature}
}

// Phases are those of every schedule, in order.
var Phases = [...]string{"acquisition", "reversal", "extinction"}

// rewards returns what follows the two sides in a phase.
func (p Schedule) rewards(phase int) (plus, minus float64) {
	return [...]float64{p.PlusReward, p.MinusReward, 0}[phase], [...]float64{p.MinusReward, p.PlusReward, 0}[phase]
}

// Check names the first setting that is impossible.
func (p Schedule) Check() error {
	const most = 1000
	for flag, n := range map[string]int{"bees": p.Bees, "trials": p.Trials, "exemplars": p.Exemplars} {
		if n < 1 || n > most {
			return fmt.Errorf("--%s %d is not from 1 to %d", flag, n, most)
		}
	}
	if len(p.Plus) == 0 && len(p.Minus) > 0 {
		return fmt.Errorf("--minus %s needs a --plus", p.Minus[0])
	}
	_, err := memory.Choose([]float64{0}, p.Temperature)
	return cmp.Or(p.Rule.Check(), err)
}

// Conditioning is what a cohort learned.
type Conditioning struct {
	Subject // whose optic lobe the bees share
	Schedule
	FanIn    int     `json:"fan_in"`
	Sparsity float64 `json:"sparsity"`

	// Stimuli has the Plus and then the Minus. Their valences and Choice, the
	// probability of taking a Plus over a Minus, are after 0, 1, 2... trials of each.
	Stimuli  []Response `json:"stimuli"`
	Choice   Curve      `json:"choice"`
	Gradient Gradient   `json:"gradient"`
	Warnings Warnings   `json:"warnings,omitempty"`
}

// Response is how the valence of one stimulus went.
type Response struct {
	Name    string      `json:"name"`
	Plus    bool        `json:"plus"`
	Valence Curve       `json:"valence"`
	Picture image.Image `json:"-"`
	// Position is its place on the gradient, if it has one.
	Position *float64 `json:"position,omitempty"`
}

// Gradient is the valence of the probes at the end of acquisition.
type Gradient struct {
	Dimension stimulus.Dimension `json:"dimension"`
	Probes    []string           `json:"probes"`
	Positions []float64          `json:"positions"`
	Pictures  []image.Image      `json:"-"`
	Valence   Curve              `json:"valence"`
	// Peak has one value: the position at which a bee's valence is highest.
	Peak     Curve  `json:"peak"`
	Lesioned *Curve `json:"lesioned,omitempty"`
}

// Curve is values that every bee has, with their means and the 95% intervals of those.
type Curve struct {
	Mean  []float64   `json:"mean"`
	Low   []float64   `json:"low"`
	High  []float64   `json:"high"`
	ByBee [][]float64 `json:"by_bee"`
}

func newCurve(records []record, of func(record) []float64) Curve {
	var c Curve
	for _, r := range records {
		c.ByBee = append(c.ByBee, of(r))
	}
	values := make([]float64, len(records))
	for i := range c.ByBee[0] {
		for bee, curve := range c.ByBee {
			values[bee] = curve[i]
		}
		mean, margin := measure.Mean(values), measure.Margin(values)
		c.Mean, c.Low, c.High = append(c.Mean, mean), append(c.Low, mean-margin), append(c.High, mean+margin)
	}
	return c
}

// Condition runs a cohort through the phases. With no stimuli named, it rewards
// a green disc and punishes a cyan one.
func Condition(ctx context.Context, s Setup, p Schedule) (*Conditioning, error) {
	if len(p.Plus)+len(p.Minus) == 0 {
		p.Plus, p.Minus = []string{"disc:green"}, []string{"disc:cyan"}
	}
	if err := p.Check(); err != nil {
		return nil, err
	}
	source := &stimulus.Source{Reading: p.Reading, Exemplars: p.Exemplars}
	defer source.Close()
	c, err := newCohort(ctx, s, p, source)
	if err != nil {
		return nil, err
	}
	records, failures, done := make([]record, p.Bees), make([]error, p.Bees), 0
	var progress sync.Mutex
	err = parallel.For(ctx, p.Bees, s.threads(), func(bee, _ int) {
		records[bee], failures[bee] = c.run(ctx, bee)
		progress.Lock()
		defer progress.Unlock()
		done++
		s.report("bees", done, p.Bees)
	})
	if err := cmp.Or(err, cmp.Or(failures...)); err != nil {
		return nil, err
	}
	r := c.summarise(records)
	if s.Illustrate {
		err = r.illustrate(c)
	}
	return r, err
}

func (c *cohort) summarise(records []record) *Conditioning {
	spec := c.subject.encoder.Model().Network.Spec()
	r := &Conditioning{Subject: c.subject, Schedule: c.Schedule, FanIn: spec.FanIn, Sparsity: spec.Sparsity, Warnings: c.warnings}
	for i, each := range c.stimuli {
		response := Response{Name: each.Name, Plus: i < len(c.Plus), Valence: newCurve(records, func(r record) []float64 { return r.valences[i] })}
		if position, ok := c.probes.Locate(each); ok {
			response.Position = &position
		}
		r.Stimuli = append(r.Stimuli, response)
	}
	r.Choice = newCurve(records, func(r record) []float64 { return r.choices })
	for i := range r.Choice.Mean {
		r.Choice.Low[i], r.Choice.High[i] = math.Max(r.Choice.Low[i], 0), math.Min(r.Choice.High[i], 1)
	}
	r.Gradient = Gradient{
		Dimension: c.probes.Dimension, Positions: c.probes.Positions,
		Valence: newCurve(records, func(r record) []float64 { return r.gradient }),
	}
	r.findPeak(records)
	for _, probe := range c.probes.Stimuli {
		r.Gradient.Probes = append(r.Gradient.Probes, probe.Name)
	}
	if c.TestSilence != nil {
		r.Gradient.Lesioned = new(newCurve(records, func(r record) []float64 { return r.lesioned }))
	}
	if len(records) == 1 {
		r.Warnings.add("one bee gives no interval, so each is shown as ± 0")
	}
	if slices.ContainsFunc(records, func(r record) bool { return r.silent }) {
		r.Warnings.add("some pictures left every Kenyon cell silent, and nothing was learned from those trials")
	}
	return r
}

// findPeak counts each bee's peak on the turn of the circle that is nearest to the cohort's.
func (r *Conditioning) findPeak(records []record) {
	g := &r.Gradient
	at, period, last := floats.MaxIdx(g.Valence.Mean), g.Dimension.Period(), len(g.Positions)-1
	g.Peak = newCurve(records, func(r record) []float64 {
		peak := g.Positions[floats.MaxIdx(r.gradient)]
		if period > 0 {
			peak = g.Positions[at] + math.Remainder(peak-g.Positions[at], period)
		}
		return []float64{peak}
	})
	if period == 0 || !g.Peaks() || at != 0 && at != last {
		return
	}
	if step := g.Positions[1] - g.Positions[0]; g.Positions[last]-g.Positions[0]+step < period {
		r.Warnings.add("the gradient is highest at %g°, where its probes end, so its peak may lie beyond them", g.Positions[at])
	}
}

// Peaks reports whether the probes lie along a dimension, and differ in their valence.
func (g Gradient) Peaks() bool {
	return g.Dimension != stimulus.List && slices.Max(g.Valence.Mean) > slices.Min(g.Valence.Mean)
}

func (r *Conditioning) illustrate(c *cohort) error {
	for i, each := range slices.Concat(c.stimuli, c.probes.Stimuli) {
		img, err := each.Picture(0)
		if err != nil {
			return err
		}
		if img = shrink(img, 160); i < len(r.Stimuli) {
			r.Stimuli[i].Picture = img
		} else {
			r.Gradient.Pictures = append(r.Gradient.Pictures, img)
		}
	}
	return nil
}

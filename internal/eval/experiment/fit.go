package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/kenyon/kenyon/internal/eval/choicefit"
	"github.com/kenyon/kenyon/internal/eval/stimulus"
	"github.com/kenyon/kenyon/internal/plasticity"
)

// FitRequest is choices to fit a rule to.
type FitRequest struct {
	Choices string            `json:"choices,omitempty"` // a table of trials
	Columns string            `json:"columns,omitempty"` // which of its headings has which role, as in "bee=subject"
	Trials  []choicefit.Trial `json:"trials,omitempty"`  // in place of that table
	Materials
	plasticity.Settings
	Temperature *float64 `json:"temperature,omitempty"` // to hold that too
	EachBee     bool     `json:"each_bee,omitempty"`    // also fit each bee by itself
}

// Check names the first setting that is impossible.
func (q FitRequest) Check() error {
	if (q.Choices == "") == (q.Trials == nil) {
		return errors.New("a fit needs either a table of choices or its trials")
	}
	_, err := q.Apply(plasticity.DefaultRule())
	return cmp.Or(err, plasticity.CheckTemperature(*cmp.Or(q.Temperature, new(1.0))))
}

// Fitting is a rule that has been fitted to choices, on a model's codes of the stimuli.
type Fitting struct {
	Subject
	Materials
	Stimuli []string `json:"stimuli"`
	*choicefit.Result
	Warnings Warnings `json:"warnings,omitempty"`
}

// Fit finds the rule's settings by maximum likelihood.
func Fit(ctx context.Context, s Setup, q FitRequest) (_ *Fitting, err error) {
	if err = q.Check(); err == nil && q.Choices != "" {
		q.Trials, err = choicefit.Read(q.Choices, q.Columns)
	}
	if err != nil {
		return nil, err
	}
	data, err := choicefit.NewData(q.Trials)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", cmp.Or(q.Choices, "the choices"), err)
	}
	source, err := q.source(ctx, s, usualExemplars)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	model := s.Models[0]
	p, err := newPresenter(model, s.Options, source.Eye)
	if err != nil {
		return nil, err
	}
	source.FOV = p.options.FOV
	r := &Fitting{Subject: subjectOf(model.Name, Model, p.shared), Materials: q.Materials, Stimuli: data.Stimuli}
	r.Warnings = q.warnings(r.Subject)
	activities, err := r.meanActivities(ctx, s, p, source)
	if err != nil {
		return nil, err
	}
	r.Result, err = data.Fit(ctx, choicefit.Request{
		Held: q.Settings, Temperature: q.Temperature, EachBee: q.EachBee, Activities: activities, Cells: r.Cells,
		Threads: s.threads(), Progress: s.Progress,
	})
	if err != nil {
		return nil, err
	}
	if r.LeftOut == nil {
		r.Warnings.add("with one bee, none can be left out")
	} else if coin := r.Baselines[len(r.Baselines)-1]; coin.Gain.Low <= 0 {
		r.Warnings.add("on left-out bees the fit is not clearly better than a coin, so its settings say little")
	}
	if rate := r.Parameters["learning_rate"]; !rate.Held && q.Temperature == nil && rate.Low < 1.01*choicefit.LeastRate {
		r.Warnings.add("these choices set no lower limit on the learning rate: a slower bee with a lower temperature fits as well, so compare the ratio of the two, or hold --temperature")
	}
	return r, nil
}

// meanActivities returns each stimulus's mean over its exemplars, and over the looks of an
// eye. The table does not say which of those a bee had on a trial.
func (r *Fitting) meanActivities(ctx context.Context, s Setup, p *presenter, source *stimulus.Source) ([]plasticity.Activity, error) {
	const mostLooks = 24
	o, err := p.newObserver(s.Models[0], s.Options.Seed, s.threads())
	if err != nil {
		return nil, err
	}
	var activities []plasticity.Activity
	var earlier []*stimulus.Stimulus
	known := likenesses{}
	for i, name := range r.Stimuli {
		each, err := source.One(ctx, name)
		if err != nil {
			return nil, err
		}
		looks, mean, power := mostLooks, make([]float64, r.Cells), 0.0
		if p.eye == nil {
			looks = min(each.Exemplars, mostLooks)
		}
		for look := range looks {
			x, err := o.look(ctx, exemplar{each, look * each.Exemplars / looks})
			if err != nil {
				return nil, err
			}
			x.AddTo(mean, 1/float64(looks))
			power += x.Power / float64(looks)
		}
		activities = append(activities, plasticity.FromDense(mean))
		if activities[i].Power = power; power == 0 {
			r.Warnings.add("%s leaves every Kenyon cell silent, so nothing is learned about it", name)
		}
		for _, other := range earlier {
			if err := known.checkDiffer(p, other, each); err != nil {
				return nil, err
			}
		}
		earlier = append(earlier, each)
		s.report("stimuli", i+1, len(r.Stimuli))
	}
	return activities, nil
}

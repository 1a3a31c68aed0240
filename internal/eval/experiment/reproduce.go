package experiment

import (
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"github.com/kenyon/kenyon/internal/model/modelfile"
)

// Part is one of the paper's three experiments, by its number.
type Part int

// The paper's experiments.
const (
	TwoFlowers Part = iota + 1
	ManyFlowers
	GardensPoint
)

// Protocol is where the paper's data sets lie, and how much of them to use.
type Protocol struct {
	Flowers      string `json:"flowers"`
	GardensPoint string `json:"gardens_point"`
	// Quick cuts down the second experiment, which is nearly all of the work.
	// What is then only noise is not among the findings.
	Quick bool `json:"quick"`
	// Rough has a quick run classify all the same, for programs that read Classifications.
	Rough bool `json:"-"`
}

// The size of the second experiment.
const (
	fixations                = 25
	fullScans, fullRepeats   = 10, 8
	quickScans, quickRepeats = 2, 4
	quickPerClass            = 5
)

// SingleScanAccuracy is the measure on which conventional models that are not the paper's are compared with it.
const SingleScanAccuracy = "accuracy with one scan of each photograph"

// Reproduction is the paper's experiments, run on some models.
type Reproduction struct {
	Protocol
	Models   []Subject `json:"models"`
	Findings []Finding `json:"findings"`
	// The results that the findings are taken from, as their own commands give them.
	Comparisons     []*Comparison     `json:"compare"`
	Classifications []*Classification `json:"classify"`
	Recognitions    []*Recognition    `json:"places"`
}

// Finding is a figure measured here, and the paper's for that kind of subject.
type Finding struct {
	Part    Part     `json:"experiment"`
	Measure string   `json:"measure"`
	Subject string   `json:"model"`
	Role    Role     `json:"role"`
	Ours    float64  `json:"ours"`
	Paper   *float64 `json:"paper"` // nil where it prints none
	// Says is the paper's figure as it gives it, or what it claims in place of one.
	Says string `json:"paper_says,omitempty"`
	// Shuffled is what a selectivity would be with the labels shuffled.
	Shuffled *float64 `json:"shuffled,omitempty"`
	// Repeats holds an accuracy's value in each split, and Deviation is their standard deviation.
	Repeats   []float64 `json:"accuracies,omitempty"`
	Deviation *float64  `json:"deviation,omitempty"`
	Unit      Unit      `json:"-"`
	Chance    float64   `json:"-"` // of an accuracy
}

// published is what the paper reports for a model and for its untrained weights.
type published map[Role]statement

// statement is a figure and its wording. A claim with no figure has a value of 0.
type statement struct {
	value float64
	says  string
}

var aboutForty = statement{0.4, "about 40%"}

// Reproduce runs the three experiments on every model. A conventional model is
// set beside the paper's conventional network, and a spiking one beside its
// spiking network. With a cache, a second run takes up where the first stopped.
func Reproduce(ctx context.Context, s Setup, p Protocol) (*Reproduction, error) {
	route := Route{
		Reference: filepath.Join(p.GardensPoint, "day_left"), Query: filepath.Join(p.GardensPoint, "day_right"),
		Tolerance: DefaultTolerance, Sequence: 1,
	}
	s.Illustrate = false // the page has no pictures and no map
	return withClasses(ctx, s, p.Flowers, false, func(flowers Collection, _ Warnings) (*Reproduction, error) {
		r := &Reproduction{Protocol: p, Classifications: []*Classification{}}
		// The long experiment is last, so that what is wrong with the data shows at once.
		for _, run := range []func(Setup) error{
			func(s Setup) error { return r.twoFlowers(ctx, s, flowers) },
			func(s Setup) error { return r.gardensPoint(ctx, s, route) },
			func(s Setup) error {
				if scansOnce(s.Models[0]) {
					return nil
				}
				return r.manyFlowers(ctx, s, flowers, Model, Untrained, Pixels)
			},
		} {
			for _, m := range s.Models {
				if err := run(s.with(m)); err != nil {
					return nil, err
				}
			}
		}
		if err := r.singleScans(ctx, s, flowers); err != nil {
			return nil, err
		}
		slices.SortStableFunc(r.Findings, func(a, b Finding) int { return int(a.Part - b.Part) })
		return r, nil
	})
}

// find records a figure, unless a control that models share has given it already.
func (r *Reproduction) find(f Finding, s Subject, paper published) {
	f.Subject, f.Role, f.Says = s.Name, s.Role, paper[s.Role].says
	if value := paper[s.Role].value; value != 0 {
		f.Paper = &value
	}
	if !slices.ContainsFunc(r.Findings, func(g Finding) bool { return g.Measure == f.Measure && g.Subject == f.Subject }) {
		r.Findings = append(r.Findings, f)
	}
}

// findMeasures records those of a comparison's measures that the paper reports.
func (r *Reproduction) findMeasures(part Part, c *Comparison, paper map[string]published) {
	r.Comparisons = append(r.Comparisons, c)
	for _, m := range Measures() {
		for _, profile := range c.Results {
			if paper[m.Name] == nil {
				continue
			}
			f := Finding{Part: part, Measure: m.Title, Ours: *m.Of(&profile.Population), Unit: m.Unit}
			if m.Name == "selectivity" {
				f.Shuffled = &profile.Shuffled
			}
			r.find(f, profile.Subject, paper[m.Name])
		}
	}
}

func (r *Reproduction) findAccuracy(title string, c *Classification, paper published) {
	if r.Classifications = append(r.Classifications, c); r.Quick {
		return // one photograph of each class was tested
	}
	for _, score := range c.Results {
		f := Finding{Part: ManyFlowers, Measure: title, Ours: score.Accuracy, Repeats: score.Accuracies, Deviation: &score.Deviation, Unit: Share, Chance: c.Chance}
		r.find(f, score.Subject, paper)
	}
}

// twoFlowers has bluebells stand in for the paper's lavender, whose photographs are not public.
func (r *Reproduction) twoFlowers(ctx context.Context, s Setup, flowers Collection) error {
	two, err := flowers.first(5, "bluebell", "sunflower")
	if err != nil {
		return err
	}
	c, err := s.compare(ctx, two, Sampling{Scans: 1, Repeats: 1}, []Role{Model}, nil)
	if err != nil {
		return err
	}
	paper := published{Model: {0.18, "0.18"}}
	if c.spiking() {
		paper[Model] = statement{0.36, "0.36"}
	}
	r.Models = append(r.Models, c.Subject)
	r.findMeasures(TwoFlowers, c, map[string]published{"mean_class_cosine": paper})
	return nil
}

func (r *Reproduction) gardensPoint(ctx context.Context, s Setup, route Route) error {
	s.Options.CodeOnly = true // The paper has no second look.
	places, err := Places(ctx, s, route)
	if err != nil {
		return err
	}
	r.Recognitions = append(r.Recognitions, places)
	recall := Finding{Part: GardensPoint, Measure: fmt.Sprintf("Recall@1 within ±%d frames", DefaultTolerance), Unit: Share}
	recall.Ours = places.Baselines.SAD.Recall[1]
	r.find(recall, Subject{Name: "SAD", Role: Pixels}, nil)
	recall.Ours = places.Recall[1]
	r.find(recall, places.Subject, published{Model: {says: "claims about 10 points over SAD"}})
	return nil
}

// flowerProtocol returns the second experiment's probe and photographs. The paper does not say what its
// repeats redraw. Ours redraw the split alone, so that each subject needs one pass over the photographs.
func (r *Reproduction) flowerProtocol(flowers Collection) (Probing, Collection, error) {
	p, perClass := DefaultProbing(), math.MaxInt
	p.C, p.Normalize, p.Holdout, p.KeepSpikes, p.Scans, p.Repeats = 1, false, true, true, fullScans, fullRepeats
	if r.Quick {
		perClass, p.Scans, p.Repeats = quickPerClass, quickScans, quickRepeats
	}
	flowers, err := flowers.first(perClass)
	return p, flowers, err
}

// classifies reports whether anyone will read the accuracies.
func (r *Reproduction) classifies() bool { return !r.Quick || r.Rough }

// manyFlowers is the paper's second experiment, on one model's subjects with some roles.
func (r *Reproduction) manyFlowers(ctx context.Context, s Setup, flowers Collection, roles ...Role) error {
	p, flowers, err := r.flowerProtocol(flowers)
	if err != nil {
		return err
	}
	if s.Models[0].Arch.Spiking {
		return r.wholeFlowers(ctx, s, flowers, p, slices.DeleteFunc(roles, func(role Role) bool { return role == Pixels }))
	}
	if !r.classifies() {
		return nil
	}
	s.Options.Scan = fixations
	for _, p.Split = range []string{ByPhotograph, ByScan} {
		c, err := s.classify(ctx, flowers, p, roles, nil)
		if err != nil {
			return err
		}
		title := "accuracy of scans, split by " + p.Split
		if c.Leaks {
			title += " (leaking)"
		}
		// The paper does not say how it split, so its figures stand beside both.
		r.findAccuracy(title, c, published{Model: {0.766, "76.6%"}, Untrained: aboutForty, Pixels: aboutForty})
	}
	return nil
}

// scansOnce reports whether a model is conventional and not the paper's. To save time, such a model
// gets a tenth of the paper's scans, and no controls.
func scansOnce(m *modelfile.Model) bool {
	return !m.Arch.Spiking && m.Arch.Default.Arch != "paper-ann"
}

// singleScans is the second experiment with one scan of each photograph, if some model needs it. The
// paper's network takes part too, for a fair comparison, with the first of the scans that it has already made.
func (r *Reproduction) singleScans(ctx context.Context, s Setup, flowers Collection) error {
	p, flowers, err := r.flowerProtocol(flowers)
	if err != nil || !r.classifies() || !slices.ContainsFunc(s.Models, scansOnce) {
		return err
	}
	s.Models = slices.DeleteFunc(slices.Clone(s.Models), func(m *modelfile.Model) bool { return m.Arch.Spiking })
	s.Options.Scan, p.Scans = fixations, 1
	c, err := s.classify(ctx, flowers, p, []Role{Model}, nil)
	if err == nil {
		r.findAccuracy(SingleScanAccuracy, c, nil)
	}
	return err
}

// wholeFlowers is the second experiment as the paper gave it to its spiking network.
func (r *Reproduction) wholeFlowers(ctx context.Context, s Setup, flowers Collection, p Probing, roles []Role) error {
	if p.Scans = 1; r.classifies() {
		accuracy, err := s.classify(ctx, flowers, p, roles, nil)
		if err != nil {
			return err
		}
		r.findAccuracy("accuracy of whole images", accuracy, published{Model: aboutForty})
	}
	p.Repeats = 1 // there is no split here for a repeat to redraw
	population, err := s.compare(ctx, flowers, p.Sampling, roles, nil)
	if err != nil {
		return err
	}
	paper := map[string]published{"active_cells": {Untrained: {353, "353"}, Model: {33, "33"}}}
	if !r.Quick { // with few photographs, shuffled labels give much the same
		paper["selectivity"] = published{Untrained: {0.14, "14%"}, Model: {0.76, "76%"}}
		paper["top32_overlap"] = published{Untrained: {0.98, "98%"}, Model: {0.53, "53%"}}
	}
	r.findMeasures(ManyFlowers, population, paper)
	return nil
}

// ByMeasure returns an experiment's findings, a slice for each measure.
func (r *Reproduction) ByMeasure(part Part) [][]Finding {
	var groups [][]Finding
	for _, f := range r.Findings {
		at := slices.IndexFunc(groups, func(g []Finding) bool { return g[0].Measure == f.Measure })
		switch {
		case f.Part != part:
		case at < 0:
			groups = append(groups, []Finding{f})
		default:
			groups[at] = append(groups[at], f)
		}
	}
	return groups
}

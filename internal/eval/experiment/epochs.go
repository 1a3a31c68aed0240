package experiment

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/kenyon/kenyon/internal/model/modelfile"
)

// TrainingCurve is the paper's second experiment after each epoch of one training run.
type TrainingCurve struct {
	Collection
	Epochs   []Epoch  `json:"epochs"`
	Warnings Warnings `json:"warnings,omitempty"`
}

// Epoch is one point of a TrainingCurve. Every epoch's findings are of the same measures, in the same order.
type Epoch struct {
	Number     int `json:"epoch"`
	ImagesSeen int `json:"images_seen"`
	Subject
	Findings []Finding `json:"findings"`
}

// MeasureEpochs measures s.Models, which are the epochs with the given numbers, by the paper's whole
// protocol for the flowers. If the run began from random weights, the untrained control is its epoch 0.
// With a cache, only epochs that no earlier call measured take any time.
func MeasureEpochs(ctx context.Context, s Setup, flowers string, numbers []int) (*TrainingCurve, error) {
	models := s.Models
	if err := checkOneRun(models); err != nil {
		return nil, err
	}
	s.Illustrate = false // the page has no pictures and no map
	return withClasses(ctx, s, flowers, false, func(c Collection, warnings Warnings) (*TrainingCurve, error) {
		curve := &TrainingCurve{Collection: c, Warnings: warnings}
		measure := func(e Epoch, m *modelfile.Model, role Role) error {
			var r Reproduction
			if err := r.manyFlowers(ctx, s.with(m.Approximate()), c, role); err != nil {
				return err
			}
			for _, classification := range r.Classifications {
				for _, warning := range classification.Warnings {
					curve.Warnings.add("%s", warning)
				}
			}
			e.Subject, e.Findings = r.Classifications[0].Subject, r.Findings
			curve.Epochs = append(curve.Epochs, e)
			return nil
		}
		if models[0].Training["init"] == "none" {
			if err := measure(Epoch{}, models[0], Untrained); err != nil {
				return nil, err
			}
		}
		for i, m := range models {
			seen, _ := strconv.Atoi(m.Training["images-seen"]) // 0 if the file does not say
			if err := measure(Epoch{Number: numbers[i], ImagesSeen: seen}, m, Model); err != nil {
				return nil, err
			}
		}
		return curve, nil
	})
}

// checkOneRun refuses epochs whose settings differ, as when a run has replaced only some of an earlier one's.
func checkOneRun(epochs []*modelfile.Model) error {
	first, progress := epochs[0], []string{"images-seen", "loss", "kernels"}
	for _, m := range epochs[1:] {
		for _, key := range slices.Sorted(maps.Keys(first.Training)) {
			if m.Training[key] != first.Training[key] && !slices.Contains(progress, key) {
				return fmt.Errorf("%s and %s are not from one run: their %s is %q and %q", first.Name, m.Name, key, first.Training[key], m.Training[key])
			}
		}
	}
	return nil
}

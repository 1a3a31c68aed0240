package choicefit

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/kenyon/kenyon/internal/eval/schedule"
	"github.com/kenyon/kenyon/internal/plasticity"
)

// mostStimuli bounds the work of a fit, which grows with their number.
const mostStimuli = 500

// Data is trials, sorted by bee and with their stimuli numbered.
type Data struct {
	// Stimuli are the names, in order of appearance.
	Stimuli []string

	bees             []history
	rows             int     // how many trials were given
	punished, rested bool    // whether any trial has a negative reward, or follows a rest
	largest          float64 // reward, of either sign
}

// history is one bee's trials, in order.
type history struct {
	name    string
	trials  []trial
	choices int // the trials that have several options
}

// A trial's chosen and better count among its options.
type trial struct {
	options        []int
	chosen, better int
	reward, rest   float64
	row            int // among all the trials, as they were given
}

// NewData checks trials. Each bee's are taken in the order given.
func NewData(trials []Trial) (*Data, error) {
	d, bees, stimuli := &Data{rows: len(trials)}, map[string]int{}, map[string]int{}
	for row, given := range trials {
		if err := given.Check(); err != nil {
			return nil, fmt.Errorf("trial %d: %w", row+1, err)
		}
		t := trial{chosen: slices.Index(given.Options, given.Chosen), reward: given.Reward, rest: given.Rest, row: row}
		for _, name := range given.Options {
			if _, known := stimuli[name]; !known {
				stimuli[name], d.Stimuli = len(d.Stimuli), append(d.Stimuli, name)
			}
			t.options = append(t.options, stimuli[name])
		}
		spelling := schedule.Spelling(given.Bee)
		if _, known := bees[spelling]; !known {
			bees[spelling], d.bees = len(d.bees), append(d.bees, history{name: given.Bee})
		}
		bee := &d.bees[bees[spelling]]
		if bee.name != given.Bee {
			return nil, fmt.Errorf("the bees %q and %q differ only in spelling: make them the same, or clearly different", bee.name, given.Bee)
		}
		bee.trials, bee.choices = append(bee.trials, t), bee.choices+min(len(t.options)-1, 1)
		d.punished, d.rested, d.largest = d.punished || t.reward < 0, d.rested || t.rest > 0, max(d.largest, math.Abs(t.reward))
	}
	d.bees = slices.DeleteFunc(d.bees, func(bee history) bool { return bee.choices == 0 })
	switch {
	case len(d.bees) == 0:
		return nil, errors.New("no trial has two options or more, joined by |, so there is no choice to fit")
	case d.largest == 0:
		return nil, errors.New("every reward is 0, so there is no learning to fit")
	case len(d.Stimuli) > mostStimuli:
		return nil, fmt.Errorf("there are %d stimuli, and a fit takes at most %d; a subfolder of exemplars counts as one", len(d.Stimuli), mostStimuli)
	}
	for _, bee := range d.bees {
		bee.markBetter()
	}
	return d, nil
}

// compress returns activities with the same dot products as the given ones, in only as
// many dimensions as there are stimuli. A rule learns the same valences from either.
func compress(activities []plasticity.Activity, cells int) []plasticity.Activity {
	n := len(activities)
	products, dense := mat.NewSymDense(n, nil), make([]float64, cells)
	for i := range activities {
		clear(dense)
		activities[i].AddTo(dense, 1)
		for j := range i + 1 {
			products.SetSym(i, j, activities[j].Dot(dense))
		}
	}
	var eigen mat.EigenSym
	var axes mat.Dense
	eigen.Factorize(products, true)
	eigen.VectorsTo(&axes)
	variances, small := eigen.Values(nil), make([]plasticity.Activity, n)
	for i := range small {
		row := axes.RawRowView(i)
		for axis, variance := range variances {
			row[axis] *= math.Sqrt(max(variance, 0))
		}
		small[i] = plasticity.FromDense(row)
		small[i].Power = activities[i].Power
	}
	return small
}

// unrelated returns activities that share no cell, as Rescorla and Wagner's stimuli do.
func unrelated(n int) []plasticity.Activity {
	activities := make([]plasticity.Activity, n)
	for i := range activities {
		activities[i] = plasticity.Activity{Cells: []int32{int32(i)}, Values: []float64{1}, Power: 1}
	}
	return activities
}

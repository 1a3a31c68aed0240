package choicefit

import (
	"fmt"
	"math"
	"slices"
)

// markBetter finds each trial's better option: the one that paid this bee most, on
// average, when it had those options. If their rewards changed, as in a reversal,
// each stretch between the changes is judged by itself.
func (h history) markBetter() {
	byOptions := map[string][]*trial{}
	for i := range h.trials {
		key := fmt.Sprint(slices.Sorted(slices.Values(h.trials[i].options)))
		byOptions[key] = append(byOptions[key], &h.trials[i])
	}
	for _, trials := range byOptions {
		markStretches(trials)
	}
}

// markStretches takes trials that offer the same stimuli. One that the bee never
// took counts as paying just above 0.
func markStretches(trials []*trial) {
	if at := rewardChange(trials); at > 0 {
		markStretches(trials[:at])
		markStretches(trials[at:])
		return
	}
	paid := payments{}
	for _, t := range trials {
		paid.add(t)
	}
	for _, t := range trials {
		best := math.Inf(-1)
		for option, stimulus := range t.options {
			mean := math.SmallestNonzeroFloat64
			if p := paid[stimulus]; p.count > 0 {
				mean = p.mean
			}
			if mean > best || mean == best && stimulus < t.options[t.better] {
				best, t.better = mean, option
			}
		}
	}
}

// rewardChange returns the first trial after the clearest change in what the stimuli
// pay, or 0 if chance explains it. The test is the Bayesian information criterion,
// with a penalty high enough that a run of luck seldom passes.
func rewardChange(trials []*trial) (at int) {
	const shortest, penalty = 5, 5
	n := len(trials)
	before, after := make([]float64, n+1), make([]float64, n+1) // the squared errors of trials[:i] and trials[i:]
	early, late := payments{}, payments{}
	for i := range n {
		before[i+1] = before[i] + early.add(trials[i])
		after[n-1-i] = after[n-i] + late.add(trials[n-1-i])
	}
	least := before[n] * math.Pow(float64(n), -penalty/float64(n))
	for i := shortest; i <= n-shortest; i++ {
		if split := before[i] + after[i]; split < least {
			least, at = split, i
		}
	}
	return at
}

// payments holds the mean reward of each stimulus that was chosen.
type payments map[int]struct{ count, mean float64 }

// add returns how much the trial adds to the sum of the rewards' squared distances from their means.
func (all payments) add(t *trial) float64 {
	p := all[t.options[t.chosen]]
	surprise := t.reward - p.mean
	p.count++
	p.mean += surprise / p.count
	all[t.options[t.chosen]] = p
	return surprise * (t.reward - p.mean)
}

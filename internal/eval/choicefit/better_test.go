package choicefit

import (
	"math/rand/v2"
	"testing"
)

// choicesBetweenTwo returns a bee that takes the richer option three times in four.
// That is option 0 in the first block of trials, and changes with each block.
func choicesBetweenTwo(seed uint64, blocks, length int, chance float64) (bee history) {
	dice := rand.New(rand.NewPCG(seed, 1))
	for i := range blocks * length {
		richer := i / length % 2
		t, pays := trial{options: []int{0, 1}, chosen: richer}, chance
		if dice.IntN(4) == 0 {
			t.chosen, pays = 1-richer, 1-chance
		}
		if dice.Float64() < pays {
			t.reward = 1
		}
		bee.trials = append(bee.trials, t)
	}
	return bee
}

func TestTheBetterOptionFollowsReversalsAndNotLuck(t *testing.T) {
	for _, c := range []struct {
		blocks, length int
		chance, least  float64
	}{{2, 30, 1, 1}, {4, 40, 1, 1}, {2, 100, 0.8, 0.95}, {1, 100, 0.8, 0.99}} {
		right := 0
		for seed := range uint64(50) {
			bee := choicesBetweenTwo(seed, c.blocks, c.length, c.chance)
			bee.markBetter()
			for i, trial := range bee.trials {
				if trial.better == i/c.length%2 {
					right++
				}
			}
		}
		if share := float64(right) / float64(50*c.blocks*c.length); share < c.least {
			t.Errorf("%+v: the better option is right on %.3f of the trials", c, share)
		}
	}
}

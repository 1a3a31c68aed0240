package memory

import (
	"math"
	"testing"
)

// Each kind is taught in a block of its own, which is where a plain delta rule
// lets the later reward spread to the earlier kind.
func TestConditioningReversesAndExtinguishes(t *testing.T) {
	for _, common := range []float64{0, 1, 2} {
		w, m := newWorld(2000, 2, common, 0.7), blank(2000)
		for _, amount := range []float64{1, -1, 1, 0} {
			amounts := []float64{amount, -amount}
			for i := range 24 {
				check(m.LearnReward(amounts[i/12], w.code(i/12)))
			}
			for kind, want := range amounts {
				if got := must(m.Recall(w.code(kind), 1)).Valence; !(math.Abs(got-want) < 0.6) {
					t.Errorf("with a common part of %v, kind %d has valence %.2f after rewards of %v", common, kind, got, want)
				}
			}
		}
	}
}

func TestOneTrialCorrectsItsShare(t *testing.T) {
	w, m := newWorld(300, 3, 1, 1), blank(300)
	for i := range 30 {
		c, amount := w.code(i%3), 5*w.rng.NormFloat64()
		before := must(m.Recall(c, 1)).Valence
		check(m.LearnReward(amount, c))
		if got, want := must(m.Recall(c, 1)).Valence, before+rewardRate*(amount-before); !near(got, want) {
			t.Fatalf("trial %d left a valence of %v, want %v", i, got, want)
		}
	}
}

package track

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/kenyon/kenyon/internal/place/rank"
)

// lookingAt returns a frame that confirms each place by level(place), with noise, and
// whose code stands out at the place that it confirms best.
func lookingAt(random *rand.Rand, level func(place int) float64) Observation {
	confirmations, similarity := make([]float64, routePlaces), similarities(random, -1, 0)
	for p := range confirmations {
		confirmations[p] = level(p) * math.Exp(0.15*random.NormFloat64())
		similarity[p] += 2 * level(p)
	}
	return Observation{Similarity: similarity, Look: &SecondLook{
		Confirm: func(places []int, _ int) (found []float64) {
			for _, p := range places {
				found = append(found, confirmations[p])
			}
			return found
		},
		Likeness:  func(int) func(int) float64 { return func(int) float64 { return 0 } },
		Reachable: func(int) bool { return true },
		Positions: 300,
	}}
}

// peakAt is a level for a frame that was taken at a place.
func peakAt(at int) func(int) float64 {
	return func(p int) float64 {
		if p == at {
			return 0.06
		}
		return 0.02
	}
}

// follow returns the place that each frame is known at, or −1.
func follow(frames int, frame func(random *rand.Rand, n int) Observation) (known []int) {
	random, tracker := rand.New(rand.NewPCG(1, 1)), New(10)
	for n := range frames {
		scores, confidence := tracker.Next(frame(random, n))
		if known = append(known, -1); confidence >= 0.9 {
			known[n] = rank.Best(scores, 1)[0]
		}
	}
	return known
}

func TestAWalkInTheFramesOwnLightDoesNotOutbidTheRightPlace(t *testing.T) {
	known := follow(60, func(random *rand.Rand, n int) Observation {
		return lookingAt(random, func(p int) float64 {
			if p >= 130 {
				return 0.12
			}
			return peakAt(n)(p)
		})
	})
	for n := 8; n < len(known); n++ {
		if known[n] != n {
			t.Errorf("frame %d is known at %d", n, known[n])
		}
	}
}

func TestAFrameThatConfirmsNothingIsUnknownAtOnce(t *testing.T) {
	known := follow(40, func(random *rand.Rand, n int) Observation {
		if n >= 30 {
			n = -1
		}
		return lookingAt(random, peakAt(n))
	})
	if known[29] != 29 || slices.Max(known[30:]) >= 0 {
		t.Errorf("from frame 29 on, the places are %v", known[29:])
	}
}

func TestALookalikeThatDoesNotMoveOnIsNeverKnown(t *testing.T) {
	known := follow(60, func(random *rand.Rand, n int) Observation {
		if n < 5 {
			return lookingAt(random, peakAt(-1))
		}
		return lookingAt(random, peakAt(77))
	})
	if slices.Max(known) >= 0 {
		t.Errorf("the places are %v", known)
	}
}

func TestAPlaceThatCannotBeReachedIsNeverKnown(t *testing.T) {
	known := follow(40, func(random *rand.Rand, n int) Observation {
		o := lookingAt(random, peakAt(n))
		o.Look.Reachable = func(p int) bool { return p >= 20 }
		return o
	})
	if slices.Max(known[:20]) >= 0 || known[39] != 39 {
		t.Errorf("the places are %v", known)
	}
}

func TestPlacesWithoutLocalCodesAreFollowedByTheirCodes(t *testing.T) {
	known := follow(80, func(random *rand.Rand, n int) Observation {
		o := lookingAt(random, peakAt(n))
		o.Similarity[n] += 0.12
		confirm := o.Look.Confirm
		o.Look.Confirm = func(places []int, firstRival int) []float64 {
			found := confirm(places, firstRival)
			for i, p := range places {
				if p < 40 {
					found[i] = math.NaN()
				}
			}
			return found
		}
		return o
	})
	if known[20] != 20 || known[39] != 39 || known[60] != 60 {
		t.Errorf("the places are %v", known)
	}
}

// mapTwice maps a walk of so many frames and then the same walk in other light, and returns the place
// that each frame is known at, or −1. The frames just taken confirm a frame best.
func mapTwice(lap int) (known []int) {
	random, tracker := rand.New(rand.NewPCG(1, 1)), New(10)
	for n := range 2 * lap {
		level := func(p int) float64 {
			if p/lap == n/lap {
				return 0.02 + 0.5*math.Pow(0.7, float64(n-p))
			}
			return peakAt(n - lap)(p)
		}
		o := lookingAt(random, level)
		o.Similarity, o.Own, o.Recent = o.Similarity[:n], n, 10
		if n > 0 {
			o.Look.Previous = level(n - 1)
		}
		scores, confidence := tracker.Next(o)
		if known = append(known, -1); confidence >= 0.9 {
			known[n] = rank.Best(scores, 1)[0]
		}
	}
	return known
}

func TestAShortLoopIsClosedInOtherLight(t *testing.T) {
	const lap = 30
	known, right := mapTwice(lap), 0
	for n, place := range known {
		if n >= lap && place == n-lap {
			right++
		} else if place >= 0 {
			t.Errorf("frame %d is known at %d", n, place)
		}
	}
	if right < 2*lap/3 {
		t.Errorf("the places are %v", known[lap:])
	}
}

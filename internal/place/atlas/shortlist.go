package atlas

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/kenyon/kenyon/internal/place/rank"
)

const (
	// A lookup reads this many of the likeliest places, or more if more are wanted.
	shortlist, shortlistPerWanted = 512, 8
	// And this many on either side of the best of those, since routes change slowly.
	beside = 3
	// And this many others, from so many blocks, to learn what cosine an overlap stands for.
	sampled, sampledBlocks = 64, 8
)

// estimate fills in the cosines of the full blocks from their indexes, and then
// reads the places whose cosines must be exact.
func (a *Atlas) estimate(cosines []float64, q *query, want Want) error {
	indexes, err := a.allIndexes()
	if err != nil {
		return err
	}
	s := &search{clues: clues(Round(q.Code), indexes, a.cells), gain: 1}
	if err := a.calibrate(s, indexes, q); err != nil {
		return err
	}
	ranking := rank.NewRanking[float64](max(shortlist, shortlistPerWanted*want.Best))
	for block := range indexes {
		estimates := (*[BlockPlaces]float64)(cosines[block*BlockPlaces:])
		s.estimate(estimates, indexes[block:])
		ranking.Take(estimates[:])
	}
	return a.refine(cosines, ranking.Best(), q, want)
}

// calibrate gives the search's estimates the mean and the spread of a sample's cosines.
func (a *Atlas) calibrate(s *search, indexes []index, q *query) error {
	var overlaps, cosines []float64
	estimates := new([BlockPlaces]float64)
	for _, block := range spread(sampledBlocks, len(indexes)) {
		s.estimate(estimates, indexes[block:][:1])
		for _, place := range spread(sampled/sampledBlocks, BlockPlaces) {
			cosine, err := q.cosine(a, block*BlockPlaces+place)
			if err != nil {
				return err
			}
			overlaps, cosines = append(overlaps, estimates[place]), append(cosines, cosine)
		}
	}
	from, fromSpread := stat.MeanStdDev(overlaps, nil)
	to, toSpread := stat.MeanStdDev(cosines, nil)
	// A sample that is all one picture has no spread, and must not flatten the ranking.
	s.gain = max(toSpread, 1e-6) / max(fromSpread, 1)
	s.offset = to - from*s.gain
	return nil
}

// refine makes exact the likeliest places and those that are wanted, and keeps
// the other estimates below the best of them.
func (a *Atlas) refine(cosines []float64, likeliest []int, q *query, want Want) (err error) {
	highestLeft, exact := cosines[likeliest[len(likeliest)-1]], make([]float64, len(likeliest))
	for i, place := range likeliest {
		if exact[i], err = q.cosine(a, place); err != nil {
			return err
		}
	}
	best := rank.Best(exact, want.Best)
	if ceiling := math.Nextafter(exact[best[len(best)-1]], -2); highestLeft > ceiling {
		for place, estimate := range cosines {
			cosines[place] = min(estimate, ceiling)
		}
	}
	for i, place := range likeliest {
		cosines[place] = exact[i]
	}
	others := slices.Clone(want.Places)
	for step := -beside; step <= beside; step++ {
		others = append(others, likeliest[best[0]]+step)
	}
	for _, place := range others {
		if 0 <= place && place < len(cosines) && err == nil {
			cosines[place], err = q.cosine(a, place)
		}
	}
	return err
}

// spread returns n positions from all over a list.
func spread(n, of int) []int {
	positions := make([]int, n)
	for i := range positions {
		positions[i] = (2*i + 1) * of / (2 * n)
	}
	return positions
}

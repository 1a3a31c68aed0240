package local

import (
	"math"

	"github.com/kenyon/kenyon/internal/nn/kernel"
)

// An axis is the rows or the columns of a grid.
type axis struct {
	size, stride int // stride is how many positions make one step along it
	wrap         bool
}

func (a axis) coordinate(position int) int { return position / a.stride % a.size }

// move returns the whole steps that a pair has moved along the axis.
func (a axis) move(p Pair) int {
	return shortest(a.coordinate(p.Query)-a.coordinate(p.Reference), a.size, a.wrap)
}

// fraction returns how much further than its whole steps a pair has moved, from −0.5 to 0.5. The
// bits that differ grow about evenly with the distance from the true match, so the three counts
// at and beside the pair's position in the reference lie on a V, whose point this finds.
func (a axis) fraction(query, reference *Code, p Pair) float64 {
	var counts [3]float64
	at := a.coordinate(p.Reference)
	for i := range counts {
		to := at + i - 1
		if a.wrap {
			to = (to + a.size) % a.size
		}
		position := p.Reference + (to-at)*a.stride
		if to < 0 || to >= a.size || reference.Blank(position) {
			return 0
		}
		counts[i] = float64(kernel.BitDistance(&query.Positions[p.Query], &reference.Positions[position]))
	}
	rise := max(counts[0], counts[2]) - counts[1]
	if counts[1] == 0 || rise <= 0 {
		return 0
	}
	return (counts[2] - counts[0]) / (2 * rise)
}

// shift returns where along one axis most of the pairs' weight has moved, and the
// deviation of all the pairs about that, as shares of the axis' size. It is the mean
// near the commonest move, which a few stray pairs do not disturb.
func (m *Matcher) shift(reference *Code, a axis) (shift, spread float64) {
	size, wrap := a.size, a.wrap
	m.votes = resized(m.votes, 2*size)
	clear(m.votes)
	for _, p := range m.pairs {
		m.votes[size+a.move(p)] += p.Weight
	}
	// around returns the weight within some distance of a move, and its first two moments about that move.
	around := func(move, distance int) (weight, first, second float64) {
		for i, vote := range m.votes {
			if d := shortest(i-size-move, size, wrap); vote > 0 && -distance <= d && d <= distance {
				weight, first, second = weight+vote, first+float64(vote*float64(d)), second+float64(vote*float64(d*d))
			}
		}
		return weight, first, second
	}
	var commonest int
	var most float64
	for i, vote := range m.votes {
		if vote == 0 {
			continue
		}
		if near, _, _ := around(i-size, 1); near+vote > most {
			commonest, most = i-size, near+vote
		}
	}
	if most == 0 {
		return 0, 0
	}
	near, first, _ := around(commonest, 2)
	offset := first / near
	all, first, second := around(commonest, 2*size)
	variance := (second-float64(2*offset*first))/all + float64(offset*offset)
	for _, p := range m.pairs {
		if d := shortest(a.move(p)-commonest, size, wrap); -2 <= d && d <= 2 {
			offset += p.Weight * a.fraction(m.query, reference, p) / near
		}
	}
	if shift = (float64(commonest) + offset) / float64(size); wrap {
		shift -= math.Round(shift)
	}
	return shift, math.Sqrt(max(variance, 0)) / float64(size)
}

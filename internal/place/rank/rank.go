// Package rank picks the best of many scores.
package rank

import (
	"cmp"
	"math"
	"slices"
)

// Best returns the positions of the top highest scores, highest first and the
// earlier of equals first.
func Best[T float32 | float64](scores []T, top int) []int {
	r := NewRanking[T](min(top, len(scores)))
	r.Take(scores)
	return r.Best()
}

// A Ranking is Best for scores that come a few at a time.
type Ranking[T float32 | float64] struct {
	top, taken int
	kept       []entrant[T]
	bar        T // what a score must beat
}

type entrant[T any] struct {
	score    T
	position int
}

// NewRanking returns one that keeps the top highest.
func NewRanking[T float32 | float64](top int) *Ranking[T] {
	return &Ranking[T]{top: top, kept: make([]entrant[T], 0, 2*top), bar: T(math.Inf(-1))}
}

// Take ranks the next scores.
func (r *Ranking[T]) Take(scores []T) {
	for i := firstAbove(scores, r.bar); i < len(scores); i += 1 + firstAbove(scores[i+1:], r.bar) {
		if r.kept = append(r.kept, entrant[T]{scores[i], r.taken + i}); len(r.kept) == 2*r.top {
			r.trim()
			r.bar = r.kept[r.top-1].score
		}
	}
	r.taken += len(scores)
}

// firstAbove returns a position, or the length if there is none.
func firstAbove[T float32 | float64](scores []T, bar T) int {
	rest := scores
	for len(rest) > 4 && rest[0] <= bar && rest[1] <= bar && rest[2] <= bar && rest[3] <= bar {
		rest = rest[4:]
	}
	for len(rest) > 0 && rest[0] <= bar {
		rest = rest[1:]
	}
	return len(scores) - len(rest)
}

func (r *Ranking[T]) trim() {
	slices.SortFunc(r.kept, func(a, b entrant[T]) int {
		if a.score == b.score {
			return a.position - b.position
		}
		return cmp.Compare(b.score, a.score)
	})
	r.kept = r.kept[:min(r.top, len(r.kept))]
}

// Best returns the positions of the highest so far.
func (r *Ranking[T]) Best() []int {
	r.trim()
	positions := make([]int, len(r.kept))
	for i, e := range r.kept {
		positions[i] = e.position
	}
	return positions
}

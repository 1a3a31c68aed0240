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
	bar := r.bar
	for i, score := range scores {
		if score <= bar {
			continue
		}
		if r.kept = append(r.kept, entrant[T]{score, r.taken + i}); len(r.kept) == 2*r.top {
			r.trim()
			bar = r.kept[r.top-1].score
		}
	}
	r.bar, r.taken = bar, r.taken+len(scores)
}

func (r *Ranking[T]) trim() {
	slices.SortFunc(r.kept, func(a, b entrant[T]) int { return cmp.Or(cmp.Compare(b.score, a.score), a.position-b.position) })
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

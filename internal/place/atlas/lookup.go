package atlas

import (
	"math"
	"slices"

	"github.com/kenyon/kenyon/internal/model/code"
)

// ExactPlaces is the most places for which every lookup is exact.
const ExactPlaces = 16 * BlockPlaces

// Want says which cosines of a large atlas must be exact.
type Want struct {
	Best   int   // the highest, as far as the indexes can tell; at least 1
	Places []int // and these
	All    bool
}

// Cosines returns the cosine of c with every place. Those that are wanted, and up
// to ExactPlaces all of them, are a plain scan's to the last bit. The others are
// estimates, none of which comes among the best. They are in buffer if there is room.
func (a *Atlas) Cosines(c code.Code, want Want, buffer []float64) ([]float64, error) {
	cosines := slices.Grow(buffer[:0], a.Len())[:a.Len()]
	if code.Norm(c) == 0 {
		clear(cosines)
		return cosines, nil
	}
	q := &query{Code: c, dense: c.Dense(), length: code.Norm(c), buffer: make([]byte, 1<<14)}
	estimated := a.Len() / BlockPlaces
	if want.All || a.Len() <= ExactPlaces || want.Best >= ExactPlaces/shortlistPerWanted {
		estimated = 0
	}
	for block := estimated; block < len(a.listings); block++ {
		first := block * BlockPlaces
		if err := a.listings[block].cosines(cosines[first:min(first+BlockPlaces, a.Len())], q, a, first); err != nil {
			return nil, err
		}
	}
	if estimated == 0 {
		return cosines, nil
	}
	return cosines, a.estimate(cosines[:estimated*BlockPlaces], q, want)
}

type query struct {
	code.Code
	dense  []float32
	length float64
	// Working memory:
	buffer  []byte
	entries []Entry
}

// read returns a place's active cells, which last until the next read.
func (q *query) read(a *Atlas, place int) ([]Entry, error) {
	r, err := a.row(place, q.buffer)
	q.entries = r.entries(q.Size, q.entries)
	return q.entries, err
}

// cosine adds exact products in the order of the cells, so any processor gives
// the same bits.
func (q *query) cosine(a *Atlas, place int) (float64, error) {
	r, err := a.row(place, q.buffer)
	dense, dot, power := q.dense, 0.0, int64(0)
	for e := range r.all(len(dense)) {
		dot += float64(dense[e.Cell]) * float64(e.Level)
		power += int64(e.Level) * int64(e.Level)
	}
	if dot == 0 {
		return 0, err
	}
	return dot / (q.length * math.Sqrt(float64(power))), err
}

package store

import (
	"math"
	"slices"

	"github.com/kenyon/kenyon/internal/model/code"
)

// ExactPlaces is the most places for which every lookup is exact.
const ExactPlaces = 16 * BlockPlaces

// Want says which cosines of a large store must be exact.
type Want struct {
	Best   int   // how many of the highest, as far as the indexes can tell; at least 1
	Places []int // particular places
	All    bool  // every place
}

// Cosines returns the cosine of c with every place, in buffer if there is room.
//
// In a store of up to ExactPlaces, all are exact to the last bit. In a larger one
// only those that are wanted need be. The others are estimates, and are kept below
// the best want.Best.
func (s *Store) Cosines(c code.Code, want Want, buffer []float64) ([]float64, error) {
	cosines := slices.Grow(buffer[:0], s.Len())[:s.Len()]
	if code.Norm(c) == 0 {
		clear(cosines)
		return cosines, nil
	}
	q := newQuery(c)
	estimated := s.Len() / BlockPlaces
	if want.All || s.Len() <= ExactPlaces || want.Best >= ExactPlaces/shortlistPerWanted {
		estimated = 0
	}
	for block := estimated; block < len(s.exact); block++ {
		first := block * BlockPlaces
		if err := s.exact[block].cosines(cosines[first:min(first+BlockPlaces, s.Len())], q, s, first); err != nil {
			return nil, err
		}
	}
	if estimated == 0 {
		return cosines, nil
	}
	return cosines, s.estimate(cosines[:estimated*BlockPlaces], q, want)
}

// A query is the code that is being looked up, with what each comparison needs.
type query struct {
	code.Code
	length float64
	// whole holds the Values as integers, whose products with levels add up exactly and quickly.
	// dense holds them for every cell, once a row has been read. unit is what 1 stands for.
	whole, dense []int64
	unit         float64
	// Working memory:
	buffer  []byte
	entries []Entry
	lists   [][]int32 // of one block, for each active cell
}

func newQuery(c code.Code) *query {
	const totalBits = 44 // which leaves room in a sum for a level's 18
	var total float64
	for _, v := range c.Values {
		total += math.Abs(float64(v))
	}
	_, exponent := math.Frexp(total)
	q := &query{Code: c, length: code.Norm(c), unit: math.Ldexp(1, exponent-totalBits), buffer: make([]byte, 1<<14)}
	q.whole, q.lists = make([]int64, len(c.Cells)), make([][]int32, len(c.Cells))
	for i, v := range c.Values {
		q.whole[i] = int64(float64(v) / q.unit)
	}
	return q
}

// cosineOf turns the sum of the products of whole and a place's levels into a cosine, given the length of those levels.
func (q *query) cosineOf(dot int64, length float64) float64 {
	if dot == 0 {
		return 0
	}
	return float64(dot) * q.unit / (q.length * length)
}

// cosine returns the query's exact cosine with a place. It adds integers, so any processor
// gives the same bits.
func (q *query) cosine(s *Store, place int) (float64, error) {
	if q.dense == nil {
		q.dense = make([]int64, q.Size)
		for i, cell := range q.Cells {
			q.dense[cell] = q.whole[i]
		}
	}
	r, err := s.row(place, q.buffer)
	dense, dot, power := q.dense, int64(0), int64(0)
	for e := range r.all(len(dense)) {
		dot += dense[e.Cell] * int64(e.Level)
		power += int64(e.Level) * int64(e.Level)
	}
	return q.cosineOf(dot, math.Sqrt(float64(power))), err
}

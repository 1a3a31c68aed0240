package codes

import (
	"iter"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/kenyon/kenyon"
)

// Amid yields the names and codes of so many places, each valid until the next. The frames of a route
// are in the middle, named by their numbers. The others are spliced from a pool, whose local codes it changes.
func Amid(route, pool []kenyon.Code, places int) iter.Seq2[string, kenyon.Code] {
	for _, c := range pool {
		slices.Reverse(c.Local.Positions) // A spliced place shows no part of the route.
	}
	return func(yield func(string, kenyon.Code) bool) {
		spliced, random := kenyon.Code{Size: pool[0].Size}, rand.New(rand.NewPCG(2, 2))
		for place := range places {
			splice(&spliced, pool, random)
			name, c := "spliced", spliced
			c.Local = pool[random.IntN(len(pool))].Local
			if frame := place - places/2; frame >= 0 && frame < len(route) {
				name, c = strconv.Itoa(frame), route[frame]
			}
			if !yield(name, c) {
				return
			}
		}
	}
}

// splice takes every sixteenth part of c's cells from a different code of the pool. The cells of
// such codes are as unevenly used as in real ones, and many of them resemble a real code a little.
func splice(c *kenyon.Code, pool []kenyon.Code, random *rand.Rand) {
	const parts = 16
	c.Cells, c.Values = c.Cells[:0], c.Values[:0]
	for part := range parts {
		donor := pool[random.IntN(len(pool))]
		from, _ := slices.BinarySearch(donor.Cells, int32(part*c.Size/parts))
		to, _ := slices.BinarySearch(donor.Cells, int32((part+1)*c.Size/parts))
		c.Cells, c.Values = append(c.Cells, donor.Cells[from:to]...), append(c.Values, donor.Values[from:to]...)
	}
}

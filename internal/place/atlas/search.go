package atlas

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/kenyon/kenyon/internal/nn/kernel"
	"github.com/kenyon/kenyon/internal/place/rank"
)

const (
	// How common a cell is, is judged from this many blocks.
	censusBlocks = 16
	// A lookup follows the better half of a query's cells, and then more of them
	// until it has met this many entries.
	ampleEntries = 1 << 20
	heaviestClue = 255
)

// clues returns the cells of a query that are worth following through the
// indexes, with their weights as levels. A cell that many places share has a long
// list and says little, so the strong and rare ones come first and weigh most.
func clues(query []Entry, indexes []index, cells int) []Entry {
	census, listed, all := spread(min(censusBlocks, len(indexes)), len(indexes)), make([]float64, len(query)), 1.0
	for _, block := range census {
		ix := indexes[block]
		for i, e := range query {
			listed[i] += float64(len(ix.list(e.Cell))) / entrySize
		}
		all += float64(len(ix)-listsAt(cells)) / entrySize
	}
	weights, merits, heaviest := make([]float64, len(query)), make([]float64, len(query)), 1.0
	for i, e := range query {
		commonness := 1 + listed[i]*float64(cells)/all
		weights[i], merits[i] = float64(e.Level)/commonness, math.Abs(float64(e.Level))/math.Sqrt(commonness)
		heaviest = max(heaviest, math.Abs(weights[i]))
	}
	order, met := rank.Best(merits, len(query)), 0.0
	for n, i := range order {
		if met += listed[i] * float64(len(indexes)) / float64(len(census)); met > ampleEntries && 2*n >= len(query) {
			order = order[:n]
			break
		}
	}
	slices.Sort(order)
	chosen := make([]Entry, len(order))
	for n, i := range order {
		chosen[n] = Entry{query[i].Cell, int32(math.Round(weights[i] / heaviest * heaviestClue))}
	}
	return chosen
}

// A search follows one query's clues through the indexes.
type search struct {
	clues []Entry
	// An estimate is offset + gain × a place's overlap with the clues.
	gain, offset float64
	sums         [BlockPlaces]int32
}

// estimate sets those of the places of the first index. Lists are too short for the
// processor to learn to fetch them, so meanwhile it asks for the second index's, and
// for where the third's start.
func (s *search) estimate(estimates *[BlockPlaces]float64, indexes []index) {
	ix, next, after := indexes[0], indexes[min(1, len(indexes)-1)], indexes[min(2, len(indexes)-1)]
	sums := &s.sums
	for _, e := range s.clues {
		kernel.Prefetch(after[scalesSize+4*e.Cell:][:8])
		kernel.Prefetch(next.list(e.Cell))
		add(sums, ix.list(e.Cell), e.Level)
	}
	scale(estimates, sums, (*[scalesSize]byte)(ix), s.gain, s.offset)
	clear(sums[:])
}

func scale(estimates *[BlockPlaces]float64, sums *[BlockPlaces]int32, scales *[scalesSize]byte, gain, offset float64) {
	for place := range BlockPlaces {
		estimates[place] = offset + float64(gain*float64(float32(sums[place])*index(scales[:]).scale(place)))
	}
}

func add(sums *[BlockPlaces]int32, list []byte, weight int32) {
	for ; len(list) >= 4*entrySize; list = list[4*entrySize:] {
		four := binary.LittleEndian.Uint64(list)
		sums[four%BlockPlaces] += weight * int32(int16(four)>>placeBits)
		sums[four>>16%BlockPlaces] += weight * int32(int16(four>>16)>>placeBits)
		sums[four>>32%BlockPlaces] += weight * int32(int16(four>>32)>>placeBits)
		sums[four>>48%BlockPlaces] += weight * int32(int16(four>>48)>>placeBits)
	}
	for ; len(list) >= entrySize; list = list[entrySize:] {
		one := binary.LittleEndian.Uint16(list)
		sums[one%BlockPlaces] += weight * int32(int16(one)>>placeBits)
	}
}

package atlas

import (
	"encoding/binary"
	"math"
	"runtime"
	"slices"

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
			listed[i] += float64(ix.start(e.Cell+1)-ix.start(e.Cell)) / entrySize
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
	lists        []struct{ from, to int }
	sums         [BlockPlaces]int32
}

func newSearch(clues []Entry) *search {
	return &search{clues: clues, gain: 1, lists: make([]struct{ from, to int }, len(clues))}
}

// estimate sets those of one block's places.
func (s *search) estimate(estimates *[BlockPlaces]float64, ix index) {
	for i, e := range s.clues {
		s.lists[i].from, s.lists[i].to = ix.start(e.Cell), ix.start(e.Cell+1)
	}
	// Lists are too short for the processor to learn to fetch them. Touching both
	// ends of each first, with no branch to mispredict, has their cache misses overlap.
	var touched byte
	for _, list := range s.lists {
		touched += ix[min(list.from, list.to-1)] + ix[list.to-1]
	}
	runtime.KeepAlive(touched)
	sums := &s.sums
	for i, e := range s.clues {
		list, weight := ix[s.lists[i].from:s.lists[i].to], e.Level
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
	scales, gain, offset := ix[:scalesSize:scalesSize], s.gain, s.offset
	for place, sum := range sums {
		estimates[place] = offset + float64(gain*float64(float32(sum)*scales.scale(place)))
	}
	clear(sums[:])
}

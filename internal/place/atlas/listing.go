package atlas

import (
	"slices"
	"sync"

	"github.com/kenyon/kenyon/internal/nn/kernel"
)

// A listing searches one block exactly. It lists the places under all their
// cells, which makes a lookup ten times as fast, but only once there have been
// enough lookups to pay for the lists.
type listing struct {
	mutex   sync.RWMutex
	lookups int
	lists   [][]int32 // for each cell, levels above placeBits and places below
	lengths []float64
}

const lookupsBeforeListing = 3

func newListings(places int) []*listing {
	listings := make([]*listing, (places+BlockPlaces-1)/BlockPlaces)
	for i := range listings {
		listings[i] = new(listing)
	}
	return listings
}

// cosines fills in those of the block that starts at first.
func (l *listing) cosines(cosines []float64, q *query, a *Atlas, first int) error {
	listed, err := l.update(q, a, first, len(cosines))
	if !listed {
		for place := 0; place < len(cosines) && err == nil; place++ {
			cosines[place], err = q.cosine(a, first+place)
		}
		return err
	}
	l.mutex.RLock()
	defer l.mutex.RUnlock()
	const ahead = 4 // Lists are too short for the processor to learn to fetch them.
	var dots [BlockPlaces]float64
	for i, cell := range q.Cells {
		kernel.Prefetch(l.lists[q.Cells[min(i+ahead, len(q.Cells)-1)]])
		value := float64(q.Values[i])
		for _, entry := range l.lists[cell] {
			dots[entry&(BlockPlaces-1)] += value * float64(entry>>placeBits)
		}
	}
	for place := range cosines {
		if cosines[place] = 0; dots[place] != 0 {
			cosines[place] = dots[place] / (q.length * l.lengths[place])
		}
	}
	return nil
}

// update brings the lists up to date, and reports whether there are any.
func (l *listing) update(q *query, a *Atlas, first, places int) (bool, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.lookups < lookupsBeforeListing {
		l.lookups++
		return false, nil
	}
	if l.lists == nil {
		l.lists = make([][]int32, q.Size)
	}
	for place := len(l.lengths); place < places; place++ {
		entries, err := q.read(a, first+place)
		if err != nil {
			return false, err
		}
		for _, e := range entries {
			l.lists[e.Cell] = append(l.lists[e.Cell], e.Level<<placeBits|int32(place))
		}
		if l.lengths = append(l.lengths, length(entries)); place == BlockPlaces-1 {
			l.pack()
		}
	}
	return true, nil
}

// pack moves the lists end to end, and drops their room to grow.
func (l *listing) pack() {
	all := slices.Concat(l.lists...)
	for cell, list := range l.lists {
		l.lists[cell], all = all[:len(list):len(list)], all[len(list):]
	}
}

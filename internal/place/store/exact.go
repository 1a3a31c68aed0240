package store

import (
	"sync"

	"github.com/kenyon/kenyon/internal/nn/kernel"
)

// An exactBlock finds the exact cosines of one block. Its first lookup, which may be the only
// one, reads each row. The second lists the places under all their cells, which costs twice
// as much and makes every later lookup over ten times as fast.
type exactBlock struct {
	mutex   sync.RWMutex
	asked   bool      // there has been a lookup
	lists   [][]int32 // for each cell, levels above placeBits and places below
	lengths []float64 // of the code of each place that is listed
}

// newExactBlocks returns one for each block of so many places.
func newExactBlocks(places int) []*exactBlock {
	blocks := make([]*exactBlock, (places+BlockPlaces-1)/BlockPlaces)
	for i := range blocks {
		blocks[i] = new(exactBlock)
	}
	return blocks
}

// cosines sets the query's cosine with each place of the block, whose first place is first.
func (b *exactBlock) cosines(cosines []float64, q *query, s *Store, first int) error {
	listed, err := b.update(q, s, first, len(cosines))
	if !listed {
		for place := 0; place < len(cosines) && err == nil; place++ {
			cosines[place], err = q.cosine(s, first+place)
		}
		return err
	}
	b.mutex.RLock()
	defer b.mutex.RUnlock()
	for i, cell := range q.Cells { // in a loop of their own, so that their cache misses overlap
		q.lists[i] = b.lists[cell]
	}
	const ahead = 2 // Lists are too short for the processor to learn to fetch them.
	var dots [BlockPlaces]int64
	for i, list := range q.lists {
		kernel.Prefetch(q.lists[min(i+ahead, len(q.lists)-1)])
		addEntries(&dots, list, q.whole[i])
	}
	for place := range cosines {
		cosines[place] = q.cosineOf(dots[place], b.lengths[place])
	}
	return nil
}

// addEntries adds value times each entry's level to the sum of the entry's place.
func addEntries(dots *[BlockPlaces]int64, list []int32, value int64) {
	add := func(entry int64) { dots[entry&(BlockPlaces-1)] += value * (entry >> placeBits) }
	for ; len(list) > 4; list = list[4:] {
		add(int64(list[0]))
		add(int64(list[1]))
		add(int64(list[2]))
		add(int64(list[3]))
	}
	for _, entry := range list {
		add(int64(entry))
	}
}

// update brings the lists up to date, and reports whether there are any.
func (b *exactBlock) update(q *query, s *Store, first, places int) (bool, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if !b.asked {
		b.asked = true
		return false, nil
	}
	rows := make([]row, places-len(b.lengths))
	for i := range rows {
		var err error
		if rows[i], err = s.row(first+len(b.lengths)+i, nil); err != nil {
			return false, err
		}
	}
	if b.lists == nil {
		b.lists = emptyLists(rows, q.Size)
	}
	for _, r := range rows {
		q.entries = r.entries(q.Size, q.entries)
		lists, place := b.lists, int32(len(b.lengths))
		for _, e := range q.entries {
			lists[e.Cell] = append(lists[e.Cell], e.Level<<placeBits|place)
		}
		b.lengths = append(b.lengths, length(q.entries))
	}
	return true, nil
}

// emptyLists returns a list for each cell, end to end, with just enough room for some rows.
func emptyLists(rows []row, cells int) [][]int32 {
	counts, total := make([]int32, cells), 0
	for _, r := range rows {
		for e := range r.all(cells) {
			counts[e.Cell]++
			total++
		}
	}
	lists, all := make([][]int32, cells), kernel.Scattered(total)
	for cell, count := range counts {
		lists[cell], all = all[:0:count], all[count:]
	}
	return lists
}

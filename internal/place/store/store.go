// Package store keeps the codes of places, and finds their cosines with a query.
//
// Places are grouped in blocks of [BlockPlaces]. A full block has a small index,
// from which its cosines can be estimated. Once such a block is saved, its codes
// stay in the file until one is wanted. So does every saved local code.
package store

import (
	"slices"
	"sync/atomic"

	"github.com/kenyon/kenyon/internal/format/journal"
)

// Store is a growing list of places, numbered from 0. Add and Adopt must not run
// beside any other method. All the others may run at once.
type Store struct {
	cells int

	file      *journal.Reader           // nil if nothing is read from a file
	fileOnly  int                       // how many places, in whole blocks, are not held in memory
	directory func() (directory, error) // of those blocks, read on first use
	lastIndex journal.Ref               // the index record of the last of those blocks

	rows    []row         // the places after the fileOnly ones
	refs    []journal.Ref // where the first len(refs) rows are in the file
	locals  [][]byte      // the local codes of the other rows, which are not saved yet
	indexes []index       // of the full blocks among the rows

	usualLocalSize *atomic.Int64 // that of the last local code that was read from the file

	exact       []*exactBlock // one for every block, the unfilled one too
	signatures  *signatures
	lastPicture []Entry // the code of the last place that was not a repeat, once Add has needed it
}

// A directory has what is kept in memory of blocks whose codes are only in the file.
type directory struct {
	refs    []journal.Ref // where each place's row is
	indexes []index       // one for each block
}

func emptyDirectory() (directory, error) { return directory{}, nil }

// New returns an empty store for codes of so many cells.
func New(cells int) *Store {
	return &Store{cells: cells, directory: emptyDirectory, signatures: new(signatures), usualLocalSize: new(atomic.Int64)}
}

// Len returns the number of places.
func (s *Store) Len() int { return s.fileOnly + len(s.rows) }

// Add appends a place. The note and the local code are bytes that the store keeps
// without reading them, and either may be nil.
func (s *Store) Add(name string, note []byte, entries []Entry, local []byte) {
	if s.Len()%BlockPlaces == 0 {
		s.exact = append(s.exact, new(exactBlock))
	}
	s.rows = append(s.rows, newRow(name, note, entries, s.isRepeat(entries), len(local)))
	s.locals = append(s.locals, local)
	if len(s.rows)%BlockPlaces == 0 {
		s.indexes = append(s.indexes, newIndex(s.rows[len(s.rows)-BlockPlaces:], s.cells))
		s.exact[len(s.exact)-1] = new(exactBlock) // This frees its lists, which a large store may never need again.
	}
}

// Clone returns a store with the same places, which then grows apart from s.
func (s *Store) Clone() *Store {
	c := *s
	c.rows, c.refs, c.locals, c.indexes = slices.Clone(s.rows), slices.Clone(s.refs), slices.Clone(s.locals), slices.Clone(s.indexes)
	c.exact, c.signatures, c.lastPicture = newExactBlocks(s.Len()), new(signatures), nil
	return &c
}

// Place returns the name and the note that a place was added with.
func (s *Store) Place(place int) (name string, note []byte, err error) {
	r, err := s.row(place, nil)
	text, note, _ := r.parts()
	return string(text), note, err
}

// Local returns the local code that a place was added with, or nil. The result
// must not be changed, and is in buffer if it came from the file and fits there.
func (s *Store) Local(place int, buffer []byte) ([]byte, error) {
	if unsaved := place - s.fileOnly - len(s.refs); unsaved >= 0 {
		return s.locals[unsaved], nil
	}
	// A map's local codes are nearly always of one size, and then a row need not be read to learn it.
	if size := s.usualLocalSize.Load(); size > 0 && place < s.fileOnly {
		ref, _ := s.ref(place) // If that fails, so does the reading.
		if local, err := s.file.Read(ref.Next(size), localRecord, buffer); err == nil {
			return local, nil
		}
	}
	r, err := s.row(place, buffer)
	size, _ := r.localSize()
	if err != nil || size == 0 {
		return nil, err
	}
	if s.file == nil {
		return nil, inPlace(&journal.Damage{Reason: "its local code is missing"}, place)
	}
	s.usualLocalSize.Store(size)
	ref, _ := s.ref(place) // It could not fail for the row either.
	local, err := s.file.Read(ref.Next(size), localRecord, buffer)
	return local, inPlace(err, place)
}

// ref returns where a saved place's row is in the file.
func (s *Store) ref(place int) (journal.Ref, error) {
	if place >= s.fileOnly {
		return s.refs[place-s.fileOnly], nil
	}
	d, err := s.directory()
	if err != nil {
		return journal.Ref{}, err
	}
	return d.refs[place], nil
}

// row returns a place's row, which is in buffer if it came from the file and fits there.
func (s *Store) row(place int, buffer []byte) (row, error) {
	if place >= s.fileOnly {
		return s.rows[place-s.fileOnly], nil
	}
	ref, err := s.ref(place)
	if err != nil {
		return nil, err
	}
	r, err := s.file.Read(ref, rowRecord, buffer)
	return r, inPlace(err, place)
}

// allIndexes returns the index of each full block.
func (s *Store) allIndexes() ([]index, error) {
	d, err := s.directory()
	return slices.Concat(d.indexes, s.indexes), err
}

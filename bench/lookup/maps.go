//go:build unix

package main

import (
	"github.com/kenyon/kenyon"
	"github.com/kenyon/kenyon/bench/internal/codes"
	"github.com/kenyon/kenyon/memory"
)

// writeMaps saves the same places twice: as bare codes, and with their local codes. The frames
// of stored are in the middle, named by their numbers, amid places spliced from those of others.
func writeMaps(modelName, stored, others string, places int, barePath, fullPath string) {
	const saveEvery = 1 << 12
	model := codes.Must(kenyon.Open(modelName))
	source, route, pool := codes.Must(memory.SourceOf(model, kenyon.Options{})), codes.Walk(model, stored), codes.Walk(model, others)
	bare, full := codes.Must(memory.New(source)), codes.Must(memory.New(source))
	learned := 0
	for name, c := range codes.Amid(route, pool, places) {
		codes.Check(full.LearnPlace(name, c))
		c.Local = nil
		codes.Check(bare.LearnPlace(name, c))
		if learned++; learned%saveEvery == 0 || learned == places {
			codes.Check(full.Save(fullPath))
			codes.Check(bare.Save(barePath))
		}
	}
}

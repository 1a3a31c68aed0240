package main

import (
	"fmt"
	"path/filepath"
	"slices"
)

// shortLoop is the frames of each walk in a short stretch.
const shortLoop = 40

// printShort maps up to six short stretches of each route, each by itself. It also maps the second
// walk onto a first that has no local codes, as a memory from an earlier release has none.
func printShort(routes []route) {
	fmt.Printf("\n| Loops closed; false | Stretches of %d frames | Onto places without local codes |\n|---|--:|--:|\n", shortLoop)
	for _, r := range routes {
		var short, bare tally
		for from := 0; from+shortLoop <= len(r.first); from += max(shortLoop, len(r.first)/6) {
			r.closeLoops(&short, r.first[from:][:shortLoop], r.second[from:][:shortLoop], 0)
		}
		first := slices.Clone(r.first)
		for i := range first {
			first[i].Local = nil
		}
		r.closeLoops(&bare, first, r.second, len(first))
		fmt.Printf("| `%s` | %s | %s |\n", filepath.Base(r.folder), short, bare)
	}
}

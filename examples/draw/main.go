// Draw paints the example pictures: four kinds of flower, and two passes along
// one route. From the root of the repository:
//
//	go run ./examples/draw examples
package main

import (
	"bytes"
	"fmt"
	"image/jpeg"
	"iter"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
)

const (
	seed            = 7
	picturesPerKind = 8
	framesPerPass   = 36
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: draw FOLDER")
	}
	for name, picture := range pictures() {
		if err := save(filepath.Join(os.Args[1], name), picture()); err != nil {
			log.Fatal(err)
		}
	}
}

// pictures yields each file's name and a function that paints it.
func pictures() iter.Seq2[string, func() *canvas] {
	return func(yield func(string, func() *canvas) bool) {
		for k, kind := range kinds {
			for i := 1; i <= picturesPerKind; i++ {
				paint := func() *canvas { return portrait(kind, newDice(100*(k+1)+i)) }
				if !yield(fmt.Sprintf("flowers/%s/%d.jpg", kind.name, i), paint) {
					return
				}
			}
		}
		land := survey(newDice(0))
		for _, pass := range passes {
			for i := 1; i <= framesPerPass; i++ {
				paint := func() *canvas { return land.view(pass, float64(i)*stride) }
				if !yield(fmt.Sprintf("route/%s/%02d.jpg", pass.name, i), paint) {
					return
				}
			}
		}
	}
}

func save(path string, c *canvas) error {
	var file bytes.Buffer
	if err := jpeg.Encode(&file, c.develop(), &jpeg.Options{Quality: 80}); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, file.Bytes(), 0o644)
}

// dice is a seeded stream of random choices.
type dice struct{ *rand.Rand }

func newDice(stream int) dice { return dice{rand.New(rand.NewPCG(seed, uint64(stream)))} }

func (d dice) between(low, high float64) float64 { return low + (high-low)*d.Float64() }

func (d dice) pick(colours ...colour) colour { return colours[d.IntN(len(colours))] }

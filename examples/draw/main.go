// Draw paints the example pictures: four kinds of flower, and two passes along
// one route, with their poses and an event camera's view of them. From the root
// of the repository:
//
//	go run ./examples/draw examples
package main

import (
	"bytes"
	"fmt"
	"image"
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
	texts, err := tables(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	for name, text := range texts {
		if err := write(filepath.Join(os.Args[1], name), text); err != nil {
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
				if !yield(pass.frameName(i), paint) {
					return
				}
			}
		}
	}
}

func (p pass) frameName(number int) string { return fmt.Sprintf("route/%s/%02d.jpg", p.name, number) }

// tables returns the poses and the events, by their files' names. The events are
// made from the pictures in folder.
func tables(folder string) (map[string][]byte, error) {
	texts := map[string][]byte{
		"poses/day.csv":           poseTable(truePoses(passes[0])),
		"poses/dusk-odometry.csv": poseTable(odometry(truePoses(passes[1]))),
	}
	for _, pass := range passes {
		frames := make([]image.Image, recordedPictures)
		for i := range frames {
			var err error
			if frames[i], err = load(filepath.Join(folder, pass.frameName(i+1))); err != nil {
				return nil, err
			}
		}
		texts["events/"+pass.name+".csv"] = eventTable(frames)
	}
	return texts, nil
}

func load(path string) (image.Image, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return jpeg.Decode(bytes.NewReader(data))
}

func save(path string, c *canvas) error {
	var file bytes.Buffer
	if err := jpeg.Encode(&file, c.develop(), &jpeg.Options{Quality: 80}); err != nil {
		return err
	}
	return write(path, file.Bytes())
}

func write(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o644)
}

// dice is a seeded stream of random choices.
type dice struct{ *rand.Rand }

func newDice(stream int) dice { return dice{rand.New(rand.NewPCG(seed, uint64(stream)))} }

func (d dice) between(low, high float64) float64 { return low + (high-low)*d.Float64() }

func (d dice) pick(colours ...colour) colour { return colours[d.IntN(len(colours))] }

package memory_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"

	"github.com/kenyon/kenyon"
	"github.com/kenyon/kenyon/memory"
)

func Example() {
	model, err := kenyon.Open("")
	if err != nil {
		log.Fatal(err)
	}
	see := func(name string) kenyon.Code {
		img, err := kenyon.ReadImage("../examples/flowers/" + name)
		if err != nil {
			log.Fatal(err)
		}
		c, err := model.Encode(context.Background(), img)
		if err != nil {
			log.Fatal(err)
		}
		return c
	}
	source, err := memory.SourceOf(model, kenyon.Options{})
	if err != nil {
		log.Fatal(err)
	}
	m, err := memory.New(source)
	if err != nil {
		log.Fatal(err)
	}
	for _, kind := range []string{"daisy", "poppy", "sunflower"} {
		if err := m.LearnLabel(kind, see(kind+"/1.jpg")); err != nil {
			log.Fatal(err)
		}
	}
	answer, err := m.Recall(see("poppy/2.jpg"), 1)
	fmt.Println(answer.Label, err)
	// Output: poppy <nil>
}

// toy is the source of the small codes below, which active makes.
var toy = memory.Source{Model: "toy", Fingerprint: "toy", Cells: 8}

func active(cell int32) kenyon.Code {
	return kenyon.Code{Size: 8, Cells: []int32{cell}, Values: []float32{1}}
}

func ExampleMemory_LearnReward() {
	bee, _ := memory.New(toy)
	blue := active(0)
	for _, reward := range []float64{1, 1, -1, -1} {
		_ = bee.LearnReward(reward, blue)
		answer, _ := bee.Recall(blue, 1)
		fmt.Printf("%+.2f\n", answer.Valence)
	}
	// Output:
	// +0.60
	// +0.84
	// -0.26
	// -0.71
}

// Two doors look the same. The frames before them tell which is which.
func ExampleWalk() {
	m, _ := memory.New(toy)
	views := map[string]kenyon.Code{
		"hall": active(0), "first door": active(1), "stairs": active(2), "window": active(3), "second door": active(1),
	}
	for _, name := range []string{"hall", "first door", "stairs", "window", "second door"} {
		_ = m.LearnPlace(name, views[name])
	}
	walk, _ := m.NewWalk(3)
	for _, name := range []string{"stairs", "window", "second door"} {
		answer, _ := walk.Recall(views[name], 1)
		fmt.Println(answer.Places[0].Name)
	}
	// Output:
	// stairs
	// window
	// second door
}

// Extend a file, or create it, without losing what another program adds.
func ExampleLock() {
	folder, _ := os.MkdirTemp("", "memory")
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "route.kmem")

	addPlace := func(name string, c kenyon.Code) error {
		unlock, err := memory.Lock(context.Background(), path)
		if err != nil {
			return err
		}
		defer unlock()
		m, err := memory.Load(path)
		if errors.Is(err, fs.ErrNotExist) {
			m, err = memory.New(toy)
		}
		if err != nil {
			return err
		}
		if err := m.Check(toy); err != nil {
			return err
		}
		if err := m.LearnPlace(name, c); err != nil {
			return err
		}
		fmt.Println("places:", m.Contents().Places)
		return m.Save(path)
	}
	fmt.Println(errors.Join(addPlace("gate", active(0)), addPlace("oak", active(1))))
	// Output:
	// places: 1
	// places: 2
	// <nil>
}

package main

import (
	"image"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kenyon/kenyon/internal/dev/testkit"
)

// The committed pictures are the generator's: all exist, and the third of each
// folder, painted afresh, differs from its file by no more than JPEG's loss.
func TestPicturesAreCurrent(t *testing.T) {
	for name, paint := range pictures() {
		stored, err := load(filepath.Join("..", name))
		if err != nil {
			t.Fatal(err)
		}
		if !strings.HasSuffix(name, "/3.jpg") && !strings.HasSuffix(name, "/03.jpg") {
			continue
		}
		if off := greenDifference(stored, paint().develop()); off > 0.03 {
			t.Errorf("%s is %.1f%% off; run go run ./examples/draw examples", name, 100*off)
		}
	}
}

func TestTablesAreCurrent(t *testing.T) {
	texts, err := tables("..")
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range texts {
		stored := testkit.Read(t, filepath.Join("..", name))
		if strings.ReplaceAll(string(stored), "\r", "") != string(text) {
			t.Errorf("%s is out of date; run go run ./examples/draw examples", name)
		}
	}
}

func greenDifference(a, b image.Image) float64 {
	var sum float64
	size := b.Bounds().Size()
	for i := range size.X * size.Y {
		_, ga, _, _ := a.At(i%size.X, i/size.X).RGBA()
		_, gb, _, _ := b.At(i%size.X, i/size.X).RGBA()
		sum += math.Abs(float64(ga)-float64(gb)) / 0xffff
	}
	return sum / float64(size.X*size.Y)
}

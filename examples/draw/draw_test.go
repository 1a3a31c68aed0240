package main

import (
	"image"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The committed pictures are the generator's: all exist, and the third of each
// folder, painted afresh, differs from its file by no more than JPEG's loss.
func TestPicturesAreCurrent(t *testing.T) {
	for name, paint := range pictures() {
		file, err := os.Open(filepath.Join("..", name))
		if err != nil {
			t.Fatal(err)
		}
		stored, _, err := image.Decode(file)
		_ = file.Close()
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

package blank

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"math/rand/v2"
)

// A scene is a picture of nothing, as a camera might give it.
type scene struct {
	colour [3]int
	noise  int // the most levels that are added to each channel
	draws  int // how many are drawn, and their codes added up
	// compressed, unless it is 0, saves it as a JPEG with sides so many times the model's input.
	compressed int
	// vignette is the levels by which a lens darkens the corners.
	vignette int
}

// scenes returns the corners of the colour cube, grey, and a sensor's noise in the dark and in
// fog, and in the dark and in glare through a lens.
func scenes() (all []scene) {
	grey := func(level int) [3]int { return [3]int{level, level, level} }
	for corner := range 8 {
		all = append(all, scene{[3]int{255 * (corner & 1), 255 * (corner >> 1 & 1), 255 * (corner >> 2)}, 0, 1, 0, 0})
	}
	return append(all,
		scene{grey(128), 0, 1, 0, 0}, scene{grey(0), 2, 4, 0, 0}, scene{grey(2), 2, 4, 0, 0}, scene{grey(8), 6, 4, 0, 0}, scene{grey(128), 6, 4, 0, 0},
		scene{grey(1), 4, 3, 1, 0}, scene{grey(4), 9, 3, 1, 0}, scene{grey(8), 18, 3, 1, 0},
		scene{grey(1), 4, 2, 3, 0}, scene{grey(4), 9, 2, 3, 0}, scene{grey(8), 18, 2, 3, 0},
		scene{grey(12), 4, 2, 1, 10}, scene{grey(24), 12, 2, 2, 20}, scene{grey(245), 8, 2, 2, 40},
	)
}

// draw returns the scene with fresh noise, at least width by height.
func (s scene) draw(width, height int, random *rand.Rand) image.Image {
	const longest = 1024
	img := image.NewRGBA(image.Rect(0, 0, max(width, min(s.compressed*width, longest)), max(height, min(s.compressed*height, longest))))
	size, pixel := img.Rect.Size(), img.Pix
	for row := range size.Y {
		y := float64(row)/float64(size.Y) - 0.5
		for column := range size.X {
			x := float64(column)/float64(size.X) - 0.5
			shade := int(2 * (x*x + y*y) * float64(s.vignette))
			for c, level := range &s.colour {
				pixel[c] = uint8(level + random.IntN(s.noise+1) - shade)
			}
			pixel[3], pixel = 255, pixel[4:]
		}
	}
	return img
}

// compress returns a drawing as it comes back from a JPEG file, if the scene is saved as one.
func (s scene) compress(img image.Image) image.Image {
	if s.compressed == 0 {
		return img
	}
	var file bytes.Buffer
	_ = jpeg.Encode(&file, img, nil) // Neither can fail in memory, at an eye's size.
	decoded, _ := jpeg.Decode(&file)
	return decoded
}

// clutter returns rectangles of dull colours.
func clutter(width, height int, random *rand.Rand) image.Image {
	img := image.NewRGBA(image.Rect(0, 0, width, height))
	box := img.Rect
	for range 40 {
		grey := random.IntN(200)
		level := func() uint8 { return uint8(grey + random.IntN(56)) }
		draw.Draw(img, box, image.NewUniform(color.RGBA{level(), level(), level(), 255}), image.Point{}, draw.Src)
		box = image.Rect(0, 0, 1+random.IntN(width)/2, 1+random.IntN(height)/2).Add(image.Pt(random.IntN(width)-width/8, random.IntN(height)-height/8))
	}
	return img
}

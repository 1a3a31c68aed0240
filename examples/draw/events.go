package main

import (
	"fmt"
	"image"
	"image/color"
	"math"
)

// The simulated event camera jerks diagonally across each picture, as a camera
// does when a set of still pictures is turned into events.
const (
	sensorWidth, sensorHeight = 64, 36
	pixelSide                 = 4 // in the picture's pixels
	ticksPerPicture           = 3
	tick                      = 11_000 // microseconds
	contrast                  = 0.15   // the change of log brightness that makes an event
	recordedPictures          = 12
)

// eventTable returns the events of a camera that is shown each picture in turn.
func eventTable(pictures []image.Image) []byte {
	table := fmt.Appendf(nil, "%d %d\nt_us,x,y,p\n", sensorWidth, sensorHeight)
	for n, picture := range pictures {
		last := logBrightness(picture, 0)
		for t := range ticksPerPicture {
			for i, now := range logBrightness(picture, t+1) {
				if math.Abs(now-last[i]) < contrast {
					continue
				}
				time := (n*ticksPerPicture + t) * tick
				table = fmt.Appendf(table, "%d,%d,%d,%.0f\n", time, i%sensorWidth, i/sensorWidth, opaque(now > last[i]))
				last[i] = now
			}
		}
	}
	return table
}

// logBrightness returns what each pixel of the sensor sees, once it has moved right
// and down by offset pixels of the picture.
func logBrightness(picture image.Image, offset int) []float64 {
	corner := picture.Bounds().Max.Sub(image.Pt(1, 1))
	seen := make([]float64, sensorWidth*sensorHeight)
	for i := range seen {
		sum := 1.0
		for j := range pixelSide * pixelSide {
			x := min(i%sensorWidth*pixelSide+j%pixelSide+offset, corner.X)
			y := min(i/sensorWidth*pixelSide+j/pixelSide+offset, corner.Y)
			sum += float64(color.GrayModel.Convert(picture.At(x, y)).(color.Gray).Y)
		}
		seen[i] = math.Log(sum)
	}
	return seen
}

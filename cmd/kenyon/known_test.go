package main

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"image/png"
	"math"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kenyon/kenyon"
	"github.com/kenyon/kenyon/internal/dev/testkit"
)

// laneFrames returns the paths of some frames of the example route, counted from 0.
func laneFrames(walk string, from, to int) (paths []string) {
	for n := from; n < to; n++ {
		paths = append(paths, examplePath(fmt.Sprintf("route/%s/%02d.jpg", walk, n+1)))
	}
	return paths
}

// alteredFrames saves a changed copy of each image in a new folder, and returns that.
func alteredFrames(t *testing.T, paths []string, alter func(n int, img *image.RGBA)) string {
	folder := t.TempDir()
	for n, path := range paths {
		original, err := kenyon.ReadImage(path)
		if err != nil {
			t.Fatal(err)
		}
		img, file := image.NewRGBA(original.Bounds()), new(bytes.Buffer)
		draw.Draw(img, img.Rect, original, image.Point{}, draw.Src)
		alter(n, img)
		_ = (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(file, img)
		testkit.Write(t, filepath.Join(folder, fmt.Sprintf("%02d.png", n)), file.Bytes())
	}
	return folder
}

// learnedPlaces returns a new memory file of places.
func learnedPlaces(t *testing.T, args ...string) string {
	path := filepath.Join(t.TempDir(), "lane.kmem")
	succeed(t, append([]string{"learn", "--memory", path, "-m", "scout", "--places"}, args...)...)
	return path
}

func TestACarriedCameraClosesNoFalseLoop(t *testing.T) {
	args := append([]string{"--memory", learnedPlaces(t, examplePath("route/day"))}, laneFrames("dusk", 0, 12)...)
	lines := mapLines(t, append(args, laneFrames("dusk", 28, 36)...)...)
	for i, line := range lines[12:] {
		if line.Loop != nil && math.Abs(float64(line.Loop.Index-28-i)) > 3 {
			t.Errorf("frame %d closes a loop with %d", 28+i, line.Loop.Index)
		}
	}
	if !lines[11].Known || !lines[len(lines)-1].Known {
		t.Errorf("before and after being carried it gave %+v and %+v", lines[11], lines[len(lines)-1])
	}
}

func TestDarkFramesWithAVignetteAreUnknown(t *testing.T) {
	random, paths := rand.New(rand.NewPCG(0, 0)), []string{}
	for n := range 6 {
		img, file := image.NewRGBA(image.Rect(0, 0, 640, 480)), new(bytes.Buffer)
		for i := range img.Pix {
			x, y := float64(i/4%640)/320-1, float64(i/4/640)/240-1
			img.Pix[i] = uint8(max(0, 14-6*(x*x+y*y)+2*random.NormFloat64()))
		}
		_ = jpeg.Encode(file, img, nil)
		paths = append(paths, testkit.Write(t, filepath.Join(t.TempDir(), fmt.Sprintf("%d.jpg", n)), file.Bytes()))
	}
	path := learnedPlaces(t, examplePath("route/day"), paths[0])
	for _, frames := range []string{"1", "10"} {
		for _, r := range recollections(t, succeed(t, append([]string{"recall", "--memory", path, "--json", "--sequence", frames}, paths[1:]...)...)) {
			if *r.Known {
				t.Errorf("with %s frames, %s is known with %v", frames, r.Name, *r.Confidence)
			}
		}
	}
}

// The lower third of every frame is the same picture, inside a black rim.
func TestWhatEveryFrameShowsIsNoEvidence(t *testing.T) {
	body, err := kenyon.ReadImage(examplePath("flowers/daisy/1.jpg"))
	if err != nil {
		t.Fatal(err)
	}
	mount := func(_ int, img *image.RGBA) {
		size := img.Rect.Size()
		for i := range size.X * size.Y {
			x, y := i%size.X, i/size.X
			if math.Hypot(2*float64(x)/float64(size.X)-1, 2*float64(y)/float64(size.Y)-1) > 1.1 {
				img.Set(x, y, color.Black)
			} else if 3*y > 2*size.Y {
				img.Set(x, y, body.At(x%body.Bounds().Dx(), y%body.Bounds().Dy()))
			}
		}
	}
	path, dusk := learnedPlaces(t, alteredFrames(t, laneFrames("day", 0, 20), mount)), alteredFrames(t, laneFrames("dusk", 0, 36), mount)
	mask := filepath.Join(alteredFrames(t, laneFrames("day", 0, 1), func(_ int, img *image.RGBA) {
		draw.Draw(img, img.Rect, image.White, image.Point{}, draw.Src)
		draw.Draw(img, img.Rect.Add(image.Pt(0, img.Rect.Dy()*2/3)), image.Black, image.Point{}, draw.Src)
	}), "00.png")
	var unmapped [2]float64 // the last frame's confirmation
	for i, flags := range [][]string{nil, {"--mask", mask}} {
		known := 0
		for n, r := range recollections(t, succeed(t, append([]string{"recall", "--memory", path, "--json", "--sequence", "10", dusk}, flags...)...)) {
			if unmapped[i] = *r.Places[0].Confirmation; *r.Known && math.Abs(float64(r.Places[0].Index-n)) > 3 {
				t.Errorf("%v: frame %d is known at %d", flags, n, r.Places[0].Index)
			} else if *r.Known {
				known++
			}
		}
		if known < 10 {
			t.Errorf("%v: %d of the 20 mapped places are known", flags, known)
		}
	}
	if unmapped[1] > 0.7*unmapped[0] {
		t.Errorf("an unmapped place is confirmed by %v without the mask and with it", unmapped)
	}
	refuse(t, "a mask applies to the second look", "recall", "--memory", path, "--mask", mask, "--code-only", dusk)
}

func TestPosesVetoALoopThatNoDriftExplains(t *testing.T) {
	const lap = 24
	frames := append(laneFrames("day", 0, lap), laneFrames("dusk", 0, lap)...)
	for name, c := range map[string]struct {
		heading string
		pose    func(n float64) (a, b float64)
		closes  bool
	}{
		"a drifting circle": {"x,y", func(n float64) (x, y float64) {
			return 8*math.Cos(2*math.Pi*n/lap) + 0.3*n, 8 * math.Sin(2*math.Pi*n/lap)
		}, true},
		"a straight line": {"x,y", func(n float64) (x, y float64) { return 2 * n, 0 }, false},
		"another town":    {"latitude,longitude", func(n float64) (north, east float64) { return 48 + n/1e5, 11 + math.Floor(n/lap) }, false},
	} {
		table := c.heading + "\n"
		for n := range frames {
			a, b := c.pose(float64(n))
			table += fmt.Sprintf("%.6f,%.6f\n", a, b)
		}
		folder := t.TempDir()
		poses := testkit.Write(t, filepath.Join(folder, "poses.csv"), []byte(table))
		got := execute(t.Context(), nil, append([]string{"map", "-m", "scout", "--memory", filepath.Join(folder, "m.kmem"), "--poses", poses}, frames...)...)
		if loops := strings.Count(got.stdout, "loop to"); got.status != 0 || c.closes && loops < lap/2 || !c.closes && loops > 0 {
			t.Errorf("%s closes %d loops: %s", name, loops, got.stderr)
		}
	}
}

func TestAPanoramaIsKnownAtAnyHeading(t *testing.T) {
	const frames = 20
	degrees := func(n int) int { return 100 * n % 360 }
	turned := alteredFrames(t, laneFrames("day", 0, frames), func(n int, img *image.RGBA) {
		by := degrees(n) * img.Rect.Dx() / 360
		for y := range img.Rect.Dy() {
			row := img.Pix[y*img.Stride:][:img.Stride]
			copy(row, append(bytes.Clone(row[len(row)-4*by:]), row...))
		}
	})
	lines := mapLines(t, "--memory", learnedPlaces(t, append(laneFrames("day", 0, frames), "--fov", "360")...), turned)
	for n, line := range lines[4:] {
		if n += 4; line.Loop == nil || math.Abs(float64(line.Loop.Index-n)) > 1 || math.Abs(math.Remainder(line.Loop.Heading.Degrees-float64(degrees(n)), 360)) > 3 {
			t.Errorf("frame %d, turned by %d°, gave %+v", n, degrees(n), line.Loop)
		}
	}
}

func TestRaisingAFileIsAnnounced(t *testing.T) {
	frame := examplePath("route/day/01.jpg")
	path := learnedPlaces(t, "--code-only", frame)
	for _, warned := range []bool{true, false} {
		if got := execute(t.Context(), nil, "learn", "--memory", path, "--places", frame); got.status != 0 || strings.Contains(got.stderr, "format 3") != warned {
			t.Errorf("got %+v", got)
		}
	}
}

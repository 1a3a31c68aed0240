// Inputs makes the inputs of bench/jobs, each of N items:
//
//	inputs choose N OUT PHOTOGRAPHS           a folder of links to some of the photographs, by class
//	inputs enlarge N OUT PHOTOGRAPHS          a folder of JPEG files of 12 megapixels
//	inputs walk N OUT PHOTOGRAPHS WxH VISIT   a folder of frames; VISIT is day, dusk or elsewhere
//	inputs pixels N OUT IMAGES WxH            a file of RGB bytes, with one image after another
//	inputs map N OUT WALK ELSEWHERE           a memory of a walk's places, amid others
package main

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/jpeg"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strconv"

	"golang.org/x/image/draw"

	"github.com/kenyon/kenyon"
	"github.com/kenyon/kenyon/bench/internal/codes"
	"github.com/kenyon/kenyon/internal/input/eye"
	"github.com/kenyon/kenyon/internal/sys/parallel"
	"github.com/kenyon/kenyon/memory"
	"github.com/kenyon/kenyon/models"
)

func main() {
	if len(os.Args) < 5 {
		log.Fatal("usage: inputs KIND N OUT SOURCE...")
	}
	n, out, rest := codes.Must(strconv.Atoi(os.Args[2])), os.Args[3], os.Args[5:]
	images := source{codes.Must(kenyon.Reading{}.Open(context.Background(), os.Args[4:5], nil))}
	switch os.Args[1] {
	case "choose":
		images.choose(n, out)
	case "enlarge":
		writeJPEGs(n, out, func(i int) *image.RGBA { return images.mosaic(i, 4000, 3000) })
	case "walk":
		images.walk(n, out, size(rest[0]), rest[1])
	case "pixels":
		images.pixels(n, out, size(rest[0]))
	case "map":
		writeMap(n, out, os.Args[4], rest[0])
	default:
		log.Fatalf("there is no input %q", os.Args[1])
	}
}

func size(text string) image.Point {
	width, height, err := eye.ParseSize(text)
	return codes.Must(image.Pt(width, height), err)
}

type source struct{ *kenyon.Images }

// scaled returns image i at a size. The numbers go round, so any is allowed.
func (s source) scaled(i int, size image.Point) *image.RGBA {
	from, to := codes.Must(kenyon.ReadImage(s.Item(i%s.Len()).Name)), image.NewRGBA(image.Rectangle{Max: size})
	draw.ApproxBiLinear.Scale(to, to.Rect, from, from.Bounds(), draw.Src, nil)
	return to
}

func (s source) choose(n int, out string) {
	if n > s.Len() {
		log.Fatalf("%d photographs are needed, and there are %d", n, s.Len())
	}
	for i := range n {
		item := s.Item(i * s.Len() / n)
		codes.Check(os.MkdirAll(filepath.Join(out, item.Class), 0o755))
		codes.Check(os.Symlink(item.Name, filepath.Join(out, item.Class, filepath.Base(item.Name))))
	}
}

// mosaic tiles a large picture with photographs, so that it has a camera's amount of detail.
func (s source) mosaic(number, width, height int) *image.RGBA {
	const across = 4
	picture, tile := image.NewRGBA(image.Rect(0, 0, width, height)), image.Pt(width/across, height/across)
	photograph := s.scaled(number, tile)
	for i := range across * across {
		draw.Draw(picture, photograph.Rect.Add(image.Pt(i%across*tile.X, i/across*tile.Y)), photograph, image.Point{}, draw.Src)
	}
	return picture
}

// walk films a row of photographs with a camera that moves sideways. At dusk it follows the same
// row a little further on, in redder and dimmer light with more noise. Elsewhere has other photographs.
func (s source) walk(n int, out string, size image.Point, visit string) {
	const framesAcross, stride = 8, 37 // The stride takes neighbours from different classes.
	first, ahead, light, noise := 0, 0, [3]int{100, 100, 100}, 4
	switch visit {
	case "dusk":
		ahead, light, noise = size.X/framesAcross/3, [3]int{70, 50, 40}, 16
	case "elsewhere":
		first = 500
	}
	row := make([]*image.RGBA, n/framesAcross+2)
	each(len(row), func(i int) { row[i] = s.scaled((first+i)*stride, size) })
	writeJPEGs(n, out, func(i int) *image.RGBA {
		frame, x := image.NewRGBA(image.Rectangle{Max: size}), i%framesAcross*size.X/framesAcross+ahead
		draw.Draw(frame, frame.Rect, row[i/framesAcross], image.Pt(x, 0), draw.Src)
		draw.Draw(frame, frame.Rect.Add(image.Pt(size.X-x, 0)), row[i/framesAcross+1], image.Point{}, draw.Src)
		random := rand.NewPCG(uint64(i), uint64(noise))
		for at := 0; at < len(frame.Pix); at += 4 {
			grain := int(random.Uint64()&255) * noise >> 8
			for c, percent := range light {
				frame.Pix[at+c] = byte(min(255, int(frame.Pix[at+c])*percent/100+grain))
			}
		}
		return frame
	})
}

func (s source) pixels(n int, out string, size image.Point) {
	frames := make([][]byte, min(n, s.Len()))
	each(len(frames), func(i int) {
		for pix := s.scaled(i, size).Pix; len(pix) > 0; pix = pix[4:] {
			frames[i] = append(frames[i], pix[:3]...)
		}
	})
	file := codes.Must(os.Create(out))
	for i := range n {
		codes.Must(file.Write(frames[i%len(frames)]))
	}
	codes.Check(file.Close())
}

func writeJPEGs(n int, out string, picture func(i int) *image.RGBA) {
	codes.Check(os.Mkdir(out, 0o755))
	each(n, func(i int) {
		var file bytes.Buffer
		codes.Check(jpeg.Encode(&file, picture(i), &jpeg.Options{Quality: 85}))
		codes.Check(os.WriteFile(filepath.Join(out, fmt.Sprintf("%05d.jpg", i)), file.Bytes(), 0o644))
	})
}

func each(n int, do func(i int)) {
	codes.Check(parallel.For(context.Background(), n, runtime.GOMAXPROCS(0), func(i, _ int) { do(i) }))
}

func writeMap(n int, out, walk, elsewhere string) {
	model := codes.Must(kenyon.Open(models.DefaultForPlaces))
	learned := codes.Must(memory.New(codes.Must(memory.SourceOf(model, kenyon.Options{}))))
	for name, c := range codes.Amid(codes.Walk(model, walk), codes.Walk(model, elsewhere), n) {
		codes.Check(learned.LearnPlace(name, c))
	}
	codes.Check(learned.Save(out))
}

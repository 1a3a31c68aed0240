package eye

import (
	"image"
	"math"

	"github.com/kenyon/kenyon/internal/nn/kernel"
)

// Pillow resizes across and then down, rounding to bytes after each pass, with
// weights of this many bits. Doing just that gives its bytes.
const weightBits = kernel.ResampleBits

// filter shrinks or stretches one axis with a triangle widened by the shrink
// factor.
type filter struct {
	from, to int
	spans    []span // of each output
	weights  []int32
	longest  int // the most inputs that an output reads
}

// span says that an output reads count inputs from first on.
type span struct{ first, count int }

// fit prepares the filter for a change of length, and reports false if it had that one already.
func (f *filter) fit(from, to int) bool {
	if f.from == from && f.to == to {
		return false
	}
	f.from, f.to, f.spans, f.weights, f.longest = from, to, f.spans[:0], f.weights[:0], 0
	scale := float64(from) / float64(to)
	reach := max(scale, 1)
	for i := range to {
		// The conversions keep a compiler from fusing operations, which rounds differently.
		centre := float64((float64(i) + 0.5) * scale)
		first, end := max(int(centre-reach+0.5), 0), min(int(centre+reach+0.5), from)
		triangle := func(x int) float64 { return max(1-math.Abs(float64((float64(x)-centre+0.5)*(1/reach))), 0) }
		var sum float64
		for x := first; x < end; x++ {
			sum += triangle(x)
		}
		for x := first; x < end; x++ {
			f.weights = append(f.weights, int32(0.5+triangle(x)/sum*(1<<weightBits)))
		}
		f.spans, f.longest = append(f.spans, span{first, end - first}), max(f.longest, end-first)
	}
	return true
}

// unit is v/255. Weights were rounded one by one, so a very long span of white
// can come to more than 255.
var unit = func() (table [0x200]float32) {
	for v := range table {
		table[v] = float32(min(v, 255)) / 255
	}
	return table
}()

// resize fills planes from part of an image, whose rows it reads in order. It
// keeps only those that the next output row reads.
func (e *Eye) resize(planes []float32, img image.Image, part image.Rectangle) {
	if len(planes) != e.Len() {
		panic("eye: planes of the wrong length")
	}
	e.fit(part.Size())
	pitch, next, weights := len(e.sums), 0, e.down.weights
	recent := func(y int) []byte { return e.recent[y%e.down.longest*pitch:][:pitch] }
	plane := func(i, y int) []float32 { return planes[(i*e.height+y)*e.width:][:e.width] }
	for y, s := range e.down.spans {
		for ; next < s.first+s.count; next++ {
			if part.Dx() == e.width {
				ReadRGBA(recent(next)[:4*e.width], img, part.Min.X, part.Min.Y+next)
				continue
			}
			row, layout := e.row(img, part.Min.X, part.Min.Y+next, part.Dx())
			e.resampler.Run(recent(next), row, layout)
		}
		if part.Dy() == e.height {
			for i, channel := range e.channels {
				bytesToPlane(plane(i, y), recent(y)[channel:])
			}
			continue
		}
		clear(e.sums)
		for j, w := range weights[:s.count] {
			kernel.AddBytes(e.sums, recent(s.first+j), w)
		}
		weights = weights[s.count:]
		for i, channel := range e.channels {
			sumsToPlane(plane(i, y), e.sums[channel:])
		}
	}
}

// row returns some pixels for the resampler. It takes packed ones in place, unless it would read past their end.
func (e *Eye) row(img image.Image, x, y, pixels int) ([]byte, kernel.PixelLayout) {
	if p, ok := img.(*Packed); ok && len(p.from(x, y)) >= e.resampler.Reach(3) {
		return p.from(x, y), kernel.PixelLayout{Step: 3, Order: p.Order}
	}
	ReadRGBA(e.rgba[:4*pixels], img, x, y)
	return e.rgba, kernel.PixelLayout{Step: 4, Order: [3]int{0, 1, 2}}
}

// fit prepares the filters and the working memory for a source of the given size.
func (e *Eye) fit(source image.Point) {
	if e.across.fit(source.X, e.width) {
		e.resampler.Reset(e.across.longest)
		weights := e.across.weights
		for _, s := range e.across.spans {
			e.resampler.Add(s.first, weights[:s.count])
			weights = weights[s.count:]
		}
	}
	e.down.fit(source.Y, e.height)
	e.rgba, e.sums = sized(e.rgba, max(4*source.X, e.resampler.Reach(4))), sized(e.sums, kernel.Panels(4*e.width))
	e.recent = sized(e.recent, e.down.longest*len(e.sums))
}

// bytesToPlane takes every fourth byte.
func bytesToPlane(plane []float32, pixels []byte) {
	for ; len(plane) > 4 && len(pixels) > 16; plane, pixels = plane[4:], pixels[16:] {
		plane[0], plane[1], plane[2], plane[3] = unit[pixels[0]], unit[pixels[4]], unit[pixels[8]], unit[pixels[12]]
	}
	for x := range plane {
		plane[x] = unit[pixels[4*x]]
	}
}

// sumsToPlane rounds every fourth sum.
func sumsToPlane(plane []float32, sums []int32) {
	for x := range plane {
		plane[x] = unit[uint32(sums[4*x]+1<<(weightBits-1))>>weightBits&0x1ff]
	}
}

// sized returns n values of any content, in s if they fit.
func sized[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n)
	}
	return s[:n]
}

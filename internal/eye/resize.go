package eye

import "math"

// Pillow resizes across and then down, rounding to bytes after each pass, with
// weights of this many bits. Doing just that gives its bytes.
const (
	weightBits = 22
	half       = pair(1<<(weightBits-1)) * (1<<32 + 1)
)

// filter shrinks or stretches one axis with a triangle widened by the shrink
// factor.
type filter struct {
	from, to int
	spans    []span // of each output
	weights  []uint32
	longest  int // the most inputs that an output reads
}

// span says that an output reads count inputs from first on.
type span struct{ first, count int }

// fit prepares the filter for a change of length, unless it has that one already.
func (f *filter) fit(from, to int) {
	if f.from == from && f.to == to {
		return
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
			f.weights = append(f.weights, uint32(0.5+triangle(x)/sum*(1<<weightBits)))
		}
		f.spans, f.longest = append(f.spans, span{first, end - first}), max(f.longest, end-first)
	}
}

// apply resizes one row.
func (f *filter) apply(dst, src []pair) {
	weights := f.weights
	for i, s := range f.spans {
		sum, inputs := half, src[s.first:][:s.count]
		for j, w := range weights[:len(inputs)] {
			sum += pair(w) * inputs[j]
		}
		dst[i], weights = toBytes(sum), weights[s.count:]
	}
}

// toBytes drops the fraction of both sums. Weights were rounded one by one, so
// a very long span of white can come to more than 255.
func toBytes(sum pair) pair {
	return min(sum>>weightBits&0x3ff, 0xff) | min(sum>>(32+weightBits), 0xff)<<32
}

// unit is v/255.
var unit = func() (table [256]float32) {
	for v := range table {
		table[v] = float32(v) / 255
	}
	return table
}()

// resize fills planes from a source of the given size, whose rows it asks for in
// order. It keeps only those that the next output row reads.
func (e *Eye) resize(planes []float32, width, height int, read func(dst []pair, y int)) {
	if len(planes) != e.Len() {
		panic("eye: planes of the wrong length")
	}
	e.across.fit(width, e.width)
	e.down.fit(height, e.height)
	e.row, e.sums = sized(e.row, width), sized(e.sums, e.width)
	e.recent = sized(e.recent, e.down.longest*e.width)
	recent := func(y int) []pair { return e.recent[y%e.down.longest*e.width:][:e.width] }
	next, weights, sums := 0, e.down.weights, e.sums
	for y, s := range e.down.spans {
		for ; next < s.first+s.count; next++ {
			if width == e.width {
				read(recent(next), next)
				continue
			}
			read(e.row, next)
			e.across.apply(recent(next), e.row)
		}
		clear(sums)
		for j, w := range weights[:s.count] {
			for x, p := range recent(s.first + j)[:len(sums)] {
				sums[x] += pair(w) * p
			}
		}
		weights = weights[s.count:]
		first, second := planes[y*e.width:][:len(sums)], planes[(e.height+y)*e.width:][:len(sums)]
		for x, sum := range sums {
			p := toBytes(sum + half)
			first[x], second[x] = unit[byte(p)], unit[byte(p>>32)]
		}
	}
}

// sized returns n values of any content, in s if they fit.
func sized[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n)
	}
	return s[:n]
}

package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"unsafe"
)

// dealer deals out buffers of integers, with a fence on both sides of each.
type dealer struct {
	*rand.Rand
	all [][]byte
}

// deal returns values from least to most. One buffer in four holds only those two.
func deal[T uint8 | int8 | int16 | int32](d *dealer, n int, least, most int64) []T {
	buffer, extreme := slices.Repeat([]T{99}, n+2*Line), d.IntN(4) == 0
	for i := range n {
		if buffer[Line+i] = T(least + d.Int64N(most-least+1)); extreme {
			buffer[Line+i] = T(least + d.Int64N(2)*(most-least))
		}
	}
	d.all = append(d.all, unsafe.Slice((*byte)(unsafe.Pointer(&buffer[0])), len(buffer)*int(unsafe.Sizeof(buffer[0]))))
	return buffer[Line : Line+n : Line+n]
}

func output[T uint8 | int16 | int32](d *dealer, n int) []T { return deal[T](d, n, 0, 9) }

// fullRuns returns weights whose runs are close to RunLimit, some with one sign throughout.
func fullRuns(d *dealer, runs, quads int) (weights []int8) {
	for range runs {
		run, sign := make([]int32, quads*Quad), d.IntN(3)
		for range 200 {
			k, step := d.IntN(len(run)), 1+d.Int32N(12)
			if sign == 0 || sign == 1 && k%3 == 0 {
				step = -step
			}
			if run[k] += step; RunLoad(run) > RunLimit || run[k] != int32(int8(run[k])) {
				run[k] -= step
			}
		}
		for _, w := range run {
			weights = append(weights, int8(w))
		}
	}
	return weights
}

// integerCases each deal their buffers, and return what to run on them.
var integerCases = map[string]func(*dealer) func(){
	"Convolution": func(d *dealer) func() {
		quads, runs, channels, pixels := []int{ShortRun, LongRun}[d.IntN(2)], 1+d.IntN(3), Panel*(1+d.IntN(7)), 1+d.IntN(14)
		weights := slices.Repeat(fullRuns(d, 7, quads), channels*runs/7+1)[:channels*runs*quads*Quad]
		w, _ := PackBytes(weights, quads, deal[int32](d, channels, -9000, 9000), deal[int32](d, channels, 1, 60))
		return (&Convolution{
			Weights: &w, Src: deal[byte](d, Quad*(3*(pixels-1)+11*(runs-1)+quads), int64(d.IntN(2)*MaxLevel), MaxLevel),
			Dst:  output[byte](d, pixels*(channels+Quad)),
			From: Steps(pixels, 3).Tiled(), Runs: Steps(runs, 11), To: Steps(pixels, channels/Quad+1).Tiled(),
		}).Run
	},
	"Project": func(d *dealer) func() {
		rows, terms, columns := 1+d.IntN(13), 2+2*d.IntN(9), Panel*(1+d.IntN(6))
		c, a := output[int32](d, rows*columns), deal[int16](d, rows*terms, -math.MaxInt16, math.MaxInt16)
		b := PackPairs(deal[int8](d, terms*columns, -128, 127), columns)
		return func() { Project(c, a, b, terms) }
	},
	"PoolSquares": func(d *dealer) func() {
		rows, terms, columns := 1+d.IntN(13), 2+2*d.IntN(9), Panel*(1+d.IntN(3))
		c, windows := output[int32](d, rows*columns), deal[int16](d, rows*terms, 0, math.MaxInt16)
		levels := deal[byte](d, terms*(columns+5)-5, 0, MaxLevel)
		return func() { PoolSquares(c, windows, levels, terms, columns+5) }
	},
	"Nearest": func(d *dealer) func() {
		strings := func(most int) []BitString {
			all := deal[byte](d, 16*(1+d.IntN(most)), 0, []int64{1, 255}[d.IntN(2)]) // 0 and 1 make ties
			return unsafe.Slice((*BitString)(all), len(all)/16)
		}
		sizes := [][2]int{{30, 9}, {400, 9}, {3, 700}}[d.IntN(3)]
		queries, others, search := strings(sizes[0]), strings(sizes[1]), &Nearest{}
		for i, b := range queries[0] {
			others[0][i] = ^b // the greatest distance
		}
		nearest, distances, least := output[int32](d, len(queries)), output[byte](d, len(queries)), output[byte](d, len(others))
		search.grow(len(queries))
		return func() {
			search.SetQueries(queries)
			search.Find(nearest, distances, least, others)
		}
	},
	"Weigh": func(d *dealer) func() {
		n, terms, step := Panel*(1+d.IntN(5)), 1+d.IntN(9), d.IntN(40)
		dst, src, weights := output[int32](d, n), deal[int32](d, n+terms*step, -1<<20, 1<<20), deal[int32](d, terms, -5000, 5000)
		return func() { Weigh(dst, src, weights, step) }
	},
	"RootWords": func(d *dealer) func() {
		n := Panel * (1 + d.IntN(5))
		dst, src, scale := output[int16](d, n), deal[int32](d, n, 0, math.MaxInt32), d.Float32()/4
		return func() { RootWords(dst, src, scale) }
	},
	"Quantise": func(d *dealer) func() {
		eighths := make([]float32, d.IntN(70)) // which make ties
		for i := range eighths {
			eighths[i] = float32(d.IntN(4000)) / 8
		}
		dst, scale := output[int32](d, len(eighths)), []float32{2, d.Float32()}[d.IntN(2)]
		return func() { Quantise(dst, eighths, scale) }
	},
	"ToLevels": func(d *dealer) func() {
		src, scales := make([]float32, Panel*(1+d.IntN(4))), make([]float32, 4*Panel)
		for i := range src {
			src[i], scales[i] = float32(d.IntN(400)-50)/4, []float32{2, d.Float32(), 1e12}[d.IntN(3)]
		}
		dst := output[byte](d, len(src))
		return func() { ToLevels(dst, src, scales) }
	},
	"Ratios": func(d *dealer) func() {
		n := Panel * (1 + d.IntN(15))
		plane := func(most int64) []int32 { return deal[int32](d, n, 0, most) }
		in := Receptors{plane(16000), plane(16000), plane(16000), plane(48000), plane(4e6), make([]float32, n)}
		for x := range in.Shares {
			in.Shares[x] = 1 / float32(5+d.IntN(5))
		}
		some := func(most float32) float32 { return most * (0.01 + d.Float32()) }
		dst := output[byte](d, Quad*n)
		a := Adaptation{1.0 / 9, some(4e4), some(4e3), some(4e3), some(4e4), [...]float32{some(200), some(200), some(200), some(200)}}
		return func() { Ratios(dst, &in, &a) }
	},
	"Converge and CountAbove": func(d *dealer) func() {
		blocks, fanIn := 1+d.IntN(9), 1+d.IntN(12)
		drive, counts, neurons := output[int16](d, blocks*Block), output[int32](d, 3), deal[int16](d, 100+Block, math.MinInt16, math.MaxInt16)
		wiring := NewWiring(deal[int32](d, blocks*fanIn, 0, 100), fanIn)
		return func() {
			Converge(drive, neurons, wiring)
			for i, threshold := range [...]int16{drive[0], 0, math.MaxInt16} {
				counts[i] = int32(CountAbove(drive, threshold))
			}
		}
	},
	"Resampler": func(d *dealer) func() {
		r, taps, outputs := &Resampler{}, 1+d.IntN(13), 1+d.IntN(9)
		r.Reset(taps)
		for range outputs {
			r.Add(d.IntN(9), deal[int32](d, 1+d.IntN(taps), 0, int64(3<<ResampleBits/2/taps)))
		}
		layout := PixelLayout{3 + d.IntN(2), [3]int(d.Perm(3))}
		dst, src := output[byte](d, Quad*outputs), deal[byte](d, r.Reach(layout.Step), 0, 255)
		return func() { r.Run(dst, src, layout) }
	},
	"AddBytes": func(d *dealer) func() {
		n := Panel * (1 + d.IntN(5))
		sums, src, weight := output[int32](d, n), deal[byte](d, n, 0, 255), d.Int32N(1<<ResampleBits)
		return func() { AddBytes(sums, src, weight) }
	},
	"ByteDistance": func(d *dealer) func() {
		n := d.IntN(300)
		sum, x, y := output[int32](d, 1), deal[byte](d, n, 0, 255), deal[byte](d, n, 0, 255)
		return func() { sum[0] = int32(ByteDistance(x, y)) }
	},
	"FromYCbCr": func(d *dealer) func() {
		n := d.IntN(70)
		dst, luma, cb, cr := output[byte](d, Quad*n), deal[byte](d, n, 0, 255), deal[byte](d, n, 0, 255), deal[byte](d, n, 0, 255)
		return func() { FromYCbCr(dst, luma, cb, cr) }
	},
}

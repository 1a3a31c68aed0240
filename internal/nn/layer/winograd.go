package layer

import (
	"github.com/kenyon/kenyon/internal/nn/kernel"
	"github.com/kenyon/kenyon/internal/nn/kernel/winograd"
)

const taps = winograd.Taps * winograd.Taps

// A tiling is a winograd.Scheme as a convolution uses it.
type tiling struct {
	tile, points int              // along one side
	transforms   kernel.Transform // what is added to a transform's name
	// bandTiles is about how many tiles share each reading of the weights,
	// which are too large for the second-level cache.
	bandTiles int
	filter    []float32 // G ⊗ G, points² × 25 taps
}

var (
	smallTiles = newTiling(winograd.Small, 0, 48)
	largeTiles = newTiling(winograd.Large, kernel.Large, 64)
)

func newTiling(s winograd.Scheme, transforms kernel.Transform, bandTiles int) tiling {
	t := tiling{tile: len(s.Output), points: len(s.Input), transforms: transforms, bandTiles: bandTiles}
	for point := range t.points * t.points {
		for _, y := range s.Filter[point/t.points] {
			for _, x := range s.Filter[point%t.points] {
				t.filter = append(t.filter, float32(y*x))
			}
		}
	}
	return t
}

// onesPoint is the point (1, 1), which every output of a tile receives with
// weight 1. A bias added there reaches them all.
func (t tiling) onesPoint() int { return t.points + 1 }

// Winograd is the PackedFilter for 5×5 filters of stride 1 that works on 4×4 tiles of
// output, with 64 multiplications for each pair of channels in place of 400.
// The input's channels are whole panels.
type Winograd struct {
	tiling
	in, out    int
	weights    []float32 // for each point, a packed in × out matrix
	bias       []float32
	transposed transposes
}

// NewWinograd returns a packed filter that holds a copy of f.
func NewWinograd(f Filter) *Winograd { return newWinograd(f, smallTiles) }

// NewLargeWinograd is NewWinograd on 8×8 tiles, with 144 multiplications in place
// of 1,600. Its error is about 1e-4. It takes maps of whole tiles, or from NewLargeTileMap.
func NewLargeWinograd(f Filter) *Winograd { return newWinograd(f, largeTiles) }

// NewForwardLargeWinograd is NewLargeWinograd in bands of half the size, which are
// faster where there is no gradient of the weights to carry from band to band.
func NewForwardLargeWinograd(f Filter) *Winograd {
	w := NewLargeWinograd(f)
	w.bandTiles /= 2
	return w
}

// PaysForLargeTiles reports whether maps of a size have enough large tiles to pay for reading the larger weights.
func PaysForLargeTiles(height, width int) bool {
	t := largeTiles
	return height*width >= t.tile*t.tile*t.bandTiles/2
}

// SuitsLargeWinograd is PaysForLargeTiles for maps that must also be whole tiles.
func SuitsLargeWinograd(height, width int) bool {
	return height%largeTiles.tile == 0 && width%largeTiles.tile == 0 && PaysForLargeTiles(height, width)
}

func newWinograd(f Filter, t tiling) *Winograd {
	if f.Side != winograd.Taps || f.In%kernel.Panel != 0 {
		panic("layer: not a filter for Winograd's algorithm")
	}
	w := &Winograd{tiling: t, in: f.In, out: f.Out, weights: kernel.Floats(t.points * t.points * f.In * f.Out), bias: kernel.Floats(f.Out)}
	w.Set(f)
	return w
}

// Set implements PackedFilter.
func (w *Winograd) Set(f Filter) {
	size := w.in * w.out
	packed := make([]float32, len(f.Weights))
	for tap := range taps {
		pack(kernel.Packed(packed[tap*size:], w.in, w.out), f.Weights[tap*size:][:size])
	}
	product := kernel.Product{
		A: kernel.Gathered{Data: w.filter, Rows: kernel.Steps(w.points*w.points, taps), Terms: kernel.Steps(taps, 1)},
		B: kernel.RowMajor(packed, size),
		C: w.weights, Rows: kernel.Steps(w.points*w.points, size),
	}
	product.Run()
	copy(w.bias, f.Bias)
	w.transposed.outdate()
}

func (w *Winograd) at(point int) kernel.Matrix {
	return kernel.Packed(w.weights[point*w.in*w.out:], w.in, w.out)
}

// winogradConv works on a band of whole rows of tiles. The vertical transforms
// run along entire rows of pixels, so neighbouring tiles share them. Between
// those, each of the rows of points is taken through the horizontal transform,
// its products and back, while it is still in cache.
type winogradConv struct {
	*Winograd
	across, down int // tiles in the map
	bandRows     int // rows of tiles in a band

	inLine, outLine   int // values in one transformed row of pixels
	inBlock, outBlock int // values in one point's tiles
	inTiles, outTiles kernel.Index
	inChannels        kernel.Index

	back *winogradBack
}

// skew keeps the streams of a transform out of one another's cache sets.
const skew = kernel.Panel

// Plan implements PackedFilter.
func (w *Winograd) Plan(dst, src Map) Conv {
	if src.Pad != winograd.Taps/2 || src.C != w.in || dst.Pad != 0 || dst.C != w.out || dst.H != src.H || dst.W != src.W {
		panic("layer: the maps do not fit the filter")
	}
	c := &winogradConv{Winograd: w, across: (dst.W + w.tile - 1) / w.tile, down: (dst.H + w.tile - 1) / w.tile, inChannels: kernel.Steps(w.in, 1)}
	if src.Pitch < (c.across*c.tile+2*src.Pad)*src.C || len(src.Data) < (c.down*c.tile+2*src.Pad)*src.Pitch || len(dst.Data) < c.down*c.tile*dst.Pitch {
		panic("layer: the maps do not hold whole tiles")
	}
	c.bandRows = min(c.down, max(1, w.bandTiles/c.across))
	count := c.bandRows * c.across
	c.inLine, c.outLine = src.Pitch+skew, c.across*w.tile*w.out+skew
	c.inBlock, c.outBlock = count*w.in+skew, count*w.out+skew
	c.inTiles, c.outTiles = kernel.Steps(count, w.in), kernel.Steps(count, w.out)
	return c
}

func (c *winogradConv) Bands() int { return (c.down + c.bandRows - 1) / c.bandRows }

func (c *winogradConv) Scratch() int {
	return c.points * (c.bandRows*(c.inLine+c.outLine) + c.inBlock + c.outBlock)
}

// side is the working memory of a band on one side of the products: lines that
// are transformed vertically, and one row of points of each tile.
type side struct {
	tiling
	lines, blocks                 []float32
	line, block, channels, across int
}

func (c *winogradConv) sides(scratch []float32) (in, out side) {
	take := func(n int) (part []float32) {
		part, scratch = scratch[:n], scratch[n:]
		return part
	}
	in = side{c.tiling, take(c.points * c.bandRows * c.inLine), take(c.points * c.inBlock), c.inLine, c.inBlock, c.in, c.across}
	out = side{c.tiling, take(c.points * c.bandRows * c.outLine), take(c.points * c.outBlock), c.outLine, c.outBlock, c.out, c.across}
	return in, out
}

// columns views the lines of each row of tiles.
func (s side) columns() kernel.Strided {
	return kernel.Strided{Data: s.lines, Step: s.line, Next: s.points * s.line}
}

// pixels views line i of a row of tiles, tile by tile.
func (s side) pixels(row, i int) kernel.Strided {
	return kernel.Strided{Data: s.lines[(row*s.points+i)*s.line:], Step: s.channels, Next: s.tile * s.channels}
}

// ofTiles views the points of each tile in a row.
func (s side) ofTiles(row int) kernel.Strided {
	return kernel.Strided{Data: s.blocks[row*s.across*s.channels:], Step: s.block, Next: s.channels}
}

// spread transforms line i of each row of tiles to its points, and gather does the reverse.
func (s side) spread(t kernel.Transform, rows, i int) {
	for row := range rows {
		(s.transforms + t).Apply(s.ofTiles(row), s.pixels(row, i), s.across, s.channels)
	}
}

func (s side) gather(t kernel.Transform, rows, i int) {
	for row := range rows {
		(s.transforms + t).Apply(s.pixels(row, i), s.ofTiles(row), s.across, s.channels)
	}
}

func (s side) point(j int) []float32 { return s.blocks[j*s.block:] }

// tileRows views a map's rows of pixels, from a row of tiles on.
func (t tiling) tileRows(m Map, first int) kernel.Strided {
	return kernel.Strided{Data: m.Data[first*t.tile*m.Pitch:], Step: m.Pitch, Next: t.tile * m.Pitch}
}

func (c *winogradConv) band(band int) (first, rows int) {
	first = band * c.bandRows
	return first, min(c.bandRows, c.down-first)
}

func (c *winogradConv) Forward(dst, src Map, band int, scratch []float32) (from, to int) {
	first, rows := c.band(band)
	in, out := c.sides(scratch)
	product := kernel.Product{
		A:    kernel.Gathered{Rows: c.inTiles.Slice(0, rows*c.across), Terms: c.inChannels},
		Rows: c.outTiles.Slice(0, rows*c.across),
	}
	(c.transforms + kernel.ToPoints).Apply(in.columns(), c.tileRows(src, first), rows, src.Pitch)
	for i := range c.points {
		in.spread(kernel.ToPoints, rows, i)
		for j := range c.points {
			product.A.Data, product.B, product.C, product.Bias = in.point(j), c.at(i*c.points+j), out.point(j), nil
			if i*c.points+j == c.onesPoint() {
				product.Bias = c.bias
			}
			product.Run()
		}
		out.gather(kernel.FromPoints, rows, i)
	}
	(c.transforms + kernel.FromPoints).Apply(c.tileRows(dst, first), out.columns(), rows, dst.Pitch)
	return first * c.tile, min((first+rows)*c.tile, dst.H)
}

// winogradBack is what the backward pass adds to a winogradConv.
type winogradBack struct {
	in, out, dIn side
	weights      []float32 // the gradient: for each point, in × out
	bias         []float32

	outChannels, weightRows kernel.Index
	toTaps                  kernel.Product
}

func (c *winogradConv) newBack() *winogradBack {
	size := c.in * c.out
	b := &winogradBack{
		weights: kernel.Floats(len(c.weights)), bias: kernel.Floats(c.out),
		outChannels: kernel.Steps(c.out, 1), weightRows: kernel.Steps(c.in, c.out),
	}
	b.in, b.out = c.sides(kernel.Floats(c.Scratch()))
	b.dIn = b.in
	b.dIn.lines, b.dIn.blocks = kernel.Floats(len(b.in.lines)), kernel.Floats(len(b.in.blocks))
	b.toTaps = kernel.Product{
		A: kernel.Gathered{Data: c.filter, Rows: kernel.Steps(taps, 1), Terms: kernel.Steps(c.points*c.points, taps)},
		B: kernel.RowMajor(b.weights, size), Rows: kernel.Steps(taps, size), Add: true,
	}
	return b
}

// Backward needs the rows past dDst's last to be zero, as NewMap leaves them.
func (c *winogradConv) Backward(dSrc, src, dDst Map) {
	if c.back == nil {
		c.back = c.newBack()
	}
	b := c.back
	for band := range c.Bands() {
		first, rows := c.band(band)
		(c.transforms + kernel.ToPoints).Apply(b.in.columns(), c.tileRows(src, first), rows, src.Pitch)
		(c.transforms + kernel.FromPointsBack).Apply(b.out.columns(), c.tileRows(dDst, first), rows, dDst.Pitch)
		clear(b.dIn.lines)
		for i := range c.points {
			b.in.spread(kernel.ToPoints, rows, i)
			b.out.spread(kernel.FromPointsBack, rows, i)
			for j := range c.points {
				c.pointBack(i, j, rows*c.across)
			}
			b.dIn.gather(kernel.ToPointsBack, rows, i)
		}
		if dSrc.Data != nil {
			(c.transforms + kernel.ToPointsBack).Apply(c.tileRows(dSrc, first), b.dIn.columns(), rows, dSrc.Pitch)
		}
	}
}

// pointBack carries one point's gradient back to its weights and its input.
func (c *winogradConv) pointBack(i, j, count int) {
	b, point := c.back, i*c.points+j
	inTiles := c.inTiles.Slice(0, count)
	toWeights := kernel.Product{
		A: kernel.Gathered{Data: b.in.point(j), Rows: c.inChannels, Terms: inTiles},
		B: kernel.RowMajor(b.out.point(j), c.out),
		C: b.weights[point*c.in*c.out:], Rows: b.weightRows, Add: true,
	}
	toWeights.Run()
	toInput := kernel.Product{
		A: kernel.Gathered{Data: b.out.point(j), Rows: c.outTiles.Slice(0, count), Terms: b.outChannels},
		B: c.transposed.get(c.points*c.points, c.in, c.at)[point],
		C: b.dIn.point(j), Rows: inTiles,
	}
	toInput.Run()
	if point == c.onesPoint() {
		kernel.SumPixels(b.bias, b.out.point(j)[:count*c.out])
	}
}

func (c *winogradConv) Drain(grad Filter) {
	if b := c.back; b != nil {
		b.toTaps.C = grad.Weights
		b.toTaps.Run()
		clear(b.weights)
		drain(grad.Bias, b.bias)
	}
}

package route

import (
	"errors"
	"image"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/kenyon/kenyon/internal/input/eye"
	"github.com/kenyon/kenyon/internal/model/circuit"
	"github.com/kenyon/kenyon/internal/model/local"
	"github.com/kenyon/kenyon/internal/nn/kernel"
)

var errNilImage = errors.New("the view is nil")

// leastContrast is the deviation below which a frame is blank: about a level in 255.
const leastContrast = 0.004

// readout turns an image into the projection neurons of each column. It is not safe for
// concurrent use.
//
// The trunk's channels are pooled in each region, which is one row of one column. A region's
// neurons are a fixed random mix of those features, less the mean of its neighbours in azimuth.
// The neurons are then decorrelated over the image, so that no one texture, such as leaves
// or snow, decides a match, and each column is scaled to length 1.
type readout struct {
	design   *Design
	retina   *retina
	leveller *leveller
	pooler   circuit.Pooler
	local    *localReader // nil if the design has no second look
	blind    []int        // the photoreceptors that are silenced
	silenced []int        // the neurons that are silenced in every column
	padded   []float32    // the planes, with their margins
	shown    []float32    // 1 for each region that is mostly in view, else 0

	mix, covary           kernel.Product
	surround, whiten      []kernel.Product // by row
	mixed, contrasts      []float32        // rows × columns × neurons
	covariance, whitening []float32        // neurons × neurons
	neurons               []float32        // columns × rows × neurons
}

// newReadout returns a readout that runs a model's trunk at a design's size.
func newReadout(d *Design, m Model) (*readout, error) {
	lesions, err := m.trunkLesions(d)
	if err != nil {
		return nil, err
	}
	pooler, err := m.lesionedPooler(d, lesions...)
	if err != nil {
		return nil, err
	}
	size := Columns * d.inputs()
	r := &readout{
		design: d, retina: newRetina(d, m.Channels), leveller: newLeveller(d), pooler: pooler, blind: m.Blind,
		silenced: m.silencedNeurons(d), shown: d.shownRegions(),
		mixed: kernel.Floats(size), contrasts: kernel.Floats(size), neurons: kernel.Floats(size),
		covariance: kernel.Floats(d.Neurons * d.Neurons), whitening: kernel.Floats(d.Neurons * d.Neurons),
	}
	r.planProducts()
	r.local, err = newLocalReader(d, m, lesions)
	return r, err
}

// shownRegions returns, row by row, 1 for each region of which at least half is visible, and 0
// for the others.
func (d *Design) shownRegions() []float32 {
	hidden, all := make([]int, d.Rows*Columns), make([]int, d.Rows*Columns)
	for i := range d.Width * d.Height {
		region := i/d.Width*d.Rows/d.Height*Columns + i%d.Width*Columns/d.Width
		if all[region]++; d.isHidden(i) {
			hidden[region]++
		}
	}
	shown := make([]float32, len(all))
	for i := range shown {
		if 2*hidden[i] <= all[i] {
			shown[i] = 1
		}
	}
	return shown
}

// planProducts sets up the matrix products that mix the features, subtract the surround,
// measure the covariance and decorrelate.
func (r *readout) planProducts() {
	d, channels := r.design, r.pooler.Channels()
	n, regions := d.Neurons, d.Rows*Columns
	read := min(channels, d.Features)
	signs := kernel.Floats(read * n)
	for i := range signs {
		signs[i] = float32(eye.Seed(0, uint64(i))&2) - 1
	}
	r.mix = kernel.Product{
		A: kernel.Gathered{Terms: kernel.Steps(read, 1), Rows: kernel.Grid(d.margin()*channels,
			kernel.Axis{Count: d.Rows, Step: d.grid().Columns * channels}, kernel.Axis{Count: Columns, Step: channels})},
		B: kernel.RowMajor(signs, n), C: r.mixed, Rows: kernel.Steps(regions, n),
	}
	r.covary = kernel.Product{
		A: kernel.Gathered{Data: r.contrasts, Rows: kernel.Steps(n, 1), Terms: kernel.Steps(regions, n)},
		B: kernel.RowMajor(r.contrasts, n), C: r.covariance, Rows: kernel.Steps(n, n),
	}
	for y := range d.Rows {
		row := y * Columns * n
		r.surround = append(r.surround, newProduct(r.contrasts[row:], n, d.surroundMatrix(r.shown[y*Columns:][:Columns]), Columns, r.mixed[row:], n))
		r.whiten = append(r.whiten, newProduct(r.neurons[y*n:], d.inputs(), r.contrasts[row:][:Columns*n], n, r.whitening, n))
	}
}

// newProduct returns the matrix product c = a·b. The rows of a are terms long, those of b are
// columns long, and those of c begin step apart.
func newProduct(c []float32, step int, a []float32, terms int, b []float32, columns int) kernel.Product {
	rows := len(a) / terms
	return kernel.Product{
		A: kernel.Gathered{Data: a, Rows: kernel.Steps(rows, terms), Terms: kernel.Steps(terms, 1)},
		B: kernel.RowMajor(b, columns), C: c, Rows: kernel.Steps(rows, step),
	}
}

// surroundMatrix returns the Columns × Columns matrix that subtracts from each shown region of
// a row the Gaussian-weighted mean of the shown regions around it.
func (d *Design) surroundMatrix(shown []float32) []float32 {
	weights := make([]float32, Columns*Columns)
	for i := range Columns {
		if shown[i] == 0 {
			continue
		}
		row, sum := weights[i*Columns:][:Columns], float32(0)
		for j := range row {
			apart := float64(i - j)
			if d.wraps() {
				apart = math.Remainder(apart, Columns)
			}
			row[j] = shown[j] * float32(math.Exp(-min(apart*apart/(2*d.Surround*d.Surround), 30)))
			sum += row[j]
		}
		kernel.Scale(row, -1/sum)
		row[i]++
	}
	return weights
}

// A response is what a readout makes of an image. Both fields are nil if the image is blank.
type response struct {
	neurons []float32   // column by column; they last until the next image is read
	local   *local.Code // nil if the design has no second look
}

// read returns the response to an image.
func (r *readout) read(frame image.Image) (response, error) {
	d := r.design
	if frame == nil {
		return response{}, errNilImage
	}
	// A route may have been taught with a video's stored shape, and not the one that is shown.
	if err := d.checkShape(eye.ShownSize(frame)); err != nil && d.checkShape(frame.Bounds().Size()) != nil {
		return response{}, err
	}
	r.retina.sample(frame)
	for _, receptor := range r.blind {
		clear(r.retina.planes[receptor*d.Width*d.Height:][:d.Width*d.Height])
	}
	if !(r.retina.fillHidden() >= leastContrast) {
		return response{}, nil
	}
	return response{r.project(r.retina.planes), r.local.read(r.retina.planes)}, nil
}

// project returns the projection neurons for the retina's planes.
func (r *readout) project(planes []float32) []float32 {
	d := r.design
	if d.wraps() {
		r.leveller.level(planes)
	} else {
		planes = r.withMargins(planes)
	}
	r.mix.A.Data = r.pooler.Pool(planes)
	r.mix.Run()
	runAll(r.surround)
	r.covary.Run()
	if !r.fitWhitening() { // as when a lesion has silenced the trunk
		clear(r.neurons)
		return r.neurons
	}
	runAll(r.whiten)
	var total float32
	for column := range slices.Chunk(r.neurons, d.inputs()) {
		total += kernel.Dot(column, column)
	}
	for column := range slices.Chunk(r.neurons, d.inputs()) {
		kernel.Scale(column, float32(1/math.Sqrt(float64(kernel.Dot(column, column)+0.01*total/Columns))))
		for _, neuron := range r.silenced {
			column[neuron] = 0
		}
	}
	return r.neurons
}

// runAll computes each of the products.
func runAll(products []kernel.Product) {
	for i := range products {
		products[i].Run()
	}
}

// withMargins returns the planes with a mirror image of their edge added to the left and right.
func (r *readout) withMargins(planes []float32) []float32 {
	width, margin := r.design.Width, r.design.marginPixels()
	r.padded = r.padded[:0]
	for row := range slices.Chunk(planes, width) {
		for x := range margin {
			r.padded = append(r.padded, row[margin-x])
		}
		r.padded = append(r.padded, row...)
		for x := range margin {
			r.padded = append(r.padded, row[width-2-x])
		}
	}
	return r.padded
}

// fitWhitening sets whitening to (C + ridge)^−½, where C is the covariance over its mean
// variance. It reports false if there is no variance.
func (r *readout) fitWhitening() bool {
	n := r.design.Neurons
	var variance float64
	for i := range n {
		variance += float64(r.covariance[i*n+i]) / float64(n)
	}
	values := make([]float64, n*n)
	for i, v := range r.covariance {
		values[i] = float64(v) / variance
	}
	var eigen mat.EigenSym
	if !(variance > 1e-20) || !eigen.Factorize(mat.NewSymDense(n, values), true) {
		return false
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	clear(r.whitening)
	vector := make([]float32, n)
	for k, value := range eigen.RawValues() {
		for i := range vector {
			vector[i] = float32(vectors.At(i, k))
		}
		for i, v := range vector {
			kernel.AddScaled(r.whitening[i*n:][:n], vector, v/float32(math.Sqrt(variance*(value+r.design.Ridge))))
		}
	}
	return true
}

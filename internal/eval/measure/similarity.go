package measure

import (
	"context"
	"math"
	"slices"

	"github.com/kenyon/kenyon/internal/model/code"
	"github.com/kenyon/kenyon/internal/nn/kernel"
	"github.com/kenyon/kenyon/internal/sys/parallel"
)

// Matrix is how alike things are: a row for each query and a column for each
// reference. Larger is more alike.
type Matrix [][]float32

// NewMatrix returns a matrix of zeros.
func NewMatrix(queries, references int) Matrix {
	m := make(Matrix, queries)
	for q := range m {
		m[q] = make([]float32, references)
	}
	return m
}

// Cosines returns the cosine of every query with every reference.
func Cosines(ctx context.Context, queries, references []code.Code, threads int) (Matrix, error) {
	m := NewMatrix(len(queries), len(references))
	return m, eachCosines(ctx, queries, references, threads, func(q int, cosines []float32) { copy(m[q], cosines) })
}

// eachCosines calls visit, from several goroutines, with each query's cosines.
// A block of queries is laid out densely, so that one sweep over the sparse
// references serves them all.
func eachCosines(ctx context.Context, queries, references []code.Code, threads int, visit func(q int, cosines []float32)) error {
	const block = 2 * kernel.Panel
	scales := make([]float32, len(references))
	for r, c := range references {
		scales[r] = inverseNorm(c)
	}
	return parallel.For(ctx, (len(queries)+block-1)/block, threads, func(b, _ int) {
		some := queries[b*block : min((b+1)*block, len(queries))]
		table := kernel.Floats(some[0].Size * block)
		for q, c := range some {
			scale := inverseNorm(c)
			for i, cell := range c.Cells {
				table[int(cell)*block+q] = c.Values[i] * scale
			}
		}
		rows, dots := NewMatrix(len(some), len(references)), make([]float32, block)
		for r, c := range references {
			clear(dots)
			kernel.Gather(dots, table, c.Cells, c.Values)
			for q, row := range rows {
				row[r] = dots[q] * scales[r]
			}
		}
		for q, row := range rows {
			visit(b*block+q, row)
		}
	})
}

// SAD returns minus the mean absolute difference between every query's pixels
// and every reference's, which ranks them as the sum of absolute differences does.
func SAD[T float32 | byte](ctx context.Context, queries, references [][]T, threads int) (Matrix, error) {
	sum, _ := any(kernel.Distance).(func(x, y []T) float32)
	if sum == nil {
		sum = any(kernel.ByteDistance).(func(x, y []T) float32)
	}
	// A few references stay in a core's cache while a block of queries passes them.
	const block, few = 64, 4
	m := NewMatrix(len(queries), len(references))
	return m, parallel.For(ctx, (len(queries)+block-1)/block, threads, func(b, _ int) {
		for first := 0; first < len(references); first += few {
			for q := b * block; q < min((b+1)*block, len(queries)); q++ {
				for r := first; r < min(first+few, len(references)); r++ {
					m[q][r] = -sum(queries[q], references[r]) / float32(len(queries[q]))
				}
			}
		}
	})
}

// Flat reports whether planes of some area show nothing: no plane varies by more
// than a sensor's noise.
func Flat(planes []byte, area int) bool {
	const noise = 8
	for plane := range slices.Chunk(planes, area) {
		if slices.Max(plane)-slices.Min(plane) > noise {
			return false
		}
	}
	return true
}

// NormalisePatches gives every patch of about 8×8 pixels in some planes the same mean and the same
// deviation, as SeqSLAM prepares its frames. A flat patch is all of that mean.
func NormalisePatches(planes []byte, width, height int) {
	const side = 8
	across, down := max(1, (width+side/2)/side), max(1, (height+side/2)/side)
	var patch [][]byte
	for plane := range slices.Chunk(planes, width*height) {
		for p := range across * down {
			row, column := p/across, p%across
			patch = patch[:0]
			for y := row * height / down; y < (row+1)*height/down; y++ {
				patch = append(patch, plane[y*width:][column*width/across:(column+1)*width/across])
			}
			standardise(patch)
		}
	}
}

func standardise(rows [][]byte) {
	const middle, levelsPerDeviation = 128, 28 // which leaves room for ±4.5 deviations
	var sum, squares int
	for _, row := range rows {
		for _, v := range row {
			sum, squares = sum+int(v), squares+int(v)*int(v)
		}
	}
	n := len(rows) * len(rows[0])
	spread := math.Sqrt(float64(max(n*squares-sum*sum, 1))) // n times the deviation
	for _, row := range rows {
		for i, v := range row {
			level := middle + float32(levelsPerDeviation*float32(float64(n*int(v)-sum)/spread))
			row[i] = byte(min(max(int(level+0.5), 0), math.MaxUint8))
		}
	}
}

package localcoder

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/kenyon/kenyon/internal/input/eye"
	"github.com/kenyon/kenyon/internal/input/scene"
	"github.com/kenyon/kenyon/internal/model/circuit"
	"github.com/kenyon/kenyon/internal/nn/kernel"
	"github.com/kenyon/kenyon/internal/sys/parallel"
)

// Trunk is a network whose runners are circuit.MapRunners, and how it sees an image.
type Trunk struct {
	Network circuit.Network
	Input   circuit.InputFormat
	Steps   int // if it spikes
}

// Show runs one of the network's runners on an image, which leaves its maps there.
func (t Trunk) Show(runner circuit.Runner, planes []float32) {
	switch runner := runner.(type) {
	case circuit.Coder:
		runner.Encode(planes)
	case circuit.Stepper:
		runner.Reset(0)
		runner.Show(planes)
		for range t.Steps {
			runner.Step()
		}
	}
}

// firstScene is far from the seeds of the scenes that models are trained on.
const firstScene = 1 << 62

// mostPixels bounds the size at which scenes are drawn. A projection serves every size.
const mostPixels = 160 * 120

// statistics are those of a trunk's channels over drawn scenes.
type statistics struct {
	channels int
	levels   bool // the trunk gives levels, and not floats
	peaks    []float32
	means    []float64 // added up over the views
	views    int
	// positions is of each position less its view's mean, and visits is of the difference
	// between those at one point of a scene on two visits.
	positions, visits products
}

// products adds up the outer products of vectors with themselves.
type products struct {
	sums  []float32
	count int
}

func (p *products) add(vectors []float32, n int) {
	if p.sums == nil {
		p.sums = kernel.Floats(n * n)
	}
	if count := len(vectors) / n; count > 0 {
		square := kernel.Product{
			A: kernel.Gathered{Data: vectors, Rows: kernel.Steps(n, 1), Terms: kernel.Steps(count, n)},
			B: kernel.RowMajor(vectors, n), C: p.sums, Rows: kernel.Steps(n, n), Add: true,
		}
		square.Run()
		p.count += count
	}
}

// covariance returns their mean, had each value first been multiplied by its scale.
func (p *products) covariance(scales []float32) *mat.SymDense {
	c := mat.NewSymDense(len(scales), nil)
	for i, a := range scales {
		for j, b := range scales[:i+1] {
			c.SetSym(i, j, float64(p.sums[i*len(scales)+j])*float64(a)*float64(b)/float64(max(p.count, 1)))
		}
	}
	return c
}

func (s *statistics) mean(channel int) float64 { return s.means[channel] / float64(s.views) }

// scales returns the levels in one unit of each channel. A channel's peak is the highest level.
func (s *statistics) scales() []float32 {
	scales, least := slices.Repeat([]float32{1}, s.channels), max(slices.Max(s.peaks)/100, 1e-9)
	for i := 0; !s.levels && i < len(scales); i++ {
		scales[i] = kernel.MaxLevel / max(s.peaks[i], least)
	}
	return scales
}

// revisit is what a trunk made of one scene.
type revisit struct {
	views [2][]float32 // positions × channels
	twins [][2]int     // a position of the first view, and the one of the second that shows the same
}

func measure(ctx context.Context, trunk Trunk, scenes, threads int) (*statistics, error) {
	var batch [8]revisit
	lookers := make([]*looker, max(min(threads, len(batch)), 1))
	for i := range lookers {
		var err error
		if lookers[i], err = newLooker(trunk); err != nil {
			return nil, err
		}
	}
	maps := lookers[0].runner.LocalMaps()
	_, _, n := maps.Shape()
	s := &statistics{channels: n, levels: maps.Levels != nil, peaks: make([]float32, n), means: make([]float64, n)}
	for first := 0; first < scenes; first += len(batch) {
		some := batch[:min(len(batch), scenes-first)]
		if err := parallel.For(ctx, len(some), len(lookers), func(i, worker int) { some[i] = lookers[worker].visit(first + i) }); err != nil {
			return nil, err
		}
		for _, r := range some {
			s.add(r)
		}
	}
	return s, nil
}

func (s *statistics) add(r revisit) {
	n := s.channels
	for _, view := range r.views {
		mean := make([]float32, n)
		for position := range slices.Chunk(view, n) {
			kernel.AddScaled(mean, position, float32(n)/float32(len(view)))
			for i, v := range position {
				if v > s.peaks[i] {
					s.peaks[i] = v
				}
			}
		}
		for position := range slices.Chunk(view, n) {
			kernel.AddScaled(position, mean, -1)
		}
		for i, v := range mean {
			s.means[i] += float64(v)
		}
		s.views++
	}
	s.positions.add(r.views[0], n)
	differences := make([]float32, len(r.twins)*n)
	for i, twin := range r.twins {
		copy(differences[i*n:], r.views[0][twin[0]*n:][:n])
		kernel.AddScaled(differences[i*n:][:n], r.views[1][twin[1]*n:][:n], -1)
	}
	s.visits.add(differences, n)
}

// looker shows drawn scenes to one runner.
type looker struct {
	Trunk
	runner   circuit.MapRunner
	channels eye.Channels
}

func newLooker(trunk Trunk) (*looker, error) {
	if in := &trunk.Input; in.Width*in.Height > mostPixels || min(in.Width, in.Height) < 48 {
		in.Width, in.Height = 160, 120
	}
	channels, err := eye.ParseChannels(trunk.Input.Channels)
	if err != nil {
		return nil, err
	}
	runner, err := trunk.Network.NewRunner(circuit.Setup{Width: trunk.Input.Width, Height: trunk.Input.Height, KeepMaps: true})
	if err != nil {
		return nil, err
	}
	return &looker{trunk, runner.(circuit.MapRunner), channels}, nil
}

func (l *looker) visit(number int) (r revisit) {
	pair := scene.Draw(firstScene+uint64(number), l.Input.Width, l.Input.Height)
	var maps circuit.TrunkMaps
	for i, view := range pair {
		maps = l.see(view.Planes)
		r.views[i] = sideBySide(maps)
	}
	rows, columns, _ := maps.Shape()
	nearest := func(pixel float32) int { return int(math.Round(float64(pixel-0.5) / float64(maps.Stride))) }
	for i := range rows * columns {
		x, y, seen := pair.Follow(0, float32(i%columns*maps.Stride)+0.5, float32(i/columns*maps.Stride)+0.5)
		if row, column := nearest(y), nearest(x); seen && min(row, column) >= 0 && row < rows && column < columns {
			r.twins = append(r.twins, [2]int{i, row*columns + column})
		}
	}
	return r
}

func (l *looker) see(rgb []float32) circuit.TrunkMaps {
	var planes []float32
	for _, channel := range l.channels {
		planes = append(planes, rgb[int(channel)*len(rgb)/3:][:len(rgb)/3]...)
	}
	l.Show(l.runner, planes)
	return l.runner.LocalMaps()
}

// sideBySide copies the maps out as positions × channels.
func sideBySide(maps circuit.TrunkMaps) []float32 {
	rows, columns, channels := maps.Shape()
	values := make([]float32, 0, rows*columns*channels)
	for i := range rows * columns {
		for _, m := range maps.Levels {
			for _, level := range m.From(i/columns, i%columns)[:m.C] {
				values = append(values, float32(level))
			}
		}
		for _, m := range maps.Values {
			values = append(values, m.Pixel(i/columns, i%columns)...)
		}
	}
	return values
}

package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
)

// tiers lists the assembly tiers that this processor runs.
func tiers() []level {
	return map[level][]level{neon: {neon}, avx2: {avx2}, avx512: {avx2, avx512}}[detect()]
}

func with(l level, do func()) {
	defer func(was level) { tier = was }(tier)
	tier = l
	do()
}

// arena deals out random buffers with a fence on both sides of each.
type arena struct {
	*rand.Rand
	all [][]float32
}

const fence = 12345

func newArena(seed int) *arena { return &arena{Rand: rand.New(rand.NewPCG(uint64(seed), 1))} }

func (a *arena) floats(n int, spread float64) []float32 {
	buffer := slices.Repeat([]float32{fence}, n+2*Panel)
	for i := range n {
		buffer[Panel+i] = float32(a.NormFloat64() * spread)
	}
	a.all = append(a.all, buffer)
	return buffer[Panel : Panel+n : Panel+n]
}

// shape draws a number of channels, and a length of whole pixels.
func (a *arena) shape() (channels, n int) {
	channels = Panel * (1 + a.IntN(5))
	return channels, channels * (1 + a.IntN(7))
}

// againstTwin runs a case on every tier, and compares all its buffers, fences
// included, with what the plain Go twin left in them.
func againstTwin(t *testing.T, tolerance float64, run func(*arena)) {
	t.Helper()
	if len(tiers()) == 0 {
		t.Skip("this processor runs no assembly tier")
	}
	for _, l := range tiers() {
		for seed := range 120 {
			want, got := newArena(seed), newArena(seed)
			with(plain, func() { run(want) })
			with(l, func() { run(got) })
			for b := range want.all {
				for i, w := range want.all[b] {
					if g := got.all[b][i]; !(math.Abs(float64(g-w)) <= tolerance*(1+math.Abs(float64(w)))) {
						t.Fatalf("%v, seed %d: buffer %d has %v at %d, want %v", l, seed, b, g, i-Panel, w)
					}
				}
			}
		}
	}
}

// CI names the tier that each of its runs is meant to test.
func TestTierIsTheOneAskedFor(t *testing.T) {
	want := os.Getenv("KENYON_TEST_TIER")
	if want == "" {
		t.Skip("KENYON_TEST_TIER is not set")
	}
	if Tier() != want {
		t.Errorf("running on %s, not %s", Tier(), want)
	}
}

func randomProduct(a *arena) Product {
	rows, depth, columns := 1+a.IntN(27), 1+a.IntN(9), Panel*(1+a.IntN(9))
	terms := Grid(a.IntN(3), Axis{2, 50}, Axis{depth, 2})
	p := Product{
		A: Gathered{a.floats(3*rows+80, 1), Steps(rows, 3), terms},
		B: RowMajor(a.floats(terms.Len()*columns, 1), columns),
		C: a.floats(rows*(columns+5)-5, 1), Rows: Steps(rows, columns+5),
		Add: a.IntN(3) == 0, Rectify: a.IntN(3) == 0,
	}
	if a.IntN(2) == 0 {
		p.B = Packed(p.B.Data, terms.Len(), columns)
	}
	if a.IntN(2) == 0 {
		p.Bias = a.floats(columns, 1)
	}
	return p
}

func TestProductTiers(t *testing.T) {
	againstTwin(t, 1e-5, func(a *arena) {
		p := randomProduct(a)
		p.Run()
	})
}

func TestProductIsItsDefinition(t *testing.T) {
	for seed := range 40 {
		p := randomProduct(newArena(seed))
		before := slices.Clone(p.C)
		p.Run()
		for i, row := range p.Rows.offsets {
			for j := range p.B.Columns {
				var want float32
				if p.Add {
					want = before[int(row)+j]
				} else if p.Bias != nil {
					want = p.Bias[j]
				}
				for k, term := range p.A.Terms.offsets {
					want += p.A.Data[p.A.Rows.offsets[i]+term] * p.B.Data[p.B.Offset(k, j)]
				}
				if p.Rectify {
					want = max(want, 0)
				}
				if got := p.C[int(row)+j]; math.Abs(float64(got-want)) > 1e-4 {
					t.Fatalf("seed %d: element (%d, %d) is %v, want %v", seed, i, j, got, want)
				}
			}
		}
	}
}

func TestShortBuffersPanic(t *testing.T) {
	for name, shorten := range map[string]func(*Product){
		"A": func(p *Product) { p.A.Data = p.A.Data[:10] },
		"B": func(p *Product) { p.B.Data = p.B.Data[1:] },
		"C": func(p *Product) { p.C = p.C[1:] },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("the product ran")
				}
			}()
			p := randomProduct(newArena(1))
			shorten(&p)
			p.Run()
		})
	}
}

func TestTransformTiers(t *testing.T) {
	againstTwin(t, 1e-5, func(a *arena) {
		transform, groups, n := Transform(a.IntN(4)), 1+a.IntN(3), Panel*(1+a.IntN(3))
		next := len(matrices[transform]) * n
		if transform == ToPointsBack {
			next /= 2 // its tiles overlap
		}
		transform.Apply(Strided{a.floats(24*n, 1), n, next}, Strided{a.floats(32*n, 1), 3 * n, n}, groups, n)
	})
}

func TestLargeTransformTiers(t *testing.T) {
	againstTwin(t, 1e-5, func(a *arena) {
		transform, groups, n := Large+Transform(a.IntN(4)), 1+a.IntN(3), Panel*(1+a.IntN(3))
		transform.Apply(Strided{a.floats(36*n, 1), n, 12 * n}, Strided{a.floats(36*n, 1e-2), 3 * n, n}, groups, n)
	})
}

func TestChannelTiers(t *testing.T) {
	againstTwin(t, 1e-5, func(a *arena) {
		c, n := a.shape()
		odd := a.IntN(70)
		AddScaled(a.floats(odd, 1), a.floats(odd, 1), 0.3)
		SumPixels(a.floats(c, 1), a.floats(n, 1))
		affine := Affine{a.floats(c, 1), a.floats(c, 1), []float32{0, 0.1, 1}[a.IntN(3)]}
		affine.Apply(a.floats(n, 1), a.floats(n, 1))
		affine.Sum(a.floats(c, 1), a.floats(n, 1))
		affine.Back(a.floats(n, 1), a.floats(n, 1), a.floats(n, 1), a.floats(c, 1), a.floats(c, 1))
		Blend(a.floats(n, 1), a.floats(n, 1), a.floats(c, 1), a.floats(c, 1), a.floats(c, 1))
	})
}

func TestInhibitTiers(t *testing.T) {
	againstTwin(t, 2e-6, func(a *arena) {
		c, n := a.shape()
		loudness := []float64{1, 20, 300}[a.IntN(3)] // the series, both ways, and the square roots
		x := a.floats(n, loudness)
		InhibitBack(a.floats(n, 1), x, make([]float32, n), c)
		Inhibit(a.floats(n, 1), x, c)
		sum, squares := Inhibit(x, x, c)
		copy(a.floats(2, 0), []float32{float32(sum / loudness / float64(n)), float32(squares)})
	})
}

func TestFireBackTiers(t *testing.T) {
	againstTwin(t, 1e-6, func(a *arena) {
		_, n := a.shape()
		Neuron{0.9, 0.5}.FireBack(a.floats(n, 1), a.floats(n, 1), a.floats(n, 1), a.floats(n, 1))
	})
}

func TestFireIsTheNeuronsDefinition(t *testing.T) {
	for _, l := range append(tiers(), plain) {
		for seed := range 40 {
			a := newArena(seed)
			c, n := a.shape()
			neuron := Neuron{Decay: a.Float32(), Threshold: 0.25 * float32(1+a.IntN(4))}
			scale, shift := a.floats(c, 1), a.floats(c, 0.3)
			scale[0], shift[0] = 0, neuron.Threshold // exactly at threshold is not above it
			u, spikes, counts := make([]float32, n), a.floats(n, 1), make([]float32, c)
			wantU, wantSpikes, wantCounts := make([]float32, n), make([]float32, n), make([]float32, c)
			for step := range 12 {
				x := a.floats(n, 1)
				with(l, func() { neuron.Fire(spikes, u, u, x, scale, shift, counts) })
				for i := range x {
					input := float32(x[i]*scale[i%c]) + shift[i%c]
					wantU[i] = float32(neuron.Decay*wantU[i]) + input - neuron.Threshold*above(wantU[i], neuron.Threshold)
					wantSpikes[i] = above(wantU[i], neuron.Threshold)
					wantCounts[i%c] += wantSpikes[i]
				}
				if !slices.Equal(u, wantU) || !slices.Equal(spikes, wantSpikes) || !slices.Equal(counts, wantCounts) {
					t.Fatalf("%v, seed %d: step %d departs from the definition", l, seed, step)
				}
			}
		}
	}
}

func above(u, threshold float32) float32 {
	if u > threshold {
		return 1
	}
	return 0
}

func BenchmarkProduct(b *testing.B) {
	for _, s := range [][3]int{{19, 48, 128}, {75, 108, 48}, {361, 576, 96}} {
		rows, depth, columns := s[0], s[1], s[2]
		b.Run(fmt.Sprintf("%dx%dx%d", rows, depth, columns), func(b *testing.B) {
			p := Product{
				A: Gathered{Floats(rows * depth), Steps(rows, depth), Steps(depth, 1)},
				B: Packed(Floats(depth*columns), depth, columns),
				C: Floats(rows * columns), Rows: Steps(rows, columns),
			}
			for b.Loop() {
				p.Run()
			}
			b.ReportMetric(2*float64(rows*depth*columns)*float64(b.N)/1e9/b.Elapsed().Seconds(), "GFLOP/s")
		})
	}
}

package foragersnn

import (
	"math"
	"slices"
	"testing"

	"github.com/kenyon/kenyon/internal/model/circuit"
	"github.com/kenyon/kenyon/internal/model/optic"
	"github.com/kenyon/kenyon/internal/nn/layer"
	"github.com/kenyon/kenyon/internal/nn/tensor"
)

// plain is the network as docs/models/spiking.md states it: dense, in float64 and in
// forager's own units. It shares with the stepper only forager's retina and
// readout, which forager's tests hold to PyTorch.
type plain struct {
	*Network
	wrap         bool
	keep, window float64
	rates        []layer.Map
	readout      *optic.Readout
	potentials   [][]float64
	sent         []float64
	dendrite     []float64
	soma         []float64
	levels       [3]float64
	operations   map[string]int64
}

// offset is (y/ρ² + x/ρ + c/φ) mod 1.
func offset(y, x, c int) float64 {
	const plastic = 1.324717957244746
	return math.Mod(float64(y)/(plastic*plastic)+float64(x)/plastic+float64(c)/math.Phi, 1)
}

func spike(fires bool) float32 {
	if fires {
		return 1
	}
	return 0
}

// aboveTheTop returns the level that a share of a normal distribution exceeds, and that share's mean.
func aboveTheTop(share float64) (level, mean float64) {
	level = -math.Sqrt2 * math.Erfinv(2*share-1)
	return level, math.Exp(-level*level/2) / math.Sqrt(2*math.Pi) / share
}

func newPlain(n *Network, setup circuit.Setup) *plain {
	cells := n.Spec().Cells
	p := &plain{
		Network: n, keep: float64(n.design.Leak), readout: n.source.NewReadout(setup), operations: map[string]int64{}, wrap: setup.Wrap,
		sent: make([]float64, n.design.ProjectionNeurons()), dendrite: make([]float64, cells), soma: make([]float64, cells),
	}
	for _, s := range n.design.Shapes(setup)[1:] {
		p.rates, p.potentials = append(p.rates, layer.NewMap(s.H, s.W, s.C, 0)), append(p.potentials, make([]float64, s.H*s.W*s.C))
	}
	for cell := range p.soma {
		p.soma[cell] = offset(0, 0, cell)
	}
	level, _ := aboveTheTop(version1.Quota * n.Spec().Sparsity)
	for i := range p.levels {
		p.levels[i] = level
	}
	return p
}

func (p *plain) current(i int, f layer.Filter, in tensor.Tensor, y, x, c int) float64 {
	s, sum := p.design.Stages[i], float64(f.Bias[c])
	for tap := range s.Side * s.Side {
		sy, sx := y*s.Stride+tap/s.Side-s.Side/2, x*s.Stride+tap%s.Side-s.Side/2
		if p.wrap {
			sx = (sx + in.Shape[2]) % in.Shape[2]
		}
		if sy < 0 || sy >= in.Shape[1] || sx < 0 || sx >= in.Shape[2] {
			continue
		}
		for k := range f.In {
			value := float64(in.Data[(k*in.Shape[1]+sy)*in.Shape[2]+sx])
			if i > 0 {
				p.operations[s.Name] += int64(value)
				value *= float64(p.ceilings[i-1][k])
			}
			sum += value * float64(f.Weights[(tap*f.In+k)*s.Out+c])
		}
	}
	return sum
}

func (p *plain) neuropil(i int, in tensor.Tensor) []float32 {
	m, f := p.rates[i], p.source.Filter(i)
	spikes := make([]float32, len(p.potentials[i]))
	for j, u := range p.potentials[i] {
		y, x, c := j/m.C/m.W, j/m.C%m.W, j%m.C
		ceiling, threshold := float64(p.ceilings[i][c]), 0.5+float64(version1.disorder(i))*(offset(y, x, c)-0.5)
		u = p.keep*u + p.current(i, f, in, y, x, c)/ceiling
		s := spike(u > threshold)
		p.potentials[i][j], spikes[(c*m.H+y)*m.W+x] = u-float64(s), s
		m.Data[j] += float32((ceiling*float64(s) - float64(m.Data[j])) / p.window)
	}
	return spikes
}

// project returns the spikes of each ON and OFF cell. fired is the stepper's.
func (p *plain) project(fired []float32) (spikes []float32) {
	for _, t := range p.design.Tracts {
		for range t.Neurons() {
			j := len(spikes) / 2
			v := float64(p.readout.Neurons[j])*math.Sqrt(float64(t.Width))/float64(version1.TractCeiling)*p.window - p.keep*p.sent[j]
			spikes = append(spikes, spike(v > 0.5), spike(v < -0.5))
			p.sent[j] = p.keep*p.sent[j] + float64(fired[2*j]-fired[2*j+1])
		}
	}
	return spikes
}

// compete returns the Kenyon cells' spikes. vpn and kc are the stepper's.
func (p *plain) compete(vpn, kc []float32) []float32 {
	spec, wiring, spikes := p.Spec(), p.source.Kenyon(), make([]float32, len(kc))
	_, typical := aboveTheTop(version1.Quota * spec.Sparsity)
	var gains float64
	for _, t := range p.design.Tracts {
		gains += math.Pow(float64(t.Gain), 2)
	}
	for i, l := range p.design.Lobes(spec) {
		t := p.design.Tracts[i]
		rate := float64(version1.KenyonRate*t.Gain) / math.Sqrt(gains*t.Share) * math.Pow(min(p.window/float64(version1.RampSteps), 1), 3)
		var squares, count float64
		for _, sent := range p.sent[l.FirstNeuron:][:t.Neurons()] {
			squares += sent * sent
		}
		spread := math.Sqrt(float64(spec.FanIn) * squares / float64(t.Neurons()))
		for cell := l.FirstCell; cell < l.FirstCell+l.Cells; cell++ {
			p.dendrite[cell] *= p.keep
			for k := cell * spec.FanIn; k < (cell+1)*spec.FanIn; k++ {
				on, off := vpn[2*wiring.Inputs[k]], vpn[2*wiring.Inputs[k]+1]
				p.dendrite[cell] += float64(wiring.Weights[k] * (on - off))
				p.operations["kc"] += int64(on + off)
			}
			if p.dendrite[cell] > p.levels[i]*spread {
				p.soma[cell] += min(rate*p.dendrite[cell]/(typical*spread), 1)
			}
			spikes[cell] = spike(p.soma[cell] >= 1)
			p.soma[cell] -= float64(spikes[cell])
			count += float64(kc[cell])
		}
		wanted := rate * version1.Quota * float64(l.Winners)
		p.levels[i] = max(p.levels[i]+float64(version1.Feedback)*(count-wanted)/(wanted+float64(version1.Calm)), 0)
	}
	return spikes
}

// Each plain stage is fed the stepper's spikes, so that one which rounding has
// moved by a step does not spread.
func TestStepperIsItsDefinition(t *testing.T) {
	t.Run("flat", func(t *testing.T) { compareWithDefinition(t, circuit.Setup{Width: 19, Height: 13}) })
	t.Run("wrapped", func(t *testing.T) { compareWithDefinition(t, circuit.Setup{Width: 16, Height: 9, Wrap: true}) })
}

func compareWithDefinition(t *testing.T, setup circuit.Setup) {
	const steps = 22
	n := derived(2000, 0.05)
	stages, field := len(n.design.Stages), n.design.Shapes(setup)[0]
	s, p, planes := n.newStepper(setup), newPlain(n, setup), pictures(t, setup)[0]
	seen := layer.NewMap(field.H, field.W, field.C, 0)
	n.design.NewRetina(setup).See(seen, planes)
	fired, differ := map[string]int64{}, map[string]int64{}
	compare := func(got circuit.Activity, want []float32) {
		for i, spike := range want {
			fired[got.Name] += int64(got.Data[i])
			if got.Data[i] != spike {
				differ[got.Name]++
			}
		}
	}
	s.Show(planes)
	for step := range steps {
		s.Step()
		got, in := s.Spikes(), seen.Planes(field.C)
		if !slices.Equal(got[0].Data, in.Data) {
			t.Fatalf("step %d: the retina is not forager's", step)
		}
		got = got[1:]
		p.window = p.keep*p.window + 1
		for i := range stages {
			compare(got[i], p.neuropil(i, in))
			in = got[i].Tensor
			p.readout.Pool(i, p.rates[i])
		}
		if step%version1.ReadoutPeriod == 0 {
			p.readout.Project()
		}
		vpn, kc := got[stages], got[stages+1]
		compare(vpn, p.project(vpn.Data))
		compare(kc, p.compete(vpn.Data, kc.Data))
	}
	costs := s.Costs()
	p.operations["lamina"] = costs[laminaCost].MultiplyAdds
	p.operations["vpn"] = s.vpn.MultiplyAdds * int64((steps+version1.ReadoutPeriod-1)/version1.ReadoutPeriod)
	for _, cost := range costs[laminaCost:] {
		name := cost.Stage
		if fired[name] < 100 || differ[name] > fired[name]/200 {
			t.Errorf("%s: %d of %d spikes differ", name, differ[name], fired[name])
		}
		if cost.Spikes != fired[name] || cost.SynapticOps != p.operations[name] {
			t.Errorf("%s: counted %d spikes and %d operations, want %d and %d", name, cost.Spikes, cost.SynapticOps, fired[name], p.operations[name])
		}
	}
}

package paper

import (
	"reflect"
	"slices"
	"testing"

	"github.com/kenyon/kenyon/internal/model/circuit"
	"github.com/kenyon/kenyon/internal/model/code"
)

func TestForwardFixtures(t *testing.T) {
	n, want := trained(t, ANN), fixture(t, "ann-forward")
	for _, name := range []string{"small", "loud", "picture"} {
		input := want[name+".input"]
		r := newConventionalRunner(n, circuit.Setup{Height: input.Shape[2], Width: input.Shape[3], UnitRange: true})
		compared := 0
		for _, stage := range r.Stages(input.Data) {
			if expected, ok := want[name+"."+stage.Name]; ok {
				near(t, name+"."+stage.Name, stage.Data, expected.Data, 1e-4)
				compared++
			}
		}
		if compared != 7 && (name != "picture" || compared != 3) {
			t.Errorf("%s: compared %d stages", name, compared)
		}
		got := r.Encode(input.Data)
		near(t, name+": fused drive", r.drive, want[name+".drive"].Data, 1e-4)
		if winners := code.FromDense(want[name+".code"].Data).Cells; !slices.Equal(got.Cells, winners) {
			t.Errorf("%s: winners %v, want %v", name, got.Cells, winners)
		}
	}
}

func TestFusedPathIsThePlainOneAtAnySize(t *testing.T) {
	n := trained(t, ANN)
	for i, size := range [][2]int{{3, 3}, {4, 3}, {3, 9}, {8, 8}, {5, 22}, {141, 6}, {19, 27}} {
		setup := circuit.Setup{Width: size[0], Height: size[1]}
		setup.Silence[i%3] = i > 3
		r, planes := newConventionalRunner(n, setup), noise(uint64(i), 2*size[0]*size[1])
		stages := r.Stages(planes)
		near(t, "code", r.Encode(planes).Dense(), stages[len(stages)-1].Data, 1e-4)
		if silent := !slices.ContainsFunc(row(r.now.vpn, i%3, tractWidth), func(v float32) bool { return v != 0 }); silent != (i > 3) {
			t.Errorf("%v: the tract is silent: %v", size, silent)
		}
	}
}

func TestTheApproximateNetworkIsCloseAndKeepsNothingBetweenImages(t *testing.T) {
	n := trained(t, ANN)
	for i, size := range [][2]int{{3, 3}, {16, 8}, {75, 35}, {9, 28}} {
		setup, planes := circuit.Setup{Width: size[0], Height: size[1]}, noise(uint64(i), 2*size[0]*size[1])
		exact, r := newConventionalRunner(n, setup), newConventionalRunner(n.Approximate().(*network).approximate, setup)
		first := r.Encode(planes)
		near(t, "code", first.Dense(), exact.Encode(planes).Dense(), 1e-4)
		r.SetThreads(2)
		if r.Encode(noise(9, len(planes))); !reflect.DeepEqual(r.Encode(planes), first) {
			t.Errorf("%v: the code depends on the image before, or on the threads", size)
		}
	}
}

func TestBitsDependOnTheImageAlone(t *testing.T) {
	n, setup := trained(t, ANN), circuit.Setup{Width: 41, Height: 30}
	planes := noise(1, 2*41*30)
	want := newConventionalRunner(n, setup).Encode(planes)
	r := newConventionalRunner(n, setup)
	for _, threads := range []int{2, 5, 1, 3} {
		r.SetThreads(threads)
		r.Encode(noise(uint64(10+threads), len(planes)))
		if got := r.Encode(planes); !reflect.DeepEqual(got, want) {
			t.Errorf("%d threads give another code", threads)
		}
	}
}

func TestAdaptingRatesFollowTheImages(t *testing.T) {
	r, planes := newConventionalRunner(trained(t, ANN), circuit.Setup{Width: 6, Height: 6, Adapt: true}), noise(1, 72)
	r.Encode(planes)
	r.Stages(planes)
	r.Encode(planes)
	want := make([]float32, len(r.drive))
	for cell, drive := range r.drive {
		if drive > 0 {
			want[cell] = 0.9*0.1 + 0.1
		}
	}
	near(t, "rates", r.competition.rates, want, 1e-6)
}

func TestEncodeAllocatesOnlyItsResult(t *testing.T) {
	r, planes := newConventionalRunner(trained(t, ANN), circuit.Setup{Width: 9, Height: 9}), noise(1, 162)
	if n := testing.AllocsPerRun(5, func() { r.Encode(planes) }); n != 2 {
		t.Errorf("%v allocations, want the cells and the values", n)
	}
}

func TestCostsCountTheModelAsDefined(t *testing.T) {
	var got []int64
	for _, cost := range trained(t, ANN).costs(circuit.Setup{Width: 10, Height: 10}) {
		got = append(got, cost.MultiplyAdds)
	}
	want := []int64{600, 10800, 100 * (24*6*9 + 24*12*9), 100 * 128 * 48 * 25, 307200, 307200, 204800, 7168}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func BenchmarkEncode(b *testing.B) {
	r, planes := newConventionalRunner(trained(b, ANN), circuit.Setup{Width: 75, Height: 75}), noise(1, 2*75*75)
	for b.Loop() {
		r.Encode(planes)
	}
}

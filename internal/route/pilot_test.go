package route

import (
	"math"
	"slices"
	"testing"

	"github.com/kenyon/kenyon/internal/input/pose"
)

// pilotOfNeurons returns a pilot without a model, for calls of step.
func pilotOfNeurons(r *Route) *Pilot {
	return &Pilot{design: &r.Design, search: newSearcher(newTemplates(r, newKenyonCells(&r.Design, nil), false))}
}

func TestATrackedStepLooksAtAFewViewsOfALongRoute(t *testing.T) {
	r, frames := noise(300)
	p := pilotOfNeurons(r)
	for _, index := range []int{200, 201, 202, 203, 40, 41} {
		before := p.search.uses
		s := p.step(response{neurons: frames[index]}, pose.Pose{})
		for try := 0; index == 40 && !s.Known && try < 3; try++ { // carried beyond the stretch that it searches
			s = p.step(response{neurons: frames[index]}, pose.Pose{})
		}
		if !s.Known || s.Index != index || index > 200 && p.search.uses-before > 80 {
			t.Errorf("view %d gives %+v, after comparing with %d", index, s, p.search.uses-before)
		}
	}
}

func TestAPilotFindsItsPlaceAfterALongDarkness(t *testing.T) {
	r, frames := noise(40)
	p := pilotOfNeurons(r)
	p.step(response{neurons: frames[0]}, pose.Pose{})
	for range 150 {
		if s := p.step(response{}, pose.Pose{}); s.Known || math.IsNaN(s.Turn) {
			t.Fatalf("a blank frame gives %+v", s)
		}
	}
	if s := p.step(response{neurons: frames[7]}, pose.Pose{}); !s.Known || s.Index != 7 {
		t.Errorf("got %+v", s)
	}
}

func TestOdometryHoldsThePlaceAmongUnknownFrames(t *testing.T) {
	r, frames := noise(70)
	r.Passes[0] = Pass{Views: r.Passes[0].Views[:40], Gaps: slices.Repeat([]float64{0.1}, 40)}
	p := pilotOfNeurons(r)
	var s Steering
	for i := range 6 {
		p.step(response{neurons: frames[i]}, pose.Pose{X: 0.1 * float64(i), Has: pose.XY})
	}
	for i, frame := range frames[45:] { // It creeps on by 2 cm a frame.
		s = p.step(response{neurons: frame}, pose.Pose{X: 0.52 + 0.02*float64(i), Has: pose.XY})
	}
	if s.Known || s.Index < 6 || s.Index > 15 {
		t.Errorf("at view 10 it gives %+v", s)
	}
}

func TestAWeakLikenessIsKnownOnlyIfItMovesOnWithTheScene(t *testing.T) {
	for name, c := range map[string]struct {
		novelty float64
		advance int
		want    bool
	}{"parked": {0, 0, false}, "passing a lookalike": {1, 0, false}, "on the route": {1, 1, true}} {
		var tr trust
		var known bool
		for i := range 20 {
			known = tr.observe(observation{evidence: 4, waypoint: 9 + i*c.advance, novelty: c.novelty}, cameraStandard)
		}
		if known != c.want {
			t.Errorf("%s: known is %v", name, known)
		}
	}
}

func TestAPlaceIsNotKnownOnceTheSceneHasMovedOnWithoutIt(t *testing.T) {
	for novelty, want := range map[float64]bool{0: true, 1: false} {
		var tr trust
		known := tr.observe(observation{evidence: 20, novelty: 1}, cameraStandard)
		for range 5 {
			known = tr.observe(observation{evidence: 6, novelty: novelty}, cameraStandard)
		}
		if known != want {
			t.Errorf("with a novelty of %v, known is %v", novelty, known)
		}
	}
}

func TestMetresBecomeStridesOnAnUnevenRoute(t *testing.T) {
	pass := Pass{Views: make([]View, 2)}.joined(Pass{Views: make([]View, 3), Gaps: []float64{unknownGap, 1, 3}})
	w := waypoints{views: []int{0, 1, 2, 3, 4}, metres: pass.distances()} // 0, 2, 4, 5 and 8
	for _, c := range []struct {
		metres float64
		from   int
		want   float64
	}{{0, 2, 0}, {3, 0, 1.5}, {2.5, 2, 1.5}, {5, 3, 2}} {
		if got := w.stridesIn(c.metres, c.from); math.Abs(got-c.want) > 1e-9 {
			t.Errorf("%v m from waypoint %d are %v strides, want %v", c.metres, c.from, got, c.want)
		}
	}
}

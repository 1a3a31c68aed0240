package route

import (
	"math"
	"slices"
)

// waypoints are the views that the pilot's filter tracks. Where views lie close together, as
// when a route was taught from video or the robot stood still, only some of them are waypoints.
// The scene therefore changes by about as much from each waypoint to the next, whatever the
// speed of teaching, and the filter's constants suit every route.
type waypoints struct {
	*templates
	views   []int     // each waypoint's view in the main pass; the first and last are always there
	metres  []float64 // from the first waypoint to each, or nil if that is not known
	bends   []bend    // those that have been needed so far; the others are zero
	matcher *matcher  // compares views with each other
	// joined says that the camera has been close to the route. From then on it does best to hold its
	// course through a thicket. Until then it needs whatever the thicket's views can give.
	joined bool
}

// newWaypoints chooses the waypoints. Each is the last of the views in a row that look much like
// the waypoint before, or else the very next view.
func newWaypoints(t *templates) *waypoints {
	const alike = 0.6 // the agreement of two templates, which is about 1.5 for the same view
	w := &waypoints{templates: t, views: []int{0}, matcher: newMatcher(&t.route.Design)}
	for at, last := 0, t.count()-1; at < last; {
		w.matcher.setFrame(t.get(t.main, at))
		at++
		for at < last && w.matcher.rigidAgreement(t.get(t.main, at+1)).best() >= alike {
			at++
		}
		w.views = append(w.views, at)
	}
	if along := t.distances(); along != nil {
		for _, view := range w.views {
			w.metres = append(w.metres, along[view])
		}
	}
	w.bends = make([]bend, len(w.views))
	return w
}

// last returns the number of the last waypoint.
func (w *waypoints) last() int { return len(w.views) - 1 }

// clamp returns the waypoint itself, or the nearer end of the route for a number beyond it.
func (w *waypoints) clamp(waypoint int) int { return min(max(waypoint, 0), w.last()) }

// nearWaypoints is how many waypoints to each side the filter may be wrong by.
const nearWaypoints = 2

// skipsViews reports whether any view near a waypoint is not a waypoint itself.
func (w *waypoints) skipsViews(waypoint int) bool {
	first, last := w.clamp(waypoint-nearWaypoints), w.clamp(waypoint+nearWaypoints)
	return w.views[last]-w.views[first] > last-first
}

// rivals returns up to n waypoints that lie around one, but too far from it to show the same place.
// How well a frame matches those tells a place of this kind from this very place. On a route that
// is long enough they are multiples of a spacing, so that neighbouring waypoints share them.
func (w *waypoints) rivals(waypoint, n, spacing int) (rivals []int) {
	const nearest = 5 // strides
	spacing = min(spacing, max(w.last()/n, 1))
	for apart := nearest; len(rivals) < n && apart <= max(waypoint, w.last()-waypoint); apart++ {
		for _, rival := range [2]int{waypoint - apart, waypoint + apart} {
			if rival == w.clamp(rival) && rival%spacing == 0 && len(rivals) < n {
				rivals = append(rivals, rival)
			}
		}
	}
	return rivals
}

// A bend is how many columns the route turns to the left between two waypoints, as their views show it.
type bend struct {
	mean, variance float64
	evidence       float32 // that the two views give for it
}

// leastBendVariance allows for the errors in even a clear bend.
const leastBendVariance = 0.64

// bendAfter returns the bend to expect between a waypoint and the next. A view from inside a bush
// matches its neighbours only by chance, at any heading. Once the route has been joined, it is
// therefore taken to go straight on there.
func (w *waypoints) bendAfter(waypoint int) bend {
	const weak, usualVariance = 2, 6 // evidence, and squared columns
	b := w.measuredBend(waypoint)
	if w.joined {
		measured := float64(ramp(b.evidence, 0, weak))
		b.mean, b.variance = measured*b.mean, measured*min(b.variance, 1.5*usualVariance)+(1-measured)*usualVariance
	}
	return b
}

// measuredBend returns the bend between a waypoint and the next, as their two views show it.
// Beyond its ends the route goes straight on.
func (w *waypoints) measuredBend(waypoint int) bend {
	const penalty = 0.3 // the evidence that each column of a bend costs, so that unlike views give none
	if waypoint < 0 || waypoint >= w.last() {
		return bend{0, leastBendVariance, math.MaxFloat32}
	}
	b := &w.bends[waypoint]
	if b.variance > 0 {
		return *b
	}
	var next comparison
	w.matcher.setFrame(w.get(w.main, w.views[waypoint+1]))
	w.matcher.compare(&next, w.get(w.main, w.views[waypoint]))
	var evidence byHeading
	for h := range evidence {
		evidence[h] = next.evidence[h][strideAhead] - penalty*float32(math.Abs(float64(signedColumns(h))))
	}
	peak, best := evidence.peak(), evidence.best()
	var sum, first, second float64
	for h, e := range evidence {
		chance, miss := float64(fastExp(e-best)), math.Remainder(float64(h)-peak, Columns)
		sum, first, second = sum+chance, first+chance*miss, second+chance*miss*miss
	}
	*b = bend{peak + first/sum, max(second/sum, leastBendVariance), best}
	return *b
}

// clarity returns how much the view at a panoramic waypoint shows of the scene around it, from 0 to 1.
// A view from inside a bush resembles neither the one before nor the one after. It fits a camera only
// within a small part of a stride, so a frame that does not fit it may well be on the route.
// Until the route has been joined, and for an ordinary camera, every view counts as clear.
func (w *waypoints) clarity(waypoint int) float32 {
	const ample = 4 // the evidence of a bend
	if !w.joined || !w.route.Design.wraps() {
		return 1
	}
	waypoint = w.clamp(waypoint)
	return ramp(min(w.measuredBend(waypoint-1).evidence, w.measuredBend(waypoint).evidence), 0, ample)
}

// departure returns the direction in which the route leaves a waypoint, in columns to the left of
// its view's. A view faces the next one that was taught. So this is 0 going forwards, and in
// reverse it is the bend over one view.
func (w *waypoints) departure(waypoint int) float64 {
	if !w.reversed || waypoint < 0 || waypoint >= w.last() {
		return 0
	}
	return w.bendAfter(waypoint).mean / float64(w.views[waypoint+1]-w.views[waypoint])
}

// stridesIn returns how many strides a camera advances if it goes so many metres on from a
// waypoint. The route must have been taught with poses, and have more than one waypoint.
func (w *waypoints) stridesIn(metres float64, from int) float64 {
	from = w.clamp(from)
	goal := w.metres[from] + metres
	to, _ := slices.BinarySearch(w.metres, goal)
	switch {
	case to <= from:
		return 0
	case to > w.last():
		length := w.metres[w.last()]
		return float64(w.last()-from) + (goal-length)/length*float64(w.last())
	}
	return float64(to-from) - (w.metres[to]-goal)/(w.metres[to]-w.metres[to-1])
}

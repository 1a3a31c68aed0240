package route

import (
	"cmp"
	"math"
	"slices"

	"github.com/kenyon/kenyon/internal/model/local"
)

// searcher compares one frame at a time with the waypoints of a route. It is not safe for
// concurrent use.
type searcher struct {
	*waypoints
	frame   *matcher // holds the frame
	look    secondLook
	offsets []float64 // how many strides to the left each pass lies
	cursor  int       // the waypoint at which the next shortlist begins
}

// widestPass is how many strides aside the outermost pass is taken to lie.
const widestPass = 3

// newSearcher returns a searcher of the route that some templates come from.
func newSearcher(t *templates) *searcher {
	s := &searcher{waypoints: newWaypoints(t), frame: newMatcher(&t.route.Design)}
	s.look.waypoints = s.waypoints
	widest := math.SmallestNonzeroFloat64
	for _, pass := range t.route.Passes {
		widest = max(widest, math.Abs(pass.Aside))
	}
	for _, pass := range t.route.Passes {
		offset := widestPass * (pass.Aside / widest)
		if t.reversed {
			offset = -offset
		}
		s.offsets = append(s.offsets, offset)
	}
	return s
}

// setFrame sets the frame, which is not blank, that the following calls compare.
func (s *searcher) setFrame(seen response) {
	s.frame.setFrame(seen.neurons)
	s.look.setFrame(seen.local)
}

// A waypointMatch is the result of comparing a frame with the view of every pass at one waypoint.
type waypointMatch struct {
	comparison
	pass int // the one that agrees best, whose agreement the comparison has
	// lift is the second look's support for each heading, in units of agreement.
	lift byHeading
}

// lifted returns the agreement with a view near the match's, lowered at the headings that the second
// look supports less than others.
func (m *waypointMatch) lifted(agreement byHeading) byHeading {
	most := m.lift.best()
	for h, lift := range m.lift {
		agreement[h] += lift - most
	}
	return agreement
}

// weighMatch sets the evidence of an ordinary camera's match at a waypoint, which is the same at
// every side. It must follow all the frame's calls of matchAt.
//
// The evidence depends on how many standard deviations above chance the columns and the second look
// are together. Unrelated views reach about 3 at their best shift. Places that merely look alike reach
// far more than a normal distribution would allow, so the evidence grows more slowly from 6 on.
func (s *searcher) weighMatch(waypoint int, m *waypointMatch) {
	const least = -3 // since a frame may be blurred or blocked
	chance, support := s.frame.chanceDeviation(), s.look.support(m.pass, waypoint)
	for h, a := range m.agreement {
		deviations := a / chance
		if support != nil {
			// The second look only confirms, so without the Kenyon cells nothing is recognised.
			confirmed := min(support[h], support[h]*ramp(deviations, 0, 1))
			m.lift[h], deviations = confirmed*chance, (deviations+confirmed)/math.Sqrt2
		}
		for side := range m.evidence[h] {
			m.evidence[h][side] = max(min(2*(deviations-3), deviations), least)
		}
	}
}

// chanceEvidence returns the evidence that a panorama gives at its best pose around a place of a
// waypoint's kind that it does not show. The filter settles on such a pose if it has no better.
func (s *searcher) chanceEvidence(waypoint int) float64 {
	const rivals, spacing = 3, 4
	var best []float32
	var c comparison
	for _, rival := range s.rivals(waypoint, rivals, spacing) {
		s.frame.compare(&c, s.get(s.main, s.views[rival]))
		best = append(best, c.evidence.best())
	}
	if best == nil {
		return 0
	}
	slices.Sort(best)
	return float64(best[(len(best)-1)/2])
}

// matchAt compares the frame with the views at a waypoint. For a panorama, the evidence for each
// side comes from the pass nearest to it, or from the best of several that are equally near.
func (s *searcher) matchAt(waypoint int) *waypointMatch {
	m := new(waypointMatch)
	var one comparison
	var nearest [len(sides)]float64
	for pass, offset := range s.offsets {
		s.frame.compare(&one, s.get(pass, s.views[waypoint]))
		if pass == 0 || one.agreement.best() > m.agreement.best() {
			m.agreement, m.pass = one.agreement, pass
		}
		if !s.route.Design.wraps() { // weighMatch sets its evidence.
			continue
		}
		for side, distance := range sides {
			apart := distance - offset
			if pass > 0 && math.Abs(apart) > nearest[side] {
				continue
			}
			rival := pass > 0 && math.Abs(apart) == nearest[side]
			nearest[side] = math.Abs(apart)
			lower, up := sideBelow(apart)
			for h := range one.evidence {
				if e := (1-up)*one.evidence[h][lower] + up*one.evidence[h][lower+1]; !rival || e > m.evidence[h][side] {
					m.evidence[h][side] = e
				}
			}
		}
	}
	return m
}

// bestAhead returns the waypoint that is most like the frame among those that one step from a
// waypoint could reach, and that have not been matched yet. It reports whether that is nearly as
// like the frame as the best of those that have.
func (s *searcher) bestAhead(from int, matched map[int]*waypointMatch) (best int, promising bool) {
	likeness := func(waypoint int) float64 {
		switch {
		case s.look.query != nil:
			return s.look.score(s.main, waypoint)
		case matched[waypoint] != nil:
			return float64(matched[waypoint].agreement.best())
		}
		return float64(s.frame.rigidAgreement(s.get(s.main, s.views[waypoint])).best())
	}
	var ahead, expected float64
	for waypoint := range matched {
		expected = max(expected, likeness(waypoint))
	}
	for waypoint := s.clamp(from - 1); waypoint <= s.clamp(from+maxAdvance); waypoint++ {
		if l := likeness(waypoint); matched[waypoint] == nil && l > ahead {
			best, ahead = waypoint, l
		}
	}
	return best, ahead > 0.7*expected
}

// bestViewNear compares the frame with the views around a waypoint, in the pass that matched best
// there. It returns the best view and its agreement. It also returns the frame's heading in columns
// from all the views that agree almost as well, which evens out their sway. Where all the views
// are waypoints, it has nothing to add to the match.
func (s *searcher) bestViewNear(waypoint int, m *waypointMatch) (best int, agreement byHeading, heading float64) {
	const (
		most      = 64 // views
		sharpness = 12 // a view's weight falls by a factor of e for each twelfth less of agreement
	)
	best, agreement = s.views[waypoint], m.agreement
	if !s.skipsViews(waypoint) {
		return best, agreement, m.lifted(agreement).peak()
	}
	usual := nearWaypoints * s.count() / s.last()
	first := max(min(s.views[s.clamp(waypoint-nearWaypoints)], best-usual), 0)
	last := min(max(s.views[s.clamp(waypoint+nearWaypoints)], best+usual), s.count()-1)
	all := []byHeading{m.lifted(agreement)}
	for view := last; view >= first; view -= 1 + (last-first)/most {
		if view == s.views[waypoint] {
			continue
		}
		a := s.frame.rigidAgreement(s.get(m.pass, view))
		if all = append(all, m.lifted(a)); m.lifted(a).best() > m.lifted(agreement).best() {
			best, agreement = view, a
		}
	}
	peak, top := m.lifted(agreement).peak(), max(m.lifted(agreement).best(), 1e-6)
	var sum, weights float64
	for _, a := range all {
		weight := float64(fastExp(sharpness * (a.best()/top - 1)))
		sum, weights = sum+weight*math.Remainder(a.peak()-peak, Columns), weights+weight
	}
	return best, agreement, peak + sum/weights
}

// shortlist returns the n waypoints whose views are most like a frame, at any heading. It considers the
// next span waypoints only, going round the route from call to call.
func (s *searcher) shortlist(neurons []float32, span, n int) []int {
	candidates := make([]int, min(span, len(s.views)))
	for i := range candidates {
		candidates[i] = (s.cursor + i) % len(s.views)
	}
	if s.cursor = (s.cursor + len(candidates)) % len(s.views); len(candidates) <= n {
		return candidates
	}
	if confirmed := max(n, local.Shortlist); s.look.query == nil || len(candidates) > confirmed {
		s.sortBySharedCells(candidates, neurons)
		candidates = candidates[:min(confirmed, len(candidates))]
	}
	if s.look.query != nil {
		slices.SortStableFunc(candidates, func(a, b int) int { return cmp.Compare(s.look.score(s.main, b), s.look.score(s.main, a)) })
	}
	return candidates[:n]
}

// sortBySharedCells puts first the waypoints whose views share the most Kenyon cells with a frame, in
// whatever columns.
func (s *searcher) sortBySharedCells(candidates []int, neurons []float32) {
	counts := make([]float32, s.route.Design.Cells)
	s.cells.encode(neurons).eachColumn(len(counts), func(_ int, active []int32) {
		for _, cell := range active {
			counts[cell]++
		}
	})
	scores := make(map[int]float32, len(candidates))
	for _, waypoint := range candidates {
		for pass := range s.offsets {
			scores[waypoint] = max(scores[waypoint], s.view(pass, s.views[waypoint]).sumOver(counts))
		}
	}
	slices.SortStableFunc(candidates, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
}

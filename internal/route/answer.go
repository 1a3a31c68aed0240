package route

import "math"

// Steering is the answer to a frame.
type Steering struct {
	Turn        float64 `json:"turn"`            // degrees to turn now, positive to the left, with the way back to the route
	Shift       float64 `json:"shift"`           // how far the scene lies to the right of the matched view's, as a share of the width
	Index       int     `json:"index"`           // the matched view, from 0 in the order of teaching
	Progress    float64 `json:"progress"`        // 0 where the pilot sets out, and 1 at its goal
	Familiarity float64 `json:"familiarity"`     // the agreement with that view: about 1 for the very same, and 0 by chance
	Known       bool    `json:"known"`           // if not, Turn is a search, and the rest are best guesses
	Arrived     bool    `json:"arrived"`         // known, and at the goal
	Blank       bool    `json:"blank,omitempty"` // the frame has nothing in it
}

// nearRoute is how many strides aside a camera may be, and still arrive.
const nearRoute = 1.5

// A fix is where the pilot takes the camera to be.
type fix struct {
	waypoint, view int
	aside          float64 // strides to the left of the route
	// heading is the columns to the left of the route's direction, and shift of the matched view's.
	// They differ where the camera swayed from view to view as it was taught.
	heading, shift float64
	agreement      byHeading // with the matched view
	atEnd          bool
}

// locate returns the belief's estimate, refined by the views around it. matches is nil for a blank frame.
func (p *Pilot) locate(matches map[int]*waypointMatch) (f fix) {
	search, sure := p.search, p.design.sureAgreement()
	f.waypoint, f.heading, f.aside = p.belief.estimate()
	nearest := search.clamp(f.waypoint)
	f.view, f.shift = search.views[nearest], f.heading
	m := matches[nearest]
	if m == nil {
		return f
	}
	var meanHeading float64
	f.view, f.agreement, meanHeading = search.bestViewNear(nearest, m)
	peak, best, pass := m.lifted(f.agreement).peak(), f.agreement.best(), search.offsets[m.pass]
	// In a close likeness nothing has slid, so the agreement gives a finer heading than the belief.
	switch agrees := math.Abs(math.Remainder(peak-f.heading, Columns)) < 1; {
	case !p.design.wraps():
		f.heading, f.shift, f.aside = meanHeading, peak, pass
	case best > sure && search.skipsViews(nearest), best > 0.7 && agrees:
		f.heading, f.shift = meanHeading, peak
	}
	if likeness := f.agreement.near(f.shift); likeness > sure { // which is seen only close to the pass
		furthest := max(2*(0.75-float64(likeness)), 0)
		f.aside = min(max(f.aside, pass-furthest), pass+furthest)
	}
	// The last few views may be too much alike to tell apart.
	lastView, end := search.count()-1, matches[search.last()]
	f.atEnd = f.view >= lastView-min(lastView/20, 1) || f.waypoint >= search.last()-1 && end != nil && end.agreement.best() >= 0.95*best
	return f
}

// answer returns the steering for a fix. speed is the strides that the camera goes between frames.
func (p *Pilot) answer(f fix, known bool, speed float64) Steering {
	d, lastView := p.design, p.search.count()-1
	s := Steering{
		Shift: f.shift / Columns * d.span() / d.FOV, Index: p.search.taughtIndex(f.view), Progress: float64(f.view) / float64(max(lastView, 1)),
		Familiarity: float64(f.agreement.near(f.shift)), Known: known,
	}
	// A robot stops for good on arrival, so that needs more than a weak likeness.
	s.Arrived = known && f.atEnd && math.Abs(f.aside) <= nearRoute && p.trust.independent > ampleEvidence
	if lastView == 0 && known {
		s.Progress = 1
	}
	heading := (f.heading - p.search.departure(f.waypoint)) * d.span() / Columns
	if !d.wraps() {
		s.Turn = cameraTurn(d.FOV, heading, f.aside, p.trust.lost)
		return s
	}
	ahead := max(3, 1.5*speed) // strides; aiming nearer than one step would overshoot
	if p.search.joined {       // A small drift must be undone before the next thicket.
		ahead = max(2.2, 1.5*speed)
	}
	if remaining := float64(p.search.last() - f.waypoint); remaining < 0 || math.Abs(f.aside) > nearRoute {
		ahead = min(ahead, remaining) // or else it would miss the end
	}
	s.Turn = math.Remainder(courseBack(f.aside, ahead, p.trust.lost)-heading, 360)
	return s
}

// courseBack returns the direction that leads back to the route, in degrees to the left of the
// route's own. The camera is so many strides aside, and aims at the route so many strides ahead,
// which is negative if it has passed the end. After a few lost frames the course swings from side
// to side, ever more slowly, to search a wider strip.
func courseBack(aside, ahead float64, lost int) float64 {
	const patience, swing = 8, 30 // frames and degrees
	steepest := 50.0
	if lost > 0 {
		steepest = 35 // so that it also gets on, and out of a thicket
	}
	angle := math.Atan2(-aside, ahead) / degree
	if ahead > 2 {
		angle = min(max(angle, -steepest), steepest)
	}
	if lost > patience {
		angle += swing * math.Sin(math.Pi*math.Sqrt(float64(lost-patience)-0.75))
	}
	return angle
}

// cameraTurn returns the degrees that an ordinary camera of some field of view should turn to the
// left. It undoes its heading from the route's, and leans away from a pass that lay so many strides
// aside. After a few lost frames it looks to each side in turn, ever further, and then all round.
func cameraTurn(fov, heading, aside float64, lost int) float64 {
	const patience, glances = 2, 4
	switch glance := lost - patience; {
	case glance <= 0:
		return 0 - heading - aside/widestPass*fov/4
	case glance <= glances:
		return math.Remainder(float64(glance*(glance%2*2-1))*fov/3, 360)
	}
	return -fov / 3
}

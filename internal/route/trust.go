package route

// trust decides whether a pilot is on the route at all, which its belief takes for granted. One
// frame that is unlike the route does not lose it, and one chance likeness does not find it. The
// zero value is that of a pilot that has seen nothing.
type trust struct {
	// recent is the sum of the frames' evidence for the belief, in which older frames count less.
	recent float64
	lost   int // how many frames in a row recent has been low

	// independent is a like sum of what the evidence has beyond chance. A place that merely resembles
	// the scene does so for many frames, while the right place moves on. So a frame adds to this only
	// if it shows something new, and at a waypoint that has not counted yet. Any frame can lower it.
	independent float64
	uncounted   int  // the first waypoint that has not counted yet
	confirmed   bool // independent has been high, and has not been low since

	waypoint  int     // of the last frame
	travelled float64 // the sum of the novelty of all the frames
}

// briefLoss is how many frames a pilot may be lost for, and still be near where it believes.
const briefLoss = 4

// ampleEvidence is what confirms a place for a panoramic camera. An ordinary one needs twice as much,
// since one corridor or street looks much like another.
const ampleEvidence = 3.5

// An observation is what one frame says about being on the route.
type observation struct {
	evidence float64 // for the belief
	chance   float64 // the evidence that another place of the kind would give, unless that is taken off already
	novelty  float64 // from 0 if the frame repeats the one before, to 1
	blank    bool
	waypoint int // the likeliest
}

// observe takes the next frame, and reports whether its place is known.
func (t *trust) observe(o observation, panoramic bool) (known bool) {
	const fading, least, most = 0.7, -3, 8
	const stillConfirmed = 2 // the independent evidence below which a place must be confirmed anew
	t.recent = min(max(fading*t.recent+o.evidence, least), most)
	if t.lost++; !o.blank && t.recent > 1 {
		t.lost = 0
	}
	if o.waypoint > t.waypoint+maxAdvance || o.waypoint < t.waypoint-nearWaypoints { // It has jumped.
		t.confirmed, t.independent, t.uncounted = false, 0, 0
	}
	t.travelled, t.waypoint = t.travelled+o.novelty, o.waypoint

	margin, weight := o.evidence-o.chance, 1.0
	if margin > 0 {
		if weight = o.novelty; o.waypoint < t.uncounted {
			weight = 0
		}
		t.uncounted = max(t.uncounted, o.waypoint+1)
	}
	t.independent += weight * (margin - (1-fading)*t.independent)
	if t.independent = min(max(t.independent, margin, least), most); t.independent <= 0 {
		t.uncounted = 0
	}

	needed, leastMargin := 2*ampleEvidence, 0.3
	if panoramic { // whose chance is judged from a few rivals only
		needed, leastMargin = ampleEvidence, 1
	}
	if o.waypoint <= nearWaypoints && t.travelled <= 3 { // which is where a robot is usually put down
		needed /= 2
	}
	t.confirmed = t.independent > needed || t.confirmed && t.independent > stillConfirmed
	return t.confirmed && t.lost == 0 && margin > leastMargin
}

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
	uncounted   int     // the first waypoint that has not counted yet
	stalled     float64 // the novelty of the frames since a waypoint last counted
	confirmed   bool    // independent has been high, and has not been low since

	started  bool
	waypoint int // of the last frame
	// searching says that the belief has jumped or been lost since it began or was last confirmed.
	searching bool
}

// briefLoss is how many frames a pilot may be lost for, and still be near where it believes.
const briefLoss = 4

// ampleEvidence is more than a weak likeness gives.
const ampleEvidence = 3.5

// A standard is the evidence beyond chance that a pilot asks for before it says that a place is known.
type standard struct {
	expected float64 // at the route's start, or where the last known place leads
	found    float64 // at a place found by searching, which tries many and so meets more lookalikes
	ofFrame  float64 // from the frame itself
}

// An ordinary camera needs more in all, since one corridor or street looks much like another. A
// panorama needs more of each frame, since its chance is judged from a few rivals only.
var (
	cameraStandard   = standard{expected: 5, found: 10, ofFrame: 0.3}
	panoramaStandard = standard{expected: 2, found: 4, ofFrame: 1}
)

// standard returns what the pilot of a design's camera asks for.
func (d *Design) standard() standard {
	if d.wraps() {
		return panoramaStandard
	}
	return cameraStandard
}

// An observation is what one frame says about being on the route.
type observation struct {
	evidence float64 // for the belief
	chance   float64 // the evidence that another place of the kind would give, unless that is taken off already
	novelty  float64 // from 0 if the frame repeats the one before, to 1
	blank    bool
	waypoint int // the likeliest
}

// observe takes the next frame, and reports whether its place is known.
func (t *trust) observe(o observation, asked standard) (known bool) {
	const least, most = -3, 8
	t.recent = min(max(fading*t.recent+o.evidence, least), most)
	if t.lost++; !o.blank && t.recent > 1 {
		t.lost = 0
	}
	advance := o.waypoint - t.waypoint
	if advance < -nearWaypoints || advance > maxAdvance || !t.started && advance > nearWaypoints {
		t.searching, t.confirmed, t.independent, t.uncounted = true, false, 0, 0
	}
	t.started, t.waypoint = t.started || !o.blank, o.waypoint

	const stillConfirmed = 2 // the independent evidence below which a place must be confirmed anew
	margin, needed := o.evidence-o.chance, asked.expected
	if t.searching = t.searching || t.started && t.lost > briefLoss; t.searching {
		needed = asked.found
	}
	t.independent = min(max(t.count(margin, o), margin, least), asked.found+stillConfirmed)
	if t.independent <= 0 {
		t.uncounted = 0
	}
	// If the scene moves on and the place does not, as beyond the route's end, the camera has left it.
	if t.stalled > nearWaypoints+1 && margin < asked.found {
		t.independent = min(t.independent, stillConfirmed)
	}
	t.confirmed = t.independent > needed || t.confirmed && t.independent > stillConfirmed
	t.searching = t.searching && !t.confirmed
	return t.confirmed && t.lost == 0 && margin > asked.ofFrame
}

// fading is the share of a sum of evidence that is kept when a frame is added to it.
const fading = 0.7

// count returns the independent evidence after a frame whose evidence is some margin beyond chance,
// and notes that its waypoint has counted.
func (t *trust) count(margin float64, o observation) float64 {
	var weight float64
	switch t.stalled += o.novelty; {
	case margin <= 0:
		weight = 1
	case o.waypoint >= t.uncounted:
		weight, t.uncounted, t.stalled = o.novelty, o.waypoint+1, 0
	}
	return t.independent + weight*(margin-(1-fading)*t.independent)
}

package track

import "math"

const (
	// Before each frame, a camera that was on track has this chance to have left it, and one
	// that was not has this chance to be back. After an abrupt change of view the first is far higher.
	losesTrack, regainsTrack, losesTrackAbruptly = 0.03, 0.3, 0.85
	// The expected place was not picked for looking alike, as other candidates are, so a
	// wrong one has a lower margin. Its log likelihood is higher by this much.
	expectedBonus = 2.2
	// Where recent margins were above goodMargin, the next must be higher by as much, up to mostDemand.
	goodMargin, mostDemand = 0.45, 0.3
	// Of the times that the camera is off track, it has been carried to another candidate in this share.
	carriedShare = 0.1
	// Recent means take in this share of each frame.
	recentRate = 0.25
)

// A trackCheck asks of each frame whether it confirms the place that the filter believes in.
// The filter takes several frames to give a belief up, which lets it outlast a passer-by. But
// a camera that has been carried off would close false loops in those frames.
type trackCheck struct {
	onTrack     float64 // the chance that the filter was right at the last frame
	usualMargin float64 // a recent mean, of frames that were on track
}

// next returns the chance that the camera is where the filter says, by this frame's findings
// there and at the best place elsewhere. belief is the filter's own confidence, and abruptness
// is from 0 for a view that follows on from the last to 1 for one that is unrelated.
func (c *trackCheck) next(here, elsewhere finding, belief, abruptness float64) float64 {
	const mostMargin, certain = 1.2, 20
	prior := (1-losesTrack-abruptness*(losesTrackAbruptly-losesTrack))*c.onTrack + regainsTrack*(1-c.onTrack)
	demand := min(mostDemand, max(0, c.usualMargin-goodMargin))
	odds := prior / (1 - prior) * math.Exp(min(here.logLikelihood+expectedBonus-perMargin*demand, certain))
	odds /= 1 + carriedShare*math.Exp(min(elsewhere.logLikelihood, mostEvidence))
	if c.onTrack = odds / (1 + odds); odds > 0 {
		c.usualMargin += recentRate * belief * c.onTrack * (min(here.margin, mostMargin) - c.usualMargin)
	}
	return c.onTrack
}

// A slipCheck notices when the answer slips back to a place nearby that the camera has passed. That
// is either a turn, or a lookalike of the same stretch, and only after a turn does the answer move on.
type slipCheck struct {
	last      int     // the answer to the frame before
	speed     float64 // a recent mean, in places a frame
	slipped   bool
	slippedTo int
}

// next takes the answer to a frame, and reports whether it has slipped and not moved on since.
func (c *slipCheck) next(place int, reach float64) bool {
	const leastSlip, mostSlip = 2, 15 // reaches
	step := float64(place - c.last)
	if off := math.Abs(step - c.speed); off > leastSlip*reach {
		c.slipped, c.slippedTo = off < mostSlip*reach && step*c.speed < 0, place
	} else {
		c.speed += recentRate * (step - c.speed)
	}
	c.last, c.slipped = place, c.slipped && math.Abs(float64(place-c.slippedTo)) <= reach
	return c.slipped
}

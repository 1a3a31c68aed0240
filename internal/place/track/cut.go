package track

// leastStretch is the fewest places in a row that can be measured against each other alone.
const leastStretch = 15

// A cutFinder notices a cut: a frame that does not follow on from the one before, because the
// light has changed, the camera has been carried, or another recording has begun.
//
// Cuts decide what a place is measured against. The frames that this walk has just stored are still
// in sight, so they resemble the next frame far more than its own place does in other light. For a
// place that was stored since the last cut, that is a fair demand, and it keeps a young map from
// closing false loops. A place from before the cut is measured only against the places before the cut.
type cutFinder struct {
	byCodes, byLook continuityMeter
	// latest is the first place that was stored after the latest cut, and used is that of the
	// latest cut that ended a stretch of at least leastStretch places.
	latest, used int
	// abruptness is from 0 for a frame that follows on from the one before, to 1 for one that is
	// unrelated. It is the second look's measure if there is one, which is the steadier.
	abruptness float64
	// doubt is the greater of that and the codes' measure.
	doubt float64
	// rivals is a recent mean of how well frames have confirmed wrong places.
	rivals float64
}

// next takes a frame that is not blank, the continuity of its code's contrasts, and the number of places so far.
func (c *cutFinder) next(look *SecondLook, continuity float64, places int) {
	const overlapping = 0.15 // Views that confirm each other this well follow on, even if those before did far better.
	const leastUsual = 0.1   // Below this, frames never did follow on, as from a fast train, so a drop is no cut.
	followedOn := look == nil || c.byLook.usual > leastUsual
	c.abruptness = c.byCodes.abruptness(continuity)
	if c.doubt = c.abruptness; look != nil {
		c.abruptness = c.byLook.abruptness(min(look.Previous, overlapping))
		c.doubt = max(c.doubt, c.abruptness)
	}
	if c.abruptness > 0.5 {
		if followedOn && places-c.latest >= leastStretch {
			c.used = places
		}
		c.latest = places
	}
}

// earlier returns how many places lie before the cut in use, or 0 if they are too few.
// The start of the walk, at the place firstOwn, is a cut too.
//
// It also returns 0 among lookalikes, as in a corridor. Wrong places are confirmed that well only if
// the light has not changed, and then the right one can meet the higher demand.
func (c *cutFinder) earlier(firstOwn int) int {
	if cut := max(firstOwn, c.used); cut >= leastStretch && c.rivals < missingRival {
		return cut
	}
	return 0
}

// A continuityMeter notices when a frame is far less like the one before than frames have lately been.
type continuityMeter struct{ usual float64 }

// abruptness takes a measure of that likeness. It returns 0 unless that is well below the usual, and up to 1.
func (m *continuityMeter) abruptness(likeness float64) float64 {
	const smooth, abrupt = 0.4, 0.15
	share := (likeness + tiny) / (m.usual + tiny)
	m.usual += recentRate * (likeness - m.usual)
	return min(1, max(0, smooth-share)/(smooth-abrupt))
}

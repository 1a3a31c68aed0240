package track

import (
	"math"
	"slices"

	"github.com/kenyon/kenyon/internal/place/rank"
)

// SecondLook compares one frame with stored places, position by position.
type SecondLook struct {
	// Confirm returns how well the frame confirms each of some places, from 0 to about 1, or
	// NaN for one that cannot be compared. The places from firstRival on are taken to be
	// wrong, so what the frame shares with most of those need not count for any place.
	Confirm func(places []int, firstRival int) []float64
	// Likeness returns a function that says how well a stored place confirms other stored ones.
	Likeness func(place int) func(other int) float64
	// Reachable reports whether the camera can be at a place, for all that its odometry says.
	Reachable func(place int) bool
	// Previous is how well the frame confirms the last one that was not blank.
	Previous float64
	// Positions is how many of the frame's positions show something.
	Positions int
}

const (
	// A candidate is compared together with this many places on either side.
	neighbours = 2
	// Its rivals lie from nearestRival to furthestRival reaches away. That is too far to
	// show the same scene, and near enough to have been stored in the same light.
	nearestRival, furthestRival = 3, 30
	// So many rivals are compared, and the best few of them say what a wrong place gets. One
	// or two of those may be the right place on another lap, and leave it a margin.
	rivalCount, bestRivals = 8, 4
	// A small map lacks rivals. Each missing one counts as being confirmed at least this
	// well, which is about what places of one corridor or one railway get from each other.
	missingRival = 0.07
	// The best rivals from a short stretch are worse than those from a long one, while a lookalike is no
	// worse. So a margin must be higher by this much for each factor of e that the stretch falls short,
	// up to a factor of mostShortfall.
	perShortfall, mostShortfall = 0.1, 3
	// chance is added to every confirmation, so that no ratio of two that are nearly 0 is large.
	chance = 0.004
)

// A candidate is a place that gets a second look, with the places that it is measured against.
type candidate struct {
	places []int // the place, and its neighbours at equal steps
	rivals []int
	// shortfall is added to the log of what a wrong place gets, if the rivals were picked from few places.
	shortfall float64
	// between has, if this walk stored the place, two that it has stored since. Unless one of
	// those is confirmed less well, the camera has not come back: the place is still in sight.
	between []int

	// margins has, for each of places, the log of its confirmation over what a wrong place
	// gets. It is NaN where there was nothing to compare.
	margins []float64
}

// newCandidate chooses what to compare for a place, given the frame's similarity to each. Only
// the places before eligible can be the answer, and this walk stored those from firstOwn on.
func (l *lookEvidence) newCandidate(place int, similarity []float64, eligible, firstOwn int) candidate {
	reach, end := l.reach(), l.stretchEnd(place)
	var c candidate
	c.rivals, c.shortfall = rivalsOf(place, similarity[:end], reach)
	for i := -neighbours; i <= neighbours; i++ {
		if p := place + i*sampleStep(reach); p >= 0 && p < min(eligible, end) {
			c.places = append(c.places, p)
		}
	}
	if since := float64(len(similarity) - place); place >= firstOwn {
		c.between = []int{place + int(0.3*since), place + int(0.62*since)} // Few numbers of laps put both at the place itself.
	}
	return c
}

// sampleStep returns the distance from each of a candidate's places to the next.
func sampleStep(reach float64) int { return max(1, int(reach/3)) }

// rivalsOf returns the places that a frame is most similar to in the stretch around a
// place, leaving out that place's own surroundings, and their shortfall.
func rivalsOf(place int, similarity []float64, reach float64) (rivals []int, shortfall float64) {
	first, end := max(0, place-int(furthestRival*reach)), min(len(similarity), place+int(furthestRival*reach)+1)
	stretch := slices.Clone(similarity[first:end])
	strikeOut(stretch, place-first, int(nearestRival*reach))
	rivals = takePeaks(stretch, rivalCount, int(reach))
	for i := range rivals {
		rivals[i] += first
	}
	offered := max(furthestRival/mostShortfall, float64(end-first)/reach-2*nearestRival)
	return rivals, perShortfall * math.Log(max(1, furthestRival/offered))
}

// strikeOut sets the values within a distance of a position to −∞.
func strikeOut(values []float64, at, distance int) {
	for p := max(0, at-distance); p < min(len(values), at+distance+1); p++ {
		values[p] = math.Inf(-1)
	}
}

// takePeaks returns the positions of up to n of the highest values, each more than gap
// from the others, and strikes them out.
func takePeaks(values []float64, n, gap int) (peaks []int) {
	for range n {
		for _, best := range rank.Best(values, 1) {
			peaks = append(peaks, best)
			strikeOut(values, best, gap)
		}
	}
	return peaks
}

// examine takes the second look and sets the candidates' margins. It reports whether any has one,
// and the median of the rivals' confirmations, which is 0 if none could be compared.
func examine(candidates []candidate, look *SecondLook) (compared bool, medianRival float64) {
	var places []int
	for _, c := range candidates {
		places = append(append(places, c.places...), c.between...)
	}
	firstRival := len(places)
	for _, c := range candidates {
		places = append(places, c.rivals...)
	}
	logs := look.Confirm(places, firstRival)
	if found := slices.DeleteFunc(slices.Sorted(slices.Values(logs[firstRival:])), math.IsNaN); len(found) > 0 {
		medianRival = found[(len(found)-1)/2]
	}
	for i, confirmation := range logs {
		logs[i] = math.Log(confirmation + chance)
	}
	own, rivals := logs[:firstRival], logs[firstRival:]
	take := func(from *[]float64, n int) (taken []float64) {
		taken, *from = (*from)[:n], (*from)[n:]
		return taken
	}
	for i := range candidates {
		c := &candidates[i]
		c.margins = take(&own, len(c.places))
		wrong := wrongLevel(take(&rivals, len(c.rivals))) + c.shortfall
		if between := take(&own, len(c.between)); len(between) > 0 && slices.Min(between) > wrong {
			wrong = slices.Min(between)
		}
		for j := range c.margins {
			if c.margins[j] -= wrong; !look.Reachable(c.places[j]) {
				c.margins[j] = min(c.margins[j], -1)
			}
			compared = compared || !math.IsNaN(c.margins[j])
		}
	}
	return compared, medianRival
}

// wrongLevel returns the mean of the best rivals' log confirmations. It overwrites them.
func wrongLevel(logs []float64) (mean float64) {
	logs = slices.DeleteFunc(logs, math.IsNaN)
	slices.Sort(logs)
	best := logs[max(0, len(logs)-bestRivals):]
	for _, v := range best {
		mean += v / float64(len(best))
	}
	missing := 1 - float64(len(best))/bestRivals
	if len(best) == 0 || mean < math.Log(missingRival) {
		mean += missing * (math.Log(missingRival) - mean)
	}
	return mean
}

package track

import (
	"math"
	"slices"
)

const (
	// Each frame examines the places that the filter expects, and then those whose codes stand out.
	expectedCandidates, candidateCount = 2, 5

	// A place's log likelihood against being off the map is
	//
	//	perMargin × (margin − neutralMargin) + perContrast × (contrast − neutralContrast)
	//
	// with the contrast of its code counted up to mostContrast. A margin is noisier when the frame
	// shows fewer than amplePositions, and the neutral margin is then higher by as much.
	perMargin, neutralMargin, amplePositions   = 8, 0.11, 250
	perContrast, neutralContrast, mostContrast = 0.7, 1.5, 3.5
	// Above mostEvidence it rises at this share of its rate, and it is never below leastEvidence.
	// So no one frame decides, neither of a lookalike nor of a passer-by.
	mostEvidence, slowRise, leastEvidence = 5, 0.3, -1.5
	// unexamined is the evidence of any other place, since the right one is usually a candidate.
	unexamined = -1
	// Among a candidate's neighbours, a lower margin costs this much for each unit.
	perMarginNearby = 1.2

	// A place that merely resembles the scene does so for many frames, while the right place moves
	// on. So what has been counted for a place, and fading over countedWidths for those beside
	// it, does not count again. Each new view leaves countedKept of that.
	countedWidths, countedKept = 1.3, 0.99

	// A place's contrast is taken against the stretch within this many places of it, since
	// a whole walk in the frame's own light is more similar to it than one in other light.
	stretchRadius = 40
	// The peak of a confirmation is about this share as wide as that of a contrast.
	narrowing = 0.4
)

// lookEvidence turns each frame's second look into evidence for each place.
type lookEvidence struct {
	widthMeter
	contrast   []float32 // of each place's code against its stretch, in standard deviations
	evidence   []float32 // log likelihood against being off the map
	counted    []float32 // the evidence that each place has lately had
	candidates []candidate
	cut        int     // the places before this one are measured against each other alone
	overlap    float64 // a recent mean of measureOverlap's
	neutral    float64 // the margin that is no evidence either way, for this frame

	sums, deviations, priority []float64 // working memory
}

// measureContrast takes a frame's similarities, and sets the contrasts and the width.
func (l *lookEvidence) measureContrast(similarity []float64, cut int) {
	const normalRatio, leastSpread = 1.25, 0.002 // The first is a standard deviation over a mean absolute one.
	n, radius := len(similarity), max(stretchRadius, int(8*l.overlap))
	l.cut, l.contrast, l.sums, l.deviations = cut, resized(l.contrast, n), resized(l.sums, n+1), resized(l.deviations, n+1)
	stretchMean := func(runningSums []float64, p int) float64 {
		from, to := max(0, p-radius), min(l.stretchEnd(p), p+radius+1)
		return (runningSums[to] - runningSums[from]) / float64(to-from)
	}
	for p, s := range similarity {
		l.sums[p+1] = l.sums[p] + s
	}
	for p, s := range similarity {
		above := s - stretchMean(l.sums, p)
		l.contrast[p], l.deviations[p+1] = float32(above), l.deviations[p]+math.Abs(above)
	}
	for p := range l.contrast {
		l.contrast[p] /= float32(normalRatio*stretchMean(l.deviations, p) + leastSpread)
	}
	l.measureWidth(l.contrast)
	l.width = max(1, narrowing*l.width, l.overlap)
}

// stretchEnd returns where the places end that one may be measured against.
func (l *lookEvidence) stretchEnd(place int) int {
	if place < l.cut {
		return l.cut
	}
	return len(l.contrast)
}

// measureOverlap finds how far from a place the stored views still share much of their detail
// with it, and takes that into the width. In open country or in video, that is many frames.
func (l *lookEvidence) measureOverlap(look *SecondLook, place int) {
	const (
		farLag, mostBackground = 100, 0.4 // What a place shares with one so far off is in every view.
		shared                 = 0.25     // of the rest
		rate                   = 0.2
	)
	n, likeness := len(l.contrast), look.Likeness(place)
	at := func(lag int) float64 {
		if 2*place < n {
			return likeness(min(place+lag, n-1))
		}
		return likeness(max(place-lag, 0))
	}
	background, overlap := min(at(farLag), mostBackground), 1.0
	for lag := 2; lag < min(n/2, farLag) && at(lag) > background+shared*(1-background); lag *= 2 {
		overlap = math.Sqrt2 * float64(lag)
	}
	if l.overlap == 0 {
		l.overlap = overlap
	}
	l.overlap += rate * (overlap - l.overlap)
	l.width = max(l.width, l.overlap)
}

// choose sets the candidates among the places before eligible, given where the camera is believed to be.
func (l *lookEvidence) choose(look *SecondLook, similarity []float64, b *belief, eligible, firstOwn int) {
	gap := 2 * neighbours * sampleStep(l.reach())
	l.priority = resized(l.priority, eligible)
	strikeOut(l.priority, 0, eligible)
	for _, h := range b.beam {
		l.priority[h.place] = math.Log(h.mass) + l.byContrast(h.place)
	}
	places := takePeaks(l.priority, expectedCandidates, gap)
	for p := range l.priority {
		l.priority[p] = float64(l.contrast[p])
	}
	for _, p := range places {
		strikeOut(l.priority, p, gap)
	}
	places, l.candidates = append(places, takePeaks(l.priority, candidateCount-len(places), gap)...), l.candidates[:0]
	l.measureOverlap(look, places[0])
	for _, p := range places {
		l.candidates = append(l.candidates, l.newCandidate(p, similarity, eligible, firstOwn))
	}
}

// examined returns the places of all the candidates.
func (l *lookEvidence) examined() (places []int) {
	for _, c := range l.candidates {
		places = append(places, c.places...)
	}
	return places
}

// isBare reports whether a place was examined, and has no local code to compare.
func (l *lookEvidence) isBare(place int) bool {
	return slices.ContainsFunc(l.candidates, func(c candidate) bool {
		i := slices.IndexFunc(c.places, func(p int) bool { return max(p-place, place-p) < sampleStep(l.reach()) })
		return i >= 0 && math.IsNaN(c.margins[i])
	})
}

// byContrast returns the part of a place's log likelihood that its code gives.
func (l *lookEvidence) byContrast(place int) float64 {
	return perContrast * (min(float64(l.contrast[place]), mostContrast) - neutralContrast)
}

// A finding is what the second look found at one place. It is −∞ in both where nothing was compared.
type finding struct {
	place                 int
	margin, logLikelihood float64
}

// best returns the likeliest of the examined places that admit accepts.
func (l *lookEvidence) best(candidates []candidate, admit func(place int) bool) finding {
	best := finding{margin: math.Inf(-1), logLikelihood: math.Inf(-1)}
	for _, c := range candidates {
		for i, p := range c.places {
			if e := perMargin*(c.margins[i]-l.neutral) + l.byContrast(p); e > best.logLikelihood && admit(p) {
				best = finding{p, c.margins[i], e}
			}
		}
	}
	return best
}

// findingsAround returns the best finding at or beside a place, and the best that is far from it.
func (l *lookEvidence) findingsAround(place int) (here, elsewhere finding) {
	apart := func(p int) int { return max(p-place, place-p) }
	if here = l.best(l.candidates, func(p int) bool { return apart(p) <= sampleStep(l.reach()) }); math.IsInf(here.margin, -1) {
		here.place = place
	}
	return here, l.best(l.candidates, func(p int) bool { return apart(p) > int(nearbyReaches*l.reach()) })
}

// noise returns how many times as noisy as usual a margin is, for a frame that shows so many positions.
func noise(positions int) float64 {
	return math.Sqrt(max(1, amplePositions/float64(max(positions, 1))))
}

// weigh turns the candidates' margins into evidence. One that could not be compared keeps the
// evidence of its code. novelty is 0 for a frame that repeats the last, and up to 1.
func (l *lookEvidence) weigh(byCode []float32, novelty float64, positions int) {
	n, share := len(l.contrast), novelty/l.width // A camera may take as many frames as the map has to pass a place.
	l.evidence, l.counted, l.neutral = resized(l.evidence, n), resized(l.counted, n), neutralMargin*noise(positions)
	kept, step := float32(math.Pow(countedKept, share)), sampleStep(l.reach())
	for p := range l.evidence {
		l.evidence[p], l.counted[p] = float32(share*unexamined), kept*l.counted[p]
	}
	for i, c := range l.candidates {
		best := l.best(l.candidates[i:i+1], func(int) bool { return true })
		gain := share * max(best.logLikelihood, leastEvidence)
		if e := best.logLikelihood; e > 0 {
			gain = l.count(best.place, min(e, mostEvidence+slowRise*(e-mostEvidence)))
		}
		for j, at := range c.places {
			for p := max(0, at-step/2); p < min(len(byCode), at-step/2+step); p++ { // the places that it stands for
				if l.evidence[p] = byCode[p]; !math.IsNaN(c.margins[j]) {
					l.evidence[p] = float32(gain - novelty*perMarginNearby*min(max(best.margin-c.margins[j], 0), 2))
				}
			}
		}
	}
}

// count records evidence for a place, and returns the part of it that is new.
func (l *lookEvidence) count(place int, evidence float64) (gain float64) {
	gain = max(0, evidence-float64(l.counted[place]))
	fade := countedWidths * l.width
	for p := max(0, place-int(fade)); p < min(len(l.counted), place+int(fade)+1); p++ {
		l.counted[p] = max(l.counted[p], float32(evidence*(1-math.Abs(float64(p-place))/fade)))
	}
	return gain
}

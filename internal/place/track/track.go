// Package track says where along a stored route a camera is, and how sure that is.
//
// One frame in poor light resembles many places a little. A run of frames
// resembles a run of places only where it was taken. So a Tracker is a Bayes
// filter over place and speed, with one more state for being off the map.
//
// Its evidence is a place's margin: how much better a second look confirms it than the
// most similar wrong places that were stored in the same light. Where there is no second
// look, it is the contrast of the place's code, in standard deviations of the frame's
// similarities. Both are relative, so no constant depends on a model's or a site's usual scores.
package track

import (
	"math"

	"github.com/kenyon/kenyon/internal/place/rank"
)

const (
	// A Tracker of n frames expects to be carried elsewhere once in n^jumpExponent.
	jumpExponent = 3.5
	// It expects to come onto the map this share as often as that.
	// With a second look it expects that less often, since the two halves of one corridor can
	// confirm each other for many frames.
	arrivalShare, arrivalShareWithLook = 0.2, 0.05
	// The belief in being on the map before the first frame. It is low without a second
	// look, because many unmapped views resemble some place's code by a few deviations.
	startsOnMap, startsOnMapWithLook = 0.04, 0.2
	// With a second look, this much more belief leaves the route at a cut, and after a frame that did not
	// confirm the place. So a camera that has been carried is not picked up again on the old track by chance.
	carriedAtCut, carriedWhenLost = 0.05, 0.02
	// Of that belief, this share counts as a jump, which may end at any place of the map.
	carriedOntoMap = 0.1
	// Belief that lies just outside the best place's reach counts this much against it.
	// Belief far away does not, since a map may hold the same place many times.
	nearbyPenalty, nearbyReaches = 0.1, 4
	// A place that was passed within this many widths is still in sight.
	recentWidths = 4
	// Without a second look, this many of each frame's likeliest places get a hypothesis.
	newHypotheses = 256
	// So many hypotheses are kept without a second look, and with one, which starts far fewer.
	wideBeam, narrowBeam = 512, 64
)

// tiny keeps a divisor, or the argument of a logarithm, above 0.
const tiny = 1e-300

// Observation is what a Tracker is told of one frame.
type Observation struct {
	// Similarity is to every place, in the order of the route. Places may be
	// appended between frames.
	Similarity []float64
	// Repeats, if not nil, says which places are nearly the same picture as the one before.
	Repeats []bool
	// Recent is how many of the last places may not be the answer. Own is how many
	// this walk has added. More of those are recent where the view changes slowly.
	Recent, Own int
	// Passed is how many views have gone by since the last place without being stored.
	Passed int
	// Blank says that the view has nothing in it, so only time passes.
	Blank bool
	// Odometry is nil if there is none.
	Odometry *Odometry
	// Look is nil if the frame gets no second look. A Tracker of one frame does not use it.
	Look *SecondLook
}

// Odometry is a measured movement since the frame before.
type Odometry struct {
	Metres float64
	// Places returns how many places lie within so many metres on from a place, or
	// back if negative. It is nil, or returns NaN, where the map does not say.
	Places func(from int, metres float64) float64
}

// Tracker follows one walk. It is causal: no answer depends on a later frame. It
// is not safe for concurrent use.
type Tracker struct {
	frames  int
	seen    int     // frames that were not blank
	novelty float64 // the sum of their novelty
	runs    runs    // For the fields that follow, a place is a run of stored frames.
	codes   codeEvidence
	looks   lookEvidence
	looked  bool // the last frame that was not blank was compared with some place
	belief  belief

	cuts  cutFinder
	check trackCheck
	slip  slipCheck
	lost  float64 // the chance that the filter was off track at the last frame, or 0 if that frame was not checked
}

// New returns a tracker that weighs about the last frames together, at least 1.
func New(frames int) *Tracker {
	if frames < 1 {
		panic("track: frames out of range")
	}
	return &Tracker{frames: frames, belief: belief{elsewhere: 1}}
}

// Next returns a score for each place that is not recent, and the confidence,
// from 0 to 1, that the camera is at the best of them. With one frame the scores
// are the similarities. With more, the best score is the mean contrast on the way
// there, in standard deviations, and the others fall short as they are less likely.
func (t *Tracker) Next(f Observation) (scores []float64, confidence float64) {
	eligible := max(0, len(f.Similarity)-f.Recent)
	if t.frames == 1 {
		scores = f.Similarity[:eligible]
		if eligible > 0 && !f.Blank {
			confidence = codeConfidence(f.Similarity, rank.Best(scores, 1)[0])
		}
		return scores, confidence
	}
	similarity := t.runs.gather(f.Similarity, f.Repeats)
	firstOwn := t.runs.of(max(0, len(f.Similarity)-f.Own))
	cut := t.cuts.earlier(firstOwn)
	t.codes.update(similarity, cut, f.Blank)
	if t.novelty += t.codes.novelty; !f.Blank {
		t.cuts.next(f.Look, t.codes.continuity, len(similarity))
		if t.seen++; f.Look != nil {
			t.looks.measureContrast(similarity, cut)
		}
	}
	eligible = min(t.runs.of(eligible), max(t.runs.len()+f.Passed-int(recentWidths*t.meter().width), firstOwn))
	if eligible == 0 {
		t.belief = belief{elsewhere: 1}
		t.codes.adapt(0, 0)
		return nil, 0
	}
	scores, best := t.scores(t.filter(f, eligible, firstOwn))
	near := t.belief.around(best, t.meter().reach())
	t.codes.adapt(best, near)
	firstView := t.novelty < 1.5 // however long the camera has stood there
	switch confidence = t.believed(best, near); {
	case f.Blank:
		confidence = 0
	case t.looked && !t.looks.isBare(best):
		var confirmed int
		confirmed, confidence = t.checked(f, best, confidence, firstView)
		// The answer is the place that was confirmed. Its neighbour may begin another walk.
		scores[best], scores[confirmed] = scores[confirmed], scores[best]
	case firstView:
		confidence = max(confidence, codeConfidence(similarity, best))
	}
	return t.runs.scatter(scores, f.Similarity), confidence
}

// meter returns the width that goes with the evidence in use.
func (t *Tracker) meter() *widthMeter {
	if t.looked {
		return &t.looks.widthMeter
	}
	return &t.codes.widthMeter
}

// jump returns the chance of being carried elsewhere between two different views.
func (t *Tracker) jump() float64 { return math.Pow(float64(t.frames), -jumpExponent) }

// filter carries the belief on by one frame, and returns the frame's evidence for each eligible place.
func (t *Tracker) filter(f Observation, eligible, firstOwn int) []float32 {
	b, leaves := &t.belief, t.jump()*t.codes.novelty
	carried := 0.0
	if f.Look != nil && !f.Blank {
		carried, t.lost = carriedAtCut*t.cuts.abruptness+carriedWhenLost*t.lost*t.codes.novelty, 0
	}
	b.move(eligible, min(1, leaves+carried), t.codes.repeat, t.runs.measure(f.Odometry))
	if !f.Blank {
		if t.looked = f.Look != nil; t.looked {
			look := t.runs.lookAt(f.Look, f.Similarity, 0)
			t.looks.choose(look, t.runs.means, b, eligible, firstOwn)
			var medianRival float64
			t.looked, medianRival = examine(t.looks.candidates, look)
			t.cuts.rivals += recentRate * (medianRival - t.cuts.rivals)
		}
	}
	evidence, arrives, start, beam := t.codes.evidence[:eligible], arrivalShare*leaves, startsOnMap, wideBeam
	var likeliest []int
	if t.looked && !f.Blank {
		t.looks.weigh(evidence, t.codes.novelty, f.Look.Positions)
		evidence, likeliest = t.looks.evidence[:eligible], t.looks.examined()
		arrives, start, beam = arrivalShareWithLook*leaves, startsOnMapWithLook, narrowBeam
	} else {
		likeliest = rank.Best(evidence, newHypotheses)
	}
	if t.seen == 1 && !f.Blank {
		arrives = start
	}
	b.arrive(likeliest, arrives, leaves+carriedOntoMap*carried)
	b.weigh(evidence, t.codes.contrast, 1/float64(max(1, min(t.seen, t.frames))), beam)
	return evidence
}

// believed returns the filter's own confidence in its best place, given the belief near there.
func (t *Tracker) believed(best int, near float64) float64 {
	nearby := t.belief.around(best, nearbyReaches*t.meter().reach()) - near
	return near / (near + t.belief.elsewhere + nearbyPenalty*nearby + tiny)
}

// checked returns the best confirmed place at or beside the filter's best one, and the confidence
// that is left of the filter's own once this frame has been asked.
func (t *Tracker) checked(f Observation, best int, belief float64, firstView bool) (place int, confidence float64) {
	here, elsewhere := t.looks.findingsAround(best)
	onTrack := t.check.next(here, elsewhere, belief, t.cuts.doubt)
	confidence, t.lost = belief*onTrack, 1-onTrack
	alone := marginConfidence(here.margin, f.Look.Positions)
	switch slipped := t.slip.next(here.place, t.looks.reach()); {
	case firstView:
		confidence = max(confidence, alone)
	case slipped && f.Odometry == nil:
		confidence *= alone
	}
	return here.place, confidence
}

// scores returns the score of each place that has evidence, and the best of them. The places
// without a hypothesis are ranked by their evidence, as if the camera had just arrived there.
func (t *Tracker) scores(evidence []float32) (scores []float64, best int) {
	const neighbourShare = 0.7 // Belief spread over adjacent places points to their middle.
	places := len(evidence)
	scores = make([]float64, places)
	floor := math.Log(arrivalShare*t.jump()/float64(places)) - t.belief.logLikelihood
	for place := range scores {
		scores[place] = floor + float64(evidence[place]) + 1e-3*float64(t.codes.contrast[place])
	}
	b := &t.belief
	for _, h := range b.beam {
		mass := h.mass + neighbourShare*(b.at(h.place-1).mass+b.at(h.place+1).mass)
		scores[h.place] = max(scores[h.place], math.Log(mass+tiny))
	}
	best = rank.Best(scores, 1)[0]
	highest, mean, scale := scores[best], b.at(best).contrast, 1/(slope*float64(t.frames))
	for place, score := range scores {
		scores[place] = mean + (score-highest)*scale
	}
	return scores, best
}

// Expected returns the places where the next frame is likely to be. In a map so
// large that most similarities are estimates, theirs should be exact.
func (t *Tracker) Expected() (places []int) {
	const likely, reach = 0.01, 8
	for _, h := range t.belief.beam {
		if h.mass > likely*(1-t.belief.elsewhere) {
			places = append(places, t.runs.starts[max(0, h.place-reach):min(h.place+reach+1, t.runs.len())]...)
		}
	}
	return places
}

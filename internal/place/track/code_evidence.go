package track

import (
	"math"
	"slices"
)

const (
	// Some places resemble whatever is seen just now. Each gives up this share of
	// its recent contrast, a mean that takes in a third of each new frame.
	adaptationShare, adaptationRate = 0.9, 1.0 / 3
	// The place that the camera is believed to be at is spared this much of that,
	// or a robot that stood still would cease to see it.
	spared = 0.55
	// A stretch that all looks alike says little. Each place gives up this share of
	// the contrast of its higher flank, which reaches so many widths.
	inhibition, flankWidths = 0.7, 32

	// What is left, x, makes being at a place exp(slope·(x − neutral)) times as
	// likely as being off the map. Beyond least and most that rises but slowly, so
	// that no one frame, such as of a passer-by, decides.
	slope, neutral     = 1.4, 0.9
	least, most, slack = -4.0, 7.0, 0.1
	// A closeness above this is all but the stored picture, which does decide.
	sameCloseness, perSameCloseness = 1.6, 4

	// With ρ the correlation of two frames' contrasts, ρ^noveltyExponent of the second's
	// evidence has been counted already, and ρ^stillExponent is the chance of no movement.
	noveltyExponent, stillExponent = 30, 200
)

// codeEvidence turns each frame's similarities into evidence for each place.
type codeEvidence struct {
	contrast   []float32 // standard deviations above the mean
	evidence   []float32 // log likelihood against being off the map, times the novelty
	novelty    float64   // 0 for a frame that repeats the last, and up to 1
	repeat     float64   // the chance that the camera has not moved
	continuity float64   // the correlation of the last two frames' contrasts, of those that were not blank
	widthMeter

	previous   []float32 // the contrasts of the frame before
	adaptation []float32 // each place's recent mean contrast
	sums       []float64
	adaptedTo  float64 // the novelty that adaptation has seen
}

// resized returns s with length n, keeping what it holds.
func resized[T any](s []T, n int) []T { return slices.Grow(s, max(0, n-len(s)))[:n] }

// update takes the next frame's similarities. The places before cut are measured against each
// other alone. A blank frame is no evidence for any place.
func (v *codeEvidence) update(similarity []float64, cut int, blank bool) {
	n := len(similarity)
	v.evidence, v.adaptation = resized(v.evidence, n), resized(v.adaptation, n)
	v.novelty, v.repeat, v.width = 0, 0, max(v.width, 1)
	if blank || n == 0 {
		v.contrast = resized(v.contrast, n)
		clear(v.evidence)
		return
	}
	v.previous, v.contrast = v.contrast, resized(v.previous, n)
	mean, spread := v.standardise(similarity)
	v.measureWidth(v.contrast)
	v.weigh(similarity, mean, spread)
	if cut > 0 && cut < n {
		mean, spread = v.standardise(similarity[:cut])
		v.weigh(similarity[:cut], mean, spread)
	}
	rho := correlation(v.previous, v.contrast)
	v.continuity, v.novelty, v.repeat = rho, 1-math.Pow(rho, noveltyExponent), math.Pow(rho, stillExponent)
	for p := range v.evidence {
		v.evidence[p] *= float32(v.novelty)
	}
}

// standardise sets the contrasts of the first places, given their similarities.
func (v *codeEvidence) standardise(similarity []float64) (mean, spread float64) {
	const leastSpread = 0.005
	var sum, squares float64
	for _, s := range similarity {
		sum, squares = sum+s, squares+s*s
	}
	n := float64(len(similarity))
	mean, spread = sum/n, max(leastSpread, deviation(n, sum, squares))
	for p, s := range similarity {
		v.contrast[p] = float32((s - mean) / spread)
	}
	return mean, spread
}

// weigh turns the contrasts of the first places into evidence, as if the frame were wholly new.
func (v *codeEvidence) weigh(similarity []float64, mean, spread float64) {
	const few, defaultSpread = 6, 0.15 // as in codeConfidence
	n := len(similarity)
	v.sharpen(n)
	var middle float64
	for _, x := range v.evidence[:n] {
		middle += float64(x)
	}
	middle /= float64(n)
	trust := math.Pow(spread/defaultSpread, 1/(1+float64(n)*float64(n)/(few*few)))
	same := 1 - (1-mean)*math.Exp(-sameCloseness)
	for p, x := range v.evidence[:n] {
		e := slope * ((float64(x)-middle)*trust - neutral)
		if e < least {
			e = least + slack*(e-least)
		} else if e > most {
			e = most + slack*(e-most)
		}
		if similarity[p] > same {
			e += perSameCloseness * max(0, closeness(similarity[p], mean)-sameCloseness)
		}
		v.evidence[p] = float32(e)
	}
}

// correlation is that of two frames' contrasts, over the places in both, or 0 if negative.
func correlation(a, b []float32) float64 {
	var ab, aa, bb float64
	for p := range min(len(a), len(b)) {
		x, y := float64(a[p]), float64(b[p])
		ab, aa, bb = ab+x*y, aa+x*x, bb+y*y
	}
	if ab <= 0 {
		return 0
	}
	return min(1, ab/math.Sqrt(aa*bb))
}

// sharpen sets the evidence of the first n places to the contrast, less its adaptation and its flank.
func (v *codeEvidence) sharpen(n int) {
	v.sums = resized(v.sums, n+1)
	for p, z := range v.contrast[:n] {
		v.evidence[p] = z - adaptationShare*v.adaptation[p]
		v.sums[p+1] = v.sums[p] + float64(v.evidence[p])
	}
	mean := func(from, to int) float64 { // shrunk towards 0 where the route ends
		from, to = min(max(from, 0), n), min(max(to, 0), n)
		return (v.sums[to] - v.sums[from]) / float64(to-from+1)
	}
	inner, outer := int(v.width+0.5), int(v.width*flankWidths+1.5)
	for p := range n {
		v.evidence[p] -= float32(inhibition * max(mean(p-outer, p-inner), mean(p+inner+1, p+outer+1)))
	}
}

// adapt adds the frame's contrasts to their recent means, given the best place and the
// belief that the frame was taken there.
func (v *codeEvidence) adapt(place int, belief float64) {
	v.adaptedTo += v.novelty
	rate, reach := float32(v.novelty*max(adaptationRate, 1/(v.adaptedTo+1))), int(v.reach()+0.5)
	for p, z := range v.contrast {
		if p >= place-reach && p <= place+reach {
			z *= float32(1 - spared*belief)
		}
		v.adaptation[p] += rate * (z - v.adaptation[p])
	}
}

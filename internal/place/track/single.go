package track

import "math"

// ConfirmedConfidence returns the confidence that one frame was taken at a place, by the
// margin of a second look. It goes by the similarities if the place cannot be compared.
func ConfirmedConfidence(f Observation, place int) float64 {
	// Only the stretch around the place matters, so a large map costs no more than a small one.
	const stretch = 512
	first, end := max(0, place-stretch), min(len(f.Similarity), place+stretch)
	var r runs
	var l lookEvidence
	l.measureContrast(r.gather(f.Similarity[first:end], f.Repeats[min(first, len(f.Repeats)):]), 0)
	run, look := r.of(place-first), r.lookAt(f.Look, f.Similarity, first)
	l.measureOverlap(look, run)
	c := []candidate{l.newCandidate(run, r.means, r.len(), r.of(max(0, len(f.Similarity)-f.Own-first)))}
	c[0].places = []int{run}
	if compared, _ := examine(c, look); !compared {
		return codeConfidence(f.Similarity, place)
	}
	return marginConfidence(c[0].margins[0], f.Look.Positions)
}

// marginConfidence returns the confidence that one frame, which shows so many positions, was
// taken at the place that it confirms best. That place was picked from many, so it needs a wide margin.
func marginConfidence(margin float64, positions int) float64 {
	const evenOdds = 0.72
	return logistic(perMargin * (margin - evenOdds - neutralMargin*(noise(positions)-1)))
}

func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

// codeConfidence returns the confidence that one frame was taken at a place, by its code. Its log odds
// rise with the place's contrast against the others, and with its closeness to a
// cosine of 1, which is all that a map of a few places can offer.
func codeConfidence(similarity []float64, place int) float64 {
	const (
		bias, perCloseness = -5.2, 4
		own                = 3    // places on either side that are much the same one
		sample             = 4096 // others that are enough
		// The spread of about few others says as much as defaultSpread does.
		few, defaultSpread, leastSpread = 10, 0.2, 0.01
	)
	var n, sum, squares float64
	for p := 0; p < len(similarity); p += 1 + len(similarity)/sample {
		if s := similarity[p]; p < place-own || p > place+own {
			n, sum, squares = n+1, sum+s, squares+s*s
		}
	}
	mean := sum / (n + 0.5)
	spread := max(leastSpread, deviation(n, sum, squares))
	spread *= math.Pow(defaultSpread/spread, 1/(1+n*n/(few*few)))
	s := similarity[place]
	return logistic(bias + (s-mean)/spread + perCloseness*closeness(s, mean))
}

// closeness is 0 for a cosine at the mean, and rises by 1 whenever what it lacks
// of 1 shrinks by a factor of e, up to a hundredfold.
func closeness(cosine, mean float64) float64 {
	return -math.Log(max(0.01, (1-cosine)/max(1-mean, 0.01)))
}

// deviation returns the standard deviation of n values, from their sum and the sum of their squares.
func deviation(n, sum, squares float64) float64 {
	n = max(n, 1)
	return math.Sqrt(max(0, squares/n-sum*sum/(n*n)))
}

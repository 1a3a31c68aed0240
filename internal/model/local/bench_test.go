package local

import (
	"math/rand/v2"
	"testing"
)

// BenchmarkScore compares a view of ranger's size with a shortlist of others.
func BenchmarkScore(b *testing.B) {
	var m Matcher
	m.SetQuery(randomCode(0, 18, 24, false), nil)
	shortlist := make([]*Code, Shortlist)
	for i := range shortlist {
		shortlist[i] = randomCode(rand.Uint64(), 18, 24, false)
	}
	for i := 0; b.Loop(); i++ {
		m.Score(shortlist[i%Shortlist])
	}
}

package rank

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestRankingsAreTheHeadOfAStableSort(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		scores, top := make([]float64, random.IntN(100)), 1+random.IntN(30)
		want := make([]int, len(scores))
		for i := range scores {
			scores[i], want[i] = float64(random.IntN(20)), i
		}
		slices.SortStableFunc(want, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
		want = want[:min(top, len(want))]
		piecewise := NewRanking[float64](top)
		for piece := range slices.Chunk(scores, 7) {
			piecewise.Take(piece)
		}
		if whole := Best(scores, top); !slices.Equal(whole, want) || !slices.Equal(piecewise.Best(), want) {
			t.Fatalf("the best %d of %v are %v at once and %v in pieces, not %v", top, scores, whole, piecewise.Best(), want)
		}
	}
}

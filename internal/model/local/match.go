package local

import (
	"errors"
	"slices"

	"github.com/kenyon/kenyon/internal/nn/kernel"
)

// Match is what comparing a query's local code with a reference's finds.
type Match struct {
	// Score is how well the reference is confirmed, from 0 to 1 for the query itself.
	Score float64 `json:"score"`
	// Pairs counts the positions that chose each other and moved as some neighbour did.
	Pairs int `json:"pairs"`
	// ShiftX and ShiftY are how much further right and down the scene lies in the query than
	// in the reference, as shares of the view's width and height. In a panorama ShiftX is from
	// −0.5 to 0.5 of a full turn.
	ShiftX float64 `json:"shift_x"`
	ShiftY float64 `json:"shift_y"`
	// SpreadX and SpreadY are the pairs' standard deviations about the shift, in the same units.
	SpreadX float64 `json:"spread_x"`
	SpreadY float64 `json:"spread_y"`
}

// Pair is a position of the query and one of the reference that are each other's nearest.
type Pair struct {
	// Query and Reference count positions row by row.
	Query, Reference int
	// Weight is the pair's part of the score.
	Weight float64
}

// ErrIncomparable is the error for two codes that are not Comparable.
var ErrIncomparable = errors.New("the local codes are of different models, fits or sizes, or one is missing")

// Compare takes a second look at one reference, with c as the query. A Matcher is
// quicker for several.
func (c *Code) Compare(reference *Code) (Match, error) {
	if !c.Comparable(reference) {
		return Match{}, ErrIncomparable
	}
	var m Matcher
	m.SetQuery(c, nil)
	return m.Compare(reference), nil
}

// leastEvidence is the share of a whole view's evidence that a score is measured against
// when the query has less, so that a few positions in a dark frame confirm little.
const leastEvidence = 0.25

// Matcher compares one query with many references. The zero value is ready for SetQuery.
// It allocates nothing once it has seen codes of a size, and is not safe for concurrent use.
type Matcher struct {
	query   *Code
	asked   []int32   // the query's positions that count
	weights []float32 // of those
	scale   float64   // from a sum of pairs to a score
	search  kernel.Nearest
	moves   moves

	// These are of the last reference.
	strings          []kernel.BitString // its positions that are not blank
	offered          []int32            // where those lie
	nearest          []int32            // for each of asked, a position
	chosen           []int32
	distances, least []byte
	pairs            []Pair
	votes            []float64
}

// SetQuery sets the code that the following references are compared with. The weights,
// unless nil, say from 0 to 1 how much each of its positions counts, and one of weight 0
// is left out as if it were blank. It panics if the code fails Check, or if there is not
// a weight for each position.
func (m *Matcher) SetQuery(query *Code, weights []float32) {
	if query.Check() != nil || weights != nil && len(weights) != len(query.Positions) {
		panic("local: the query is not a code, or the weights are not one for each position")
	}
	m.query, m.asked, m.weights, m.strings, m.pairs = query, m.asked[:0], m.weights[:0], m.strings[:0], m.pairs[:0]
	for i, bits := range query.Positions {
		weight := float32(1)
		if weights != nil {
			weight = min(weights[i], 1)
		}
		if weight > 0 && !query.Blank(i) {
			m.asked, m.weights, m.strings = append(m.asked, int32(i)), append(m.weights, weight), append(m.strings, bits)
		}
	}
	if len(m.asked) == 0 {
		return
	}
	m.search.SetQueries(m.strings)
	m.nearest, m.distances = resized(m.nearest, len(m.asked)), resized(m.distances, len(m.asked))
	m.chosen = resized(m.chosen, len(m.asked))
	m.moves.reset(query)
	m.moves.setAll(m.asked, m.asked)
	var own float64
	for i, at := range m.asked {
		own += float64(m.weights[i] * float32(m.moves.support(at)))
	}
	m.scale = 1 / (Bits / 2 * max(own, leastEvidence*float64(m.moves.mostSupport), 1))
}

// Score is Compare for Match.Score alone, which is quicker.
func (m *Matcher) Score(reference *Code) float64 {
	m.pairs = m.pairs[:0]
	if !m.query.Comparable(reference) || len(m.asked) == 0 {
		return 0
	}
	strings := m.offer(reference)
	if len(strings) == 0 {
		return 0
	}
	m.least = resized(m.least, len(strings))
	m.search.Find(m.nearest, m.distances, m.least, strings)
	if len(strings) < len(reference.Positions) {
		m.restoreBlanks(len(reference.Positions))
	}
	m.moves.setAll(m.asked, m.nearest)
	mutual := m.mutual()
	pairs, count, score := resized(m.pairs, len(mutual)), 0, 0.0
	for _, i := range mutual {
		// A pair of no worth adds 0 and is overwritten. A branch for it would be wrong nearly half the time.
		worth := m.moves.support(m.asked[i]) * max(Bits/2-int(m.distances[i]), 0)
		// The conversions keep a compiler from fusing operations, which rounds differently.
		weight := float64(float64(m.weights[i]*float32(worth)) * m.scale)
		pairs[count], score = Pair{int(m.asked[i]), int(m.nearest[i]), weight}, score+weight
		count += min(worth, 1)
	}
	m.pairs = pairs[:count]
	return min(score, 1)
}

// mutual returns the indices in asked of the positions that are their nearest's nearest.
func (m *Matcher) mutual() []int32 {
	chosen, count, distances, least := m.chosen, 0, m.distances[:len(m.nearest)], m.least
	for i, j := range m.nearest {
		// The sign counts it without a branch.
		chosen[count] = int32(i)
		count += int(uint32(int32(distances[i]-least[j])-1) >> 31)
	}
	return chosen[:count]
}

// offer returns the reference's positions that are not blank. If any is, offered says where those lie.
func (m *Matcher) offer(reference *Code) []kernel.BitString {
	n, kept := len(reference.Positions), 0
	for kept < n && !reference.Blank(kept) {
		kept++
	}
	if kept == n {
		return reference.Positions
	}
	strings, offered, kept := resized(m.strings, n), resized(m.offered, n), 0
	for j := range reference.Positions {
		if !reference.Blank(j) {
			strings[kept], offered[kept] = reference.Positions[j], int32(j)
			kept++
		}
	}
	m.strings, m.offered = strings[:kept], offered[:kept]
	return m.strings
}

// restoreBlanks makes nearest and least count all of the reference's positions, and not only the offered ones.
func (m *Matcher) restoreBlanks(positions int) {
	for i, j := range m.nearest {
		m.nearest[i] = m.offered[j]
	}
	m.least = append(m.least, make([]byte, positions-len(m.least))...)
	for j, at := range slices.Backward(m.offered) {
		m.least[at] = m.least[j]
	}
}

// Compare finds each position's nearest in the reference, and keeps the pairs that choose
// each other. A pair counts for more the more alike its bits are, and the more of its
// neighbours moved as it did. A reference that is not Comparable gives the zero Match.
func (m *Matcher) Compare(reference *Code) Match {
	match := Match{Score: m.Score(reference), Pairs: len(m.pairs)}
	if match.Pairs > 0 {
		match.ShiftX, match.SpreadX = m.shift(reference, axis{reference.Columns, 1, reference.Wrap})
		match.ShiftY, match.SpreadY = m.shift(reference, axis{reference.Rows, reference.Columns, false})
	}
	return match
}

// Pairs returns those of the last Score or Compare. They last until the next call.
func (m *Matcher) Pairs() []Pair { return m.pairs }

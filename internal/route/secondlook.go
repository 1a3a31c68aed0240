package route

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/kenyon/kenyon/internal/model/circuit"
	"github.com/kenyon/kenyon/internal/model/local"
)

// localReader makes the local code of an ordinary camera's image. It is not safe for concurrent use.
type localReader struct {
	design *Design
	encode LocalCoder
	halved []float32
}

// newLocalReader returns a reader that runs a model's whole trunk with some lesions, or nil if the
// design has no second look.
func newLocalReader(d *Design, m Model, lesions []circuit.Lesion) (*localReader, error) {
	if !d.SecondLook {
		return nil, nil
	}
	encode, err := m.NewLocalCoder(circuit.Setup{Width: d.Width / 2, Height: d.Height, Lesions: lesions})
	return &localReader{design: d, encode: encode}, err
}

// read returns the local code of the retina's planes, or nil from a nil reader. It halves their
// width, which is stretched in order to resolve the heading.
func (r *localReader) read(planes []float32) *local.Code {
	if r == nil {
		return nil
	}
	r.halved = r.halved[:0]
	for row := range slices.Chunk(planes, r.design.Width) {
		for x := 1; x < len(row); x += 2 {
			r.halved = append(r.halved, (row[x-1]+row[x])/2)
		}
	}
	return r.encode(r.halved)
}

// secondLook compares one frame's local code with those of the route's views. The columns compare
// two images as rigid wholes. The local code lets each part move by itself, so it survives a change
// of viewpoint or a night that the columns do not. It is not safe for concurrent use.
type secondLook struct {
	*waypoints
	query   *local.Code // nil if the frame or the route has none
	matcher local.Matcher
	scores  map[viewID]float64 // those that have been needed for this frame
}

// setFrame starts on the next frame, whose local code may be nil.
func (l *secondLook) setFrame(query *local.Code) {
	// A model that stores no projection may have fitted another one than it did for the views.
	if l.query = query; !query.Comparable(l.route.anyLocalCode()) {
		l.query = nil
		return
	}
	l.matcher.SetQuery(query, nil)
	l.scores = map[viewID]float64{}
}

// code returns the local code of a pass's view at a waypoint, which is nil for a blank view.
func (l *secondLook) code(pass, waypoint int) *local.Code {
	return l.route.Passes[pass].Local[l.locate(pass, l.views[waypoint]).index]
}

// score returns how well the frame confirms a pass's view at a waypoint.
func (l *secondLook) score(pass, waypoint int) float64 {
	id := viewID{pass, l.views[waypoint]}
	score, done := l.scores[id]
	if !done {
		score = l.matcher.Score(l.code(pass, waypoint))
		l.scores[id] = score
	}
	return score
}

// support returns, for each heading, by how many standard deviations the frame confirms a pass's
// view at a waypoint better than it confirms the rivals. That is 0 at headings far from the shift
// that the local codes show. It returns nil if there is no local code, or too few rivals.
func (l *secondLook) support(pass, waypoint int) *byHeading {
	const (
		fewestRivals, mostRivals = 3, 24
		// The deviation of a few rivals says little, so it is drawn towards this share of their
		// mean, as if so many more rivals had shown that.
		usualDeviation, usualRivals = 0.25, 4
		within, beyond              = 3, 8 // columns from the shift at which the support is whole, and gone
	)
	if l.query == nil {
		return nil
	}
	var scores []float64
	for _, rival := range l.rivals(waypoint, mostRivals, 2) {
		scores = append(scores, l.score(pass, rival))
	}
	if len(scores) < fewestRivals {
		return nil
	}
	mean, variance := stat.MeanVariance(scores, nil)
	usual, n := usualDeviation*max(mean, 0.01), float64(len(scores)-1)
	match := l.matcher.Compare(l.code(pass, waypoint))
	deviations := float32((match.Score - mean) / math.Sqrt((n*variance+usualRivals*usual*usual)/(n+usualRivals)))
	support := new(byHeading)
	for h := range support {
		apart := math.Abs(float64(signedColumns(h)) - match.ShiftX*Columns)
		support[h] = min(deviations, deviations*ramp(float32(apart), beyond, within))
	}
	return support
}

package route

import (
	"math"
	"slices"

	"github.com/kenyon/kenyon/internal/nn/kernel"
)

// sides are the distances to the left of the route, in strides, that a pilot tells apart.
var sides = [...]float64{-7, -4.8, -3.4, -2.3, -1.5, -0.9, -0.4, 0, 0.4, 0.9, 1.5, 2.3, 3.4, 4.8, 7}

const (
	onRoute     = len(sides) / 2 // the index of side 0
	strideAhead = len(sides)     // an extra index in a poseGrid's evidence: on the route, and a stride further on
)

// sideBelow returns the index of the side at or below a distance, and the share of the way from
// that side to the next at which the distance lies.
func sideBelow(distance float64) (lower int, share float32) {
	for lower < len(sides)-2 && sides[lower+1] <= distance {
		lower++
	}
	return lower, float32(min(max((distance-sides[lower])/(sides[lower+1]-sides[lower]), 0), 1))
}

// A poseGrid has a value for each heading, in columns to the left of the route's, and each side.
type poseGrid [Columns][kernel.Panel]float32

// best returns the highest value at any heading and side.
func (g *poseGrid) best() float32 {
	best := g[0][0]
	for h := range g {
		best = max(best, slices.Max(g[h][:len(sides)]))
	}
	return best
}

// discount weakens the evidence of a comparison with a view whose clarity is below 1. Such a view
// often fails to fit a camera that is on the route, and its few large shapes may well fit one that is
// not. Only a close likeness keeps most of its weight.
func (g *poseGrid) discount(clarity, keptInFavour float32) {
	const keptAgainst, byChance = 0.2, 10 // the share that is kept at no clarity, and the most evidence that is in doubt
	against, inFavour := (1-keptAgainst)*(1-clarity), (1-keptInFavour)*(1-clarity)
	for h := 0; h < len(g) && clarity < 1; h++ {
		for side, v := range g[h] {
			g[h][side] -= min(against*v, 0) + inFavour*min(max(v, 0), byChance)
		}
	}
}

// byHeading has a value for each heading, in columns to the left of a view's.
type byHeading [Columns]float32

// best returns the highest value.
func (v byHeading) best() float32 { return slices.Max(v[:]) }

// peak returns the heading of the highest value, from −Columns/2 up. A parabola through three
// values gives the fraction of a column.
func (v byHeading) peak() float64 {
	h := slices.Index(v[:], v.best())
	before, after := float64(v[(h+Columns-1)%Columns]-v[h]), float64(v[(h+1)%Columns]-v[h])
	return float64(signedColumns(h)) + (before-after)/(2*(before+after)-1e-12)
}

// near returns the highest value within a column of a heading.
func (v byHeading) near(heading float64) float32 {
	h := int(math.Round(heading)) + Columns
	return max(v[(h-1)%Columns], v[h%Columns], v[(h+1)%Columns])
}

// signedColumns converts a heading from the range 0 to Columns into the range ±Columns/2.
func signedColumns(heading int) int { return (heading+Columns/2)%Columns - Columns/2 }

// A sector is a few neighbouring columns of a panorama, which are taken to lie at one distance.
const (
	sectors     = 16
	maxSlide    = 10 // the most columns that parallax moves a sector
	slides      = 2*maxSlide + 1
	maxRowShift = 1 // the most rows that an ordinary camera's frame may lie above or below the view
)

// matcher compares one frame with the templates of views. It is not safe for concurrent use.
type matcher struct {
	design *Design
	frame  []float32 // neurons × columns, with maxRowShift rows of zeros above and below
	table  kernel.Product
	odds   []float32 // one sector's likelihood ratio by shift, with a margin to each side
	slide  [sectors]kernel.Product
	// chanceSquares and chanceCount sum up an ordinary camera's agreements at wrong shifts, over
	// all the templates that the frame has been compared with.
	chanceSquares, chanceCount float32
}

// newMatcher returns a matcher for the images of a design.
func newMatcher(d *Design) *matcher {
	m := &matcher{design: d, frame: kernel.Floats((d.Rows + 2*maxRowShift) * d.Neurons * Columns), odds: make([]float32, Columns+2*maxSlide)}
	m.table = kernel.Product{
		A: kernel.Gathered{Rows: kernel.Steps(Columns, d.inputs()), Terms: kernel.Steps(d.inputs(), 1)},
		C: kernel.Floats(Columns * Columns), Rows: kernel.Steps(Columns, Columns),
	}
	mixed := kernel.Floats(Columns * kernel.Panel)
	for s := range m.slide {
		m.slide[s] = kernel.Product{
			A: kernel.Gathered{Data: m.odds, Rows: kernel.Steps(Columns, 1), Terms: kernel.Steps(slides, 1)},
			C: mixed, Rows: kernel.Steps(Columns, kernel.Panel),
		}
		m.slide[s].B, m.slide[s].Bias = parallax(2 * math.Pi * (0.5 - (float64(s)+0.5)/sectors))
	}
	return m
}

// parallax models how things at an azimuth, in radians, move when the camera steps aside. For a
// camera at each side, it returns the chance that they have slid by each number of columns, and
// the chance that they have changed beyond recognition. What lies ahead and what lies behind slide
// opposite ways, which tells a step aside from a turn.
func parallax(azimuth float64) (slid kernel.Matrix, changed []float32) {
	const distances = 24
	const nearest, furthest = 3.0, 40.0 // strides
	slid, changed = kernel.RowMajor(kernel.Floats(slides*kernel.Panel), kernel.Panel), kernel.Floats(kernel.Panel)
	sin, cos := math.Sincos(azimuth)
	for side := range changed {
		changed[side] = 1
		for i := range 3 * distances {
			forward, left := 0.35*float64(i%3-1), 0.0
			if side == strideAhead {
				forward++
			} else {
				left = sides[side]
			}
			distance := nearest * math.Pow(furthest/nearest, (float64(i/3)+0.5)/distances)
			slide := maxSlide + math.Remainder(azimuth-math.Atan2(distance*sin-left, distance*cos-forward), 2*math.Pi)*Columns/(2*math.Pi)
			if slide < 0 || slide >= slides-1 {
				continue
			}
			// The further the camera has moved for their distance, the less things look as they did.
			chance := 0.55 * math.Exp(-2*math.Hypot(forward, left)/distance) / (3 * distances)
			whole, part := math.Modf(slide)
			slid.Data[slid.Offset(int(whole), side)] += float32(chance * (1 - part))
			slid.Data[slid.Offset(int(whole)+1, side)] += float32(chance * part)
			changed[side] -= float32(chance)
		}
	}
	return slid, changed
}

// setFrame sets the frame that the following calls compare, from its neurons column by column.
func (m *matcher) setFrame(neurons []float32) {
	n := m.design.inputs()
	frame := m.frame[maxRowShift*m.design.Neurons*Columns:]
	for column := range Columns {
		for i, v := range neurons[column*n:][:n] {
			frame[i*Columns+column] = v
		}
	}
	m.chanceSquares, m.chanceCount = 0, 0
}

// columnAgreements returns a Columns × Columns table with the agreement of each of a template's
// columns with each of the frame's, where the frame is read so many rows lower. The table lasts
// until the next call.
func (m *matcher) columnAgreements(template []float32, lower int) []float32 {
	m.table.A.Data, m.table.B = template, kernel.RowMajor(m.frame, Columns).Below((maxRowShift+lower)*m.design.Neurons)
	m.table.Run()
	return m.table.C
}

// sumByTurn adds up some rows of a panorama's table of column agreements, for each turn of the
// frame against the view, and multiplies the sums by scale.
func sumByTurn(table []float32, first, count int, scale float32) (sums byHeading) {
	for column := first; column < first+count; column++ {
		row := table[column*Columns:][:Columns]
		kernel.AddScaled(sums[:Columns-column], row[column:], scale)
		kernel.AddScaled(sums[Columns-column:], row[:column], scale)
	}
	return sums
}

// rigidAgreement returns the frame's agreement with a template at each heading, when the whole
// image shifts as one. An ordinary camera's frame may also shift a little up or down.
func (m *matcher) rigidAgreement(template []float32) (agreement byHeading) {
	if m.design.wraps() {
		return sumByTurn(m.columnAgreements(template, 0), 0, Columns, 1.0/Columns)
	}
	var byRow [2*maxRowShift + 1]byHeading
	for i := range byRow {
		lower := i - maxRowShift
		table := m.columnAgreements(template, lower)
		for h := range agreement {
			shift, sum := signedColumns(h), float32(0)
			for column := max(0, -shift); column < min(Columns, Columns-shift); column++ {
				sum += table[column*Columns+column+shift]
			}
			// Chance agreement grows with the root of the overlap.
			overlap := (Columns - math.Abs(float64(shift))) * (1 - math.Abs(float64(lower))/float64(m.design.Rows))
			if byRow[i][h] = sum / float32(math.Sqrt(overlap*Columns)); i == 0 || byRow[i][h] > agreement[h] {
				agreement[h] = byRow[i][h]
			}
		}
	}
	const peakWidth = 3 // columns to each side
	peak := agreement.peak()
	for h := range agreement {
		for i := 0; i < len(byRow) && math.Abs(float64(signedColumns(h))-peak) > peakWidth; i++ {
			m.chanceSquares, m.chanceCount = m.chanceSquares+byRow[i][h]*byRow[i][h], m.chanceCount+1
		}
	}
	return agreement
}

// chanceDeviation returns the standard deviation of the agreements that an ordinary camera's frame
// reaches by chance. It is high for a frame with a few simple shapes, which fits many views.
func (m *matcher) chanceDeviation() float32 {
	return float32(math.Sqrt(float64(m.chanceSquares/max(m.chanceCount, 1)))) + 1e-6
}

// A comparison is the result of comparing a frame with one view.
type comparison struct {
	evidence  poseGrid  // for each heading and side from the view
	agreement byHeading // as rigidAgreement gives it
}

// compare fills c for the frame and a view's template. In a panorama each sector may slide by
// itself, since its distance is not known. For an ordinary camera the evidence is left at 0, for
// searcher.weighMatch to set.
func (m *matcher) compare(c *comparison, template []float32) {
	if *c = (comparison{}); !m.design.wraps() {
		c.agreement = m.rigidAgreement(template)
		return
	}
	const width = Columns / sectors
	const (
		gain, chance = 20, 0.25 // a sector's odds are exp(gain·(agreement − chance))
		discount     = 0.7      // the power of their mean that they are divided by, since a near plant matches anywhere
		weight       = 0.2      // of the evidence, since sectors and frames are far from independent
	)
	table := m.columnAgreements(template, 0)
	var product poseGrid
	for s := range sectors {
		sector := sumByTurn(table, s*width, width, 1.0/width)
		kernel.AddScaled(c.agreement[:], sector[:], 1.0/sectors)
		var sum float32
		for i := range m.odds {
			if m.odds[i] = fastExp(gain * (min(sector[(i+Columns-maxSlide)%Columns], 1.2) - chance)); i < Columns {
				sum += m.odds[i]
			}
		}
		kernel.Scale(m.odds, fastExp(-discount*fastLog(sum/Columns)))
		m.slide[s].Run()
		mixed := m.slide[s].C
		// Four sectors' odds multiply within single precision.
		for h := range product {
			p, x := &product[h], (*[kernel.Panel]float32)(mixed[h*kernel.Panel:])
			if s%4 == 0 {
				*p = *x
				continue
			}
			for i := range p {
				p[i] *= x[i]
			}
			if s%4 == 3 {
				for i, v := range p {
					c.evidence[h][i] += weight * fastLog(v)
				}
			}
		}
	}
	// So close a likeness of the whole is no chance, and outweighs any expectation. It favours the
	// three middle sides alike, so that the sectors still show a small drift from the route.
	sure := m.design.sureAgreement()
	for h, a := range c.agreement {
		for side := onRoute - 2; side <= onRoute+2 && a > sure; side++ {
			c.evidence[h][side] += 80 * (a - sure) / float32(1+max(math.Abs(sides[side])-sides[onRoute+1], 0)/2)
		}
	}
}

// fastExp returns eˣ to within a few percent, by a parabola between powers of two.
func fastExp(x float32) float32 {
	t := min(max(x*math.Log2E, -120), 120) + 127
	part := t - float32(int32(t))
	return math.Float32frombits(uint32(int32((t - 0.34*part*(1-part)) * (1 << 23))))
}

// fastLog returns the natural logarithm of x, which is above 0, to within about 0.01.
func fastLog(x float32) float32 {
	bits := math.Float32bits(x)
	part := float32(bits&(1<<23-1)) / (1 << 23)
	return (float32(int32(bits>>23)-127) + part + 0.34*part*(1-part)) * math.Ln2
}

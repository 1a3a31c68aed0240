package route

import (
	"cmp"
	"math"
	"slices"

	"github.com/kenyon/kenyon/internal/nn/kernel"
)

// belief is the state of the Bayes filter: the chance of being at each waypoint, to each side of
// it, and facing each way. It holds only the waypoints that are likely, in ascending order. Their
// numbers may run a little beyond the route's ends.
type belief []*hypothesis

// A hypothesis is the part of a belief that lies at one waypoint.
type hypothesis struct {
	waypoint int
	chance   poseGrid
}

// total returns the chance of being at the waypoint, at any side and heading.
func (p *hypothesis) total() (sum float32) {
	for h := range p.chance {
		sum += p.facing(h)
	}
	return sum
}

// facing returns the chance of being at the waypoint with a heading, at any side.
func (p *hypothesis) facing(heading int) (sum float32) {
	for _, c := range p.chance[heading][:len(sides)] {
		sum += c
	}
	return sum
}

// totals returns the chance of being at each waypoint.
func (b belief) totals() map[int]float32 {
	totals := make(map[int]float32, len(b))
	for _, p := range b {
		totals[p.waypoint] = p.total()
	}
	return totals
}

// likeliest returns the hypothesis with the highest total. The belief must not be empty.
func (b belief) likeliest() *hypothesis {
	totals := b.totals()
	return slices.MaxFunc(b, func(p, q *hypothesis) int { return cmp.Compare(totals[p.waypoint], totals[q.waypoint]) })
}

// at returns the hypothesis at a waypoint, and first adds an empty one if there is none.
func (b *belief) at(waypoint int) *hypothesis {
	i, found := slices.BinarySearchFunc(*b, waypoint, func(p *hypothesis, waypoint int) int { return cmp.Compare(p.waypoint, waypoint) })
	if !found {
		*b = slices.Insert(*b, i, &hypothesis{waypoint: waypoint})
	}
	return (*b)[i]
}

// The chances of each heading for a panoramic camera that roughly faces along the route, for one
// that may face anywhere, and for an ordinary camera, whose columns are much narrower.
var (
	facingAlong    = normalTurn(0, 2.5)
	facingAnywhere = normalTurn(0, 100*Columns)
	usualShifts    = normalTurn(0, 6).blended(facingAnywhere, 0.35)
)

// usualSides are the chances of each side, when nothing else is known.
var usualSides = [kernel.Panel]float32{0.005, 0.03, 0.09, 0.09, 0.07, 0.06, 0.08, 0.15, 0.08, 0.06, 0.07, 0.09, 0.09, 0.03, 0.005}

// add adds a chance of being at a waypoint, shared out over the usual sides and some headings.
func (b *belief) add(waypoint int, chance float64, headings *turnChances) {
	p := b.at(waypoint)
	for h, share := range headings {
		kernel.AddScaled(p.chance[h][:], usualSides[:], float32(chance)*share)
	}
}

// clamped returns the belief with whatever lies before first or after last moved onto those waypoints.
func (b belief) clamped(first, last int) (held belief) {
	for _, p := range b {
		to := held.at(min(max(p.waypoint, first), last))
		for h := range p.chance {
			kernel.AddScaled(to.chance[h][:], p.chance[h][:], 1)
		}
	}
	return held
}

// weigh multiplies the belief by a frame's likelihood at each pose, and scales it to a sum of 1. It
// returns the evidence for the belief as a whole: the logarithm of how much likelier the frame was
// under it than off the route.
func (b belief) weigh(matches map[int]*waypointMatch) float64 {
	var most, total float32
	for _, m := range matches {
		most = max(most, m.evidence.best())
	}
	beyond := new(waypointMatch) // where there is no view, a frame says nothing
	for _, p := range b {
		m := cmp.Or(matches[p.waypoint], beyond)
		for h := range p.chance {
			for side := range sides {
				// The floor keeps products clear of subnormal numbers, which are slow.
				p.chance[h][side] *= fastExp(max(m.evidence[h][side]-most, -45))
			}
		}
		total += p.total()
	}
	for _, p := range b {
		for h := range p.chance {
			kernel.Scale(p.chance[h][:], 1/total)
		}
	}
	return float64(most) + math.Log(float64(total))
}

// prune keeps at most the n likeliest hypotheses, and none that is negligible beside the best.
func (b *belief) prune(n int) {
	const negligible = 1e-4
	totals, ranked := b.totals(), slices.Clone(*b)
	slices.SortStableFunc(ranked, func(p, q *hypothesis) int { return cmp.Compare(totals[q.waypoint], totals[p.waypoint]) })
	*b = slices.DeleteFunc(*b, func(p *hypothesis) bool {
		return totals[p.waypoint] < negligible*totals[ranked[0].waypoint] || !slices.Contains(ranked[:min(n, len(ranked))], p)
	})
}

// negligibleChance is a chance of one pose that is too small to carry forward.
const negligibleChance = 1e-7

// turned returns the chances of each pose after a turn on the spot.
func (g *poseGrid) turned(turn turnChances) *poseGrid {
	after := new(poseGrid)
	for h := range g {
		if slices.Max(g[h][:]) < negligibleChance {
			continue
		}
		for shift, weight := range turn {
			if weight > 1e-5 {
				to := &after[(h+shift)%Columns]
				for side, c := range &g[h] {
					to[side] += weight * c
				}
			}
		}
	}
	return after
}

// moved returns the belief of a panoramic camera after it has turned, and then gone straight on.
func (b belief) moved(turn turnChances, advance advanceChances, w *waypoints) belief {
	var moved belief
	for _, p := range b {
		curvature := (w.bendAfter(p.waypoint-1).mean + w.bendAfter(p.waypoint).mean) / 2 * 2 * math.Pi / Columns
		for i, reached := range p.chance.turned(turn).advanced(advance, p.total(), w.departure(p.waypoint), curvature) {
			if reached == nil {
				continue
			}
			strides := i - maxAdvance
			var whole bend
			for waypoint := p.waypoint + min(strides, 0); waypoint < p.waypoint+max(strides, 0); waypoint++ {
				one := w.bendAfter(waypoint)
				whole.mean, whole.variance = whole.mean+math.Copysign(1, float64(strides))*one.mean, whole.variance+one.variance
			}
			moved.at(p.waypoint + strides).addBlurred(reached.turned(normalTurn(-whole.mean, math.Sqrt(max(whole.variance, leastBendVariance)))))
		}
	}
	return moved
}

// advanced returns the chances of each pose after going straight on from those of a grid, whose sum
// is total. Element maxAdvance+n has the poses that lie n waypoints further on, or is nil. The route
// leaves in a direction, in columns, and curves to the left by so many radians a stride. Waypoints
// pass faster on the inside of a curve.
func (g *poseGrid) advanced(advance advanceChances, total float32, direction, curvature float64) (reached [2*maxAdvance + 2]*poseGrid) {
	const rare = 1e-3 // an advance this unlikely is left for the search to find
	for h := range g {
		if slices.Max(g[h][:]) < negligibleChance {
			continue
		}
		sin, cos := math.Sincos(2 * math.Pi * (float64(h) - direction) / Columns)
		for strides, share := range advance {
			if share*total < rare*min(1, 100*total) {
				continue
			}
			for side, c := range g[h][:len(sides)] {
				if c *= share; c < negligibleChance {
					continue
				}
				along := float64(strides) * cos / min(max(1-curvature*sides[side], 0.5), 3)
				ahead, further := math.Modf(maxAdvance + min(max(along, -maxAdvance), maxAdvance))
				lower, up := sideBelow(sides[side] + float64(strides)*sin)
				for i, weight := range [2]float32{1 - float32(further), float32(further)} {
					to := &reached[int(ahead)+i]
					if *to == nil {
						*to = new(poseGrid)
					}
					(*to)[h][lower] += c * weight * (1 - up)
					(*to)[h][lower+1] += c * weight * up
				}
			}
		}
	}
	return reached
}

// addBlurred adds the chances of a grid to the hypothesis. A little of each goes to the
// neighbouring sides, since no step is exactly as planned.
func (p *hypothesis) addBlurred(chances *poseGrid) {
	const leak = 0.02
	for h := range chances {
		to := &p.chance[h]
		for side, c := range chances[h][:len(sides)] {
			to[side] += (1 - 2*leak) * c
			to[max(side-1, 0)] += leak * c
			to[min(side+1, len(sides)-1)] += leak * c
		}
	}
}

// movedAlong returns the belief of an ordinary camera after an advance along the route. Such a
// camera tells neither its side nor the route's bends, so its shift is not predicted. Its best match
// also wanders by a waypoint or so.
func (b belief) movedAlong(advance advanceChances) belief {
	const wander = 0.2
	var chances [maxAdvance + 3]float32
	for strides, share := range advance {
		chances[strides] += wander * share
		chances[strides+1] += (1 - 2*wander) * share
		chances[strides+2] += wander * share
	}
	var moved belief
	for _, p := range b {
		total := p.total()
		for i, share := range chances {
			moved.add(p.waypoint+i-1, float64(total*share), &usualShifts)
		}
	}
	return moved
}

// estimate returns the likeliest waypoint, the likeliest heading there in columns, and how many
// strides the camera is to the left. That is the mean over the likelier side only, since the mean
// of both sides would steer between them, and test neither.
func (b belief) estimate() (waypoint int, heading, aside float64) {
	const near = 3 // waypoints, and columns
	best := b.likeliest()
	var logChances byHeading
	for h := range logChances {
		logChances[h] = fastLog(best.facing(h) + 1e-30)
	}
	heading = logChances.peak()
	var mass, moment [3]float64 // to the right, on the route, and to the left
	for _, p := range b {
		for turn := -near; turn <= near && max(p.waypoint-best.waypoint, best.waypoint-p.waypoint) <= near; turn++ {
			for side, c := range p.chance[(int(math.Round(heading))+turn+Columns)%Columns][:len(sides)] {
				i := 1 + cmp.Compare(side, onRoute)
				mass[i], moment[i] = mass[i]+float64(c), moment[i]+float64(c)*sides[side]
			}
		}
	}
	likelier := 0
	if mass[2] > mass[0] {
		likelier = 2
	}
	// Where the route itself is likely, the sides pull against each other.
	whole := mass[0] + mass[1] + mass[2] + 1e-30
	doubt := min(1, (moment[2]-moment[0])/whole/1.5)
	return best.waypoint, heading, doubt*moment[likelier]/(mass[likelier]+mass[1]+1e-30) + (1-doubt)*(moment[0]+moment[2])/whole
}

// advanceLikelihood returns how likely a frame was after each advance, up to a factor. before is
// the belief's totals after the last frame. predicted and after are those for this frame, before
// and after it was weighed. forward is the cosine of the camera's heading from the route's.
func advanceLikelihood(before belief, predicted, after map[int]float32, forward float64) (likelihood advanceChances) {
	// A waypoint that was not compared fits no better than the worst that was.
	worst := float32(math.MaxFloat32)
	for waypoint, chance := range predicted {
		worst = min(worst, after[waypoint]/(chance+1e-20))
	}
	for _, p := range before {
		total := p.total()
		for strides := range likelihood {
			ratio := worst
			if to := p.waypoint + int(math.Round(float64(strides)*forward)); predicted[to] > 0 {
				ratio = after[to] / (predicted[to] + 1e-20)
			}
			// The constant leaves the speed alone when the camera has been carried elsewhere.
			likelihood[strides] += total * (ratio + 0.05)
		}
	}
	return likelihood
}

// Package graph turns a map's odometry and loops into a planar pose graph, for an
// optimiser to correct. docs/reference/maps.md describes the graph for its users.
package graph

import (
	"cmp"
	"fmt"
	"math"

	"github.com/kenyon/kenyon/internal/format/g2o"
	"github.com/kenyon/kenyon/internal/place"
)

// FirstRevisit is the ID of the first vertex that is a revisit. A place's ID is its index.
const FirstRevisit = 1_000_000_000

// Noise is how far the measurements are trusted, as standard deviations. A value that
// is zero takes a default, which follows the map's usual step from one frame to the next.
type Noise struct {
	// PositionDrift and HeadingDrift are the errors of odometry after one metre, in metres
	// and in degrees. Both grow with the square root of the distance.
	PositionDrift float64 `json:"position_drift,omitempty"`
	HeadingDrift  float64 `json:"heading_drift,omitempty"`
	// LoopError is how many metres a frame lies from the place at which it was recognised.
	LoopError float64 `json:"loop_error,omitempty"`
}

const (
	degree = math.Pi / 180

	// The defaults of Noise: the errors of one usual step, and a loop's error in steps.
	stepError, stepHeadingError, loopSteps = 0.05, 1.0, 1.0
	// turnError is the share of a turn by which odometry is wrong.
	turnError = 0.02
	// unmeasuredHeading is how far a camera may have turned and still recognise a place. It is
	// also how well the direction of travel stands for a yaw.
	unmeasuredHeading = 20 * degree
	// A step of more than jumpSteps usual ones is taken for a reset of the odometry.
	jumpSteps = 10
)

// Node is a waypoint that has a position, as a vertex.
type Node struct {
	g2o.Vertex
	place.Waypoint
	// Stretch numbers the runs of nodes that unbroken odometry joins.
	Stretch int

	odometry g2o.Pose
	hasYaw   bool // in its odometry, whose yaw is otherwise the direction of travel
}

// Graph is a map as an optimiser takes it.
type Graph struct {
	Nodes        []Node // in the order of time
	Steps, Loops []g2o.Edge
	Warnings     []string

	byID map[int]*Node
}

// Node returns the node with an ID, or nil.
func (g *Graph) Node(id int) *Node { return g.byID[id] }

// New builds the graph of a map's waypoints. It has no nodes if none has a pose or odometry.
func New(path []place.Waypoint, noise Noise) (*Graph, error) {
	for _, v := range []float64{noise.PositionDrift, noise.HeadingDrift, noise.LoopError} {
		if !(v == 0 || v >= 1e-9 && v <= 1e9) {
			return nil, fmt.Errorf("a drift or an error is a positive number, not %v", v)
		}
	}
	g, step := &Graph{byID: map[int]*Node{}}, usualStep(path)
	noise.PositionDrift = cmp.Or(noise.PositionDrift, stepError*math.Sqrt(step))
	noise.HeadingDrift = cmp.Or(noise.HeadingDrift, stepHeadingError/math.Sqrt(step))
	noise.LoopError = cmp.Or(noise.LoopError, loopSteps*step)
	g.addNodes(path, step)
	g.addSteps(noise, step)
	g.addLoops(noise)
	g.placeRevisits()
	if parts := g.align(step); parts > 1 {
		g.warn("no loop joins the graph's %d parts, so an optimiser needs a prior on each", parts)
	}
	if len(g.Loops) == 0 {
		g.warn("the graph has no loop: map stores those that it closes, and memory merge --loops finds those between maps")
	}
	return g, nil
}

func (g *Graph) warn(format string, args ...any) {
	g.Warnings = append(g.Warnings, fmt.Sprintf(format, args...))
}

// addSteps joins each node to the one before it in its walk, and numbers the stretches.
func (g *Graph) addSteps(noise Noise, usual float64) {
	for i := 1; i < len(g.Nodes); i++ {
		from, to := &g.Nodes[i-1], &g.Nodes[i]
		if to.Stretch = from.Stretch + 1; from.Walk != to.Walk {
			continue
		}
		e := g2o.Edge{From: from.ID, To: to.ID, Pose: from.odometry.To(to.odometry)}
		if metres := math.Hypot(e.X, e.Y); metres > jumpSteps*usual {
			e.PositionError, e.YawError = metres, math.Pi
		} else {
			root := math.Sqrt(max(metres, usual/100)) // A robot that stands still is not infinitely sure of it.
			e.PositionError, e.YawError = noise.PositionDrift*root, math.Hypot(noise.HeadingDrift*degree*root, turnError*e.Yaw)
			to.Stretch = from.Stretch
		}
		g.Steps = append(g.Steps, e)
	}
}

// addLoops says of each loop that its two frames were taken at one spot. One camera
// cannot tell how far apart they really were.
func (g *Graph) addLoops(noise Noise) {
	for _, to := range g.Nodes {
		if to.Loop == nil || g.Node(to.Loop.Index) == nil {
			continue
		}
		e := g2o.Edge{From: to.Loop.Index, To: to.ID, PositionError: noise.LoopError, YawError: unmeasuredHeading}
		if h := to.Loop.Heading; h != nil {
			if e.Yaw = math.Remainder(h.Degrees*degree, 2*math.Pi); to.hasYaw && g.Node(e.From).hasYaw {
				e.YawError = max(h.Uncertainty, 0.1) * degree
			}
		}
		g.Loops = append(g.Loops, e)
	}
}

// placeRevisits puts each revisit where odometry leads from a place of its stretch, since
// only places are given new poses.
func (g *Graph) placeRevisits() {
	for stretch := range runs(g.Nodes, func(n Node) int { return n.Stretch }) {
		from := stretch[0]
		for i := len(stretch) - 1; i >= 0; i-- {
			if stretch[i].Index >= 0 {
				from = stretch[i]
			}
		}
		for i, n := range stretch {
			if n.Index >= 0 {
				from = n
			} else {
				stretch[i].Pose = from.Then(from.odometry.To(n.odometry))
			}
		}
	}
}

// align gives an optimiser a start from which it converges, although each stretch may have its own
// origin. Where the first loop between two parts of the graph is far from closed, it shifts and turns
// the later part as a whole so that it closes. It returns how many parts no edge joins.
func (g *Graph) align(usual float64) (parts int) {
	const openSteps, openAngle = 5, 30 * degree
	var members [][]*Node // of each part, under its first stretch
	var partOf []int      // by stretch
	for i := range g.Nodes {
		n := &g.Nodes[i]
		if n.Stretch == len(members) {
			members, partOf = append(members, nil), append(partOf, n.Stretch)
			parts++
		}
		members[n.Stretch] = append(members[n.Stretch], n)
	}
	for _, edges := range [][]g2o.Edge{g.Loops, g.Steps} { // A step joins two stretches across a jump.
		for _, e := range edges {
			fixed, moved, seen := g.Node(e.From), g.Node(e.To), e.Pose
			if partOf[fixed.Stretch] > partOf[moved.Stretch] {
				fixed, moved, seen = moved, fixed, seen.To(g2o.Pose{})
			}
			into, from := partOf[fixed.Stretch], partOf[moved.Stretch]
			if into == from {
				continue
			}
			was, goal := moved.Pose, fixed.Then(seen)
			gap := was.To(goal)
			open := math.Hypot(gap.X, gap.Y) > max(openSteps*usual, e.PositionError) || math.Abs(gap.Yaw) > max(openAngle, e.YawError)
			for _, n := range members[from] {
				if partOf[n.Stretch] = into; open {
					n.Pose = goal.Then(was.To(n.Pose))
				}
			}
			members[into], members[from] = append(members[into], members[from]...), nil
			parts--
		}
	}
	return parts
}

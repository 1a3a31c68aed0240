package route

import (
	"fmt"
	"image"
	"math"

	"github.com/kenyon/kenyon/internal/input/pose"
	"github.com/kenyon/kenyon/internal/model/local"
	"github.com/kenyon/kenyon/internal/nn/kernel"
)

// Pilot follows a route, frame by frame. It is not safe for concurrent use.
type Pilot struct {
	design  *Design
	readout *readout
	search  *searcher

	belief   belief // nil before the first frame that is not blank
	rotation rotationEstimator
	speed    speedEstimator
	trust    trust
	astray   float64 // the strides that it has probably gone since it got lost

	// These are of the last frame.
	previous  []float32 // its neurons without the background, or empty if it was blank
	itself    float32   // its agreement with those, which is below 1 if much is masked
	odometry  pose.Pose
	advice    float64 // the turn that it was answered with
	agreement byHeading
}

const (
	maxHypotheses = 7 // that a belief carries from frame to frame
	overrun       = 5 // how many strides a panoramic camera is followed before the start and after the end
	// beyondChance is the evidence of a panorama from which it need not be compared with rivals.
	beyondChance = 30
	// leastReverseFOV is the narrowest panorama that shows enough of the same scene when turned round.
	leastReverseFOV = 270
)

// NewPilot returns a pilot that expects to be at the route's start, but will find its place
// anywhere. With reverse, it expects to be at the end, and leads to the start.
func NewPilot(r *Route, m Model, reverse bool) (*Pilot, error) {
	d := &r.Design
	if err := m.checkDesign(d); err != nil {
		return nil, err
	}
	if reverse && d.FOV < leastReverseFOV {
		return nil, fmt.Errorf("only a panoramic route of %d° or more can be followed in reverse: views of %v° do not show the way back", leastReverseFOV, d.FOV)
	}
	readout, err := newReadout(d, m)
	if err != nil {
		return nil, err
	}
	return &Pilot{design: d, readout: readout, search: newSearcher(newTemplates(r, newKenyonCells(d, m.silencedCells(d)), reverse))}, nil
}

// Reset forgets the frames so far.
func (p *Pilot) Reset() {
	*p = Pilot{design: p.design, readout: p.readout, search: p.search}
	p.search.cursor, p.search.joined = 0, false
}

// Scan returns turns in ascending order, and for each the last frame's agreement with the matched view.
func (p *Pilot) Scan() (turns, familiarity []float64) {
	for shift := Columns/2 - 1; shift >= -Columns/2; shift-- {
		turns = append(turns, float64(-shift)*p.design.span()/Columns)
		familiarity = append(familiarity, float64(p.agreement[(shift+Columns)%Columns]))
	}
	return turns, familiarity
}

// Steer answers a frame. odometry is where the robot reckons that the frame was taken, from any
// origin, or the zero pose. After an error the pilot is as it was.
func (p *Pilot) Steer(frame image.Image, odometry pose.Pose) (Steering, error) {
	if err := checkPose(odometry); err != nil {
		return Steering{}, err
	}
	seen, err := p.readout.read(frame)
	if err != nil {
		return Steering{}, err
	}
	return p.step(seen, odometry), nil
}

// step runs the filter on the response to one frame.
func (p *Pilot) step(frame response, odometry pose.Pose) Steering {
	before, neurons := p.belief, frame.neurons
	if neurons != nil {
		p.search.setFrame(frame)
	}
	sinceLast, novelty := p.compareWithLast(neurons)
	advance := p.predict(sinceLast, novelty, motionBetween(p.odometry, odometry))
	var matches map[int]*waypointMatch
	seen := observation{blank: neurons == nil, novelty: novelty}
	if neurons != nil {
		matches = p.matchCandidates(neurons, before)
		seen.evidence = p.update(matches, before)
	} else {
		p.belief.weigh(nil) // which only keeps its sum at 1
	}
	at := p.locate(matches)
	seen.waypoint = at.waypoint
	if p.design.wraps() && neurons != nil && seen.evidence > 0 && seen.evidence < beyondChance {
		seen.chance = p.search.chanceEvidence(p.search.clamp(at.waypoint))
	}
	s := p.answer(at, p.trust.observe(seen, p.design.standard()), advance.mean())
	if p.astray += advance.mean(); p.trust.lost == 0 {
		p.astray = 0
	}
	p.search.joined = p.search.joined || s.Known && s.Familiarity > float64(p.design.sureAgreement())
	s.Blank, p.advice, p.odometry, p.agreement = neurons == nil, s.Turn, odometry, at.agreement
	if p.belief.prune(maxHypotheses); before == nil && s.Blank {
		p.belief = nil
	}
	return s
}

// compareWithLast compares the frame with the one before, and keeps its neurons for the next. The
// comparison is nil if either is blank or missing. novelty is how much of the frame is new: 0 for
// the same scene, and 1 from about a stride away.
func (p *Pilot) compareWithLast(neurons []float32) (c *comparison, novelty float64) {
	if novelty = 1; len(p.previous) > 0 && neurons != nil {
		c = new(comparison)
		p.search.frame.compare(c, p.previous)
		novelty = float64(ramp(c.agreement.best()/p.itself, 0.75, 0.4))
	}
	if p.previous = append(p.previous[:0], neurons...); neurons != nil {
		p.search.background.remove(p.previous)
		p.itself = max(kernel.Dot(p.previous, neurons)/Columns, 0.1)
	}
	return c, novelty
}

// predict moves the belief by the turn and the advance since the last frame, or starts one. It
// returns the chances of each advance. sinceLast and novelty come from compareWithLast, and reported
// is what the odometry says.
func (p *Pilot) predict(sinceLast *comparison, novelty float64, reported motion) (advance advanceChances) {
	var turn turnChances
	clarity := float32(1)
	if p.design.wraps() {
		expected := p.advice
		if reported.hasDegrees {
			expected = reported.degrees
		}
		if sinceLast != nil && p.belief != nil { // Among leaves, two frames may be alike at any turn.
			clarity = p.search.clarity(p.belief.likeliest().waypoint)
			sinceLast.evidence.discount(clarity, 0.2)
		}
		turn = p.rotation.estimate(expected*Columns/360, sinceLast)
	}
	if p.belief == nil {
		p.startBelief()
		return advance
	}
	switch {
	case reported.hasMetres && p.search.metres != nil:
		p.speed.setOdometry(p.search.stridesIn(reported.metres, p.belief.likeliest().waypoint))
	case reported.hasMetres:
		p.speed.setUnscaledOdometry(reported.metres)
	}
	// Among leaves the scene changes fast however slowly the camera goes. So frames that match
	// nothing, or that differ inside a thicket, do not count against the odometry.
	if !reported.hasMetres || p.trust.recent > ampleEvidence {
		p.speed.drift()
		if sinceLast != nil && (!reported.hasMetres || clarity == 1) {
			p.speed.weighNovelty(novelty)
		}
	}
	if advance = p.speed.advance(); p.design.wraps() {
		p.belief = p.belief.moved(turn, advance, p.search.waypoints).clamped(-overrun, p.search.last()+overrun)
	} else {
		p.belief = p.belief.movedAlong(advance).clamped(0, p.search.last())
	}
	p.belief.prune(maxHypotheses)
	for _, q := range p.belief { // it may have been pushed, or spun round
		p.belief.add(q.waypoint, (1e-5+0.01*p.rotation.doubt)*float64(q.total())+1e-9, &facingAnywhere)
	}
	return advance
}

// startBelief sets the belief for the first frame: probably at the first waypoint.
func (p *Pilot) startBelief() {
	switch {
	case !p.design.wraps():
		p.belief.add(0, 0.1, &usualShifts)
	case p.search.reversed: // The robot may or may not have turned round yet.
		p.belief.add(0, 0.4, &facingAlong)
		p.belief.add(0, 0.3, &facingAnywhere)
	default:
		p.belief.add(0, 0.7, &facingAlong)
		p.belief.add(0, 0.01, &facingAnywhere)
	}
}

// matchCandidates compares the frame with the waypoints of the belief. Unless it surely is at one
// of them, other waypoints that it resembles are added to the belief with a small chance, and are
// compared too. before is the belief after the last frame, or nil.
func (p *Pilot) matchCandidates(neurons []float32, before belief) map[int]*waypointMatch {
	sure := p.design.sureAgreement()
	matches := map[int]*waypointMatch{}
	var best float32 // agreement
	var confirmed bool
	matchBelief := func() {
		for _, q := range p.belief {
			if matches[q.waypoint] == nil && q.waypoint == p.search.clamp(q.waypoint) {
				matches[q.waypoint] = p.search.matchAt(q.waypoint)
				best = max(best, matches[q.waypoint].agreement.best())
				matches[q.waypoint].evidence.discount(p.search.clarity(q.waypoint), 0.5)
			}
		}
		for waypoint, m := range matches {
			if !p.design.wraps() {
				p.search.weighMatch(waypoint, m)
				confirmed = confirmed || m.lift.best() > 0 && m.evidence.best() > 2*ampleEvidence
			}
		}
	}
	matchBelief()
	if before != nil && best < 1.4*sure && p.trust.lost <= briefLoss { // the speed may have changed
		if waypoint, promising := p.search.bestAhead(before.likeliest().waypoint, matches); promising {
			p.addCandidate(waypoint, 1e-3)
			matchBelief()
		}
	}
	if before == nil || best <= sure && !confirmed {
		p.addShortlist(neurons, before == nil)
		matchBelief()
	}
	return matches
}

// addShortlist adds to the belief the waypoints anywhere on the route that most resemble the frame.
// While the pilot is not lost, only a stretch of a long route is searched at each frame.
func (p *Pilot) addShortlist(neurons []float32, first bool) {
	waypoints := len(p.search.views)
	span, kept, chance := 128/len(p.search.offsets), 4, 1e-7+1e-3*p.rotation.doubt*p.rotation.doubt
	if !p.design.wraps() {
		span, chance = min(span, local.Shortlist), 1e-3
	}
	switch {
	case first:
		span, kept, chance = waypoints, 128, 0.2/float64(min(waypoints, 100))
	case p.trust.lost > 0:
		span, kept = waypoints, 4+min(waypoints/256, 28)
		// The further the camera has gone unexplained, the likelier it is somewhere else.
		if p.search.joined {
			chance = max(chance, min(1e-7*math.Pow(4, p.astray), 0.01))
		}
	}
	for _, waypoint := range p.search.shortlist(neurons, span, kept) {
		p.addCandidate(waypoint, chance)
	}
}

// addCandidate adds to the belief a chance of being at a waypoint that it did not predict.
func (p *Pilot) addCandidate(waypoint int, chance float64) {
	headings := facingAnywhere
	switch {
	case !p.design.wraps():
		headings = usualShifts
	case p.trust.lost <= briefLoss:
		headings = facingAlong.blended(facingAnywhere, 0.1)
	}
	p.belief.add(waypoint, chance, &headings)
}

// update weighs the belief by a frame's matches, learns the speed from how far it has moved since
// the belief before, and returns the frame's evidence for the belief.
func (p *Pilot) update(matches map[int]*waypointMatch, before belief) float64 {
	predicted := p.belief.totals()
	evidence := p.belief.weigh(matches)
	if before != nil {
		forward := 1.0
		if p.design.wraps() {
			_, heading, _ := p.belief.estimate()
			forward = math.Cos(2 * math.Pi * heading / Columns)
		}
		p.speed.weighAdvance(advanceLikelihood(before, predicted, p.belief.totals(), forward), float64(ramp(float32(evidence), 0, 4)))
	}
	return evidence
}

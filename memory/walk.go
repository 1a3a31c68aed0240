package memory

import (
	"cmp"
	"fmt"
	"math"
	"sync"

	"github.com/kenyon/kenyon"
	"github.com/kenyon/kenyon/internal/input/pose"
	"github.com/kenyon/kenyon/internal/place/atlas"
	"github.com/kenyon/kenyon/internal/place/rank"
	"github.com/kenyon/kenyon/internal/place/track"
)

// WalkOptions say how places are recalled. The zero value of each is its default.
type WalkOptions struct {
	// Frames is about how many frames are weighed together, from 1 to 1,000. The
	// default is 10, and 1 answers each frame alone.
	Frames int `json:"frames,omitempty"`
	// Confidence is the least that makes a place known, up to 1. The default is
	// 0.9. A lower one finds more places, and more wrong ones.
	Confidence float64 `json:"confidence,omitempty"`
	// Exact compares a frame with every place even in a map of over 65,536, where
	// an index otherwise draws up a shortlist.
	Exact bool `json:"exact,omitempty"`
}

const defaultFrames = 10

// Walk recalls places from the last few frames together, which finds the way
// where single frames are ambiguous. It may stop, turn back, change speed, and be
// carried to any route in the memory. A Walk is not safe for concurrent use, but
// a memory may have many.
type Walk struct {
	memory   *Memory
	options  WalkOptions
	tracker  *track.Tracker
	repeats  []bool       // for each place
	own      int          // how many of the last places a Mapper has added
	odometry Pose         // of the frame before
	poses    map[int]Pose // of the places that it has lately asked about
}

// NewWalk starts a walk that matches the last frames together, from 1 to 1,000
// of them.
func (m *Memory) NewWalk(frames int) (*Walk, error) {
	if err := checkFrames(frames); err != nil {
		return nil, err
	}
	return m.NewWalkWith(WalkOptions{Frames: frames})
}

func checkFrames(frames int) error {
	if frames < 1 || frames > track.MaxFrames {
		return fmt.Errorf("a sequence has 1 to %d frames, not %d", track.MaxFrames, frames)
	}
	return nil
}

// NewWalkWith is [Memory.NewWalk] with options.
func (m *Memory) NewWalkWith(o WalkOptions) (*Walk, error) {
	o.Frames, o.Confidence = cmp.Or(o.Frames, defaultFrames), cmp.Or(o.Confidence, track.Known)
	if err := checkFrames(o.Frames); err != nil {
		return nil, err
	}
	if !(o.Confidence > 0 && o.Confidence <= 1) {
		return nil, fmt.Errorf("a confidence is above 0 and at most 1, not %v", o.Confidence)
	}
	return &Walk{memory: m, options: o, tracker: track.New(o.Frames)}, nil
}

// Recall is [Memory.Recall] for the next frame of the walk. Only the places
// depend on the frames before it.
func (w *Walk) Recall(c kenyon.Code, top int) (Answer, error) {
	return w.RecallFrame(Frame{Code: c}, top)
}

// RecallFrame is [Walk.Recall] with the frame's odometry.
func (w *Walk) RecallFrame(f Frame, top int) (Answer, error) { return w.recall(f, top, math.MaxInt) }

// In a large map, new memory for the cosines would cost as much as finding them.
var cosineBuffers = sync.Pool{New: func() any { return new([]float64) }}

// recall leaves out the places from recent on.
func (w *Walk) recall(f Frame, top, recent int) (Answer, error) {
	m := w.memory
	if top < 1 {
		return Answer{}, fmt.Errorf("top must be at least 1, not %d", top)
	}
	if err := m.admitFrame(f); err != nil {
		return Answer{}, err
	}
	if m.placeCount() > 0 {
		m.learnBlanks()
	}
	m.mutex.RLock()
	defer m.mutex.RUnlock()
	answer := m.associate(f.Code, top)
	buffer := cosineBuffers.Get().(*[]float64)
	defer cosineBuffers.Put(buffer)
	cosines, err := m.places.Cosines(f.Code, atlas.Want{Best: top, Places: w.tracker.Expected(), All: w.options.Exact}, *buffer)
	*buffer = cosines
	if err == nil && w.options.Frames > 1 {
		w.repeats, err = m.places.Repeats(w.repeats)
	}
	if err != nil {
		return Answer{}, explain(err)
	}
	scores, confidence := w.tracker.Next(track.Frame{
		Similarity: cosines, Repeats: w.repeats, Recent: max(0, len(cosines)-recent), Own: w.own,
		Blank: m.blank(f.Code), Odometry: w.moved(f.Odometry),
	})
	answer.Known, answer.Confidence = confidence >= w.options.Confidence, confidence
	for _, index := range rank.Best(scores, top) {
		p, err := m.place(index)
		if err != nil {
			return Answer{}, err
		}
		p.Score = scores[index]
		answer.Places = append(answer.Places, p)
	}
	return answer, nil
}

func (m *Memory) placeCount() int {
	m.mutex.RLock()
	defer m.mutex.RUnlock()
	return m.places.Len()
}

// moved returns the movement since the frame before, if both have odometry.
func (w *Walk) moved(to Pose) *track.Odometry {
	metres := pose.Distance(w.odometry, to)
	if w.odometry = to; math.IsNaN(metres) {
		return nil
	}
	return &track.Odometry{Metres: metres, Places: w.placesWithin}
}

// placesWithin is a [track.Odometry]'s Places.
func (w *Walk) placesWithin(from int, metres float64) float64 {
	const furthest = 100
	way, left := int(math.Copysign(1, metres)), math.Abs(metres)
	for passed := range furthest {
		place := from + way*passed
		step := pose.Distance(w.poseOf(place), w.poseOf(place+way))
		if math.IsNaN(step) { // The route ends, so take it to go on as it was.
			if step = pose.Distance(w.poseOf(place-way), w.poseOf(place)); !(step > 0) {
				return math.NaN()
			}
			return min(furthest, float64(passed)+left/step)
		}
		if left <= step {
			return float64(passed) + left/max(step, 1e-9)
		}
		left -= step
	}
	return furthest
}

func (w *Walk) poseOf(index int) Pose {
	const kept = 1 << 14
	p, ok := w.poses[index]
	if ok || index < 0 || index >= w.memory.places.Len() {
		return p
	}
	if w.poses == nil || len(w.poses) == kept {
		w.poses = map[int]Pose{}
	}
	place, _ := w.memory.place(index) // Damage is reported if the place is an answer.
	w.poses[index] = place.Pose
	return place.Pose
}

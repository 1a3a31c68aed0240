package pose

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/kenyon/kenyon/internal/input/dataset"
	"github.com/kenyon/kenyon/internal/input/table"
)

// Fix is where and when a frame was taken, as far as either is known.
type Fix struct {
	Pose  Pose
	Time  float64 // in seconds, if Timed
	Timed bool
}

// Track is the poses of a file.
type Track struct {
	file    string
	entries []entry
	named   bool
	names   table.Names
	// numbered is the entries by their frame's number, if every name is a number.
	numbered map[int]int
	byTime   []entry // nil without times
	step     float64 // the median time between poses
}

func newTrack(file string, entries []entry) *Track {
	t := &Track{file: file, entries: entries, numbered: map[int]int{}}
	names := make([]string, len(entries))
	for i, e := range entries {
		names[i], t.named = e.name, t.named || e.name != ""
		if n, err := strconv.Atoi(e.name); err == nil {
			t.numbered[n] = i
		}
	}
	if t.names = table.NewNames(names); len(t.numbered) < len(entries) {
		t.numbered = nil
	}
	if entries[0].Timed {
		t.byTime = slices.SortedStableFunc(slices.Values(entries), func(a, b entry) int { return cmp.Compare(a.Time, b.Time) })
		steps := make([]float64, max(1, len(entries)-1))
		for i := range len(entries) - 1 {
			steps[i] = t.byTime[i+1].Time - t.byTime[i].Time
		}
		slices.Sort(steps)
		t.step = steps[len(steps)/2]
	}
	return t
}

// Len returns the number of poses.
func (t *Track) Len() int { return len(t.entries) }

// At returns a frame's pose: by name if the file has names, by time if both have
// times, and otherwise by the frame's position. It suits a stream. Where all the
// frames are known, Cover checks more.
func (t *Track) At(frame dataset.Item) (Fix, error) {
	fix, _, err := t.find(frame, t.named, frame.Timed && t.byTime != nil)
	return fix, err
}

// Cover returns a pose for every frame, as At does, or says which has none. Poses
// that go by position must be exactly as many as the frames.
func (t *Track) Cover(frames []dataset.Item) ([]Fix, error) {
	timed := t.byTime != nil && !slices.ContainsFunc(frames, func(f dataset.Item) bool { return !f.Timed })
	if timed && len(frames) == len(t.entries) && frameNumber(frames[0].Name) >= 0 && t.byTime[0].Time > frames[len(frames)-1].Time {
		timed = false // A recording's clock starts at 0, and the poses have another.
	}
	return t.cover(frames, t.named, timed)
}

func (t *Track) cover(frames []dataset.Item, named, timed bool) ([]Fix, error) {
	if !named && !timed && len(frames) != len(t.entries) {
		return nil, fmt.Errorf("%s has %d poses for %d frames: with no name or time in common they are paired in order, and must be as many", t.file, len(t.entries), len(frames))
	}
	fixes, taken := make([]Fix, len(frames)), map[int]string{}
	for i, frame := range frames {
		frame.Index = i
		fix, row, err := t.find(frame, named, timed)
		if err != nil {
			return nil, err
		}
		if other, ok := taken[row]; named && ok && other != frame.Name {
			return nil, fmt.Errorf("%s has one pose named %q for both %s and %s: give each its own, with its subfolder", t.file, t.entries[row].name, other, frame.Name)
		}
		fixes[i], taken[row] = fix, frame.Name
	}
	return fixes, nil
}

func (t *Track) find(frame dataset.Item, named, timed bool) (fix Fix, row int, err error) {
	switch row = frame.Index; {
	case named:
		if row, err = t.byName(frame.Name); err == nil {
			fix = t.entries[row].Fix
		}
	case timed:
		fix, err = t.atTime(frame.Time)
	case row < len(t.entries):
		fix = t.entries[row].Fix
	default:
		err = fmt.Errorf("it ends after %d", len(t.entries))
	}
	if err == nil && !fix.Pose.Known() {
		err = errors.New("its line has empty cells")
	}
	if err != nil {
		return Fix{}, 0, fmt.Errorf("%s has no pose for %s: %w", t.file, frame.Name, err)
	}
	if !fix.Timed {
		fix.Time, fix.Timed = frame.Time, frame.Timed
	}
	return fix, row, nil
}

func (t *Track) byName(name string) (int, error) {
	match, err := t.names.Find(name)
	if err != nil || match.Index >= 0 {
		return match.Index, err
	}
	// A spreadsheet turns 007 into 7.
	number, err := strconv.Atoi(strings.TrimPrefix(table.Stem(path.Base(name)), "frame-"))
	if row, ok := t.numbered[number]; ok && err == nil {
		return row, nil
	}
	if slices.ContainsFunc(t.entries, func(e entry) bool { return strings.ContainsRune(e.name, utf8.RuneError) }) {
		return 0, errors.New("its names are not UTF-8, so save it as CSV UTF-8")
	}
	return 0, fmt.Errorf("no line has that name (the first has %q)", t.entries[0].name)
}

// frameNumber returns N of a recording's "frame-N", or −1.
func frameNumber(name string) int {
	digits, ok := strings.CutPrefix(path.Base(name), "frame-")
	if n, err := strconv.Atoi(digits); ok && err == nil {
		return n
	}
	return -1
}

// atTime interpolates, but not beyond the ends or across a gap in the track.
func (t *Track) atTime(seconds float64) (Fix, error) {
	const leastSlack, leastGap, stepsInGap = 0.02, 1.0, 5 // the first two in seconds
	slack := max(leastSlack, t.step/2)
	next, _ := slices.BinarySearchFunc(t.byTime, seconds, func(e entry, s float64) int { return cmp.Compare(e.Time, s) })
	a, b := t.byTime[max(next-1, 0)], t.byTime[min(next, len(t.byTime)-1)]
	fix := Fix{Time: seconds, Timed: true}
	switch gap := b.Time - a.Time; {
	case gap > 0 && gap <= max(leastGap, stepsInGap*t.step):
		fix.Pose = between(a.Pose, b.Pose, (seconds-a.Time)/gap)
	case seconds >= a.Time && seconds-a.Time <= slack:
		fix.Pose = a.Pose
	case seconds <= b.Time && b.Time-seconds <= slack:
		fix.Pose = b.Pose
	case gap > 0:
		return fix, fmt.Errorf("its time, %.3f s, is in a gap from %.3f to %.3f s", seconds, a.Time, b.Time)
	default:
		return fix, fmt.Errorf("its time is %.3f s, and the poses run from %.3f to %.3f s", seconds, t.byTime[0].Time, t.byTime[len(t.byTime)-1].Time)
	}
	return fix, nil
}

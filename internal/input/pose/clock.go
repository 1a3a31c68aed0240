package pose

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/kenyon/kenyon/internal/input/table"
	"github.com/kenyon/kenyon/internal/sys/lazy"
)

// clock is the times of a track's poses.
type clock struct {
	err    error   // why the column of times cannot be used, which matters only if it is needed
	sorted []Fix   // nil without times
	step   float64 // the median time between poses
	// counting says that the times are small whole numbers with no unit, which
	// may as well be frames' numbers.
	counting bool
	note     string
}

func (t *Track) readTimes() {
	c := &t.clock
	// Beside a message's own stamp, rostopic writes when it was received.
	columns := slices.DeleteFunc(slices.Clone(t.table.All("time")), func(c table.Column) bool { return c.Heading == "%time" && len(t.table.All("time")) > 1 })
	for i, column := range columns {
		if scale := table.Seconds[table.Key(column.Heading)]; scale != 0 && column.Unit == "" {
			columns[i].Unit, columns[i].Scale = column.Heading, scale
		}
	}
	columns = slices.DeleteFunc(columns, func(c table.Column) bool {
		return !slices.ContainsFunc(t.table.Rows, func(row table.Row) bool { return !row.Missing(c.Index) })
	})
	if len(columns) == 0 {
		return
	}
	times, err := t.seconds(columns[0])
	if len(columns) > 1 && err == nil { // The second may hold the rest of each second.
		var rest []float64
		if rest, err = t.seconds(columns[1]); len(columns) > 2 || columns[1].Scale >= 1 || slices.ContainsFunc(rest, func(s float64) bool { return s >= 1 }) ||
			slices.ContainsFunc(times, hasFraction) {
			err = t.table.Check("time")
		}
		for i := range rest {
			times[i] += rest[i]
		}
		c.counting, c.note = false, fmt.Sprintf("%v and %v", columns[0], columns[1])
	}
	if c.err = err; err != nil {
		return
	}
	for i, seconds := range times {
		fix := &t.fixes[i]
		if fix.Timed = !math.IsNaN(seconds); fix.Timed {
			fix.Time = seconds
		}
		// A receiver writes 0, 0 until it has a fix.
		if p := fix.Pose; fix.Timed && p.Known() && (p.Has&XY != 0 || p.Latitude != 0 || p.Longitude != 0) {
			c.sorted = append(c.sorted, *fix)
		}
	}
	slices.SortStableFunc(c.sorted, func(a, b Fix) int { return cmp.Compare(a.Time, b.Time) })
	steps := make([]float64, max(1, len(c.sorted)-1))
	for i := range len(c.sorted) - 1 {
		steps[i] = c.sorted[i+1].Time - c.sorted[i].Time
	}
	slices.Sort(steps)
	if c.step = steps[len(steps)/2]; c.sorted == nil {
		c.err = errors.New("no row has both a time and a position")
	} else if c.step == 0 && len(c.sorted) > 1 {
		c.err = errors.New("most of its rows share their time with another: name a finer clock with --columns time=HEADING")
	}
}

func hasFraction(v float64) bool { return v-math.Floor(v) > 0 }

// seconds reads a column of numbers or dates. A missing cell gives NaN.
func (t *Track) seconds(column table.Column) ([]float64, error) {
	const unixTime = 1e9 // since 2001, in seconds
	times, dated, largest := make([]float64, len(t.fixes)), false, 0.0
	for i, row := range t.table.Rows {
		var err error
		if row.Missing(column.Index) {
			times[i] = math.NaN()
		} else if times[i], err = row.Number(column.Index); err == nil && math.Abs(times[i]) < math.MaxFloat32 {
			largest = max(largest, times[i])
		} else if times[i], dated = parseDate(row.Cell(column.Index), row.Cell(t.table.At("date"))); !dated {
			return nil, fmt.Errorf("line %d: the time %q is neither a number nor written as 2025-01-31T09:30:00", row.Line, row.Cell(column.Index))
		}
	}
	whole, unit := !slices.ContainsFunc(times, hasFraction), column.Unit
	switch stamp := column.Heading == "%time" || column.Heading == "field.header.stamp"; {
	case dated:
		t.clock.note = fmt.Sprintf("%v, in UTC unless it says", column)
		return times, nil
	case unit != "" && unit != "utc":
	case stamp && whole, largest > 1e8*unixTime:
		unit = "ns"
	case largest > 1e5*unixTime:
		unit = "us"
	case largest > 1e2*unixTime:
		unit = "ms"
	default:
		unit, t.clock.counting = "s", whole && largest < unixTime
	}
	perSecond := math.Round(1 / table.Seconds[table.Key(unit)])
	for i := range times {
		times[i] /= perSecond
	}
	t.clock.note = fmt.Sprintf("%v in %s", column, unit)
	return times, nil
}

var yearFirst = lazy.Regexp(`^(\d{4})[-:/](\d\d)[-:/](\d\d)[T ](\S+?) ?(Z|UTC|[-+]\d\d:?\d\d)?$`)

// parseDate reads a date that starts with its year, and a time of day. The date may be in a cell of its own.
func parseDate(cell, date string) (float64, bool) {
	parts := yearFirst().FindStringSubmatch(cell)
	if parts == nil {
		if parts = yearFirst().FindStringSubmatch(date + " " + cell); parts == nil {
			return 0, false
		}
	}
	zone := cmp.Or(strings.NewReplacer(":", "", "UTC", "").Replace(parts[5]), "Z")
	when, err := time.Parse("2006 01 02 15:04:05 Z0700", strings.Join(append(parts[1:5:5], zone), " "))
	return float64(when.UnixMicro()) / 1e6, err == nil
}

// at interpolates, but not beyond the ends or across a gap in the track.
func (c *clock) at(seconds float64) (Fix, error) {
	const leastSlack, leastGap, stepsInGap = 0.02, 1.0, 5 // the first two in seconds
	slack := max(leastSlack, c.step/2)
	next, _ := slices.BinarySearchFunc(c.sorted, seconds, func(f Fix, s float64) int { return cmp.Compare(f.Time, s) })
	a, b := c.sorted[max(next-1, 0)], c.sorted[min(next, len(c.sorted)-1)]
	fix := Fix{Time: seconds, Timed: true}
	switch gap := b.Time - a.Time; {
	case gap > 0 && gap <= max(leastGap, stepsInGap*c.step):
		fix.Pose = between(a.Pose, b.Pose, (seconds-a.Time)/gap)
	case seconds >= a.Time && seconds-a.Time <= slack:
		fix.Pose = a.Pose
	case seconds <= b.Time && b.Time-seconds <= slack:
		fix.Pose = b.Pose
	case gap > 0:
		return fix, fmt.Errorf("its time, %.3f s, is in a gap from %.3f to %.3f s", seconds, a.Time, b.Time)
	default:
		return fix, fmt.Errorf("its time is %.3f s, and the poses run from %.3f to %.3f s by %s", seconds, c.sorted[0].Time, c.sorted[len(c.sorted)-1].Time, c.note)
	}
	return fix, nil
}

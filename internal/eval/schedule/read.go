package schedule

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/kenyon/kenyon/internal/input/table"
	"github.com/kenyon/kenyon/internal/sys/lazy"
)

// HourUnits are the units that the heading of a rest may state, in hours.
var HourUnits = map[string]float64{"h": 1, "hours": 1, "min": 1.0 / 60, "minutes": 1.0 / 60, "s": 1.0 / 3600, "days": 24}

var roles = []table.Role{
	{Name: "phase", Needed: true},
	{Name: "mode", Needed: true},
	{Name: "options", Needed: true},
	{Name: "rewards", Also: "reward", Needed: true},
	{Name: "chances", Also: "chance"},
	{Name: "trials", Needed: true},
	{Name: "hours", Also: "rest", Units: HourUnits},
}

// shareFirst matches a cell that begins with a number between 0 and 1.
var shareFirst = lazy.Regexp(`^([01]\s*\|\s*)*0?[.,]\d`)

// Read reads a schedule's table. columns is as table.ParseColumns takes it.
func Read(path, columns string) ([]Row, error) {
	given, err := table.ParseColumns(columns, roles...)
	if err != nil {
		return nil, err
	}
	t, err := table.Schema{Roles: roles, Columns: given}.Read(path)
	if err != nil {
		return nil, err
	}
	// A misspelt "chances" would otherwise give every reward for certain, without a word.
	for i, heading := range t.Headings {
		known := slices.ContainsFunc(roles, func(r table.Role) bool { return t.At(r.Name) == i })
		hasShares := slices.ContainsFunc(t.Rows, func(row table.Row) bool { return shareFirst().MatchString(row.Cell(i)) })
		if !known && hasShares && !t.Has("chances") && !t.Given("chances") {
			return nil, fmt.Errorf("%s: the column %q may hold the chances: head it chances, or else say that there are none with --columns chances=", path, heading)
		}
	}
	rows := make([]Row, len(t.Rows))
	for i, cells := range t.Rows {
		if rows[i], err = parseRow(t, cells); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		if err := rows[i].complete(); err != nil {
			return nil, fmt.Errorf("%s: line %d: %w", path, cells.Line, err)
		}
	}
	return rows, nil
}

func parseRow(t *table.Table, cells table.Row) (r Row, err error) {
	r = Row{Phase: cells.Cell(t.At("phase")), Mode: Mode(strings.ToLower(cells.Cell(t.At("mode"))))}
	if !cells.Missing(t.At("options")) {
		r.Options = SplitOptions(cells.Cell(t.At("options")))
	}
	numbers := func(role string) (values []float64) {
		if at := t.At(role); err == nil && !cells.Missing(at) {
			one := cells
			one.Cells = slices.Clone(cells.Cells)
			for _, one.Cells[at] = range SplitOptions(cells.Cell(at)) {
				var v float64
				if v, err = one.Number(at); err != nil {
					break
				}
				values = append(values, v*t.Column(role).Scale)
			}
		}
		return values
	}
	r.Rewards, r.Chances = numbers("rewards"), numbers("chances")
	trials, hours := append(numbers("trials"), 0), append(numbers("hours"), 0)
	if err == nil && (len(trials) > 2 || len(hours) > 2 || trials[0] != math.Trunc(trials[0]) || math.Abs(trials[0]) > math.MaxInt32) {
		err = fmt.Errorf("line %d: a row has one whole number of trials, or one number of hours", cells.Line)
	}
	r.Trials, r.Hours = int(trials[0]), hours[0]
	return r, err
}

// SplitOptions returns the entries of a cell, which are joined by |.
func SplitOptions(cell string) []string {
	entries := strings.Split(cell, "|")
	for i := range entries {
		entries[i] = strings.TrimSpace(entries[i])
	}
	return entries
}

package table

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/kenyon/kenyon/internal/sys/lazy"
)

// Role is something that a column can hold, and the headings that say so.
// Headings are compared by their letters and digits alone, in lower case, so
// "Pos_X" and "pos.x" are both "posx".
type Role struct {
	Name string // a heading, and the role's name in --columns
	// Also is a regular expression for the other headings that mean the same. It
	// must match the whole heading.
	Also string
	// Else is like Also, for headings that count only if there is no other.
	Else string
	// Units gives the size of each unit that may end a heading, as in "x [mm]" or
	// "x_mm". A heading with any other unit is not this role's. If Units is nil,
	// whatever stands in brackets is ignored.
	Units  map[string]float64
	Needed bool
}

// Seconds are the Units of a time.
var Seconds = map[string]float64{
	"s": 1, "sec": 1, "secs": 1, "second": 1, "seconds": 1, "utc": 1,
	"ms": 1e-3, "msec": 1e-3, "msecs": 1e-3, "millisecond": 1e-3, "milliseconds": 1e-3,
	"us": 1e-6, "µs": 1e-6, "μs": 1e-6, "usec": 1e-6, "usecs": 1e-6, "microsecond": 1e-6, "microseconds": 1e-6,
	"ns": 1e-9, "nsec": 1e-9, "nsecs": 1e-9, "nanosec": 1e-9, "nanosecs": 1e-9, "nanosecond": 1e-9, "nanoseconds": 1e-9,
}

// Column is where a role was found.
type Column struct {
	Index   int // counted from 0
	Heading string
	Unit    string  // "" if none is stated
	Scale   float64 // the unit's size, or 1
}

// Header says which columns hold each role.
type Header struct {
	Headings []string
	found    map[string][]Column
	given    Columns
	fixed    bool // as in Schema
}

// Columns is the user's word on which column holds a role.
type Columns map[string][]string

// ParseColumns reads a list such as "x=pos_x,y=3,yaw=angle[deg],time=". A role
// gets a heading or a column's number from 1, perhaps with a unit in square
// brackets, or nothing if no column holds it. A role may be given more than
// once, for files whose headings differ. Only the listed roles are allowed.
func ParseColumns(text string, roles ...Role) (Columns, error) {
	given, names := Columns{}, make([]string, len(roles))
	for i, role := range roles {
		names[i] = role.Name
	}
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' }) {
		role, heading, ok := strings.Cut(part, "=")
		if role = strings.ToLower(strings.TrimSpace(role)); !ok || !slices.Contains(names, role) {
			return nil, fmt.Errorf("%q is not ROLE=HEADING, where the roles are %s", part, strings.Join(names, ", "))
		}
		given[role] = append(given[role], strings.TrimSpace(heading))
	}
	return given, nil
}

// Match finds the roles among some headings.
func (s Schema) Match(headings []string) Header {
	h := Header{headings, map[string][]Column{}, Columns{}, s.Fixed}
	var taken []int
	for _, role := range s.Roles {
		for _, wanted := range s.Columns[role.Name] {
			h.given[role.Name] = s.Columns[role.Name]
			if h.found[role.Name] = role.chosen(headings, wanted); h.Has(role.Name) {
				taken = append(taken, h.At(role.Name))
				break
			}
		}
	}
	for _, role := range s.Roles {
		for _, pattern := range []string{regexp.QuoteMeta(Key(role.Name)) + "|" + role.Also, role.Else} {
			if h.Given(role.Name) || h.Has(role.Name) {
				break
			}
			for i, heading := range headings {
				if c, ok := role.column(i, heading, wholly(pattern)); ok && !slices.Contains(taken, i) {
					h.found[role.Name] = append(h.found[role.Name], c)
				}
			}
		}
	}
	return h
}

var compiled sync.Map

// wholly returns a test of whether a pattern matches the whole of a key.
func wholly(pattern string) func(key string) bool {
	re, ok := compiled.Load(pattern)
	if !ok {
		re = regexp.MustCompile("^(?:" + pattern + ")$")
		compiled.Store(pattern, re)
	}
	return func(key string) bool { return key != "" && re.(*regexp.Regexp).MatchString(key) }
}

// Key returns a heading's letters and digits, in lower case.
func Key(heading string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '°' {
			return unicode.ToLower(r)
		}
		return -1
	}, heading)
}

var (
	bracketed = lazy.Regexp(`^(.+?)[(\[]([^(\[]*)[)\]]\W*$`)
	lastWord  = lazy.Regexp(`^(.+[^\pL]|.*\p{Ll})(\p{Lu}\p{Ll}+)$|^(.+[^\pL])(\pL+|°)$`)
)

// column reads a heading as a name that known accepts, and perhaps a unit.
func (r Role) column(index int, heading string, known func(key string) bool) (Column, bool) {
	c, name := Column{index, heading, "", 1}, heading
	if parts := bracketed().FindStringSubmatch(heading); parts != nil {
		name, c.Unit = parts[1], Key(strings.ReplaceAll(parts[2], "/", "per"))
	} else if parts := lastWord().FindStringSubmatch(heading); parts != nil {
		if rest, unit := parts[1]+parts[3], Key(parts[2]+parts[4]); r.Units[unit] != 0 && known(Key(rest)) {
			name, c.Unit = rest, unit
		}
	}
	if r.Units == nil {
		c.Unit = ""
	} else if c.Unit != "" {
		c.Scale = r.Units[c.Unit]
	}
	return c, known(Key(name)) && c.Scale != 0
}

// chosen returns the columns that the user means. A unit that the role does not
// know gives a Scale of 0, which Check refuses.
func (r Role) chosen(headings []string, wanted string) (columns []Column) {
	name, unit := wanted, ""
	if open := strings.LastIndex(wanted, "["); open > 0 && !slices.Contains(headings, wanted) {
		name, unit = strings.TrimSpace(wanted[:open]), Key(wanted[open:])
	}
	number, _ := strconv.Atoi(name)
	for _, means := range []func(int, string) bool{
		func(_ int, heading string) bool { return heading == name },
		func(_ int, heading string) bool { return Key(heading) == Key(name) },
		func(_ int, heading string) bool { return Key(bracketed().ReplaceAllString(heading, "$1")) == Key(name) },
		func(i int, _ string) bool { return i+1 == number },
	} {
		for i, heading := range headings {
			if name == "" || !means(i, heading) {
				continue
			}
			c, _ := r.column(i, heading, func(string) bool { return true })
			if unit != "" && r.Units != nil {
				c.Unit, c.Scale = unit, r.Units[unit]
			}
			columns = append(columns, c)
		}
		if columns != nil {
			break
		}
	}
	return columns
}

// All returns every column that may hold a role.
func (h Header) All(role string) []Column { return h.found[role] }

// Column returns a role's first column. Its Index is −1 if there is none.
func (h Header) Column(role string) Column {
	if len(h.found[role]) == 0 {
		return Column{Index: -1, Scale: 1}
	}
	return h.found[role][0]
}

// At returns the index of a role's first column, or −1.
func (h Header) At(role string) int { return h.Column(role).Index }

// Has reports whether each of the roles has a column.
func (h Header) Has(roles ...string) bool {
	return !slices.ContainsFunc(roles, func(role string) bool { return len(h.found[role]) == 0 })
}

// Given reports whether the user said where a role is, or that it is nowhere.
func (h Header) Given(role string) bool { return h.given[role] != nil }

// Check refuses a role that two columns may hold, or that the user placed in a
// column which is not there or whose unit does not suit it.
func (h Header) Check(roles ...string) error {
	for _, role := range roles {
		switch found := h.found[role]; {
		case len(found) > 1:
			advice := fmt.Sprintf("choose one with --columns %s=HEADING, or by its number", role)
			if h.fixed {
				advice = "remove or rename one"
			}
			return fmt.Errorf("both %s and %s could be %s: %s", found[0].name(), found[1].name(), role, advice)
		case len(found) == 1 && found[0].Scale == 0:
			return fmt.Errorf("%s is in %q, which is no unit of %s", found[0].name(), found[0].Unit, role)
		case len(found) == 0 && h.Given(role) && !slices.Contains(h.given[role], ""):
			return fmt.Errorf("--columns %s=%s names no column: %s", role, h.given[role][0], h.listed())
		}
	}
	return nil
}

// Lacks returns the error of a table in which what is wanted was not found. The
// roles are those that the user could name.
func (h Header) Lacks(wanted string, roles ...string) error {
	err := fmt.Errorf("no heading is known to mean %s: %s", wanted, h.listed())
	if h.fixed {
		return err
	}
	return fmt.Errorf("%w; say which with --columns %s=HEADING", err, strings.Join(roles, "=HEADING,"))
}

func (h Header) listed() string {
	const most = 40
	list := fmt.Sprintf("%.60q", h.Headings[:min(len(h.Headings), most)])
	if len(h.Headings) > most {
		list += fmt.Sprintf(" and %d more", len(h.Headings)-most)
	}
	return "its first row has " + list
}

func (c Column) name() string {
	if c.Heading == "" {
		return fmt.Sprintf("column %d", c.Index+1)
	}
	return fmt.Sprintf("%q (column %d)", c.Heading, c.Index+1)
}

// String returns the heading in quotes, or the column's number if it has none.
func (c Column) String() string {
	if c.Heading == "" {
		return c.name()
	}
	return strconv.Quote(c.Heading)
}

// UnitOr returns the stated unit, or else the one that is taken for granted.
func (c Column) UnitOr(usual string) string { return cmp.Or(c.Unit, usual) }

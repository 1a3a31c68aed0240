package truth

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kenyon/kenyon/internal/input/table"
	"github.com/kenyon/kenyon/internal/sys/lazy"
)

// Roles are the columns of a table of pairs. A column of names is preferred to one of indices.
var Roles = []table.Role{
	{Name: "query", Also: titles("query|queries|q", "name|file|image|img|path|frame", ""), Else: titles("query|q", indices+"|id|number|no|key", "")},
	{Name: "reference", Also: titles(referenceWords, "name|file|image|img|path|frame", `\d*`), Else: titles(referenceWords, indices+"|id|number|no|key", `\d*`)},
	{Name: "match", Also: "(is|are)?(a)?(match(es|ed|ing)?|same(place)?|correct|right|true(match)?|positive|loop(closure)?|revisit|valid)|label|truth|groundtruth|gt|target"},
}

const (
	referenceWords = "(gt|true|best|matching)?(refs?|references?|database|db)"
	indices        = "index|idx|indices|ind"
)

// titles returns the pattern of a side's name, with words for what it holds before or after it.
func titles(side, holds, number string) string {
	return fmt.Sprintf("((%s)s?)*(%s)%s((frame|image|img)?(%[1]s)s?)*%[3]s", holds, side, number)
}

var indexTitle = lazy.Regexp(indices)

// parsePairs reads a table whose rows give a query frame, and reference frames of the same place.
func parsePairs(rows []table.Row, frames Frames, given table.Columns) (Truth, error) {
	var t Truth
	h, err := table.Schema{Roles: Roles, Columns: given}.Arrange(rows)
	if err != nil || !slices.ContainsFunc(h.Rows, func(r table.Row) bool { return len(r.Cells) > 1 }) {
		return t, cmp.Or(err, errors.New("no line pairs a query with a reference: each needs both, with a comma between them"))
	}
	side := func(role string, frames []string) *side {
		return &side{role: role, frames: frames, names: table.NewNames(frames), indexed: indexTitle().MatchString(table.Key(h.Column(role).Heading))}
	}
	queries, references := side("query", frames.Queries), side("reference", frames.References)
	at, err := findColumns(h, references, &t)
	if err != nil {
		return t, err
	}
	for i, row := range h.Rows {
		if queries.add(row, i, at.query); len(queries.cells) != i+1 {
			return t, fmt.Errorf("line %d needs one query, and has %q", row.Line, row.Cell(at.query))
		}
		if right, ok := row.Bool(at.match); at.match >= 0 && !ok {
			return t, fmt.Errorf("line %d has %q where 1 or 0 says whether the pair is right", row.Line, row.Cell(at.match))
		} else if at.match >= 0 && !right {
			t.Complete = true // so that no tolerance makes this pair right after all
			continue
		}
		for _, column := range at.references {
			references.add(row, i, column)
		}
	}
	asked, known, err := resolve(queries, references, &t)
	if err != nil {
		return t, fmt.Errorf("%w; the columns are query then reference, unless a header or --columns query=HEADING,reference=HEADING names them so", err)
	}
	t.References = make([][]int, len(frames.Queries))
	for i, r := range known {
		if q := asked[references.cells[i].row]; q != absent && r != absent {
			t.References[q] = append(t.References[q], r)
		}
	}
	return t, nil
}

// layout says which columns hold what. match is −1 if every pair is right.
type layout struct {
	query, match int
	references   []int
}

// findColumns also sets the truth's Note.
func findColumns(h *table.Table, references *side, t *Truth) (layout, error) {
	at := layout{query: h.At("query"), match: h.At("match")}
	if err := h.Check("query", "match"); err != nil {
		return at, err
	}
	if !h.Has("reference") && h.Given("reference") {
		return at, h.Check("reference")
	}
	named := func(i int) table.Column {
		if h.Bare || i >= len(h.Headings) {
			return table.Column{Index: i}
		}
		return table.Column{Index: i, Heading: h.Headings[i]}
	}
	for _, c := range h.All("reference") {
		at.references = append(at.references, c.Index)
	}
	open := h.Bare && at.query < 0 && at.references == nil // Each column after the second may hold more.
	switch bits := onlyBits(h.Rows, at.match); {
	case open:
		at.query, at.references = 0, []int{1}
	case at.references == nil && at.match >= 0 && !bits: // as in "query,match"
		at.references, at.match = []int{at.match}, -1
	case !bits && !h.Given("match") && !slices.ContainsFunc(h.Rows, func(r table.Row) bool { _, ok := r.Bool(at.match); return ok }):
		at.match = -1 // such as a label that is a place's name
	}
	if at.query < 0 || at.references == nil {
		return at, h.Lacks("the query and the reference", "query", "reference")
	}
	width := len(slices.MaxFunc(h.Rows, func(a, b table.Row) int { return len(a.Cells) - len(b.Cells) }).Cells)
	_, numeric := references.holds(h.Rows, at.references[0])
	for i := range width {
		if i == at.query || i == at.match || slices.Contains(at.references, i) || i == 0 && named(i).Heading == "" {
			continue
		}
		names, numbers := references.holds(h.Rows, i)
		marks := at.match < 0 && !h.Given("match") && onlyBits(h.Rows, i) && !indexTitle().MatchString(table.Key(named(i).Heading)) &&
			slices.ContainsFunc(h.Rows, func(r table.Row) bool { right, _ := r.Bool(i); return !right })
		switch {
		case marks && open && width == 3:
			at.match = i
		case marks:
			return at, fmt.Errorf("%v holds only 1 and 0: give --columns match=%d if it says which pairs are right, or match= if it does not", named(i), i+1)
		case open && (names || numeric && numbers):
			at.references = append(at.references, i)
		case open:
			t.warn("column %d does not hold reference frames, and is left out", i+1)
		case names:
			t.warn("%v is left out; if it holds more references, give it a heading such as ref2", named(i))
		}
	}
	t.Note = fmt.Sprintf("the queries are %v, and their references %v", named(at.query), named(at.references[0]))
	if more := len(at.references) - 1; more > 0 {
		t.Note += fmt.Sprintf(" and %d more", more)
	}
	if at.match >= 0 {
		t.Note += fmt.Sprintf(" where %v is 1", named(at.match))
	}
	return at, nil
}

func onlyBits(rows []table.Row, column int) bool {
	return !slices.ContainsFunc(rows, func(r table.Row) bool { _, ok := r.Bool(column); return !ok })
}

// holds reports whether some cell of a column is a frame's name, and whether all are whole numbers.
func (s *side) holds(rows []table.Row, column int) (names, numbers bool) {
	s = &side{names: s.names}
	for i, row := range rows {
		s.add(row, i, column)
	}
	return slices.ContainsFunc(s.cells, func(c cell) bool { at, _ := s.names.Find(c.text); return at >= 0 && !c.plain }),
		!slices.ContainsFunc(s.cells, func(c cell) bool { return !c.whole })
}

// side is the cells that give queries, or those that give references.
type side struct {
	role    string
	frames  []string
	names   table.Names
	indexed bool
	cells   []cell
}

type cell struct {
	row, line int
	text      string
	number    int
	whole     bool // number is its value
	plain     bool // and it has no leading zero, so it may be an index
}

// add takes a cell, which may be empty, −1 for none, or a list of numbers such as [3, 4].
func (s *side) add(row table.Row, at, column int) {
	text := row.Cell(column)
	list := table.Row{Cells: strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("[], ;", r) })}
	numbers, err := list.Numbers()
	if err != nil || slices.ContainsFunc(numbers, func(v float64) bool { return !isIndex(v) }) {
		s.cells = append(s.cells, cell{row: at, line: row.Line, text: text})
		return
	}
	for i, v := range numbers {
		text := list.Cells[i]
		padded := len(text) > 1 && text[0] == '0' && '0' <= text[1] && text[1] <= '9'
		if v != -1 {
			s.cells = append(s.cells, cell{at, row.Line, text, int(v), true, !padded})
		}
	}
}

func (s *side) first() string { return path.Base(s.frames[0]) }

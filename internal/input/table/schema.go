package table

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
)

// Schema is what is sought in a table.
type Schema struct {
	Roles   []Role
	Columns Columns // overrules the roles' own headings, and may be nil
	Fixed   bool    // the user cannot name this table's columns, so no error suggests it
}

// Table is a header, and the rows below it that are not comments.
type Table struct {
	Header
	Rows []Row
	// Bare says that no row names the roles. Rows then has them all, of any width,
	// and Headings repeats the first.
	Bare bool
}

// Read reads a file that must have a header and a row below it. It refuses one
// that lacks a Needed role, has two columns for one role, or has a row of another
// width than the header's. Its errors name the file.
func (s Schema) Read(path string) (*Table, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	t, err := s.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return t, nil
}

// Parse is Read for the content of a file.
func (s Schema) Parse(data []byte) (*Table, error) {
	rows, err := Parse(data)
	if err != nil {
		return nil, err
	}
	t, err := s.Arrange(rows)
	if err != nil {
		return nil, err
	}
	if t.Bare { // so that the error is of a role that the first row does lack
		t.Header = s.Match(t.Headings)
	}
	for _, role := range s.Roles {
		if err := t.Check(role.Name); err != nil {
			return nil, err
		}
		if role.Needed && !t.Has(role.Name) {
			return nil, t.Lacks(role.Name, role.Name)
		}
	}
	if t.Bare {
		return nil, fmt.Errorf("it needs a header: %s", t.listed())
	}
	return t, nil
}

// headerRows is how many rows of titles and comments may come before a header.
const headerRows = 200

// Arrange finds the header, and checks the width of the rows below it. Whether
// the roles that it found will do is left to the caller.
func (s Schema) Arrange(rows []Row) (*Table, error) {
	data := slices.DeleteFunc(slices.Clone(rows), func(r Row) bool { return r.Comment })
	if len(data) == 0 {
		return nil, errors.New("it has no rows")
	}
	needed := 0
	for _, role := range s.Roles {
		if role.Needed {
			needed++
		}
	}
	least := 2 // roles that a header names, since a row of data may name one by chance
	if needed == 1 || len(s.Roles) == 1 {
		least = 1
	}
	var header Row
	var below []Row
	best, rest := 0, data
	for _, row := range rows[:min(len(rows), headerRows)] {
		if !row.Comment {
			rest = rest[1:]
		}
		row = row.asHeader()
		fits := len(rest) > 0 && (row.fits(rest[0]) || !row.Comment && row.width+1 == rest[0].width)
		score := s.named(row)
		if score < least && best > len(s.Roles) && !row.Comment { // the first row of data
			break
		}
		if score < least || row.Comment && !fits {
			continue
		}
		if fits {
			score += len(s.Roles)
		}
		if score > best {
			header, below, best = row, rest, score
		}
	}
	if best == 0 {
		return s.bare(data), nil
	}
	if len(below) == 0 {
		return nil, errors.New("no rows follow its header")
	}
	if header.lacksRowNames(below) {
		header.Cells, header.width = append([]string{""}, header.Cells...), header.width+1
	}
	t := &Table{Header: s.Match(header.Cells), Rows: below}
	return t, t.CheckWidths(header)
}

// named counts the roles that a row has headings for. Those that the user gave by
// number count only beside another.
func (s Schema) named(row Row) (n int) {
	if _, err := row.Numbers(); err == nil {
		return 0
	}
	h := s.Match(row.Cells)
	own := h
	if len(s.Columns) > 0 {
		own = Schema{Roles: s.Roles}.Match(row.Cells)
	}
	numbered := 0
	for _, role := range s.Roles {
		if own.Has(role.Name) || h.Has(role.Name) && !slices.ContainsFunc(h.given[role.Name], isNumbered) {
			n++
		} else if h.Has(role.Name) {
			numbered++
		}
	}
	return n + min(n, 1)*numbered
}

func isNumbered(wanted string) bool {
	number, _, _ := strings.Cut(wanted, "[")
	_, err := strconv.Atoi(number)
	return err == nil
}

// bare returns a table whose columns only their numbers can name. It leaves out
// any title, which is narrower than what follows it and has no number.
func (s Schema) bare(rows []Row) *Table {
	for len(rows) > 1 && len(rows[0].Cells) == 1 && len(rows[1].Cells) > 1 && !strings.ContainsAny(rows[0].Cells[0], "0123456789") {
		rows = rows[1:]
	}
	t := &Table{Header: s.Match(make([]string, rows[0].width)), Rows: rows, Bare: true}
	t.Headings = rows[0].Cells
	return t
}

// asHeader mends the cells of a header that is not split as its rows are: a
// comment with another separator, or units that spaces part from their names.
func (r Row) asHeader() Row {
	cells := r.Cells
	if r.Comment && len(cells) == 1 {
		cells = strings.FieldsFunc(cells[0], func(c rune) bool { return strings.ContainsRune(",; \t", c) })
	}
	r.width, r.Cells = r.width-len(r.Cells), nil
	for _, cell := range cells {
		if last := len(r.Cells) - 1; last >= 0 && strings.IndexAny(cell, "[(") == 0 {
			r.Cells[last] += " " + cell
		} else {
			r.Cells = append(r.Cells, cell)
		}
	}
	r.width += len(r.Cells)
	return r
}

// fits reports whether a row is as wide as a header, but for empty cells at the end of either.
func (r Row) fits(row Row) bool {
	return row.width == r.width || len(row.Cells) <= len(r.Cells) && len(r.Cells) <= row.width
}

// lacksRowNames reports whether each row begins with a name of its own that has no
// heading, as R's write.table has it.
func (r Row) lacksRowNames(rows []Row) bool {
	seen := map[string]bool{}
	for i, row := range rows {
		name := row.Cells[0]
		if row.width != r.width+1 || seen[name] || (!row.whole || !r.whole) && name != strconv.Itoa(i+1) {
			return false
		}
		seen[name] = true
	}
	return !r.Comment && slices.ContainsFunc(rows, func(row Row) bool { return !r.fits(row) })
}

// CheckWidths refuses a table with a row of another width than first's.
func (t *Table) CheckWidths(first Row) error {
	for _, row := range t.Rows {
		if err := first.CheckWidth(row); err != nil {
			return err
		}
	}
	return nil
}

// CheckWidth refuses a row of another width than r's.
func (r Row) CheckWidth(row Row) error {
	if r.fits(row) {
		return nil
	}
	err := fmt.Errorf("line %d has %d cells, and line %d has %d", row.Line, row.width, r.Line, len(r.Cells))
	if row.width > r.width {
		err = fmt.Errorf("%w: a cell that holds the separator, such as a decimal comma, needs quotes", err)
	}
	return err
}

package pose

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/kenyon/kenyon/internal/input/table"
	"github.com/kenyon/kenyon/internal/sys/lazy"
)

// Options say how a file of poses is read. The zero value is the defaults.
type Options struct {
	Columns table.Columns
	// Tell, if not nil, is told once which columns and units were taken, and how
	// rows were paired with frames.
	Tell func(string)
}

// Read reads a table with a header, a GPX track, or a TUM or KITTI trajectory.
func (o Options) Read(file string) (*Track, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	t, err := parse(data, o.Columns)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	t.file, t.tell = file, o.Tell
	return t, nil
}

func parse(data []byte, given table.Columns) (*Track, error) {
	split := table.Parse
	if bytes.Contains(data[:min(len(data), 1024)], []byte("<gpx")) {
		split = gpxRows
	}
	rows, err := split(data)
	if err != nil {
		return nil, err
	}
	if err := refuseOtherThanPositions(rows); err != nil && given["x"] == nil {
		return nil, err
	}
	t, schema := &Track{}, table.Schema{Roles: Roles, Columns: withOneKindOfPosition(given)}
	if t.table, err = schema.Arrange(rows); err != nil {
		return nil, err
	}
	if t.table.Bare {
		if err := t.nameBareColumns(schema); err != nil {
			return nil, err
		}
	}
	if err := t.readPositions(); err != nil {
		return nil, err
	}
	t.readHeadings()
	t.readTimes()
	t.findNameColumns()
	return t, nil
}

// refuseOtherThanPositions knows the headers whose x and y are not where the camera was.
func refuseOtherThanPositions(rows []table.Row) error {
	for _, row := range rows[:min(len(rows), 10)] {
		line := table.Key(strings.Join(row.Cells, ""))
		if strings.Contains(line, "qwqxqyqztxtytz") || strings.Contains(line, "tzcameraid") {
			return errors.New("as in COLMAP's images.txt, its TX, TY and TZ move the world to the camera, and are not positions: save each camera's centre, which is -R' t, in metres as x, y and z")
		}
		if strings.Contains(line, "sourcetimestampdestinationtimestamp") {
			return errors.New("as in RobotCar's vo.csv, each row is a step from one time to another, and not a position: use ins.csv or gps.csv, or add the steps up")
		}
	}
	return nil
}

// withOneKindOfPosition sets metres aside if the user named only degrees, and the reverse.
func withOneKindOfPosition(given table.Columns) table.Columns {
	all := table.Columns{}
	for _, kind := range [][4]string{{"x", "y", "latitude", "longitude"}, {"latitude", "longitude", "x", "y"}} {
		if slices.ContainsFunc(slices.Concat(given[kind[0]], given[kind[1]]), func(heading string) bool { return heading != "" }) {
			all[kind[2]], all[kind[3]] = []string{""}, []string{""}
		}
	}
	maps.Copy(all, given)
	return all
}

// The headings of the formats that have none.
var (
	tumHeadings   = strings.Fields("time x y z qx qy qz qw")
	kittiHeadings = strings.Fields("r00 r01 r02 x r10 r11 r12 y r20 r21 r22 z")
)

// nameBareColumns takes a table without a header for TUM's or KITTI's, unless the
// user has numbered its columns.
func (t *Track) nameBareColumns(schema table.Schema) error {
	rows := t.table.Rows
	if at := max(t.table.At("x"), t.table.At("latitude")); at >= 0 {
		for len(rows) > 1 && !strings.ContainsAny(rows[0].Cell(at), "0123456789") { // a header that says nothing known
			rows = rows[1:]
		}
		t.table.Rows = rows
		return t.table.CheckWidths(rows[0])
	}
	first, _ := rows[0].Numbers()
	switch {
	case len(first) == len(tumHeadings) && isRotation(first[4:]):
		t.format, t.table.Header = "TUM", schema.Match(tumHeadings)
	case len(first) == len(kittiHeadings) && isRotation(first[:3]) && isRotation(first[4:7]) && isRotation(first[8:11]):
		t.format, t.table.Header = "KITTI", schema.Match(kittiHeadings)
	}
	if t.format == "" {
		return fmt.Errorf("%w; a file with no header is read by itself only if it is TUM's or KITTI's, and otherwise needs the columns' numbers, as in name=1,x=2,y=3", t.lacksPositions())
	}
	return t.table.CheckWidths(rows[0])
}

// isRotation reports whether some numbers have a length of 1, as a quaternion and a
// row of a rotation have, or are all 0, as where the rotation is not known.
func isRotation(numbers []float64) bool {
	square := 0.0
	for _, v := range numbers {
		square += v * v
	}
	return square == 0 || math.Abs(square-1) < 0.1
}

func (t *Track) lacksPositions() error {
	return t.table.Lacks("x and y in metres, or latitude and longitude", "x", "y")
}

func (t *Track) readPositions() error {
	h := t.table
	flat, global := h.Has("x", "y"), h.Has("latitude", "longitude")
	for _, role := range Roles { // One that is not needed may be in doubt, unless the user named it.
		needed := flat && slices.Contains([]string{"x", "y", "z"}, role.Name) || global && strings.HasSuffix(role.Name, "itude")
		if err := h.Check(role.Name); err != nil && (needed || h.Given(role.Name)) {
			return err
		}
	}
	if !flat && !global {
		return t.lacksPositions()
	}
	if named := (table.Schema{Roles: Roles}).Match([]string{h.Column("x").Heading, h.Column("y").Heading}); named.Has("latitude") || named.Has("longitude") {
		return errors.New("x and y are metres, and cannot be degrees: give --columns latitude=HEADING,longitude=HEADING")
	}
	t.fixes = make([]Fix, len(h.Rows))
	south, west := t.hemisphereColumn("latitude", "NS"), t.hemisphereColumn("longitude", "EW")
	for i, row := range h.Rows {
		p := &t.fixes[i].Pose
		var errs [4]error
		if flat && !row.Missing(h.At("x")) && !row.Missing(h.At("y")) {
			p.X, errs[0] = t.number(row, "x")
			p.Y, errs[1] = t.number(row, "y")
			p.Has |= XY
		}
		if global && !row.Missing(h.At("latitude")) && !row.Missing(h.At("longitude")) {
			p.Latitude, errs[2] = t.degrees(row, "latitude", south, "NS")
			p.Longitude, errs[3] = t.degrees(row, "longitude", west, "EW")
			p.Has |= Global
		}
		if i := slices.IndexFunc(errs[:], func(err error) bool { return err != nil }); i >= 0 {
			return errs[i]
		}
		if math.Abs(p.Latitude) > 90 || math.Abs(p.Longitude) > 360 {
			return fmt.Errorf("line %d: latitude %v and longitude %v are not degrees on the globe; are they swapped, or metres?", row.Line, p.Latitude, p.Longitude)
		}
		if z, err := t.number(row, "z"); err == nil && len(h.All("z")) == 1 {
			p.Z, p.Has = z, p.Has|Z
		} else if flat && !row.Missing(h.At("z")) { // Distances in metres count it.
			return err
		}
	}
	if flat {
		t.took("x", "m")
		t.took("y", "m")
	}
	if global {
		t.took("latitude", "degrees")
		t.took("longitude", "degrees")
	}
	t.took("z", "m")
	return nil
}

// number reads a role's cell, and converts it from the heading's unit.
func (t *Track) number(row table.Row, role string) (float64, error) {
	column := t.table.Column(role)
	v, err := row.Number(column.Index)
	if v *= column.Scale; math.Abs(v) > math.MaxFloat32/4 {
		return 0, fmt.Errorf("line %d: its numbers are too large for a pose", row.Line)
	}
	return v, err
}

// took notes a role's column and unit, if it has just one.
func (t *Track) took(role, usualUnit string) {
	if columns := t.table.All(role); len(columns) == 1 && t.format == "" {
		t.notes = append(t.notes, fmt.Sprintf("%s is %v in %s", role, columns[0], columns[0].UnitOr(usualUnit)))
	}
}

var (
	hemisphereHeading = lazy.Regexp(`^(gps)?(lat|lon|lng|ns|ew|northsouth|eastwest|hemi)`)
	// sexagesimal matches 27 deg 30' 5.2" S, as exiftool writes it, and 27.5S.
	sexagesimal = lazy.Regexp(`^([NSEW]?) *(-?)([\d.]+) *(?:deg|°)?(?: *([\d.]+) *['′])?(?: *([\d.]+) *["″])? *([NSEW]?)$`)
)

// hemisphere returns the first letter of a cell that is N, South or the like, or "".
func hemisphere(cell string) string {
	if word := strings.ToUpper(cell); slices.Contains(strings.Fields("N S E W NORTH SOUTH EAST WEST"), word) {
		return word[:1]
	}
	return ""
}

// hemisphereColumn returns the column that says which of two letters goes with a
// latitude or a longitude, or −1. It follows that column, or has a heading such as N/S.
func (t *Track) hemisphereColumn(role, letters string) int {
	for i := range t.table.Rows[0].Width() {
		titled := i < len(t.table.Headings) && hemisphereHeading().MatchString(table.Key(t.table.Headings[i]))
		if t.table.Has(role) && (titled || i == t.table.At(role)+1) &&
			slices.ContainsFunc(t.table.Rows, func(row table.Row) bool { return strings.ContainsAny(hemisphere(row.Cell(i)), letters) }) {
			return i
		}
	}
	return -1
}

// degrees reads a latitude or a longitude. The second of the letters makes it negative.
func (t *Track) degrees(row table.Row, role string, hemispheres int, letters string) (float64, error) {
	v, err := t.number(row, role)
	letter := hemisphere(row.Cell(hemispheres))
	if parts := sexagesimal().FindStringSubmatch(row.Cell(t.table.At(role))); err != nil && parts != nil && strings.Contains(letters, parts[1]+parts[6]) {
		v, err, letter = 0, nil, letter+parts[1]+parts[6]
		for i, per := range []float64{1, 60, 3600} {
			n, bad := strconv.ParseFloat("0"+parts[3+i], 64)
			if v += n / per; bad != nil {
				err = fmt.Errorf("line %d: %q is no %s", row.Line, parts[0], role)
			}
		}
		if parts[2] == "-" {
			v = -v
		}
	}
	if strings.Contains(letter, letters[1:]) {
		v = -math.Abs(v)
	}
	return v, err
}

package local

// reach is how many positions on each side are a position's neighbours.
const reach = 2

// alikeSize is a power of two above the 20·MaxPositions differences that two moves can have, so
// that an index needs no check.
const alikeSize = 1 << 15

// moves holds how far each position of a query lies from its nearest in a reference,
// and counts the neighbours that moved alike.
//
// A move is one number, rows down × stride + columns across, so the difference of two
// moves is an index into a table that says whether they are alike.
type moves struct {
	rows, columns int
	wrap          bool
	mostSupport   int // the sum of support over a whole view that has not moved

	pitch   int
	grid    []int32 // the moves, inside a border of reach
	cell    []int32 // each position's index in grid
	address []int32 // each position's row × stride + column
	none    int32   // stands for the move of a position that has none
	centre  int32   // the index in alike of no difference
	alike   *[alikeSize]byte
}

// reset leaves every position of a code's grid without a move.
func (m *moves) reset(c *Code) {
	if m.rows != c.Rows || m.columns != c.Columns || m.wrap != c.Wrap {
		m.build(c.Rows, c.Columns, c.Wrap)
	}
	m.clear()
}

func (m *moves) clear() {
	for i := range m.grid {
		m.grid[i] = m.none
	}
}

func (m *moves) build(rows, columns int, wrap bool) {
	stride := 4 * columns // Two moves differ by less than twice the columns, either way.
	longest := int32(rows * stride)
	*m = moves{rows: rows, columns: columns, wrap: wrap, pitch: columns + 2*reach, none: 2*longest + 2, centre: 2 * longest}
	m.grid, m.alike = make([]int32, (rows+2*reach)*m.pitch), new([alikeSize]byte)
	for i := range rows * columns {
		y, x := i/columns, i%columns
		m.cell, m.address = append(m.cell, int32((y+reach)*m.pitch+x+reach)), append(m.address, int32(y*stride+x))
	}
	for down := -min(rows-1, 1); down <= min(rows-1, 1); down++ {
		for across := 1 - 2*columns; across < 2*columns; across++ {
			if apart := shortest(across, columns, wrap); -1 <= apart && apart <= 1 {
				m.alike[int(m.centre)+down*stride+across] = 1
			}
		}
	}
	m.clear()
	all := make([]int32, rows*columns)
	for at := range all {
		all[at] = int32(at)
	}
	m.setAll(all, all)
	for _, at := range all {
		m.mostSupport += m.support(at)
	}
}

// shortest returns a move along an axis of some size, the shorter way round if the axis wraps.
func shortest(move, size int, wrap bool) int {
	if !wrap {
		return move
	}
	return ((move+size/2)%size+size)%size - size/2
}

// setAll records that each of some positions of the query is nearest to one of the reference.
// It then copies a panorama's edges into the border.
func (m *moves) setAll(from, to []int32) {
	grid, cell, address := m.grid, m.cell, m.address
	for i, at := range from {
		grid[cell[at]] = address[to[i]] - address[at]
	}
	if !m.wrap || m.columns <= 2*reach { // or a position would be its own neighbour
		return
	}
	for y := range m.rows {
		row := m.grid[(y+reach)*m.pitch:][:m.pitch]
		copy(row[:reach], row[m.columns:])
		copy(row[reach+m.columns:], row[reach:])
	}
}

// support counts the neighbours of a position whose move is within one row and one column of its own.
func (m *moves) support(at int32) int {
	const side, mask = 2*reach + 1, alikeSize - 1
	alike, pitch, cell := m.alike, m.pitch, int(m.cell[at])
	base, grid := m.centre-m.grid[cell], m.grid[cell-reach*pitch-reach:]
	count := func(first int) byte {
		row := (*[side]int32)(grid[first:])
		return alike[(base+row[0])&mask] + alike[(base+row[1])&mask] + alike[(base+row[2])&mask] + alike[(base+row[3])&mask] + alike[(base+row[4])&mask]
	}
	return int(count(0)+count(pitch)+count(2*pitch)+count(3*pitch)+count(4*pitch)) - 1
}

package main

import "fmt"

const (
	panel         = 16   // columns
	prefetchBytes = 2048 // how far ahead of B the product reads
)

// The rows up to sixBytes of the tables are taken six at a time, those up to fiveBytes
// five at a time, and the rest four at a time. That is done for each of some groups of panels.
const productParams = "a *float32, rows, terms *int32, b, c *float32, outRows *int32, bias *float32, " +
	"sixBytes, fiveBytes, fourBytes, groups, depth, rowBytes, panelBytes, add, rectify int"

const widestProduct = 4 // panels

func init() {
	for panels := 1; panels <= widestProduct; panels++ {
		routines = append(routines, routine{
			name: fmt.Sprint("product", panels*panel), params: productParams, wide: panels > 1,
			body: func(b *builder) { newTile(b, 6, panels).product() },
		})
	}
}

// productSwitch returns the Go function that picks a width's routine. A table of
// functions would make its arguments escape to the heap.
func productSwitch() string {
	source := "func productVector(panels int, " + productParams + ") {\nswitch panels {\n"
	for panels := 1; panels <= widestProduct; panels++ {
		source += fmt.Sprintf("case %d:\nproduct%dVector%s\n", panels, panels*panel, arguments(productParams))
	}
	return source + "}\n}\n"
}

// tile is a block of the product that stays in registers while its terms are summed.
type tile struct {
	*builder
	panels     int
	sums       [][]vec // by row, then by vector of columns
	columns    []vec
	scalars    []vec
	rows       []reg
	done       reg // bytes of the row tables behind us
	p, q, left reg
}

func newTile(b *builder, height, panels int) *tile {
	width := panels * panel / b.lanes()
	return &tile{
		builder: b,
		panels:  panels,
		sums:    several(height, func() []vec { return several(width, b.vec) }),
		columns: several(width, b.vec),
		scalars: several(2, b.vec),
		rows:    several(height, b.reg),
		done:    b.reg(), p: b.reg(), q: b.reg(), left: b.reg(),
	}
}

// product has no registers left for its loop over the groups, so that moves the arguments themselves on.
func (t *tile) product() {
	weights, rowBytes := t.reg(), t.arg("rowBytes")
	addresses := t.columnAddresses(weights)
	t.label("group")
	t.setInt(t.done, 0)
	for i, end := range []string{"sixBytes", "fiveBytes", "fourBytes"} {
		lower := *t
		lower.sums, lower.rows = t.sums[i:], t.rows[i:]
		lower.tiles(end, weights, rowBytes, addresses)
	}
	t.loadArg(t.q, t.args["panelBytes"])
	t.changeArg("b", func() {
		for range t.panels {
			t.addInt(t.p, t.q, 1)
		}
	})
	t.changeArg("c", func() { t.addImmediate(t.p, 4*panel*t.panels) })
	t.changeArg("bias", func() {
		t.jumpIfZero(t.p, "unbiased")
		t.addImmediate(t.p, 4*panel*t.panels)
		t.label("unbiased")
	})
	t.changeArg("groups", func() { t.addImmediate(t.p, -1) })
	t.branch(t.p, func() { t.jump("group") }, func() {})
}

// changeArg runs change with an argument in t.p, and stores it again.
func (t *tile) changeArg(name string, change func()) {
	t.loadArg(t.p, t.args[name])
	change()
	t.storeArg(t.args[name], t.p)
}

// tiles computes tiles of t's height until the rows reach the argument end.
func (t *tile) tiles(end string, weights, rowBytes reg, addresses []mem) {
	next, test := t.newLabel("tile"), t.newLabel("test")
	t.jump(test)
	t.label(next)
	t.begin()
	t.locate("a", "rows")
	t.loadArg(weights, t.args["b"])
	t.loadArg(t.p, t.args["terms"])
	t.loadArg(t.left, t.args["depth"])
	t.repeat(t.left, func() {
		t.loadInt32(t.q, at(t.p))
		for j, v := range t.columns {
			t.load(v, addresses[j])
		}
		t.prefetch(mem{base: weights, offset: prefetchBytes})
		for i, row := range t.rows {
			scalar := t.scalars[i%2]
			t.loadScalar(scalar, mem{base: row, index: t.q, scale: 4})
			for j, v := range t.columns {
				t.mulAddScalar(t.sums[i][j], v, scalar)
			}
		}
		t.addInt(weights, rowBytes, 1)
		t.addImmediate(t.p, 4)
	})
	t.end()
	t.addImmediate(t.done, 4*len(t.rows))
	t.label(test)
	t.loadArg(t.q, t.args[end])
	t.jumpIfLess(t.done, t.q, next)
}

// columnAddresses says where each vector of one row of B lies.
func (t *tile) columnAddresses(weights reg) []mem {
	addresses := make([]mem, len(t.columns))
	for j := range addresses {
		addresses[j] = mem{base: weights, offset: j * t.vectorBytes()}
	}
	if t.panels == 1 {
		return addresses
	}
	one, three := t.arg("panelBytes"), t.reg()
	t.moveInt(three, one)
	t.addInt(three, one, 1)
	t.addInt(three, one, 1)
	return []mem{at(weights), indexed(weights, one), {base: weights, index: one, scale: 2}, indexed(weights, three)}
}

// locate points the row registers at this tile's rows of a matrix.
func (t *tile) locate(matrix, table string) {
	t.loadArg(t.p, t.args[table])
	t.addInt(t.p, t.done, 1)
	for i, row := range t.rows {
		t.loadInt32(t.q, mem{base: t.p, offset: 4 * i})
		t.loadArg(row, t.args[matrix])
		t.addInt(row, t.q, 4)
	}
}

func (t *tile) eachSum(do func(sum vec, row reg, offset int)) {
	for i, row := range t.rows {
		for j, sum := range t.sums[i] {
			do(sum, row, j*t.vectorBytes())
		}
	}
}

// begin starts the sums from C, from the bias or from 0.
func (t *tile) begin() {
	t.loadArg(t.p, t.args["add"])
	t.branch(t.p, func() {
		t.locate("c", "outRows")
		t.eachSum(func(sum vec, row reg, offset int) { t.load(sum, mem{base: row, offset: offset}) })
	}, func() {
		t.loadArg(t.p, t.args["bias"])
		t.branch(t.p, func() {
			t.eachSum(func(sum vec, _ reg, offset int) { t.load(sum, mem{base: t.p, offset: offset}) })
		}, func() {
			t.eachSum(func(sum vec, _ reg, _ int) { t.zero(sum) })
		})
	})
}

// end stores the sums, and prefetches where the next group will store its own.
func (t *tile) end() {
	store := t.newLabel("store")
	t.loadArg(t.p, t.args["rectify"])
	t.jumpIfZero(t.p, store)
	t.zero(t.scalars[0])
	t.eachSum(func(sum vec, _ reg, _ int) { t.max(sum, t.scalars[0], sum) })
	t.label(store)
	t.locate("c", "outRows")
	t.eachSum(func(sum vec, row reg, offset int) { t.store(mem{base: row, offset: offset}, sum) })
	for _, row := range t.rows {
		t.prefetch(mem{base: row, offset: 4 * panel * t.panels})
	}
}

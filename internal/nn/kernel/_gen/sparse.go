package main

import "fmt"

// The routines here join sparse vectors to tables, and reduce pairs of vectors.

func init() {
	for panels := 1; panels <= 2; panels++ {
		const params = "row, table *float32, cells *int32, values *float32, pairs, rowBytes int"
		routines = append(routines,
			routine{name: fmt.Sprint("gather", panels*panel), params: params, body: func(b *builder) { gather(b, panels) }},
			routine{name: fmt.Sprint("scatter", panels*panel), params: params, body: func(b *builder) { scatter(b, panels) }},
		)
	}
	const params = "sums, x, y *float32, blocks int"
	routines = append(routines,
		routine{name: "dot", params: params, body: func(b *builder) { reduce(b, b.mulAdd) }},
		routine{name: "distance", params: params, body: distance},
		routine{name: "prefetch", params: "from *byte, lines int", body: prefetch},
	)
}

func prefetch(b *builder) {
	from := b.arg("from")
	b.repeat(b.arg("lines"), func() {
		b.prefetch(at(from))
		b.addImmediate(from, 4*panel)
	})
}

func (b *builder) nth(base reg, j int) mem { return mem{base: base, offset: j * b.vectorBytes()} }

// eachCell runs body for the cells two at a time, with the address of each one's row.
func (b *builder) eachCell(body func(parity int, address reg, value vec)) {
	table, cells, values, rowBytes := b.arg("table"), b.arg("cells"), b.arg("values"), b.arg("rowBytes")
	address, value := b.reg(), b.vec()
	b.repeat(b.arg("pairs"), func() {
		for parity := range 2 {
			b.loadInt32(address, mem{base: cells, offset: 4 * parity})
			b.mulInt(address, rowBytes)
			b.addInt(address, table, 1)
			b.loadScalar(value, mem{base: values, offset: 4 * parity})
			body(parity, address, value)
		}
		b.addImmediate(cells, 8)
		b.addImmediate(values, 8)
	})
}

func (b *builder) zeros(n int) []vec {
	all := several(n, b.vec)
	for _, v := range all {
		b.zero(v)
	}
	return all
}

// gather keeps two sets of sums, so that one cell need not wait for the last.
func gather(b *builder, panels int) {
	width := panels * panel / b.lanes()
	row, sums, t := b.arg("row"), [2][]vec{b.zeros(width), b.zeros(width)}, b.vec()
	b.eachCell(func(parity int, address reg, value vec) {
		for j, sum := range sums[parity] {
			b.load(t, b.nth(address, j))
			b.mulAddScalar(sum, t, value)
		}
	})
	for j, sum := range sums[0] {
		b.add(sum, sum, sums[1][j])
		b.accumulate(b.nth(row, j), sum, t)
	}
}

func scatter(b *builder, panels int) {
	row, held, t := b.arg("row"), several(panels*panel/b.lanes(), b.vec), b.vec()
	for j, v := range held {
		b.load(v, b.nth(row, j))
	}
	b.eachCell(func(_ int, address reg, value vec) {
		for j, v := range held {
			b.load(t, b.nth(address, j))
			b.mulAddScalar(t, v, value)
			b.store(b.nth(address, j), t)
		}
	})
}

// reduce keeps a sum for each place in a block of four panels.
func reduce(b *builder, term func(sum, x, y vec)) {
	const block = 4 * panel
	out, xs, ys := b.arg("sums"), b.arg("x"), b.arg("y")
	sums, x, y := b.zeros(block/b.lanes()), b.vec(), b.vec()
	b.repeat(b.arg("blocks"), func() {
		for j, sum := range sums {
			b.load(x, b.nth(xs, j))
			b.load(y, b.nth(ys, j))
			term(sum, x, y)
		}
		b.addImmediate(xs, 4*block)
		b.addImmediate(ys, 4*block)
	})
	for j, sum := range sums {
		b.store(b.nth(out, j), sum)
	}
}

func distance(b *builder) {
	t := b.vec()
	reduce(b, func(sum, x, y vec) {
		b.sub(t, x, y)
		b.sub(x, y, x)
		b.max(t, t, x)
		b.add(sum, sum, t)
	})
}

package main

const (
	strength = 1e-4 / 5
	// Below mild, the series for (1+t)^−0.75 is exact to float32 and three
	// times as fast as two square roots and a division.
	mild = 1. / 16
)

var series = []float32{1, -3. / 4, 21. / 32, -77. / 128, 1155. / 2048, -4389. / 8192}

func init() {
	routines = append(routines,
		routine{name: "inhibit", params: "dst, src, sums, squares *float32, pixels, bytes int", body: inhibit},
		routine{name: "inhibitShares", params: "grad, shares, src *float32, pixels, bytes int", body: inhibitShares},
		routine{name: "inhibitBack", params: "grad, shares, src *float32, pixels, bytes int", body: inhibitBack},
	)
}

// windows sums each channel with two neighbours a side, in registers.
type windows struct {
	*builder
	before, here, after, sum vec
	t                        []vec
	scratch                  reg
}

func newWindows(b *builder) windows {
	return windows{b, b.vec(), b.vec(), b.vec(), b.vec(), several(3, b.vec), b.reg()}
}

// each runs body at every vector of every pixel, with w.sum holding the window
// sums of what fetch loads. Body may overwrite the vector that it is at.
func (w windows) each(streams []reg, fetch func(v vec, i reg), body func(i reg)) {
	next := w.reg()
	w.eachPixel(streams, func(i, bytes reg) {
		loop, test := w.newLabel("vector"), w.newLabel("test")
		step := func(fetchNext func()) {
			w.move(w.before, w.here)
			w.move(w.here, w.after)
			fetchNext()
			w.window(w.sum, w.before, w.here, w.after, w.t)
			body(i)
		}
		w.setInt(i, 0)
		w.setInt(next, w.vectorBytes())
		w.zero(w.here)
		fetch(w.after, i)
		w.jump(test)
		w.label(loop)
		w.readAhead(streams, i)
		step(func() { fetch(w.after, next) })
		w.moveInt(i, next)
		w.addImmediate(next, w.vectorBytes())
		w.label(test)
		w.jumpIfLess(next, bytes, loop)
		step(func() { w.zero(w.after) })
	})
}

func (w windows) squaresOf(src reg) func(vec, reg) {
	return func(v vec, i reg) {
		w.load(v, indexed(src, i))
		w.mul(v, v, v)
	}
}

// factor turns w.sum into t = strength·sum, and returns the temporary that holds (1+t)^−0.75.
func (w windows) factor() vec {
	strong, done := w.newLabel("strong"), w.newLabel("done")
	f, other := w.t[0], w.t[1]
	w.mul(w.sum, w.sum, w.constant(f, strength))
	w.jumpIfAnyGreater(w.sum, w.constant(f, mild), other, w.scratch, strong)
	previous := w.constant(other, series[len(series)-1])
	for k := len(series) - 2; k >= 0; k-- { // Horner's rule, ending in f
		v := w.t[k%2]
		w.set(v, series[k])
		w.mulAdd(v, previous, w.sum)
		previous = v
	}
	w.label(done)
	w.rare = append(w.rare, func() {
		w.label(strong)
		w.add(other, w.sum, w.constant(f, 1))
		w.sqrt(f, other)
		w.mul(other, other, f)
		w.sqrt(other, other)
		w.div(f, w.constant(f, 1), other)
		w.jump(done)
	})
	return f
}

func inhibit(b *builder) {
	dst, src := b.arg("dst"), b.arg("src")
	w, sums, squares := newWindows(b), b.vec(), b.vec()
	b.hold(append([]float32{strength, mild}, series...)...)
	b.zero(sums)
	b.zero(squares)
	w.each([]reg{dst, src}, w.squaresOf(src), func(i reg) {
		f, y := w.factor(), w.t[2]
		b.load(y, indexed(src, i))
		b.mul(y, y, f)
		b.store(indexed(dst, i), y)
		b.add(sums, sums, y)
		b.mulAdd(squares, y, y)
	})
	b.store(at(b.arg("sums")), sums)
	b.store(at(b.arg("squares")), squares)
}

// inhibitShares scales the gradient by the factor, and writes grad·x·factor/(1+t),
// which is what each channel owes its neighbours.
func inhibitShares(b *builder) {
	grad, shares, src := b.arg("grad"), b.arg("shares"), b.arg("src")
	w := newWindows(b)
	b.hold(append([]float32{strength, mild}, series...)...)
	w.each([]reg{grad, shares, src}, w.squaresOf(src), func(i reg) {
		f, g, x := w.factor(), w.t[1], w.t[2]
		b.load(g, indexed(grad, i))
		b.mul(g, g, f)
		b.store(indexed(grad, i), g)
		b.load(x, indexed(src, i))
		b.mul(g, g, x)
		b.add(w.sum, w.sum, b.constant(x, 1))
		b.div(g, g, w.sum)
		b.store(indexed(shares, i), g)
	})
}

func inhibitBack(b *builder) {
	grad, shares, src := b.arg("grad"), b.arg("shares"), b.arg("src")
	w := newWindows(b)
	b.hold(1.5 * strength)
	w.each([]reg{grad, shares, src}, func(v vec, i reg) { b.load(v, indexed(shares, i)) }, func(i reg) {
		g, x := w.t[0], w.t[1]
		b.load(x, indexed(src, i))
		b.mul(x, x, b.constant(g, 1.5*strength))
		b.load(g, indexed(grad, i))
		b.mulSub(g, x, w.sum)
		b.store(indexed(grad, i), g)
	})
}

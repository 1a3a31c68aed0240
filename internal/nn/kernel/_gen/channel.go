package main

// The routines here work channel by channel. Their Go twins say what they compute.

func init() {
	routines = append(routines,
		routine{name: "addScaled", params: "dst, src *float32, bytes int, scale float32", body: addScaled},
		routine{name: "sumPixels", params: "sums, src *float32, pixels, bytes int", body: sumPixels},
		routine{name: "affine", params: "dst, src, scale, shift *float32, pixels, bytes int, slope float32", body: affine},
		routine{name: "affineSums", params: "sums, src, scale, shift *float32, pixels, bytes int, slope float32", body: affineSums},
		routine{name: "affineBack", body: affineBack,
			params: "dst, grad, src, scale, shift, sums, products *float32, pixels, bytes int, slope float32"},
		routine{name: "blend", params: "dst, src, keep, scale, shift *float32, pixels, bytes int", body: blend},
	)
}

func addScaled(b *builder) {
	dst, src, bytes, i := b.arg("dst"), b.arg("src"), b.arg("bytes"), b.reg()
	scale, x, sum := b.splat("scale"), b.vec(), b.vec()
	b.across(i, bytes, func() {
		b.load(x, indexed(src, i))
		b.load(sum, indexed(dst, i))
		b.mulAdd(sum, x, scale)
		b.store(indexed(dst, i), sum)
	})
}

// accumulate adds v to the vector at m.
func (b *builder) accumulate(m mem, v, t vec) {
	b.load(t, m)
	b.add(t, t, v)
	b.store(m, t)
}

func sumPixels(b *builder) {
	sums, src, x, t := b.arg("sums"), b.arg("src"), b.vec(), b.vec()
	b.eachVector([]reg{src}, func(i reg) {
		b.load(x, indexed(src, i))
		b.accumulate(indexed(sums, i), x, t)
	})
}

// scaleAndShift sets v to x·scale + shift.
func (b *builder) scaleAndShift(v, x, t vec, scale, shift mem) {
	b.load(t, scale)
	b.load(v, shift)
	b.mulAdd(v, x, t)
}

func affine(b *builder) {
	dst := b.arg("dst")
	b.eachRectified([]reg{dst}, func(i reg, v, _ vec) { b.store(indexed(dst, i), v) })
}

func affineSums(b *builder) {
	sums := b.arg("sums")
	b.eachRectified(nil, func(i reg, v, t vec) { b.accumulate(indexed(sums, i), v, t) })
}

// eachRectified gives use each vector of rectify(src·scale + shift), and a temporary.
func (b *builder) eachRectified(otherStreams []reg, use func(i reg, v, t vec)) {
	src, scale, shift := b.arg("src"), b.arg("scale"), b.arg("shift")
	slope, x, v, t := b.splat("slope"), b.vec(), b.vec(), b.vec()
	b.eachVector(append(otherStreams, src), func(i reg) {
		b.load(x, indexed(src, i))
		b.scaleAndShift(v, x, t, indexed(scale, i), indexed(shift, i))
		b.mul(t, v, slope)
		b.max(v, t, v)
		use(i, v, t)
	})
}

func affineBack(b *builder) {
	dst, grad, src, scale, shift := b.arg("dst"), b.arg("grad"), b.arg("src"), b.arg("scale"), b.arg("shift")
	sums, products := b.arg("sums"), b.arg("products")
	slope, zero, one, x, v, g, t := b.splat("slope"), b.vec(), b.vec(), b.vec(), b.vec(), b.vec(), b.vec()
	b.zero(zero)
	b.set(one, 1)
	b.eachVector([]reg{dst, grad, src}, func(i reg) {
		b.load(x, indexed(src, i))
		b.scaleAndShift(v, x, t, indexed(scale, i), indexed(shift, i))
		b.ifGreater(v, v, zero, one)
		b.max(v, v, slope)
		b.load(g, indexed(grad, i))
		b.mul(g, g, v)
		b.store(indexed(dst, i), g)
		b.accumulate(indexed(sums, i), g, t)
		b.mul(g, g, x)
		b.accumulate(indexed(products, i), g, t)
	})
}

func blend(b *builder) {
	dst, src, keep, scale, shift := b.arg("dst"), b.arg("src"), b.arg("keep"), b.arg("scale"), b.arg("shift")
	x, v, t := b.vec(), b.vec(), b.vec()
	b.eachVector([]reg{dst, src}, func(i reg) {
		b.load(x, indexed(src, i))
		b.scaleAndShift(v, x, t, indexed(scale, i), indexed(shift, i))
		b.load(x, indexed(dst, i))
		b.load(t, indexed(keep, i))
		b.mulAdd(v, x, t)
		b.store(indexed(dst, i), v)
	})
}

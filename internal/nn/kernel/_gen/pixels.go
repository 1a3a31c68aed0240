package main

// The routines here work on pixels. Their Go twins say what they compute.

const resampleBits, lowWeightBits = 22, 11 // as in the package kernel

func init() {
	integerRoutines = append(integerRoutines,
		routine{name: "resample", params: "dst, src *byte, firsts *int32, weights *weightGroup, picks *uint32, pixels, groups, step int", body: resample, narrow: true},
		routine{name: "addBytes", params: "sums *int32, src *byte, weight *int32, bytes int", body: addBytes},
		routine{name: "fromYCbCr", params: "dst, luma, cb, cr *byte, bytes int", body: fromYCbCr},
		routine{name: "byteDistance", params: "sums *int32, x, y *byte, lines int", body: byteDistance},
	)
}

func resample(b *builder) {
	dst, src, firsts, weights, step := b.arg("dst"), b.arg("src"), b.arg("firsts"), b.arg("weights"), b.arg("step")
	from, left, parts := b.arg("picks"), b.reg(), panel/2/b.lanes()
	half, group, x, w, t, picks := b.vec(), b.vec(), b.vec(), b.vec(), several(2, b.vec), several(parts, b.vec)
	b.splatBits(half, 1<<(resampleBits-1))
	for p, pick := range picks {
		b.load(pick, b.nth(from, p))
	}
	b.repeat(b.arg("pixels"), func() {
		sums := b.zeros(2 * parts) // by the weights' high bits, and then by their low bits
		b.loadInt32(from, at(firsts))
		b.mulInt(from, step)
		b.addInt(from, src, 1)
		b.loadArg(left, b.args["groups"])
		b.repeat(left, func() {
			b.loadSixteen(group, at(from))
			for p, pick := range picks {
				b.pickBytes(x, group, pick)
				for j := p; j < len(sums); j += parts {
					b.load(w, b.nth(weights, j))
					b.dotPairs(sums[j], x, w, t)
				}
			}
			b.addInt(from, step, 4)
			b.addImmediate(weights, 4*panel)
		})
		for _, sum := range sums[:parts] {
			b.shiftLeft(sum, sum, lowWeightBits)
		}
		b.fold(sums, x)
		b.addInts(sums[0], sums[0], half)
		b.shiftRight(sums[0], sums[0], resampleBits)
		b.storeQuad(at(dst), sums[0])
		b.addImmediate(dst, 4)
		b.addImmediate(firsts, 4)
	})
}

func addBytes(b *builder) {
	sums, src, bytes, i, weight, x, sum := b.arg("sums"), b.arg("src"), b.arg("bytes"), b.reg(), b.vec(), b.vec(), b.vec()
	b.splatInt(weight, at(b.arg("weight")))
	b.across(i, bytes, func() {
		b.loadLevels(x, at(src))
		b.load(sum, indexed(sums, i))
		b.mulInts(x, x, weight)
		b.addInts(sum, sum, x)
		b.store(indexed(sums, i), sum)
		b.addImmediate(src, b.lanes())
	})
}

// fromYCbCr has the weights of color.YCbCrToRGB.
func fromYCbCr(b *builder) {
	dst, bytes, i := b.arg("dst"), b.arg("bytes"), b.reg()
	planes, values := []reg{b.arg("luma"), b.arg("cb"), b.arg("cr")}, several(3, b.vec)
	luma, cb, cr, pixel, x, t := values[0], values[1], values[2], b.vec(), b.vec(), b.vec()
	held := map[int32]vec{}
	for _, value := range []int32{0, 255, -128, 0x10101, 91881, -22554, -46802, 116130, -1 << 24} {
		held[value] = b.vec()
		b.splatBits(held[value], uint32(value))
	}
	put := func(channel int) { // luma + x
		b.addInts(x, x, luma)
		b.shiftRight(x, x, 16)
		b.clampInts(x, held[0], held[255])
		b.shiftLeft(x, x, 8*channel)
		b.addInts(pixel, pixel, x)
	}
	b.across(i, bytes, func() {
		for j, plane := range planes {
			b.loadLevels(values[j], at(plane))
			b.addImmediate(plane, b.lanes())
		}
		b.mulInts(luma, luma, held[0x10101])
		b.addInts(cb, cb, held[-128])
		b.addInts(cr, cr, held[-128])
		b.move(pixel, held[-1<<24])
		b.mulInts(x, cr, held[91881])
		put(0)
		b.mulInts(x, cb, held[-22554])
		b.mulInts(t, cr, held[-46802])
		b.addInts(x, x, t)
		put(1)
		b.mulInts(x, cb, held[116130])
		put(2)
		b.store(indexed(dst, i), pixel)
	})
}

// byteDistance takes a cache line at a time, and writes a vector of sums.
func byteDistance(b *builder) {
	const line = 64
	x, y, sum, u, v := b.arg("x"), b.arg("y"), b.zeros(1)[0], b.vec(), b.vec()
	b.repeat(b.arg("lines"), func() {
		for j := range line / b.vectorBytes() {
			b.load(u, b.nth(x, j))
			b.load(v, b.nth(y, j))
			b.addDifferences(sum, u, v)
		}
		b.addImmediate(x, line)
		b.addImmediate(y, line)
	})
	b.store(at(b.arg("sums")), sum)
}

package main

// These must be those of the package kernel.
const (
	stringChunks = 26
	chunkValues  = 32
	entryBytes   = 32
)

func init() {
	integerRoutines = append(integerRoutines,
		routine{name: "nearest", params: "keys *uint16, lows *tableEntry, table *tileTable, others *chunks, count int", body: nearest, narrow: true},
		routine{name: "takeLeast", params: "least *byte, lows *tableEntry, count int", body: takeLeast, narrow: true},
	)
}

// nearest finds the distances from some strings to one tile of queries. kernel.Nearest describes the layouts.
func nearest(b *builder) {
	parts := entryBytes / b.vectorBytes()
	vectors := func() []vec { return several(parts, b.vec) }
	n := nearestTile{
		builder: b, low: vectors(), high: vectors(), x: vectors(), t: b.vec(), lowNibbles: b.vec(), misplaced: b.vec(),
		table: b.arg("table"), other: b.arg("others"), offsets: several(2, b.reg),
	}
	keys, number, one, lows := several(4, vectors), b.vec(), b.vec(), b.arg("lows")
	b.splatBits(n.lowNibbles, 0x0f0f0f0f)
	b.splatBits(n.misplaced, 0x00f000f0)
	b.splatBits(one, 0x01010101)
	b.zero(number)
	for i := range len(keys) * parts {
		b.splatBits(keys[i/parts][i%parts], 0xffffffff)
	}
	b.repeat(b.arg("count"), func() {
		n.measure()
		for p := range parts {
			for i, distances := range []vec{n.low[p], n.low[p], n.high[p], n.high[p]} {
				b.joinBytes(n.t, number, distances, i%2)
				b.minUnsignedWords(keys[i][p], keys[i][p], n.t)
			}
			b.load(n.t, b.nth(lows, p))
			b.minBytes(n.t, n.t, n.low[p])
			b.minBytes(n.t, n.t, n.high[p])
			b.store(b.nth(lows, p), n.t)
		}
		b.addBytes(number, number, one)
		b.addImmediate(lows, entryBytes)
		b.addImmediate(n.other, stringChunks)
	})
	b.loadArg(lows, b.args["keys"])
	for i := range len(keys) * parts {
		b.store(b.nth(lows, i), keys[i/parts][i%parts])
	}
}

type nearestTile struct {
	*builder
	low, high, x             []vec // each as long as an entry
	t, lowNibbles, misplaced vec
	table, other             reg
	offsets                  []reg
}

// measure sums the low nibbles of one string's entries into low, and the high ones into high.
// Three entries add up without a carry from one nibble into the next.
func (n *nearestTile) measure() {
	for first := 0; first < stringChunks; first += 3 {
		sums := n.x
		if first == 0 {
			sums = n.low
		}
		for chunk := first; chunk < min(first+3, stringChunks); chunk++ {
			entry := n.entry(n.table, mem{base: n.other, offset: chunk}, n.offsets)
			for p, sum := range sums {
				if entry.offset = chunk*chunkValues*entryBytes + p*n.vectorBytes(); chunk == first {
					n.load(sum, entry)
				} else {
					n.addBytesAt(sum, entry, n.t)
				}
			}
		}
		for p, sum := range sums {
			if first == 0 {
				n.highNibbles(n.high[p], sum)
				continue
			}
			n.addBytes(n.low[p], n.low[p], sum)
			n.addHighNibbles(n.high[p], sum)
		}
	}
	for p := range n.low { // So far low also holds 16 times high, modulo 256.
		n.mendHighNibbles(n.high[p], n.low[p], n.misplaced, n.t)
		n.and(n.t, n.high[p], n.lowNibbles)
		n.shiftLeft(n.t, n.t, 4)
		n.subBytes(n.low[p], n.low[p], n.t)
	}
}

// takeLeast writes the least byte of each entry, and fills the entry with 255.
func takeLeast(b *builder) {
	least, lows, full, x, t := b.arg("least"), b.arg("lows"), b.vec(), b.vec(), b.vec()
	b.splatBits(full, 0xffffffff)
	b.repeat(b.arg("count"), func() {
		b.load(x, at(lows))
		b.store(at(lows), full)
		for p := 1; p < entryBytes/b.vectorBytes(); p++ {
			b.load(t, b.nth(lows, p))
			b.store(b.nth(lows, p), full)
			b.minBytes(x, x, t)
		}
		b.storeLeastByte(at(least), x, t)
		b.addImmediate(least, 1)
		b.addImmediate(lows, entryBytes)
	})
}

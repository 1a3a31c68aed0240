package main

func (x *amd64) addBytes(v, a, b vec)           { x.op("VPADDB", b, a, v) }
func (x *amd64) addBytesAt(v vec, m mem, _ vec) { x.op("VPADDB", m, v, v) }
func (x *amd64) subBytes(v, a, b vec)           { x.op("VPSUBB", b, a, v) }
func (x *amd64) minBytes(v, a, b vec)           { x.op("VPMINUB", b, a, v) }
func (x *amd64) minUnsignedWords(v, a, b vec)   { x.op("VPMINUW", b, a, v) }
func (x *amd64) and(v, a, b vec)                { x.op("VPAND", b, a, v) }

// loadSixteen repeats them, since VPSHUFB works within each 128 bits.
func (x *amd64) loadSixteen(v vec, m mem)        { x.op("VBROADCASTI128", m, v) }
func (x *amd64) pickBytes(v, sixteen, picks vec) { x.op("VPSHUFB", picks, sixteen, v) }

// entry reads two bytes at once, since loads are what the processor is shortest of.
func (x *amd64) entry(table reg, m mem, r []reg) mem {
	if m.offset%2 == 0 {
		x.op("MOVWLZX", m, r[1])
		x.op("MOVBLZX", r[1], r[0])
	} else {
		x.op("SHRL", 8, r[1])
	}
	return mem{base: table, index: r[m.offset%2], scale: 8}
}

func (x *amd64) addDifferences(sum, a, b vec) {
	x.op("VPSADBW", b, a, a)
	x.addInts(sum, sum, a)
}

// highNibbles shifts words, since bytes cannot be shifted. Each low byte thus also gets
// the low nibble of the high byte.
func (x *amd64) highNibbles(sum, a vec) { x.op("VPSRLW", 4, a, sum) }

func (x *amd64) addHighNibbles(sum, a vec) {
	x.highNibbles(a, a)
	x.addBytes(sum, sum, a)
}

func (x *amd64) mendHighNibbles(sum, all, lowBytesHighNibbles, t vec) {
	x.highNibbles(t, all)
	x.and(t, t, lowBytesHighNibbles)
	x.subBytes(sum, sum, t)
}

func (x *amd64) joinBytes(v, low, high vec, half int) {
	x.op([]string{"VPUNPCKLBW", "VPUNPCKHBW"}[half], high, low, v)
}

func (x *amd64) storeLeastByte(m mem, v, t vec) {
	x.op("VEXTRACTI128", 1, v, xmm(t))
	x.op("VPMINUB", xmm(t), xmm(v), xmm(v))
	x.op("VPSRLW", 8, xmm(v), xmm(t))
	x.op("VPMINUB", xmm(t), xmm(v), xmm(v))
	x.op("VPHMINPOSUW", xmm(v), xmm(v))
	x.op("VPEXTRB", 0, xmm(v), m)
}

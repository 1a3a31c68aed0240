package main

func (x *arm64) and(v, a, b vec)                { x.bytewise("VAND", v, a, b) }
func (x *arm64) addBytes(v, a, b vec)           { x.bytewise("VADD", v, a, b) }
func (x *arm64) subBytes(v, a, b vec)           { x.bytewise("VSUB", v, a, b) }
func (x *arm64) minBytes(v, a, b vec)           { x.bytewise("VUMIN", v, a, b) }
func (x *arm64) minUnsignedWords(v, a, b vec)   { x.emit("VUMIN V%d.H8, V%d.H8, V%d.H8", b, a, v) }
func (x *arm64) highNibbles(sum, a vec)         { x.emit("VUSHR $4, V%d.B16, V%d.B16", a, sum) }
func (x *arm64) addHighNibbles(sum, a vec)      { x.emit("VUSRA $4, V%d.B16, V%d.B16", a, sum) }
func (x *arm64) mendHighNibbles(_, _, _, _ vec) {}

func (x *arm64) bytewise(name string, v, a, b vec) {
	x.emit("%s V%d.B16, V%d.B16, V%d.B16", name, b, a, v)
}

func (x *arm64) loadSixteen(v vec, m mem) { x.load(v, m) }

func (x *arm64) pickBytes(v, sixteen, picks vec) {
	x.emit("VTBL V%d.B16, [V%d.B16], V%d.B16", picks, sixteen, v)
}

func (x *arm64) entry(table reg, m mem, r []reg) mem {
	x.emit("MOVBU %s, R%d", x.address(m), r[0])
	x.emit("ADD R%d<<3, R%d, R%d", r[0], table, r[1])
	return at(r[1])
}

func (x *arm64) addBytesAt(v vec, m mem, t vec) {
	x.load(t, m)
	x.addBytes(v, v, t)
}

func (x *arm64) addDifferences(sum, a, b vec) {
	x.binary("uabd", 0x6e207400, "16b", "16b", a, a, b)
	x.unary("uaddlp", 0x6e202800, "8h", "16b", a, a)
	x.unary("uadalp", 0x6e606800, "4s", "8h", sum, a)
}

func (x *arm64) joinBytes(v, low, high vec, half int) {
	x.bytewise([]string{"VZIP1", "VZIP2"}[half], v, low, high)
}

func (x *arm64) storeLeastByte(m mem, v, _ vec) {
	x.word(0x6e31a800, int(v), int(v), 0, "uminv b%d, v%d.16b", v, v)
	x.emit("VMOV V%d.B[0], R19", v)
	x.emit("MOVB R19, %s", x.address(m))
}

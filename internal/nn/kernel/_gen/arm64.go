package main

import (
	"fmt"
	"math"
)

// arm64 translates for NEON. Go's assembler lacks most vector arithmetic, which
// is therefore written as instruction words.
type arm64 struct {
	*text
	sdot bool
}

func (*arm64) lanes() int { return 4 }

// R16 and up are left to the linker, the platform and the runtime.
func (*arm64) registers() (general, vector int) { return 16, 32 }

func (x *arm64) address(m mem) string {
	switch {
	case m.scale == 0:
		return fmt.Sprintf("%d(R%d)", m.offset, m.base)
	case m.offset != 0:
		panic("NEON cannot add both an index and an offset")
	case m.scale == 4:
		return fmt.Sprintf("(R%d)(R%d<<2)", m.base, m.index)
	}
	return fmt.Sprintf("(R%d)(R%d)", m.base, m.index)
}

func (x *arm64) loadArg(r reg, arg string)      { x.emit("MOVD %s, R%d", arg, r) }
func (x *arm64) storeArg(arg string, r reg)     { x.emit("MOVD R%d, %s", r, arg) }
func (x *arm64) loadInt32(r reg, m mem)         { x.emit("MOVW %s, R%d", x.address(m), r) }
func (x *arm64) setInt(r reg, n int)            { x.emit("MOVD $%d, R%d", n, r) }
func (x *arm64) moveInt(r, from reg)            { x.emit("MOVD R%d, R%d", from, r) }
func (x *arm64) addInt(r, other reg, scale int) { x.emit("ADD R%d<<%d, R%d", other, scale/2, r) }
func (x *arm64) mulInt(r, other reg)            { x.emit("MUL R%d, R%d", other, r) }
func (x *arm64) addImmediate(r reg, n int)      { x.emit("ADD $%d, R%d", n, r) }
func (x *arm64) jump(label string)              { x.emit("B %s", label) }
func (x *arm64) jumpIfZero(r reg, label string) { x.emit("CBZ R%d, %s", r, label) }
func (x *arm64) prefetch(m mem)                 { x.emit("PRFM %s, PLDL1KEEP", x.address(m)) }
func (x *arm64) ret()                           { x.emit("RET") }

// readAhead does nothing, since it would take an addition and has not been timed.
func (x *arm64) readAhead([]reg, reg) {}

func (x *arm64) jumpIfLess(a, b reg, label string) {
	x.emit("CMP R%d, R%d", b, a)
	x.emit("BLT %s", label)
}

func (x *arm64) countDown(r reg, label string) {
	x.emit("SUB $1, R%d", r)
	x.emit("CBNZ R%d, %s", r, label)
}

// word emits an instruction with register fields Rd, Rn and Rm.
func (x *arm64) word(opcode uint32, d, n, m int, comment string, args ...any) {
	x.emit("WORD $%#08x // %s", opcode|uint32(m<<16|n<<5|d), fmt.Sprintf(comment, args...))
}

func (x *arm64) arithmetic(name string, opcode uint32, v, a, b vec) {
	x.word(opcode, int(v), int(a), int(b), "%s v%d.4s, v%d.4s, v%d.4s", name, v, a, b)
}

func (x *arm64) load(v vec, m mem) {
	if m.scale == 0 {
		x.emit("FMOVQ %s, F%d", x.address(m), v)
		return
	}
	x.word(0x3ce06800, int(v), int(m.base), int(m.index), "ldr q%d, %s", v, x.address(m))
}

func (x *arm64) store(m mem, v vec) {
	if m.scale == 0 {
		x.emit("FMOVQ F%d, %s", v, x.address(m))
		return
	}
	x.word(0x3ca06800, int(v), int(m.base), int(m.index), "str q%d, %s", v, x.address(m))
}

func (x *arm64) splatArg(v vec, arg string) {
	x.emit("FMOVS %s, F%d", arg, v)
	x.emit("VDUP V%d.S[0], V%d.S4", v, v)
}

func (x *arm64) splatConstant(v vec, c float32) {
	x.emit("MOVD $%#08x, R19 // %v", math.Float32bits(c), c)
	x.emit("VDUP R19, V%d.S4", v)
}

func (x *arm64) loadScalar(v vec, m mem) { x.emit("FMOVS %s, F%d", x.address(m), v) }
func (x *arm64) zero(v vec)              { x.emit("VEOR V%[1]d.B16, V%[1]d.B16, V%[1]d.B16", v) }
func (x *arm64) move(v, from vec)        { x.emit("VMOV V%d.B16, V%d.B16", from, v) }
func (x *arm64) add(v, a, b vec)         { x.arithmetic("fadd", 0x4e20d400, v, a, b) }
func (x *arm64) sub(v, a, b vec)         { x.arithmetic("fsub", 0x4ea0d400, v, a, b) }
func (x *arm64) mul(v, a, b vec)         { x.arithmetic("fmul", 0x6e20dc00, v, a, b) }
func (x *arm64) div(v, a, b vec)         { x.arithmetic("fdiv", 0x6e20fc00, v, a, b) }
func (x *arm64) max(v, a, b vec)         { x.arithmetic("fmax", 0x4e20f400, v, a, b) }
func (x *arm64) mulAdd(v, a, b vec)      { x.arithmetic("fmla", 0x4e20cc00, v, a, b) }
func (x *arm64) mulSub(v, a, b vec)      { x.arithmetic("fmls", 0x4ea0cc00, v, a, b) }
func (x *arm64) greater(v, a, b vec)     { x.arithmetic("fcmgt", 0x6ea0e400, v, a, b) }

func (x *arm64) sqrt(v, a vec) {
	x.word(0x6ea1f800, int(v), int(a), 0, "fsqrt v%d.4s, v%d.4s", v, a)
}

func (x *arm64) mulAddScalar(v, a, scalar vec) {
	x.word(0x4f801000, int(v), int(a), int(scalar), "fmla v%d.4s, v%d.4s, v%d.s[0]", v, a, scalar)
}

func (x *arm64) ifGreater(v, a, b, then vec) {
	x.greater(v, a, b)
	x.emit("VAND V%d.B16, V%d.B16, V%d.B16", then, v, v)
}

func (x *arm64) jumpIfAnyGreater(a, b, t vec, r reg, label string) {
	x.greater(t, a, b)
	x.word(0x6eb0a800, int(t), int(t), 0, "umaxv s%d, v%d.4s", t, t)
	x.emit("VMOV V%d.S[0], R%d", t, r)
	x.emit("CBNZ R%d, %s", r, label)
}

func (x *arm64) window(v, before, here, after vec, t []vec) {
	slide := func(v, low, high vec, lanes int) {
		x.emit("VEXT $%d, V%d.B16, V%d.B16, V%d.B16", 4*lanes, high, low, v)
	}
	slide(v, before, here, 2)
	slide(t[0], before, here, 3)
	slide(t[1], here, after, 1)
	slide(t[2], here, after, 2)
	sumWindow(x, v, here, t)
}

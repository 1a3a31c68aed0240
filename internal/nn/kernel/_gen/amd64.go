package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// amd64 translates for AVX2 with FMA (8 lanes) and for AVX-512F (16 lanes).
type amd64 struct {
	*text
	width int
	vnni  bool
	pool  *pool
}

// R15 comes last: dynamic linking overwrites it wherever a constant is read.
var amd64Names = []string{"AX", "BX", "CX", "DX", "SI", "DI", "R8", "R9", "R10", "R11", "R12", "R13", "R14", "R15"}

func (x *amd64) wide() bool { return x.width == 16 }
func (x *amd64) lanes() int { return x.width }

func (x *amd64) registers() (general, vector int) { return len(amd64Names), 2 * x.width }

// op emits an instruction whose operands are in the assembler's order, destination last.
func (x *amd64) op(name string, operands ...any) {
	words := make([]string, len(operands))
	for i, operand := range operands {
		words[i] = x.operand(operand)
	}
	x.emit("%s %s", name, strings.Join(words, ", "))
}

func (x *amd64) operand(operand any) string {
	switch o := operand.(type) {
	case reg:
		return amd64Names[o]
	case vec:
		if x.wide() {
			return fmt.Sprintf("Z%d", o)
		}
		return fmt.Sprintf("Y%d", o)
	case int:
		return fmt.Sprintf("$%d", o)
	case mem:
		address := "(" + amd64Names[o.base] + ")"
		if o.offset != 0 {
			address = fmt.Sprint(o.offset, address)
		}
		if o.scale != 0 {
			address += fmt.Sprintf("(%s*%d)", amd64Names[o.index], o.scale)
		}
		return address
	}
	return operand.(string)
}

func (x *amd64) loadArg(r reg, arg string)  { x.op("MOVQ", arg, r) }
func (x *amd64) storeArg(arg string, r reg) { x.op("MOVQ", r, arg) }
func (x *amd64) loadInt32(r reg, m mem)     { x.op("MOVLQSX", m, r) }
func (x *amd64) setInt(r reg, n int)        { x.op("MOVQ", n, r) }
func (x *amd64) moveInt(r, from reg)        { x.op("MOVQ", from, r) }
func (x *amd64) mulInt(r, other reg)        { x.op("IMULQ", other, r) }
func (x *amd64) addImmediate(r reg, n int)  { x.op("ADDQ", n, r) }
func (x *amd64) jump(label string)          { x.op("JMP", label) }
func (x *amd64) prefetch(m mem)             { x.op("PREFETCHT0", m) }

func (x *amd64) readAhead(streams []reg, index reg) {
	const page = 4096
	for _, stream := range streams {
		x.prefetch(mem{base: stream, index: index, scale: 1, offset: page})
	}
}

func (x *amd64) addInt(r, other reg, scale int) {
	x.op("LEAQ", mem{base: r, index: other, scale: scale}, r)
}

func (x *amd64) jumpIfZero(r reg, label string) {
	x.op("TESTQ", r, r)
	x.op("JZ", label)
}

func (x *amd64) jumpIfLess(a, b reg, label string) {
	x.op("CMPQ", a, b)
	x.op("JLT", label)
}

func (x *amd64) countDown(r reg, label string) {
	x.op("DECQ", r)
	x.op("JNZ", label)
}

func (x *amd64) ret() {
	x.emit("VZEROUPPER")
	x.emit("RET")
}

func (x *amd64) load(v vec, m mem)              { x.op("VMOVUPS", m, v) }
func (x *amd64) store(m mem, v vec)             { x.op("VMOVUPS", v, m) }
func (x *amd64) splatArg(v vec, arg string)     { x.op("VBROADCASTSS", arg, v) }
func (x *amd64) splatConstant(v vec, c float32) { x.op("VBROADCASTSS", x.pool.address(c), v) }
func (x *amd64) loadScalar(v vec, m mem)        { x.op("VBROADCASTSS", m, v) }
func (x *amd64) move(v, from vec)               { x.op("VMOVAPS", from, v) }
func (x *amd64) add(v, a, b vec)                { x.op("VADDPS", b, a, v) }
func (x *amd64) sub(v, a, b vec)                { x.op("VSUBPS", b, a, v) }
func (x *amd64) mul(v, a, b vec)                { x.op("VMULPS", b, a, v) }
func (x *amd64) div(v, a, b vec)                { x.op("VDIVPS", b, a, v) }
func (x *amd64) max(v, a, b vec)                { x.op("VMAXPS", b, a, v) }
func (x *amd64) sqrt(v, a vec)                  { x.op("VSQRTPS", a, v) }
func (x *amd64) mulAdd(v, a, b vec)             { x.op("VFMADD231PS", b, a, v) }
func (x *amd64) mulSub(v, a, b vec)             { x.op("VFNMADD231PS", b, a, v) }
func (x *amd64) mulAddScalar(v, a, scalar vec)  { x.mulAdd(v, a, scalar) }

func (x *amd64) zero(v vec) {
	if x.wide() {
		x.op("VPXORD", v, v, v)
	} else {
		x.op("VXORPS", v, v, v)
	}
}

const greaterThan = 0x1e // the ordered, quiet predicate of VCMPPS

func (x *amd64) ifGreater(v, a, b, then vec) {
	if x.wide() {
		x.op("VCMPPS", greaterThan, b, a, "K1")
		x.op("VMOVAPS.Z", then, "K1", v)
		return
	}
	x.op("VCMPPS", greaterThan, b, a, v)
	x.op("VANDPS", then, v, v)
}

func (x *amd64) jumpIfAnyGreater(a, b, t vec, _ reg, label string) {
	if x.wide() {
		x.op("VCMPPS", greaterThan, b, a, "K1")
		x.op("KORTESTW", "K1", "K1")
	} else {
		x.op("VCMPPS", greaterThan, b, a, t)
		x.op("VTESTPS", t, t)
	}
	x.op("JNZ", label)
}

func (x *amd64) window(v, before, here, after vec, t []vec) {
	if x.wide() {
		x.op("VALIGND", 14, before, here, v)
		x.op("VALIGND", 15, before, here, t[0])
		x.op("VALIGND", 1, here, after, t[1])
		x.op("VALIGND", 2, here, after, t[2])
	} else { // VPALIGNR works within 128-bit halves, so first pair each half with its neighbour.
		x.op("VPERM2F128", 0x21, here, before, t[0])
		x.op("VPERM2F128", 0x21, after, here, t[2])
		x.op("VPALIGNR", 8, t[0], here, v)
		x.op("VPALIGNR", 12, t[0], here, t[0])
		x.op("VPALIGNR", 4, here, t[2], t[1])
		x.op("VPALIGNR", 8, here, t[2], t[2])
	}
	sumWindow(x, v, here, t)
}

// sumWindow adds here and the three temporaries to v.
func sumWindow(x isa, v, here vec, t []vec) {
	x.add(v, v, t[0])
	x.add(t[1], t[1], t[2])
	x.add(v, v, here)
	x.add(v, v, t[1])
}

// pool holds the constants of one assembly file.
type pool struct{ values []constant }

type constant struct {
	bits    uint32
	meaning string
}

func (p *pool) address(value float32) string {
	return p.locate(constant{math.Float32bits(value), fmt.Sprint(value)})
}

func (p *pool) locate(c constant) string {
	if !slices.Contains(p.values, c) {
		p.values = append(p.values, c)
	}
	return fmt.Sprintf("constants<>+%d(SB)", 4*slices.Index(p.values, c))
}

func (p *pool) data() string {
	if len(p.values) == 0 {
		return ""
	}
	var out strings.Builder
	for i, value := range p.values {
		fmt.Fprintf(&out, "\nDATA constants<>+%d(SB)/4, $%#08x // %v", 4*i, value.bits, value.meaning)
	}
	return out.String() + fmt.Sprintf("\nGLOBL constants<>(SB), RODATA|NOPTR, $%d\n", 4*len(p.values))
}

package main

import (
	"fmt"
	"strings"
)

type (
	vec int // a vector register
	reg int // a general register
)

// mem is the address base + scale·index + offset, in bytes. A scale of 0 means
// no index. NEON takes an index or an offset, not both.
type mem struct {
	base, index   reg
	scale, offset int
}

func at(base reg) mem             { return mem{base: base} }
func indexed(base, index reg) mem { return mem{base: base, index: index, scale: 1} }

// isa is the vector language. Destinations come first.
type isa interface {
	integers
	unsignedBytes
	lanes() int
	registers() (general, vector int)

	loadArg(r reg, arg string)
	storeArg(arg string, r reg)
	loadInt32(r reg, m mem)
	setInt(r reg, n int)
	moveInt(r, from reg)
	addInt(r, other reg, scale int) // r += scale·other, for a scale of 1 or 4
	mulInt(r, other reg)
	addImmediate(r reg, n int)
	jump(label string)
	jumpIfZero(r reg, label string)
	jumpIfLess(a, b reg, label string)
	countDown(r reg, label string) // r--, and jump unless that made it 0
	prefetch(m mem)
	// readAhead prefetches what a sweep will reach soon after index in each stream.
	// The processor's own prefetching stops at every page.
	readAhead(streams []reg, index reg)
	ret()

	load(v vec, m mem)
	store(m mem, v vec)
	splatArg(v vec, arg string)
	splatConstant(v vec, value float32)
	loadScalar(v vec, m mem) // for mulAddScalar alone; the scale is 4
	zero(v vec)
	move(v, from vec)
	add(v, a, b vec)
	sub(v, a, b vec)
	mul(v, a, b vec)
	div(v, a, b vec)
	max(v, a, b vec)
	sqrt(v, a vec)
	mulAdd(v, a, b vec)                         // v += a·b
	mulSub(v, a, b vec)                         // v −= a·b
	mulAddScalar(v, a, scalar vec)              // v += a·scalar
	ifGreater(v, a, b, then vec)                // v = then where a > b, else 0; v is not then
	window(v, before, here, after vec, t []vec) // v = each lane of here plus two neighbours a side; three temporaries
	jumpIfAnyGreater(a, b, t vec, r reg, label string)
}

// text collects one routine's instructions.
type text struct{ strings.Builder }

func (t *text) emit(format string, args ...any) {
	fmt.Fprintf(t, "\t"+format+"\n", args...)
}

func (t *text) label(name string) {
	fmt.Fprintf(t, "%s:\n", name)
}

package main

import (
	"fmt"
	"strings"
)

// builder adds arguments, register allocation and loops to an instruction set.
type builder struct {
	isa
	*text
	args     map[string]string // by name, as the assembler writes them
	argBytes int
	regs     reg // the next free general register
	vecs     vec // the next free vector register
	held     map[float32]vec
	labels   int
	rare     []func() // write the paths that are seldom taken, after the routine's end
}

type param struct{ name, kind string }

// parse splits a Go parameter list such as "a, b *float32, n int".
func parse(list string) []param {
	var params []param
	for field := range strings.SplitSeq(list, ", ") {
		name, kind, _ := strings.Cut(field, " ")
		params = append(params, param{name, kind})
	}
	for i := len(params) - 2; i >= 0; i-- {
		if params[i].kind == "" {
			params[i].kind = params[i+1].kind
		}
	}
	return params
}

func newBuilder(target isa, t *text, params string) *builder {
	b := &builder{isa: target, text: t, args: map[string]string{}, held: map[float32]vec{}}
	for _, p := range parse(params) {
		size := 8
		if p.kind == "float32" {
			size = 4
		}
		offset := (b.argBytes + size - 1) / size * size
		b.args[p.name], b.argBytes = fmt.Sprintf("%s+%d(FP)", p.name, offset), offset+size
	}
	return b
}

func (b *builder) vectorBytes() int { return 4 * b.lanes() }

func (b *builder) reg() reg {
	if general, _ := b.registers(); int(b.regs) == general {
		panic("out of general registers")
	}
	b.regs++
	return b.regs - 1
}

func (b *builder) spare() int {
	_, vector := b.registers()
	return vector - int(b.vecs)
}

func (b *builder) vec() vec {
	if b.spare() == 0 {
		panic("out of vector registers")
	}
	b.vecs++
	return b.vecs - 1
}

func several[T any](n int, next func() T) []T {
	all := make([]T, n)
	for i := range all {
		all[i] = next()
	}
	return all
}

// arg loads a pointer or an int argument into a new register.
func (b *builder) arg(name string) reg {
	r := b.reg()
	b.loadArg(r, b.args[name])
	return r
}

// splat fills a new register with a float32 argument.
func (b *builder) splat(name string) vec {
	v := b.vec()
	b.splatArg(v, b.args[name])
	return v
}

// hold keeps the first of these constants in the registers that are left.
func (b *builder) hold(values ...float32) {
	for _, value := range values {
		if _, ok := b.held[value]; !ok && b.spare() > 0 {
			b.held[value] = b.vec()
			b.splatConstant(b.held[value], value)
		}
	}
}

// constant returns the register that holds value, or else loads it into t.
func (b *builder) constant(t vec, value float32) vec {
	if v, ok := b.held[value]; ok {
		return v
	}
	b.splatConstant(t, value)
	return t
}

// set fills v with value.
func (b *builder) set(v vec, value float32) {
	if from := b.constant(v, value); from != v {
		b.move(v, from)
	}
}

func (b *builder) newLabel(name string) string {
	b.labels++
	return fmt.Sprint(name, b.labels)
}

// repeat runs body count times, at least once, and leaves count at 0.
func (b *builder) repeat(count reg, body func()) {
	loop := b.newLabel("repeat")
	b.label(loop)
	body()
	b.countDown(count, loop)
}

// across runs body with i at each vector's offset below bytes, at least once.
func (b *builder) across(i, bytes reg, body func()) {
	loop := b.newLabel("across")
	b.setInt(i, 0)
	b.label(loop)
	body()
	b.addImmediate(i, b.vectorBytes())
	b.jumpIfLess(i, bytes, loop)
}

// sweep is across for streams that may be too long for the caches.
func (b *builder) sweep(streams []reg, i, bytes reg, body func()) {
	b.across(i, bytes, func() {
		b.readAhead(streams, i)
		body()
	})
}

// branch runs then if r is not 0, and otherwise if it is.
func (b *builder) branch(r reg, then, otherwise func()) {
	other, done := b.newLabel("otherwise"), b.newLabel("done")
	b.jumpIfZero(r, other)
	then()
	b.jump(done)
	b.label(other)
	otherwise()
	b.label(done)
}

// eachPixel runs body for each of the argument "pixels", then moves every
// stream on by the argument "bytes".
func (b *builder) eachPixel(streams []reg, body func(i, bytes reg)) {
	pixels, bytes, i := b.arg("pixels"), b.arg("bytes"), b.reg()
	b.repeat(pixels, func() {
		body(i, bytes)
		for _, stream := range streams {
			b.addInt(stream, bytes, 1)
		}
	})
}

// eachVector runs body with i at each vector of each pixel. Pointers that are
// not among the streams hold one value a channel.
func (b *builder) eachVector(streams []reg, body func(i reg)) {
	b.eachPixel(streams, func(i, bytes reg) { b.sweep(streams, i, bytes, func() { body(i) }) })
}

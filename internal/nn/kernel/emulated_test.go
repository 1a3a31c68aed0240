package kernel

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/kenyon/kenyon/internal/dev/bochs"
)

// These routines take each sum in the same order at any width, so AVX-512 must leave AVX2's bits.
func TestWideFloatsAgreeUnderEmulation(t *testing.T) {
	if !slices.Contains(tiers(), avx2) {
		t.Skip("this processor has no AVX2 to compare with")
	}
	prepare := func(a *arena) func() {
		p := randomProduct(a)
		c, n := a.shape()
		affine, sums, x := Affine{a.floats(c, 1), a.floats(c, 1), 0.1}, a.floats(c, 1), a.floats(n, 1)
		return func() {
			p.Run()
			Inhibit(x, x, c)
			affine.Sum(sums, x)
		}
	}
	type trial struct {
		failure   string
		run       func()
		got, want *arena
	}
	var trials []trial
	for seed := range 60 {
		got, want := newArena(seed), newArena(seed)
		with(avx2, prepare(want))
		trials = append(trials, trial{fmt.Sprint("seed ", seed, " differs"), prepare(got), got, want})
	}
	printed := bochs.Run(t, func() string {
		tier = avx512 // in the emulator's copy of the memory
		for _, t := range trials {
			if t.run(); !slices.EqualFunc(t.got.all, t.want.all, slices.Equal) {
				return t.failure
			}
		}
		return agreed
	})
	if !strings.Contains(printed, agreed) {
		t.Error(printed)
	}
}

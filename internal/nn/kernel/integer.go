package kernel

import "golang.org/x/sys/cpu"

// The integer routines give the same bits on every tier. Their sums are exact, so
// order does not matter, and their few floating-point steps are single operations
// that IEEE 754 rounds one way. The twins convert each product to its own type,
// which forbids a compiler to fuse it with an addition.

// MaxLevel is the highest activity of a neuron. Levels have seven bits, since
// AVX2 and NEON multiply bytes exactly only if one of them fits both signs.
const MaxLevel = 127

var integerTier = detectInteger()

// detectInteger honours what detect does, and cpu.avx512vnni=off and cpu.asimddp=off.
func detectInteger() level {
	switch l := detect(); {
	case l == neon && cpu.ARM64.HasASIMDDP:
		return sdot
	case l == avx512 && !cpu.X86.HasAVX512BW:
		return avx2
	case l == avx512 && cpu.X86.HasAVX512VNNI:
		return vnni
	default:
		return l
	}
}

// IntegerTier names the integer routines in use: vnni, avx512, avx2, sdot, neon or go.
func IntegerTier() string { return integerTier.String() }

// Integers is Floats for integers.
func Integers[T uint8 | int8 | int16 | int32](n int) []T { return aligned(make([]T, n+Line), n) }

// Scattered returns n zeros for a large table that is read at many places, and so gains from huge pages.
func Scattered(n int) []int32 {
	buffer := make([]int32, n)
	preferHugePages(buffer)
	return buffer
}

// panelsOf returns how many panels n values are, and panics unless they are whole.
func panelsOf(n int) int {
	if n <= 0 || n%Panel != 0 {
		panic("kernel: not whole panels")
	}
	return n / Panel
}

package element

import (
	"math"
	"testing"
)

func TestDecode(t *testing.T) {
	for _, c := range []struct {
		kind  Kind
		bytes string
		want  float32
	}{
		{Bool, "\x07", 1},
		{Uint8, "\xff", 255},
		{Int32, "\xfe\xff\xff\xff", -2},
		{Int64, "\xfd\xff\xff\xff\xff\xff\xff\xff", -3},
		{Float16, "\x00\xc1", -2.5},
		{Float16, "\x01\x00", 0x1p-24},
		{Float16, "\xff\x7b", 65504},
		{Float16, "\x00\xfc", float32(math.Inf(-1))},
		{BFloat16, "\xc0\x3f", 1.5},
		{Float32, "\x00\x00\xc0\x3f", 1.5},
		{Float64, "\x00\x00\x00\x00\x00\x00\xf8\x3f", 1.5},
	} {
		if got := c.kind.Decode([]byte(c.bytes)); got != c.want || c.kind.Size != len(c.bytes) {
			t.Errorf("%q: got %v, want %v", c.bytes, got, c.want)
		}
	}
}

func TestCountRefusesWhatCannotBeAShape(t *testing.T) {
	for _, shape := range [][]int{{-1}, {11, 10}, {1 << 16, 1 << 16, 1 << 16, 1 << 16}, {0, 1 << 30, 1 << 30}, make([]int, 9)} {
		if n, ok := Count(shape, 100); ok {
			t.Errorf("%v holds %d", shape, n)
		}
	}
	if n, ok := Count([]int{10, 10}, 100); n != 100 || !ok {
		t.Errorf("got %d, %v", n, ok)
	}
}

// Package layer holds the parts that models are wired from, each forward pass
// beside its backward pass. Nothing here allocates once it has run.
package layer

import (
	"github.com/kenyon/kenyon/internal/nn/kernel"
	"github.com/kenyon/kenyon/internal/nn/tensor"
)

// Map is activity over an image, pixel by pixel with channels innermost, inside
// a border of Pad pixels for the next convolution to read. The border is zero
// unless it is reflected. Past it, zeros fill out the last Winograd tile.
type Map struct {
	H, W, C, Pad int
	Pitch        int // values from one row to the next: W·C where Pad is 0
	Data         []float32
}

// NewMap returns a map of zeros.
func NewMap(height, width, channels, pad int) Map {
	return newMap(height, width, channels, pad, smallTiles.tile)
}

// NewLargeTileMap is NewMap with room to fill out the last of the large Winograd tiles.
func NewLargeTileMap(height, width, channels, pad int) Map {
	return newMap(height, width, channels, pad, largeTiles.tile)
}

func newMap(height, width, channels, pad, tile int) Map {
	bordered := func(pixels int) int { return (pixels+tile-1)/tile*tile + 2*pad }
	m := Map{H: height, W: width, C: channels, Pad: pad, Pitch: width * channels}
	if pad > 0 {
		m.Pitch = bordered(width) * channels
	}
	m.Data = kernel.Floats(bordered(height) * m.Pitch)
	return m
}

// Like returns a map of zeros with m's shape.
func (m Map) Like() Map { return NewMap(m.H, m.W, m.C, m.Pad) }

// Offset returns where pixel (y, x) begins in m.Data. The border has negative coordinates.
func (m Map) Offset(y, x int) int { return (y+m.Pad)*m.Pitch + (x+m.Pad)*m.C }

// Pixel returns the channels of one pixel.
func (m Map) Pixel(y, x int) []float32 { return m.Data[m.Offset(y, x):][:m.C] }

// Row returns row y without its border.
func (m Map) Row(y int) []float32 { return m.Data[m.Offset(y, 0):][:m.W*m.C] }

func (m Map) borderedRow(y int) []float32 { return m.Data[m.Offset(y, -m.Pad):][:m.Pitch] }

// Reflect mirrors row y into the border, without repeating the edge pixel.
// Different rows may be reflected at once.
func (m Map) Reflect(y int) {
	for d := 1; d <= m.Pad; d++ {
		copy(m.Pixel(y, -d), m.Pixel(y, d))
		copy(m.Pixel(y, m.W-1+d), m.Pixel(y, m.W-1-d))
	}
	if 1 <= y && y <= m.Pad {
		copy(m.borderedRow(-y), m.borderedRow(y))
	}
	if d := m.H - 1 - y; 1 <= d && d <= m.Pad {
		copy(m.borderedRow(m.H-1+d), m.borderedRow(y))
	}
}

// ReflectBack adds a gradient's border to the pixels that Reflect copied it from.
func (m Map) ReflectBack() {
	for d := 1; d <= m.Pad; d++ {
		kernel.AddScaled(m.borderedRow(d), m.borderedRow(-d), 1)
		kernel.AddScaled(m.borderedRow(m.H-1-d), m.borderedRow(m.H-1+d), 1)
	}
	for y := range m.H {
		for d := 1; d <= m.Pad; d++ {
			kernel.AddScaled(m.Pixel(y, d), m.Pixel(y, -d), 1)
			kernel.AddScaled(m.Pixel(y, m.W-1-d), m.Pixel(y, m.W-1+d), 1)
		}
	}
}

// Planes copies the first channels out as channels × height × width.
func (m Map) Planes(channels int) tensor.Tensor {
	t := tensor.New(channels, m.H, m.W)
	for y := range m.H {
		for x := range m.W {
			for c, v := range m.Pixel(y, x)[:channels] {
				t.Data[(c*m.H+y)*m.W+x] = v
			}
		}
	}
	return t
}

// Silence sets some channels to zero, border included.
func (m Map) Silence(channels []int) {
	for _, c := range channels {
		for i := c; i < len(m.Data); i += m.C {
			m.Data[i] = 0
		}
	}
}

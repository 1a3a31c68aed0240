// Package local holds the local code, which says what a view shows at each position
// of the lobula, and the comparison of two that is called the second look.
// docs/models/second-look.md explains both.
//
// The public API exports Code, Match, Pair and Matcher as they stand here, so their
// fields and methods are promised.
package local

import (
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"slices"
	"unsafe"

	"github.com/kenyon/kenyon/internal/input/eye"
)

const (
	// Bits is the length of one position's code.
	Bits = 128
	// Bytes is the same length in bytes.
	Bytes = Bits / 8
	// MaxPositions is the most that a code has. The work of comparing two grows with its square.
	MaxPositions = 1280
)

// Code is a short binary code for each position of a grid that covers a view evenly.
// It does not change once it is made, so codes may be shared.
type Code struct {
	Rows, Columns int
	// Wrap says that the first and last columns are neighbours, as in a panorama.
	Wrap bool
	// Fit identifies the projection that made the bits. Codes of different fits cannot be compared.
	Fit uint32
	// Positions holds each position's bits, row by row. A position whose bits are all zero
	// is blank: it was masked or showed nothing, and it matches no other.
	Positions [][Bytes]byte
}

// Blank reports whether position i, counted row by row, was masked or showed nothing.
func (c *Code) Blank(i int) bool {
	return binary.LittleEndian.Uint64(c.Positions[i][:])|binary.LittleEndian.Uint64(c.Positions[i][8:]) == 0
}

// Check returns an error if the fields do not describe a code.
func (c *Code) Check() error {
	switch {
	case c == nil:
		return errors.New("there is no local code")
	case min(c.Rows, c.Columns) < 1 || max(c.Rows, c.Columns, c.Rows*c.Columns) > MaxPositions:
		return fmt.Errorf("a local code has 1 to %d positions, not %d rows of %d", MaxPositions, c.Rows, c.Columns)
	case len(c.Positions) != c.Rows*c.Columns:
		return fmt.Errorf("a local code of %d rows of %d has %d positions", c.Rows, c.Columns, len(c.Positions))
	}
	return nil
}

// Comparable reports whether both codes exist, and have the same fit and the same grid.
func (c *Code) Comparable(other *Code) bool {
	return c.Check() == nil && other.Check() == nil &&
		c.Fit == other.Fit && c.Rows == other.Rows && c.Columns == other.Columns && c.Wrap == other.Wrap
}

// Masked returns a copy that is blank wherever mask is mostly black. The mask is
// stretched over the view. To mask many codes, make the weights once with MaskWeights.
func (c *Code) Masked(mask image.Image) *Code {
	masked := *c
	masked.Positions = slices.Clone(c.Positions)
	for i, weight := range MaskWeights(mask, c.Rows, c.Columns) {
		if weight == 0 {
			masked.Positions[i] = [Bytes]byte{}
		}
	}
	return &masked
}

// MaskWeights stretches a mask over a grid. It returns 0 for each position of which at
// least half is black, as eye.BinariseMask judges it, and 1 for the others.
func MaskWeights(mask image.Image, rows, columns int) []float32 {
	const samples = 8 // along each side of a position
	weights, open := make([]float32, rows*columns), eye.BinariseMask(mask)
	for i := range weights {
		black := 0
		for s := range samples * samples {
			x := (2*(i%columns*samples+s%samples) + 1) * open.Rect.Dx() / (2 * columns * samples)
			y := (2*(i/columns*samples+s/samples) + 1) * open.Rect.Dy() / (2 * rows * samples)
			if open.GrayAt(x, y).Y == 0 {
				black++
			}
		}
		if 2*black < samples*samples {
			weights[i] = 1
		}
	}
	return weights
}

// The binary form is a header and then the positions. The header is a byte for the
// version, a byte that is 1 for Wrap, 16 bits each for Rows and Columns, and 32 for Fit,
// all little-endian.
const (
	binaryVersion = 1
	headerBytes   = 10
)

// AppendBinary appends the form in which a code is stored.
func (c *Code) AppendBinary(data []byte) ([]byte, error) {
	if err := c.Check(); err != nil {
		return data, err
	}
	var wrap byte
	if c.Wrap {
		wrap = 1
	}
	data = append(slices.Grow(data, headerBytes+Bytes*len(c.Positions)), binaryVersion, wrap)
	data = binary.LittleEndian.AppendUint16(data, uint16(c.Rows))
	data = binary.LittleEndian.AppendUint16(data, uint16(c.Columns))
	data = binary.LittleEndian.AppendUint32(data, c.Fit)
	return append(data, c.bytes()...), nil
}

// bytes returns the memory of Positions.
func (c *Code) bytes() []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(c.Positions))), Bytes*len(c.Positions))
}

// MarshalBinary returns the form in which a code is stored.
func (c *Code) MarshalBinary() ([]byte, error) { return c.AppendBinary(nil) }

// UnmarshalBinary reads what MarshalBinary wrote. It reuses the memory of c.Positions.
func (c *Code) UnmarshalBinary(data []byte) error {
	switch {
	case len(data) > 0 && data[0] > binaryVersion:
		return fmt.Errorf("the local code's format is version %d, and this Kenyon reads up to %d", data[0], binaryVersion)
	case len(data) < headerBytes || data[0] == 0 || data[1] > 1 || (len(data)-headerBytes)%Bytes != 0:
		return errors.New("the bytes are not a local code")
	}
	c.Wrap, c.Fit = data[1] == 1, binary.LittleEndian.Uint32(data[6:])
	c.Rows, c.Columns = int(binary.LittleEndian.Uint16(data[2:])), int(binary.LittleEndian.Uint16(data[4:]))
	c.Positions = resized(c.Positions, (len(data)-headerBytes)/Bytes)
	copy(c.bytes(), data[headerBytes:])
	return c.Check()
}

// resized returns n values of any content, in the memory of s if they fit.
func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

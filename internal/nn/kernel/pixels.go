package kernel

import "image/color"

// ResampleBits is the number of bits in the fraction of a Resampler's weights.
const ResampleBits = 22

// Resampler resizes rows of pixels, and writes a quad for each. The zero value has no outputs.
type Resampler struct {
	firsts  []int32
	weights []int32       // of each output, padded with zeros to whole groups of pixels
	split   []weightGroup // the same
	groups  int           // of each output
	last    int           // the highest of firsts
}

// A weightGroup has four pixels' weights for the assembly, which multiplies pairs of 16-bit numbers. Their high bits
// come before their low bits. Each part has the first two pixels' once for each colour, and then the other two's.
type weightGroup [2][2][Quad]int32

const groupPixels, lowWeightBits = 4, 11

// PixelLayout says how the pixels of a row are stored.
type PixelLayout struct {
	Step  int    // the bytes of a pixel, 3 or 4
	Order [3]int // where red, green and blue lie among those
}

// Reset removes the outputs. The next ones may each read up to taps pixels.
func (r *Resampler) Reset(taps int) {
	r.firsts, r.weights, r.split, r.groups, r.last = r.firsts[:0], r.weights[:0], r.split[:0], (taps+groupPixels-1)/groupPixels, 0
}

// Add appends an output that weighs the pixels from first on. No weight is negative.
func (r *Resampler) Add(first int, weights []int32) {
	if first < 0 || len(weights) > r.groups*groupPixels {
		panic("kernel: an output does not fit the resampler")
	}
	r.firsts, r.last = append(r.firsts, int32(first)), max(r.last, first)
	for range r.groups {
		var w [groupPixels]int32
		weights = weights[copy(w[:], weights):]
		pair := func(a, b int32) [Quad]int32 { return [...]int32{a | b<<16, a | b<<16, a | b<<16, 0} }
		const low = 1<<lowWeightBits - 1
		r.weights, r.split = append(r.weights, w[:]...), append(r.split, weightGroup{
			{pair(w[0]>>lowWeightBits, w[1]>>lowWeightBits), pair(w[2]>>lowWeightBits, w[3]>>lowWeightBits)},
			{pair(w[0]&low, w[1]&low), pair(w[2]&low, w[3]&low)},
		})
	}
}

// Reach is how many bytes Run reads of pixels with that step. Those past the last pixel with a weight do not matter.
func (r *Resampler) Reach(step int) int {
	return (r.last+(r.groups-1)*groupPixels)*step + groupPixels*Quad
}

// Run writes each output's sums of red, green and blue, rounded and at most 255, and a 0.
func (r *Resampler) Run(dst, src []byte, layout PixelLayout) {
	dst, src = dst[:Quad*len(r.firsts)], src[:r.Reach(layout.Step)]
	if integerTier != plain {
		// picks says which of a group's bytes makes each word, in the order of the weights. One beyond them makes a 0.
		var picks [2][Quad]uint32
		for pair := range picks {
			picks[pair][Quad-1] = 0x80808080
			for c, at := range layout.Order {
				first := uint32(2*pair*layout.Step + at)
				picks[pair][c] = 0x80008000 | first | (first+uint32(layout.Step))<<16
			}
		}
		resampleVector(&dst[0], &src[0], &r.firsts[0], &r.split[0], &picks[0][0], len(r.firsts), r.groups, layout.Step)
		return
	}
	taps := r.groups * groupPixels
	level := func(sum int32) byte { return byte(min((sum+1<<(ResampleBits-1))>>ResampleBits, 0xff)) }
	for i, first := range r.firsts {
		var red, green, blue int32
		for k, w := range r.weights[i*taps:][:taps] {
			p := src[(int(first)+k)*layout.Step:]
			red, green, blue = red+w*int32(p[layout.Order[0]]), green+w*int32(p[layout.Order[1]]), blue+w*int32(p[layout.Order[2]])
		}
		*(*[Quad]byte)(dst[Quad*i:]) = [...]byte{level(red), level(green), level(blue), 0}
	}
}

// AddBytes computes sums += weight·src, for whole panels.
func AddBytes(sums []int32, src []byte, weight int32) {
	src = src[:Panel*panelsOf(len(sums))]
	if integerTier != plain {
		addBytesVector(&sums[0], &src[0], &weight, 4*len(sums))
		return
	}
	for i, v := range src {
		sums[i] += weight * int32(v)
	}
}

// FromYCbCr writes an opaque RGBA pixel for each of luma's values, as
// color.YCbCrToRGB gives it, for any length.
func FromYCbCr(dst, luma, cb, cr []byte) {
	dst, cb, cr, done := dst[:Quad*len(luma)], cb[:len(luma)], cr[:len(luma)], 0
	if integerTier != plain && len(luma) >= Panel {
		done = len(luma) / Panel * Panel
		fromYCbCrVector(&dst[0], &luma[0], &cb[0], &cr[0], Quad*done)
	}
	for i := done; i < len(luma); i++ {
		r, g, b := color.YCbCrToRGB(luma[i], cb[i], cr[i])
		*(*[Quad]byte)(dst[Quad*i:]) = [...]byte{r, g, b, 0xff}
	}
}

// ByteDistance is Distance for fewer than 2²³ bytes.
func ByteDistance(x, y []byte) float32 {
	y, done, sum := y[:len(x)], 0, int32(0)
	if integerTier != plain && len(x) >= Line {
		var sums [Panel]int32
		byteDistanceVector(&sums[0], &x[0], &y[0], len(x)/Line)
		for _, part := range &sums {
			sum += part
		}
		done = len(x) / Line * Line
	}
	for i := done; i < len(x); i++ {
		sum += int32(max(x[i], y[i]) - min(x[i], y[i]))
	}
	return float32(sum)
}

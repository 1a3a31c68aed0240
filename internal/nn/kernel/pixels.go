package kernel

import "image/color"

// ResampleBits is the number of bits in the fraction of a Resampler's weights.
const ResampleBits = 22

// Resampler resizes rows of pixels that are a quad each. The zero value has no outputs.
type Resampler struct {
	firsts  []int32
	weights []int32 // outputs × groups × Panel, with each weight once for each byte of its pixel
	groups  int     // of pixels, a panel of bytes to each
	reach   int
}

// Reset removes the outputs. The next ones may each read up to taps pixels.
func (r *Resampler) Reset(taps int) {
	r.firsts, r.weights, r.groups, r.reach = r.firsts[:0], r.weights[:0], Panels(taps*Quad)/Panel, 0
}

// Add appends an output that weighs the pixels from first on. No weight is negative.
func (r *Resampler) Add(first int, weights []int32) {
	if first < 0 || len(weights)*Quad > r.groups*Panel {
		panic("kernel: an output does not fit the resampler")
	}
	r.firsts, r.reach = append(r.firsts, int32(first)), max(r.reach, first*Quad+r.groups*Panel)
	for _, w := range weights {
		r.weights = append(r.weights, w, w, w, w)
	}
	for len(r.weights) < len(r.firsts)*r.groups*Panel {
		r.weights = append(r.weights, 0)
	}
}

// Reach is how many bytes Run reads. Those past the last pixel with a weight do not matter.
func (r *Resampler) Reach() int { return r.reach }

// Run writes each output's sums, rounded and at most 255.
func (r *Resampler) Run(dst, src []byte) {
	dst, src = dst[:Quad*len(r.firsts)], src[:r.reach]
	if integerTier != plain {
		resampleVector(&dst[0], &src[0], &r.firsts[0], &r.weights[0], len(r.firsts), r.groups)
		return
	}
	const half = 1 << (ResampleBits - 1)
	level := func(sum int32) byte { return byte(min((sum+half)>>ResampleBits, 0xff)) }
	for i, first := range r.firsts {
		var a, b, c, d int32
		for p, w := src[Quad*first:], r.weights[i*r.groups*Panel:][:r.groups*Panel]; len(w) >= Quad; p, w = p[Quad:], w[Quad:] {
			a, b, c, d = a+w[0]*int32(p[0]), b+w[0]*int32(p[1]), c+w[0]*int32(p[2]), d+w[0]*int32(p[3])
		}
		*(*[Quad]byte)(dst[Quad*i:]) = [...]byte{level(a), level(b), level(c), level(d)}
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

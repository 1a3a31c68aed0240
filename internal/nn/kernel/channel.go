package kernel

// AddScaled computes dst += scale·src, for any length.
func AddScaled(dst, src []float32, scale float32) {
	sameLength(dst, src)
	whole := len(dst) / Panel * Panel
	if tier == plain || whole == 0 {
		addScaledGo(dst, src, scale)
		return
	}
	addScaledVector(&dst[0], &src[0], 4*whole, scale)
	addScaledGo(dst[whole:], src[whole:], scale)
}

func addScaledGo(dst, src []float32, scale float32) {
	for i, x := range src[:len(dst)] {
		dst[i] += scale * x
	}
}

// SumPixels adds every pixel of src to sums, which has a value for each channel.
func SumPixels(sums, src []float32) {
	n := len(sums)
	if pixels := pixelsOf(n, src); tier != plain {
		sumPixelsVector(&sums[0], &src[0], pixels, 4*n)
		return
	}
	for ; len(src) > 0; src = src[n:] {
		addScaledGo(sums, src, 1)
	}
}

// Affine is a scale and a shift for each channel, then a leaky rectifier whose
// Slope below zero is from 0 (ReLU) to 1 (none).
type Affine struct {
	Scale, Shift []float32
	Slope        float32
}

// Apply computes dst = rectify(src·Scale + Shift). dst may be src.
func (a Affine) Apply(dst, src []float32) {
	n := len(a.Scale)
	sameLength(a.Scale, a.Shift)
	if pixels := pixelsOf(n, src, dst); tier != plain {
		affineVector(&dst[0], &src[0], &a.Scale[0], &a.Shift[0], pixels, 4*n, a.Slope)
		return
	}
	for p := 0; p < len(src); p += n {
		for c, x := range src[p : p+n] {
			dst[p+c] = a.of(x, c)
		}
	}
}

func (a Affine) of(x float32, channel int) float32 {
	v := x*a.Scale[channel] + a.Shift[channel]
	return max(v, v*a.Slope)
}

// Sum is Apply and then SumPixels, without the pixels in between.
func (a Affine) Sum(sums, src []float32) {
	n := len(a.Scale)
	sameLength(a.Scale, a.Shift, sums)
	if pixels := pixelsOf(n, src); tier != plain {
		affineSumsVector(&sums[0], &src[0], &a.Scale[0], &a.Shift[0], pixels, 4*n, a.Slope)
		return
	}
	for p := 0; p < len(src); p += n {
		for c, x := range src[p : p+n] {
			sums[c] += a.of(x, c)
		}
	}
}

// Back carries grad back through the rectifier of Apply(_, src) into dst, which
// may be grad. It adds dst to sums and dst·src to products, channel by channel:
// the gradients of Shift and Scale.
func (a Affine) Back(dst, grad, src, sums, products []float32) {
	n := len(a.Scale)
	sameLength(a.Scale, a.Shift, sums, products)
	if pixels := pixelsOf(n, src, dst, grad); tier != plain {
		affineBackVector(&dst[0], &grad[0], &src[0], &a.Scale[0], &a.Shift[0], &sums[0], &products[0], pixels, 4*n, a.Slope)
		return
	}
	for p := 0; p < len(src); p += n {
		for c, x := range src[p : p+n] {
			g := grad[p+c]
			if x*a.Scale[c]+a.Shift[c] <= 0 {
				g *= a.Slope
			}
			dst[p+c] = g
			sums[c] += g
			products[c] += g * x
		}
	}
}

// Blend computes dst = dst·keep + src·scale + shift, with those three given for
// each channel. It is the second sweep of a normalisation's backward pass.
func Blend(dst, src, keep, scale, shift []float32) {
	n := len(keep)
	sameLength(keep, scale, shift)
	if pixels := pixelsOf(n, src, dst); tier != plain {
		blendVector(&dst[0], &src[0], &keep[0], &scale[0], &shift[0], pixels, 4*n)
		return
	}
	for p := 0; p < len(src); p += n {
		for c, x := range src[p : p+n] {
			dst[p+c] = x*scale[c] + shift[c] + dst[p+c]*keep[c]
		}
	}
}

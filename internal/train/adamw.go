package train

import "math"

const beta1, beta2, epsilon = 0.9, 0.999, 1e-8

// adamW is Adam with decoupled weight decay, after clipping the gradient's norm.
type adamW struct {
	decay, clip  float64
	mean, square []float32 // running moments of the gradient
}

func newAdamW(r Recipe, parameters int) *adamW {
	return &adamW{r.WeightDecay, r.Clip, make([]float32, parameters), make([]float32, parameters)}
}

// update takes the step with the given number, counted from 1, and returns the
// gradient's norm before clipping.
func (a *adamW) update(values, gradient []float32, step int, rate float64) float64 {
	length, scale := norm(gradient), float32(1)
	if a.clip > 0 {
		scale = float32(min(a.clip/(length+1e-6), 1))
	}
	keep := float32(1 - rate*a.decay)
	stride := float32(rate / (1 - math.Pow(beta1, float64(step))))
	unbias := float32(1 / math.Sqrt(1-math.Pow(beta2, float64(step))))
	for i, g := range gradient {
		g *= scale
		a.mean[i] += (1 - beta1) * (g - a.mean[i])
		a.square[i] += (1 - beta2) * (g*g - a.square[i])
		values[i] = values[i]*keep - stride*a.mean[i]/(float32(math.Sqrt(float64(a.square[i])))*unbias+epsilon)
	}
	return length
}

package kenyon

import (
	"context"
	"image"

	"github.com/kenyon/kenyon/internal/encode"
)

// Options say how images are encoded. The zero value of each field is its
// default. Their JSON form holds those that decide a code.
type Options struct {
	// Width and Height are the size that images, or fixations, are resized to.
	// The aspect ratio is not kept. Set both or neither; the built-in models'
	// default is 75 × 75.
	Width  int `json:"width,omitempty"`
	Height int `json:"height,omitempty"`
	// Channels is two of R, G and B, which feed the two photoreceptors. The
	// built-in models' default is "GB".
	Channels string `json:"channels,omitempty"`
	// UnitRange gives paper-ann input in [0, 1], as its authors' code does when
	// evaluating, and not in [−1, 1] as it was trained.
	UnitRange bool `json:"unit_range,omitempty"`
	// Adapt lets paper-ann's thresholds adapt, as its authors' code does. A code
	// then depends on the images that the Encoder saw before it, and images are
	// encoded one at a time.
	Adapt bool `json:"adapt,omitempty"`
	// Silence lesions tracts of projection neurons: "asot", "aiot" or "lot".
	Silence []string `json:"silence,omitempty"`
	// Steps is how long a spiking model sees an image. The default is 25.
	Steps int `json:"steps,omitempty"`

	// Scan is the number of fixations along a random path, whose codes are
	// accumulated. The default, 0, sees the whole image at once.
	Scan int `json:"scan,omitempty"`
	// Patch is the side of a fixation, in pixels or as a share of the image's
	// short side, one value or a range: "75" (the default), "150-400", "95%" or
	// "30%-80%".
	Patch string `json:"patch,omitempty"`
	// Decay is the share of the accumulated code that outlasts each fixation, from
	// 0 to 1. The default is 0.9. A spiking model has none: it counts all spikes.
	Decay *float64 `json:"decay,omitempty"`
	// Dwell is how many steps a spiking model holds each fixation. The default is
	// 1 for paper-snn, and Steps for forager-snn.
	Dwell int `json:"dwell,omitempty"`

	// Seed and an image's pixels decide its scan paths and input spikes.
	Seed uint64 `json:"seed,omitempty"`
	// Threads is how many cores one call may use. The default is all. Codes do not
	// depend on it.
	Threads int `json:"-"`
}

// Encoder is a model with options. It is safe for concurrent use, and keeps its
// working memory between calls, so make one and reuse it.
//
// If a call's context ends, the call returns the context's error after the
// current image, fixation or step.
type Encoder struct{ e *encode.Encoder }

// Options returns the encoder's options with the defaults filled in.
func (e *Encoder) Options() Options { return Options(e.e.Options()) }

// Encode returns an image's code. Transparent pixels are laid over white.
func (e *Encoder) Encode(ctx context.Context, img image.Image) (Code, error) {
	return e.e.Encode(ctx, img)
}

// EncodeBatch returns the images' codes in order. They equal Encode's, and come
// faster, since each core takes an image of its own.
func (e *Encoder) EncodeBatch(ctx context.Context, images []image.Image) ([]Code, error) {
	return e.e.Batch(ctx, images)
}

// EncodeScans returns the codes of n scans of an image, each along its own path.
// The first is Encode's. For more than one, Options.Scan must be set.
func (e *Encoder) EncodeScans(ctx context.Context, img image.Image, n int) ([]Code, error) {
	return e.e.Scans(ctx, img, n)
}

// EncodePlanes returns the code of what the two photoreceptors see. Each plane
// is Height rows of Width values from 0 to 1. Planes cannot be scanned.
func (e *Encoder) EncodePlanes(ctx context.Context, green, blue []float32) (Code, error) {
	return e.e.Planes(ctx, green, blue)
}

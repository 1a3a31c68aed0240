package stimulus

import (
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// The shapes of which drawings are made.
const (
	colour  = "colour"  // the whole field
	grating = "grating" // stripes of light and shade across it
	disc    = "disc"    // in front of both
)

const (
	side   = 160 // of a drawing, in pixels
	cycles = 5   // of a grating, across it
)

var namedHues = map[string]float64{"red": 0, "yellow": 60, "green": 120, "cyan": 180, "blue": 240, "magenta": 300}

// An element is a shape with its hue, or for a grating its angle anticlockwise from level.
type element struct {
	shape   string
	degrees float64
}

func (e element) dimension() Dimension {
	if e.shape == grating {
		return Angle
	}
	return Hue
}

// cutShape splits a name such as "disc:blue". It also takes the American "color".
func cutShape(name string) (shape, value string, ok bool) {
	if shape, value, ok = strings.Cut(name, ":"); shape == "color" {
		shape = colour
	}
	return shape, value, ok && slices.Contains([]string{colour, grating, disc}, shape)
}

func isDrawn(name string) bool {
	_, _, ok := cutShape(name)
	return ok
}

// parse reads elements that are joined by +.
func parse(name string) ([]element, error) {
	var elements []element
	for part := range strings.SplitSeq(name, "+") {
		shape, value, ok := cutShape(part)
		if !ok {
			return nil, fmt.Errorf("the stimulus %q has the part %q, which is not disc:HUE, colour:HUE or grating:ANGLE", name, part)
		}
		degrees, err := parseDegrees(shape, value)
		if err != nil {
			return nil, fmt.Errorf("the stimulus %q: %w", name, err)
		}
		elements = append(elements, element{shape, degrees})
	}
	return elements, nil
}

func parseDegrees(shape, value string) (float64, error) {
	const most = 3600
	if hue, ok := namedHues[value]; ok && shape != grating {
		return hue, nil
	}
	if degrees, err := strconv.ParseFloat(value, 64); err == nil && math.Abs(degrees) <= most {
		return degrees, nil
	}
	if shape == grating {
		return 0, fmt.Errorf("%q is not an angle in degrees", value)
	}
	return 0, fmt.Errorf("%q is not a hue: degrees, or red, yellow, green, cyan, blue or magenta", value)
}

// expand returns the names in a range such as "disc:90..210/5", or else the name itself.
func expand(name string) ([]string, error) {
	shape, value, _ := cutShape(name)
	first, rest, isRange := strings.Cut(value, "..")
	if !isRange {
		return []string{name}, nil
	}
	last, by, _ := strings.Cut(rest, "/")
	from, badFrom := parseDegrees(shape, first)
	to, badTo := parseDegrees(shape, last)
	step, badStep := parseDegrees(grating, by)
	if badFrom != nil || badTo != nil || badStep != nil || to < from || step <= 0 || (to-from)/step >= MaxSeries {
		return nil, fmt.Errorf("the range %q is not FROM..TO/STEP, rising in at most %d steps, such as %s:0..90/10", name, MaxSeries-1, shape)
	}
	var names []string
	for i := range int((to-from)/step+1e-9) + 1 {
		names = append(names, fmt.Sprintf("%s:%.10g", shape, from+float64(i)*step))
	}
	return names, nil
}

type rgb [3]float64

// ofHue goes round a circle of equal mean intensity, on which no two hues are the
// same even to two of the three channels.
func ofHue(degrees float64) (c rgb) {
	for i := range c {
		c[i] = 0.5 + 0.45*math.Cos((degrees-120*float64(i))*math.Pi/180)
	}
	return c
}

func (c rgb) towards(other rgb, share float64) rgb {
	for i := range c {
		c[i] += share * (other[i] - c[i])
	}
	return c
}

// paint draws an exemplar. The first is centred, and each other is moved, scaled
// and shifted in phase in its own way, the same for all drawings. Colours mix,
// gratings make a plaid, and discs stand side by side.
func paint(elements []element, exemplar int) image.Image {
	var dx, dy, phase, growth float64
	if exemplar > 0 {
		random := rand.New(rand.NewPCG(uint64(exemplar), 0))
		within := func(reach float64) float64 { return reach * (2*random.Float64() - 1) }
		dx, dy, phase, growth = within(0.05), within(0.05), within(math.Pi), within(0.1)
	}
	field, colours := rgb{0.5, 0.5, 0.5}, 0.0
	var discs []rgb
	var waves [][2]float64
	for _, e := range elements {
		switch e.shape {
		case colour:
			colours++
			field = field.towards(ofHue(e.degrees), 1/colours)
		case disc:
			discs = append(discs, ofHue(e.degrees))
		case grating:
			sin, cos := math.Sincos(e.degrees * math.Pi / 180)
			waves = append(waves, [2]float64{2 * math.Pi * cycles * sin, 2 * math.Pi * cycles * cos})
		}
	}
	img, pitch := image.NewRGBA(image.Rect(0, 0, side, side)), 0.9/float64(max(len(discs), 1))
	radius := (1 + growth) * min(0.3, 0.44*pitch)
	for p := range side * side {
		x, y := (float64(p%side)+0.5)/side-0.5-dx, (float64(p/side)+0.5)/side-0.5-dy
		c, shade := field, 0.0
		for _, wave := range waves {
			shade += 0.4 * (1 + math.Sin(wave[0]*x+wave[1]*y+phase)) / float64(len(waves))
		}
		c = c.towards(rgb{}, shade)
		for i, hue := range discs {
			inside := radius - math.Hypot(x-pitch*(float64(i)-float64(len(discs)-1)/2), y)
			c = c.towards(hue, min(max(inside*side+0.5, 0), 1))
		}
		for i, v := range [...]float64{c[0], c[1], c[2], 1} {
			img.Pix[4*p+i] = uint8(255*v + 0.5)
		}
	}
	return img
}

// Package route follows a route by sight.
//
// An image is resized, unwrapped, masked and levelled, and passes once through a model's
// trunk. The trunk's maps are pooled into columns of azimuth. Every column has the same
// Kenyon cells, so a turn only shifts an image's code, and one table of agreements between
// columns scores every heading. A [Learner] stores those codes as a [Route]. A [Pilot]
// runs a Bayes filter over where on the route, or beside it, the camera is.
//
// These words have one meaning throughout:
//
//	view       an image that was taught, or its stored code
//	frame      an image that the pilot is asked about
//	template   a view as weights on the projection neurons, ready to compare with a frame
//	agreement  the product of a template and a frame: about 1 for the same image, 0 by chance
//	evidence   the logarithm of how much likelier a frame is at a pose than off the route
//	rival      a waypoint a little way from the one in question: a place of its kind, but another
//	waypoint   one of the views, chosen to differ from the last, that the filter tracks
//	stride     the distance between two waypoints, which is the filter's unit of length
package route

import (
	"errors"
	"fmt"
	"image"
	"math"

	"github.com/kenyon/kenyon/internal/input/eye"
	"github.com/kenyon/kenyon/internal/model/circuit"
)

// Columns is how many azimuths a code has: around the circle for a panorama, and
// across the frame for a narrower camera.
const Columns = 64

// panoramic is the least field of view, in degrees, at which images are treated as panoramas:
// parts of a circle, with equal degrees for each pixel.
const panoramic = 180

// Ring says where a panorama lies in the image of a mirror or a fisheye that looks up.
type Ring struct {
	X      float64 `json:"x"` // X and Y are the centre, in pixels from the top left corner
	Y      float64 `json:"y"`
	Bottom float64 `json:"bottom"` // Bottom and Top are the radii of the panorama's edges; either may be the larger
	Top    float64 `json:"top"`
	Ahead  float64 `json:"ahead,omitempty"` // the heading, in degrees clockwise from the top of the image
	Flip   bool    `json:"flip,omitempty"`  // the left lies anticlockwise from the heading, and not clockwise
}

// Camera is what the user says about the images.
type Camera struct {
	FOV           float64
	Ring          Ring        // zero for none
	Mask          image.Image // dark where the frames are to be ignored, or nil
	Width, Height int         // of the retina, or 0 to choose
}

// Design holds every setting that decides a view's code. It is stored with the route, so that
// frames are encoded as the views were.
type Design struct {
	Model string  `json:"model"` // its fingerprint and channels
	FOV   float64 `json:"fov"`
	Ring  Ring    `json:"ring,omitzero"` // in widths of a frame, so that a scaled frame will do
	// Aspect is a frame's width over its height.
	Aspect float64 `json:"aspect"`
	// Width and Height are the retina's, and Hidden has a bit for each of its pixels.
	Width  int    `json:"width"`
	Height int    `json:"height"`
	Hidden []byte `json:"hidden,omitempty"`

	// A column has Rows regions of Neurons projection neurons each, and Cells Kenyon cells.
	Rows    int `json:"rows"`
	Neurons int `json:"neurons"`
	Cells   int `json:"cells"`
	// Each cell reads FanIn neurons, which Wiring seeds, and Winners of a column's cells fire.
	FanIn   int    `json:"fan_in"`
	Winners int    `json:"winners"`
	Wiring  uint64 `json:"wiring,omitempty"`
	// Features is how many of the trunk's channels are read, from the lamina on. Deeper
	// ones are alike for all plants, and so make false matches.
	Features int `json:"features"`
	// Surround is the deviation, in columns, of the neighbourhood whose mean is subtracted from a region.
	Surround float64 `json:"surround"`
	// Ridge is the variance, as a share of the mean, below which neurons are not decorrelated.
	Ridge float64 `json:"ridge"`
	// SecondLook says that each view has a local code too, as those of an ordinary camera do from version 2 on.
	SecondLook bool `json:"second_look,omitempty"`
}

// newDesign returns the design for a model, and a camera whose images have the given size.
func newDesign(m Model, c Camera, frame image.Point) (Design, error) {
	if err := eye.CheckSize(frame.X, frame.Y); err != nil {
		return Design{}, err
	}
	d := Design{Model: m.identity(), FOV: c.FOV, Ring: c.Ring, Aspect: float64(frame.X) / float64(frame.Y), Width: c.Width, Height: c.Height}
	if err := c.check(); err != nil {
		return Design{}, err
	}
	width, tallest := 384, 120
	d.Rows, d.Neurons, d.Features, d.Surround, d.Ridge = 10, 48, 288, 5, 0.5
	if d.wraps() {
		width, tallest = 192, 64
		d.Rows, d.Neurons, d.Features, d.Surround, d.Ridge = 5, 32, 160, Columns, 0.1
	}
	d.SecondLook = !d.wraps()
	if err := d.setMushroomBody(m); err != nil {
		return Design{}, err
	}
	if c.Ring != (Ring{}) {
		w := float64(frame.X)
		if r := c.Ring; r.X < 0 || r.Y < 0 || r.X > w || r.Y > float64(frame.Y) || min(r.Bottom, r.Top) > w/2 {
			return Design{}, fmt.Errorf("the ring at %g,%g does not lie in a frame of %d×%d", r.X, r.Y, frame.X, frame.Y)
		}
		d.Ring.X, d.Ring.Y, d.Ring.Bottom, d.Ring.Top = c.Ring.X/w, c.Ring.Y/w, c.Ring.Bottom/w, c.Ring.Top/w
	}
	if d.Width == 0 && d.Height == 0 {
		d.Width, d.Height = width, min(max(int(math.Round(float64(width)*d.heightOverSpan())), 24), tallest)
	}
	if err := d.check(); err != nil {
		return Design{}, err
	}
	return d, d.setHidden(c.Mask)
}

// check refuses a field of view or a ring that is impossible whatever the images' size.
func (c Camera) check() error {
	r := c.Ring
	switch {
	case !(c.FOV >= 1 && c.FOV <= 360):
		return fmt.Errorf("a field of view of %v° is not from 1 to 360", c.FOV)
	case r == Ring{}:
	case c.FOV != 360:
		return fmt.Errorf("a ring is a view of 360°, not %v°", c.FOV)
	case !(math.Abs(r.X)+math.Abs(r.Y)+math.Abs(r.Bottom)+math.Abs(r.Top)+math.Abs(r.Ahead) < 1e9) || min(r.Bottom, r.Top) < 0 || r.Bottom == r.Top:
		return fmt.Errorf("a ring needs a centre and two different radii, not %v,%v,%v,%v", r.X, r.Y, r.Bottom, r.Top)
	}
	return nil
}

// check refuses a design whose numbers are out of range, as those of a damaged file may be.
func (d *Design) check() error {
	const least, most = 16, 1024
	switch {
	case min(d.Width, d.Height) < least || max(d.Width, d.Height) > most:
		return fmt.Errorf("a route's retina has sides of %d to %d pixels, not %d×%d", least, most, d.Width, d.Height)
	case !(d.Aspect > 1e-6) || d.Features < 1 || d.Surround < 0.1 || d.Ridge < 1e-3 ||
		d.Rows < 3 || d.Rows > 32 || d.Neurons < 16 || d.Neurons > 128 || d.Neurons%16 != 0 ||
		d.Cells > maxCells || d.Winners < 1 || d.Winners > d.Cells || d.FanIn < 1 || d.FanIn > min(circuit.MaxFanIn, d.inputs()) ||
		d.SecondLook && d.wraps() || d.Hidden != nil && len(d.Hidden) != (d.Width*d.Height+7)/8:
		return errors.New("the route's design is impossible")
	}
	return Camera{FOV: d.FOV, Ring: d.Ring}.check()
}

// wraps reports whether the images are panoramas, whose columns go round the whole circle.
func (d *Design) wraps() bool { return d.FOV >= panoramic }

// sureAgreement returns an agreement that images of unrelated places do not reach.
func (d *Design) sureAgreement() float32 {
	if d.wraps() {
		return 0.42
	}
	return 0.2
}

// span returns the degrees that the columns cover.
func (d *Design) span() float64 {
	if d.wraps() {
		return 360
	}
	return d.FOV
}

// heightOverSpan returns the image's height as a share of the width that the columns cover,
// assuming square pixels.
func (d *Design) heightOverSpan() float64 {
	if r := d.Ring; r != (Ring{}) {
		return math.Abs(r.Top-r.Bottom) / (math.Pi * (r.Top + r.Bottom))
	}
	return d.FOV / d.span() / d.Aspect
}

// margin is how many columns of reflected image lie to each side of a narrow view.
// Without them the trunk's own border is the strongest feature, and it never shifts.
func (d *Design) margin() int {
	if d.wraps() {
		return 0
	}
	return 4
}

// marginPixels returns the width of one margin in the retina's pixels.
func (d *Design) marginPixels() int { return (d.margin()*d.Width + Columns/2) / Columns }

// grid returns the windows over which the trunk's maps are pooled, including those in the margins.
func (d *Design) grid() circuit.Grid {
	columns := Columns + 2*d.margin()
	return circuit.Grid{Rows: d.Rows, Columns: columns, SpreadY: 0.5 / float64(d.Rows), SpreadX: 0.5 / float64(columns)}
}

// inputs returns how many projection neurons a column has.
func (d *Design) inputs() int { return d.Rows * d.Neurons }

// checkShape refuses a frame of another shape than the route's. Its size may differ.
func (d *Design) checkShape(frame image.Point) error {
	if err := eye.CheckSize(frame.X, frame.Y); err != nil {
		return err
	}
	if height := float64(frame.X) / d.Aspect; math.Abs(float64(frame.Y)-height) > max(1, 0.02*height) {
		return fmt.Errorf("the view is %d×%d, which is another shape than the route's views: at that width they are %.0f high", frame.X, frame.Y, height)
	}
	return nil
}

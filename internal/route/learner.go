package route

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"math"
	"reflect"
	"slices"

	"golang.org/x/image/draw"

	"github.com/kenyon/kenyon/internal/input/eye"
	"github.com/kenyon/kenyon/internal/input/pose"
)

// Limits in metres, and the default distance between views that come with poses.
const (
	maxAside       = 1000
	maxGap         = 1e9
	defaultSpacing = 0.1
)

// Learner encodes the views of one pass. It is not safe for concurrent use.
type Learner struct {
	// Blanks counts the views with nothing in them. They keep their index, and match nothing.
	Blanks int

	model   Model
	camera  Camera
	spacing float64 // as the caller gave it, so 0 for the default
	onto    *Route  // the route that the pass is for, or nil
	pass    Pass

	design  *Design // these three are made for the first view
	readout *readout
	cells   *kenyonCells

	lastKept pose.Pose // where the pass's last view was taken
	// skipped is the response to the newest view, if that was too near the last to be
	// kept, and skippedGap its distance. The pass ends with it unless another view follows.
	skipped    response
	skippedGap float64
}

// NewLearner returns a learner for a pass that lies so many metres to the left of a route, which
// is nil for a new one. An existing route has its camera already, so whatever c says must agree
// with it. Views with poses are kept every so many metres of spacing, or the default for 0.
func NewLearner(onto *Route, m Model, c Camera, aside, spacing float64) (*Learner, error) {
	switch {
	case !(math.Abs(aside) <= maxAside):
		return nil, fmt.Errorf("a pass %v m aside is not within %d m of the route", aside, maxAside)
	case !(spacing >= 0 && spacing <= maxGap):
		return nil, fmt.Errorf("a spacing of %v is not a distance in metres", spacing)
	case onto != nil && c.FOV != 0 && c.FOV != onto.Design.FOV:
		return nil, fmt.Errorf("the route's views are %v° wide, not %v°", onto.Design.FOV, c.FOV)
	case onto != nil:
		c.FOV = onto.Design.FOV
		if err := m.checkDesign(&onto.Design); err != nil {
			return nil, err
		}
	case c.FOV == 0 && c.Ring != Ring{}:
		c.FOV = 360
	case c.FOV == 0:
		return nil, errors.New("a new route needs its fov: the width of the views in degrees, such as 360 or 60")
	}
	if c.Mask != nil {
		c.Mask = eye.BinariseMask(c.Mask) // which copies it, so the caller need not keep it until the first view
	}
	return &Learner{model: m, camera: c, spacing: spacing, pass: Pass{Aside: aside}, onto: onto}, cmp.Or(m.check(), c.check())
}

// Add takes the next view, and where it was taken, or the zero pose if that is not known. A view
// that is too near the last one is left out. After an error the learner is as it was.
func (l *Learner) Add(view image.Image, at pose.Pose) error {
	if view == nil {
		return errNilImage
	}
	if l.spacing != 0 && !at.Known() {
		return errors.New("a spacing needs the views' poses")
	}
	if err := checkPose(at); err != nil {
		return err
	}
	if err := l.prepare(view); err != nil {
		return err
	}
	seen, err := l.readout.read(view)
	if err != nil {
		return err
	}
	step := motionBetween(l.lastKept, at)
	if l.isTooNear(step) {
		l.skipped, l.skippedGap = response{append(l.skipped.neurons[:0], seen.neurons...), seen.local}, step.metres
		return nil
	}
	if at.Known() || l.pass.Gaps != nil {
		gap := float64(unknownGap)
		if step.hasMetres {
			gap = step.metres
		}
		l.pass.Gaps = append(l.pass.gaps(), gap)
	}
	if l.addView(&l.pass, seen); seen.neurons == nil {
		l.Blanks++
	}
	l.lastKept, l.skipped = at, response{}
	return nil
}

// addView appends the codes of a view to a pass.
func (l *Learner) addView(p *Pass, seen response) {
	if p.Views = append(p.Views, l.cells.encode(seen.neurons)); l.design.SecondLook {
		p.Local = append(p.Local, seen.local)
	}
}

// isTooNear reports whether a view that lies a step from the last one is left out. An ordinary
// camera that has turned by a sixth of its width sees something new, however little it has moved.
func (l *Learner) isTooNear(step motion) bool {
	const tolerance = 0.95 // so that views at just the spacing survive rounding
	turned := !l.design.wraps() && math.Abs(step.degrees) >= l.design.FOV/6
	return step.hasMetres && step.metres < tolerance*cmp.Or(l.spacing, defaultSpacing) && !turned
}

// prepare makes the design, the readout and the cells, given the first view.
func (l *Learner) prepare(view image.Image) error {
	if l.readout != nil {
		return nil
	}
	size := eye.ShownSize(view)
	if mask, stored := l.camera.Mask, view.Bounds().Size(); mask != nil && size != stored && mask.Bounds().Size() == stored {
		stretched := image.NewGray(image.Rectangle{Max: size}) // It was drawn on a frame whose pixels are not square.
		draw.NearestNeighbor.Scale(stretched, stretched.Rect, mask, mask.Bounds(), draw.Src, nil)
		l.camera.Mask = stretched
	}
	if l.onto != nil && l.onto.Design.checkShape(size) != nil { // It may have been taught with the stored shape.
		size = view.Bounds().Size()
	}
	d, err := l.designFor(size)
	if err != nil {
		return err
	}
	if l.readout, err = newReadout(d, l.model); err != nil {
		return err
	}
	l.design, l.cells = d, newKenyonCells(d, l.model.silencedCells(d))
	return nil
}

// designFor returns a new design for views of a size, or the existing route's design if the
// learner's camera agrees with it.
func (l *Learner) designFor(size image.Point) (*Design, error) {
	c := l.camera
	if l.onto == nil {
		d, err := newDesign(l.model, c, size)
		return &d, err
	}
	own := &l.onto.Design
	if err := own.checkShape(size); err != nil {
		return nil, err
	}
	c.Width, c.Height = cmp.Or(c.Width, own.Width), cmp.Or(c.Height, own.Height)
	given, err := newDesign(l.model, c, size)
	switch {
	case err != nil:
		return nil, err
	case given.Width != own.Width || given.Height != own.Height:
		return nil, fmt.Errorf("the route's retina is %d×%d, not %d×%d", own.Width, own.Height, given.Width, given.Height)
	case c.Ring != Ring{} && given.Ring != own.Ring:
		return nil, errors.New("the route was learned with another ring, or none; it keeps its own, so leave this one out")
	case c.Mask != nil && (c.Ring != Ring{} || own.Ring == Ring{}) && !slices.Equal(given.Hidden, own.Hidden):
		return nil, errors.New("the route was learned with another mask, or none; it keeps its own, so leave this one out")
	}
	return own, nil
}

// finishedPass returns a copy of the pass so far, ending where the walk did.
func (l *Learner) finishedPass() Pass {
	const least = 0.25 // of the spacing, below which the last view that was kept is the end
	var end Pass
	if end.Aside = l.pass.Aside; len(l.skipped.neurons) > 0 && l.skippedGap >= least*cmp.Or(l.spacing, defaultSpacing) {
		l.addView(&end, l.skipped)
		end.Gaps = []float64{l.skippedGap}
	}
	return l.pass.joined(end)
}

// With returns the route with a learner's views. They continue the last pass that was walked
// as far aside, unless they begin where it began. r may be nil.
func (r *Route) With(l *Learner) (*Route, error) {
	pass := l.finishedPass()
	switch {
	case len(pass.Views) == 0:
		return nil, errors.New("there is no view to learn")
	case l.Blanks == len(pass.Views):
		return nil, errors.New("every view is blank, with nothing in it to tell a heading by")
	case r == nil:
		return &Route{*l.design, []Pass{pass}}, nil
	case !reflect.DeepEqual(r.Design, *l.design):
		return nil, errors.New("the views come from another camera than the route's")
	}
	grown := &Route{r.Design, slices.Clone(r.Passes)}
	for i, p := range slices.Backward(r.Passes) {
		if p.Aside == pass.Aside {
			if l.repeats(p) {
				break
			}
			grown.Passes[i] = p.joined(pass)
			return grown, nil
		}
	}
	if len(r.Passes) == maxPasses {
		return nil, fmt.Errorf("a route has at most %d passes", maxPasses)
	}
	grown.Passes = append(grown.Passes, pass)
	return grown, nil
}

// repeats reports whether the learner's first views look like those that began an earlier pass,
// and more so than like its last.
func (l *Learner) repeats(p Pass) bool {
	const compared = 3
	n, m := min(compared, len(p.Views), len(l.pass.Views)), newMatcher(l.design)
	template := make([]float32, Columns*l.design.inputs())
	var start, end float32
	for i, view := range l.pass.Views[:n] {
		l.cells.fillTemplate(template, view)
		m.setFrame(template)
		agreement := func(stored View) float32 {
			l.cells.fillTemplate(template, stored)
			return m.rigidAgreement(template).best() / float32(n)
		}
		start, end = start+agreement(p.Views[i]), end+agreement(p.Views[len(p.Views)-1])
	}
	return len(l.pass.Views) > 1 && start > max(end, l.design.sureAgreement())
}

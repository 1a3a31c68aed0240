// Package experiment runs the paper's experiments on anyone's images: folders and
// models in, results out. The results' JSON is what the commands print, so their
// tags are promised.
package experiment

import (
	"cmp"
	"fmt"
	"image"
	"runtime"
	"slices"

	"golang.org/x/image/draw"

	"github.com/kenyon/kenyon/internal/encode"
	"github.com/kenyon/kenyon/internal/input/dataset"
	"github.com/kenyon/kenyon/internal/model/modelfile"
)

// Setup is what every experiment needs besides its images.
type Setup struct {
	Models  []*modelfile.Model
	Options encode.Options
	Reading dataset.Reading
	// Illustrate asks for what only a page shows, such as pictures and the map.
	Illustrate bool
	// Progress, if not nil, is told how far each task has come.
	Progress func(task string, done, total int)
	// Cache, if not "", is a folder that keeps codes and fitted probes' verdicts,
	// so that a later or an interrupted run need not compute them again.
	Cache string
}

// with returns the setup for some other models.
func (s Setup) with(models ...*modelfile.Model) Setup {
	s.Models = models
	return s
}

func (s Setup) cache() cache { return cache(s.Cache) }

func (s Setup) threads() int { return cmp.Or(s.Options.Threads, runtime.GOMAXPROCS(0)) }

func (s Setup) report(task string, done, total int) {
	if s.Progress != nil {
		s.Progress(task, done, total)
	}
}

// Role is why a subject takes part.
type Role string

// A model is under test, and the other two are its controls.
const (
	Model     Role = "model"
	Untrained Role = "untrained"
	Pixels    Role = "pixels"
)

// Subject is a way of turning images into codes.
type Subject struct {
	Name        string         `json:"model"`
	Role        Role           `json:"role"`
	Fingerprint string         `json:"fingerprint"`
	Cells       int            `json:"cells"`
	Options     encode.Options `json:"options"`
	// Approximate says that the network ran on a faster algorithm than encode's, which rounds differently.
	Approximate bool `json:"approximate,omitempty"`

	encoder *encode.Encoder
}

func newSubject(name string, role Role, m *modelfile.Model, options encode.Options) (Subject, error) {
	encoder, err := encode.New(m, options)
	if err != nil {
		return Subject{}, err
	}
	return subjectOf(name, role, encoder), nil
}

func subjectOf(name string, role Role, encoder *encode.Encoder) Subject {
	m := encoder.Model()
	return Subject{name, role, m.Fingerprint(), m.Network.Spec().Cells, encoder.Options(), m.Approximated, encoder}
}

func (s Subject) spiking() bool { return s.encoder.Model().Arch.Spiking }

// subjects returns those with the given roles: the models first, then the controls.
func (s Setup) subjects(roles ...Role) ([]Subject, error) {
	var models, controls []Subject
	for _, m := range s.Models {
		options := s.Options
		if len(s.Models) > 1 {
			options = options.For(m)
		}
		subject, err := newSubject(m.Name, Model, m, options)
		if err != nil {
			return nil, err
		}
		models = append(models, subject)
		if !slices.Contains(roles, Untrained) {
			continue
		}
		random, err := m.Untrained(options.Seed)
		if err != nil {
			return nil, err
		}
		control, err := newSubject(m.Network.Spec().Arch+", untrained", Untrained, random.Approximate(), options)
		if err != nil {
			return nil, err
		}
		// Models of one design share their control.
		if !slices.ContainsFunc(controls, func(c Subject) bool { return c.Fingerprint == control.Fingerprint }) {
			controls = append(controls, control)
		}
	}
	pixels, err := pixelControl(models[0].Options, s.Options.Threads)
	all := slices.Concat(models, controls, []Subject{pixels})
	return slices.DeleteFunc(all, func(s Subject) bool { return !slices.Contains(roles, s.Role) }), err
}

// Warnings are what a reader should know before trusting a result.
type Warnings []string

func (w *Warnings) add(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(*w, warning) {
		*w = append(*w, warning)
	}
}

// thumbnail returns a small copy of an image in a set.
func thumbnail(set *dataset.Set, i int) (image.Image, error) {
	img, err := set.Decode(i)
	if err != nil {
		return nil, err
	}
	return shrink(img, 320), nil
}

// shrink lays an image over white, with no side longer than most.
func shrink(img image.Image, most int) image.Image {
	size := img.Bounds().Size()
	if long := max(size.X, size.Y); long > most {
		size = image.Pt(max(1, size.X*most/long), max(1, size.Y*most/long))
	}
	small := image.NewRGBA(image.Rectangle{Max: size})
	draw.Draw(small, small.Rect, image.White, image.Point{}, draw.Src)
	draw.BiLinear.Scale(small, small.Rect, img, img.Bounds(), draw.Over, nil)
	return small
}

// positions returns from, from+1 and so on, short of to.
func positions(from, to int) []int {
	all := make([]int, to-from)
	for i := range all {
		all[i] = from + i
	}
	return all
}

// spread returns at most n of the items, evenly spaced.
func spread[T any](items []T, n int) []T {
	some := make([]T, min(n, len(items)))
	for i := range some {
		some[i] = items[(2*i+1)*len(items)/(2*len(some))]
	}
	return some
}

// Package stimulus is what a virtual bee is shown: pictures from files, drawn
// discs, gratings and colours, and series of them for a generalisation gradient.
package stimulus

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/image/draw"

	"github.com/kenyon/kenyon/internal/input/dataset"
)

// Stimulus is one kind of thing, of which a trial shows one exemplar.
type Stimulus struct {
	Name      string
	Exemplars int
	// Picture returns an exemplar, which must not be changed. It is safe for concurrent use.
	Picture func(exemplar int) (image.Image, error)

	elements []element // if it is drawn
}

// Source finds the stimuli that a user names. Close it when they have been used.
type Source struct {
	Reading dataset.Reading
	// Exemplars is how many a drawn stimulus has. They differ a little in place, size
	// and phase.
	Exemplars int

	sets []*dataset.Set
}

// Close releases the files.
func (s *Source) Close() {
	for _, set := range s.sets {
		_ = set.Close()
	}
}

// One returns the stimulus of a drawing's name, or of all the images at a path.
func (s *Source) One(ctx context.Context, name string) (Stimulus, error) {
	if isDrawn(name) {
		elements, err := parse(name)
		return s.drawn(name, elements), err
	}
	set, err := s.open(ctx, name)
	if err != nil {
		return Stimulus{}, err
	}
	return Stimulus{Name: name, Exemplars: set.Len(), Picture: set.Decode}, nil
}

// several returns the drawings of a range, or a stimulus for each subfolder of a
// path and for each image that is in none.
func (s *Source) several(ctx context.Context, name string) ([]Stimulus, error) {
	if isDrawn(name) {
		names, err := expand(name)
		all := make([]Stimulus, len(names))
		for i := 0; i < len(names) && err == nil; i++ {
			all[i], err = s.One(ctx, names[i])
		}
		return all, err
	}
	set, err := s.open(ctx, name)
	if err != nil {
		return nil, err
	}
	var names []string
	members := map[string][]int{}
	for i := range set.Len() {
		item := set.Item(i)
		group := item.Name
		if item.Class != "" {
			group = filepath.ToSlash(filepath.Join(name, item.Class))
		}
		if members[group] = append(members[group], i); len(members[group]) == 1 {
			names = append(names, group)
		}
	}
	var all []Stimulus
	for _, group := range names {
		picture := func(i int) (image.Image, error) { return set.Decode(members[group][i]) }
		all = append(all, Stimulus{Name: group, Exemplars: len(members[group]), Picture: picture})
	}
	return all, nil
}

func (s *Source) open(ctx context.Context, path string) (*dataset.Set, error) {
	if _, err := os.Stat(path); os.IsNotExist(err) {
		return nil, fmt.Errorf("the stimulus %q is neither a file or folder nor a drawing such as disc:blue, colour:150 or grating:45", path)
	}
	set, err := s.Reading.Open(ctx, []string{path}, nil)
	if err == nil {
		s.sets = append(s.sets, set)
	}
	return set, err
}

func (s *Source) drawn(name string, elements []element) Stimulus {
	picture := kept(s.Exemplars, func(i int) (image.Image, error) { return paint(elements, i), nil })
	return Stimulus{name, s.Exemplars, picture, elements}
}

// kept makes each of n pictures once, when it is first asked for.
func kept(n int, picture func(i int) (image.Image, error)) func(int) (image.Image, error) {
	once := make([]func() (image.Image, error), n)
	for i := range once {
		once[i] = sync.OnceValues(func() (image.Image, error) { return picture(i) })
	}
	return func(i int) (image.Image, error) { return once[i]() }
}

// Dimension is what varies along a Series.
type Dimension string

// Hues and angles are in degrees, a blend is the second picture's share, and a
// list counts from 1.
const (
	Hue   Dimension = "hue"
	Angle Dimension = "angle"
	Blend Dimension = "blend"
	List  Dimension = "list"
)

// Period returns the degrees after which positions repeat, or 0 if they do not.
func (d Dimension) Period() float64 { return map[Dimension]float64{Hue: 360, Angle: 180}[d] }

// MaxSeries is the most stimuli in a series.
const MaxSeries = 400

// Series is stimuli at positions along one dimension.
type Series struct {
	Dimension Dimension
	Stimuli   []Stimulus
	Positions []float64
}

// Series returns the named stimuli. They form a list unless they are single
// elements of one shape, at rising values.
func (s *Source) Series(ctx context.Context, names []string) (Series, error) {
	var series Series
	for _, name := range names {
		some, err := s.several(ctx, name)
		if err != nil {
			return series, err
		}
		series.Stimuli = append(series.Stimuli, some...)
	}
	if n := len(series.Stimuli); n > MaxSeries {
		return series, fmt.Errorf("there are %d probes, and at most %d can be tested; a subfolder counts as one", n, MaxSeries)
	}
	for _, each := range series.Stimuli {
		if position, ok := series.Locate(each); ok {
			series.Positions = append(series.Positions, position)
		}
	}
	if n := len(series.Positions); n > 1 && n == len(series.Stimuli) && slices.IsSorted(series.Positions) {
		series.Dimension = series.Stimuli[0].elements[0].dimension()
		return series, nil
	}
	series.Dimension, series.Positions = List, nil
	for i := range series.Stimuli {
		series.Positions = append(series.Positions, float64(i+1))
	}
	return series, nil
}

// Locate returns the hue or angle of a stimulus, if it is of the series' one shape.
func (s Series) Locate(other Stimulus) (position float64, ok bool) {
	first := s.Stimuli[0].elements
	if s.Dimension == List || len(first) != 1 || len(other.elements) != 1 || other.elements[0].shape != first[0].shape {
		return 0, false
	}
	return other.elements[0].degrees, true
}

// Around returns the usual series for a stimulus: all hues or angles if it is a
// single element, and otherwise its fading into another picture.
func (s *Source) Around(ctx context.Context, centre, other Stimulus) (Series, error) {
	if len(centre.elements) == 1 {
		e := centre.elements[0]
		reach := e.dimension().Period() / 2
		return s.Series(ctx, []string{fmt.Sprintf("%s:%v..%v/%v", e.shape, e.degrees-reach, e.degrees+reach, reach/12)})
	}
	const steps = 10
	series := Series{Dimension: Blend}
	from, to := s.squares(centre), s.squares(other)
	for i := range steps + 1 {
		share := float64(i) / steps
		picture := kept(s.Exemplars, func(exemplar int) (image.Image, error) { return fade(from, to, exemplar, share) })
		series.Stimuli = append(series.Stimuli, Stimulus{Name: fmt.Sprintf("%.0f%% %s", 100*share, other.Name), Exemplars: s.Exemplars, Picture: picture})
		series.Positions = append(series.Positions, share)
	}
	return series, nil
}

// Blank is the grey that drawings lie on.
func (s *Source) Blank() Stimulus { return s.drawn("grey", nil) }

// squares returns an even spread of a stimulus's exemplars, at the size of a drawing.
func (s *Source) squares(of Stimulus) func(int) (image.Image, error) {
	return kept(s.Exemplars, func(i int) (image.Image, error) {
		img, err := of.Picture(i * of.Exemplars / s.Exemplars)
		if err != nil {
			return nil, err
		}
		square := image.NewRGBA(image.Rect(0, 0, side, side))
		draw.Draw(square, square.Rect, image.White, image.Point{}, draw.Src)
		draw.BiLinear.Scale(square, square.Rect, img, img.Bounds(), draw.Over, nil)
		return square, nil
	})
}

func fade(from, to func(int) (image.Image, error), exemplar int, share float64) (image.Image, error) {
	mixed := image.NewRGBA(image.Rect(0, 0, side, side))
	for i, picture := range []func(int) (image.Image, error){from, to} {
		img, err := picture(exemplar)
		if err != nil {
			return nil, err
		}
		opacity := color.Alpha16{A: uint16(0xffff * [...]float64{1, share}[i])}
		draw.DrawMask(mixed, mixed.Rect, img, image.Point{}, image.NewUniform(opacity), image.Point{}, draw.Over)
	}
	return mixed, nil
}

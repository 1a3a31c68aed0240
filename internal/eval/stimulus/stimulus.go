// Package stimulus is what a virtual bee is shown: pictures from files, drawn
// shapes and colours, and series of them for a generalisation gradient.
package stimulus

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/kenyon/kenyon/internal/input/dataset"
	"github.com/kenyon/kenyon/internal/input/ommatidia"
	"github.com/kenyon/kenyon/internal/input/spectrum"
	"github.com/kenyon/kenyon/internal/input/table"
)

// Stimulus is one kind of thing, of which a trial shows one exemplar.
type Stimulus struct {
	Name      string
	Exemplars int
	// Picture draws or reads an exemplar. It is safe for concurrent use.
	Picture func(exemplar int) (image.Image, error)
	// Parts are the stimuli that a compound joins, each as it is alone.
	Parts []*Stimulus

	elements []element // if it is drawn
}

// Source finds the stimuli that a user names. Close it when they have been used.
type Source struct {
	Reading dataset.Reading
	// Exemplars is how many a drawn stimulus has. They differ a little in place, size
	// and phase.
	Exemplars int
	// FOV is the width of a drawing in degrees, or 0 for the usual.
	FOV float64
	// Spectra are the colours that a table names, as Eye catches them.
	Spectra []spectrum.Catch
	Eye     *ommatidia.Eye
	// Folder, if not "", holds stimuli that are named by a subfolder, or by a file without its extension.
	Folder string
	// Beside, if not "", is a folder in which a path is sought that the current one lacks.
	Beside string

	found map[string]*Stimulus
	sets  []*dataset.Set
}

// Close releases the files.
func (s *Source) Close() {
	for _, set := range s.sets {
		_ = set.Close()
	}
}

func (s *Source) fov() float64 { return cmp.Or(s.FOV, ommatidia.DefaultFOV) }

// column returns the place of a name among the Spectra, or −1.
func (s *Source) column(name string) int {
	return slices.IndexFunc(s.Spectra, func(c spectrum.Catch) bool { return c.Name == name })
}

// Blank names the background with nothing on it.
const Blank = "blank"

// One returns the stimulus of a name, and the same one each time. The name is a drawing,
// a spectrum, which is shown as a disc, a path, whose images are the exemplars, or
// several of those joined by +.
func (s *Source) One(ctx context.Context, name string) (*Stimulus, error) {
	if known := s.found[name]; known != nil {
		return known, nil
	}
	each, err := s.find(ctx, name)
	if err != nil {
		return nil, err
	}
	if s.found == nil {
		s.found = map[string]*Stimulus{}
	}
	each.Name, s.found[name] = name, each
	return each, nil
}

func (s *Source) find(ctx context.Context, name string) (*Stimulus, error) {
	drawing := name
	if s.column(name) >= 0 {
		drawing = disc + ":" + name
	}
	if _, value, _ := cutShape(drawing); IsDrawn(drawing) && (!strings.Contains(name, "+") || s.column(value) >= 0) {
		e, err := s.parse(drawing)
		if err != nil {
			return nil, fmt.Errorf("the stimulus %q: %w", name, err)
		}
		return s.drawn([]element{e}), nil
	}
	switch path, err := s.locate(name); {
	case err != nil:
		return nil, err
	case path != "":
		set, err := s.open(ctx, path)
		if err != nil {
			return nil, err
		}
		return &Stimulus{Exemplars: set.Len(), Picture: set.Decode}, nil
	case name == Blank:
		return s.drawn(nil), nil
	case strings.Contains(name, "+"):
		return s.compound(ctx, name)
	case s.Folder != "":
		return nil, fmt.Errorf("the stimulus %q is no image or subfolder of %s, nor a drawing such as disc:blue", name, s.Folder)
	}
	return nil, fmt.Errorf("the stimulus %q is neither a file or folder nor a drawing such as disc:blue, colour:150 or grating:45; if it is the name of a picture, give its folder with --stimuli", name)
}

// locate returns the file or folder that a name stands for, or "" if there is none.
func (s *Source) locate(name string) (string, error) {
	if name == "" {
		return "", nil
	}
	var paths []string
	if s.Folder != "" {
		entries, err := os.ReadDir(s.Folder)
		if err != nil {
			return "", fmt.Errorf("the stimuli: %w", err)
		}
		for _, entry := range entries {
			if own := norm.NFC.String(entry.Name()); slices.Contains([]string{own, table.Stem(own)}, norm.NFC.String(name)) {
				paths = append(paths, filepath.Join(s.Folder, entry.Name()))
			}
		}
		if len(paths) > 1 {
			return "", fmt.Errorf("the stimulus %q may be %s", name, strings.Join(paths, " or "))
		}
		paths = append(paths, filepath.Join(s.Folder, name))
	}
	if paths = append(paths, name); s.Beside != "" {
		paths = append(paths, filepath.Join(s.Beside, name))
	}
	for _, path := range paths {
		if _, err := os.Stat(path); !os.IsNotExist(err) {
			return path, nil
		}
	}
	return "", nil
}

func (s *Source) open(ctx context.Context, path string) (*dataset.Set, error) {
	set, err := s.Reading.Open(ctx, []string{path}, nil)
	if err == nil {
		s.sets = append(s.sets, set)
	}
	return set, err
}

func (s *Source) drawn(elements []element) *Stimulus {
	picture := func(i int) (image.Image, error) { return s.layOut(elements, i).paint(), nil }
	return &Stimulus{Exemplars: s.Exemplars, Picture: picture, elements: elements}
}

// compound joins stimuli. Drawings are drawn together, and other pictures are laid over each other.
func (s *Source) compound(ctx context.Context, name string) (*Stimulus, error) {
	const mostParts = 8
	var parts []*Stimulus
	var elements []element
	for part := range strings.SplitSeq(name, "+") {
		each, err := s.One(ctx, strings.TrimSpace(part))
		if err != nil {
			return nil, fmt.Errorf("in %q, %w", name, err)
		}
		if parts, elements = append(parts, each), append(elements, each.elements...); len(parts) > mostParts {
			return nil, fmt.Errorf("the stimulus %q has over %d parts", name, mostParts)
		}
	}
	whole := s.drawn(elements)
	if len(elements) < len(parts) {
		if isSpectral(elements) {
			return nil, fmt.Errorf("the stimulus %q joins a spectrum with a picture, and a spectrum can join only drawings", name)
		}
		whole = s.mixed(parts, slices.Repeat([]float64{1}, len(parts)))
	}
	whole.Parts = parts
	return whole, nil
}

// several returns the drawings of a range, or a stimulus for each subfolder of a
// path and for each image that is in none.
func (s *Source) several(ctx context.Context, name string) ([]*Stimulus, error) {
	names, err := []string{name}, error(nil)
	if IsDrawn(name) {
		names, err = expand(name)
	} else if path, _ := s.locate(name); path != "" && s.column(name) < 0 && s.Folder == "" {
		return s.grouped(ctx, path)
	}
	all := make([]*Stimulus, len(names))
	for i := 0; i < len(names) && err == nil; i++ {
		all[i], err = s.One(ctx, names[i])
	}
	return all, err
}

func (s *Source) grouped(ctx context.Context, path string) (all []*Stimulus, err error) {
	set, err := s.open(ctx, path)
	if err != nil {
		return nil, err
	}
	var names []string
	members := map[string][]int{}
	for i := range set.Len() {
		item := set.Item(i)
		group := item.Name
		if item.Class != "" {
			group = filepath.ToSlash(filepath.Join(path, item.Class))
		}
		if members[group] = append(members[group], i); len(members[group]) == 1 {
			names = append(names, group)
		}
	}
	for _, group := range names {
		picture := func(i int) (image.Image, error) { return set.Decode(members[group][i]) }
		all = append(all, &Stimulus{Name: group, Exemplars: len(members[group]), Picture: picture})
	}
	return all, nil
}

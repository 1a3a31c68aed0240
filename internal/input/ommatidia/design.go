// Package ommatidia shows a picture as a bee's compound eye has it: blurred by the
// optics, sampled on a hexagonal lattice, and with noise in its three kinds of receptor.
package ommatidia

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/kenyon/kenyon/internal/input/spectrum"
	"github.com/kenyon/kenyon/internal/input/table"
	"github.com/kenyon/kenyon/internal/sys/overwrite"
)

// DefaultFOV is how many degrees a picture spans where nobody says.
const DefaultFOV = 60

// Eye is a kind of compound eye. It never changes once it is open. Its arrays are
// for the ultraviolet, the blue and the green receptor.
type Eye struct {
	Spacing    float64    // degrees between neighbouring ommatidia
	Acceptance float64    // the width in degrees of an ommatidium's field, at half its height
	Noise      [3]float64 // the standard deviation of the logarithm of a catch

	name     string     // if it is built in
	peaks    [3]float64 // nanometres, or 0 where the curves were measured
	measured spectrum.Sensitivities
	// mixing is the share of each receptor's catch that a picture's red, green and blue give.
	mixing [3][3]float64
}

// builtin eyes never change, since memories name them. docs/reference/conditioning.md has the sources.
var builtin = map[string]Eye{
	"apis":   {Spacing: 2, Acceptance: 2.6, Noise: [3]float64{0.13, 0.06, 0.12}, peaks: [3]float64{344, 436, 544}},
	"bombus": {Spacing: 2.75, Acceptance: 3.6, Noise: [3]float64{0.13, 0.06, 0.12}, peaks: [3]float64{328, 428, 536}},
}

// Open returns a built-in eye, the eye in a file, or one that is spelled out as
// "spacing=1.5,acceptance=1.9". Whatever is not stated is as in apis.
func Open(ctx context.Context, text string) (*Eye, error) {
	e, isBuiltin := builtin[text]
	if isBuiltin {
		e.name = text
		return &e, e.complete()
	}
	e = builtin["apis"]
	if info, err := os.Stat(text); err == nil && info.Mode().IsRegular() {
		if err := errors.Join(e.read(ctx, text), e.complete()); err != nil {
			return nil, err
		}
		return &e, nil
	}
	if !strings.Contains(text, "=") {
		return nil, fmt.Errorf("%q is not apis, bombus, a file, or settings such as spacing=1.5,acceptance=1.9", text)
	}
	for pair := range strings.SplitSeq(text, ",") {
		name, value, _ := strings.Cut(pair, "=")
		number, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
		if err != nil {
			return nil, fmt.Errorf("%q is not a setting and a number, such as spacing=1.5", pair)
		}
		if err := e.set(name, number); err != nil {
			return nil, err
		}
	}
	return &e, e.complete()
}

// A setting is one number of an eye, with its limits.
type setting struct {
	name        string
	value       *float64
	least, most float64
}

// settings lists those of the optics and the noise, the peaks, and the mixing.
func (e *Eye) settings() (optics, peaks, mixing []setting) {
	optics = []setting{{"spacing", &e.Spacing, 0.25, 30}, {"acceptance", &e.Acceptance, 0.25, 30}}
	for r, receptor := range spectrum.ReceptorNames {
		optics = append(optics, setting{receptor + "_noise", &e.Noise[r], 0, 2})
		peaks = append(peaks, setting{receptor + "_peak", &e.peaks[r], spectrum.Shortest, 650})
		for c, channel := range [...]string{"r", "g", "b"} {
			mixing = append(mixing, setting{receptor + "_from_" + channel, &e.mixing[r][c], 0, 1})
		}
	}
	return optics, peaks, mixing
}

func (e *Eye) set(name string, value float64) error {
	optics, peaks, mixing := e.settings()
	var known []string
	for i, s := range slices.Concat(optics, peaks, mixing) {
		if table.Key(s.name) != table.Key(name) {
			known = append(known, s.name)
			continue
		}
		if !(s.least <= value && value <= s.most) {
			return fmt.Errorf("%s is from %g to %g, not %g", s.name, s.least, s.most, value)
		}
		if *s.value = value; i >= len(optics)+len(peaks) {
			e.peaks = [3]float64{}
		}
		return nil
	}
	return fmt.Errorf("an eye has no setting %q: it has %s", name, strings.Join(known[:len(optics)+len(peaks)], ", "))
}

// read takes a table of settings and their values, or one of sensitivities.
func (e *Eye) read(ctx context.Context, path string) error {
	t, err := table.Schema{Fixed: true, Roles: []table.Role{{Name: "setting", Needed: true}, {Name: "value", Needed: true}}}.Read(path)
	if err != nil {
		if _, other := spectrum.Schema.Read(path); other == nil {
			return e.readSensitivities(path)
		}
		return fmt.Errorf("%w. An eye's table has the columns setting and value, or wl, uv, blue and green", err)
	}
	seen := map[string]bool{}
	for _, row := range t.Rows {
		name, at := row.Cell(t.At("setting")), t.At("value")
		if seen[table.Key(name)] {
			return fmt.Errorf("%s: line %d sets %s a second time", path, row.Line, name)
		}
		if seen[table.Key(name)] = true; table.Key(name) == "sensitivities" {
			curves := row.Cell(at)
			if !filepath.IsAbs(curves) {
				curves = filepath.Join(filepath.Dir(path), curves)
			}
			if err := errors.Join(overwrite.Check(ctx, curves), e.readSensitivities(curves)); err != nil {
				return err
			}
			continue
		}
		value, err := row.Number(at)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		if err := e.set(name, value); err != nil {
			return fmt.Errorf("%s: line %d: %w", path, row.Line, err)
		}
	}
	if seen["sensitivities"] && (seen["uvpeak"] || seen["bluepeak"] || seen["greenpeak"]) {
		return fmt.Errorf("%s: it gives both sensitivities and peaks: keep one", path)
	}
	return nil
}

func (e *Eye) readSensitivities(path string) error {
	t, err := spectrum.Read(path)
	if err != nil {
		return err
	}
	var measured spectrum.Sensitivities
	for r, headings := range [...][]string{{"uv", "s"}, {"blue", "m"}, {"green", "l"}} {
		at := slices.IndexFunc(t.Names, func(name string) bool { return slices.Contains(headings, table.Key(name)) })
		if at < 0 || len(t.Names) != len(measured) {
			return fmt.Errorf("%s: the sensitivities are %s, and must be uv, blue and green, or s, m and l", path, strings.Join(t.Names, ", "))
		}
		measured[r] = t.Spectra[at]
	}
	e.measured, e.peaks = measured, [3]float64{}
	return nil
}

// Sensitivities returns the receptors' curves. An eye that states only how it mixes
// a picture's colours has none.
func (e *Eye) Sensitivities() (s spectrum.Sensitivities, err error) {
	if e.measured != s {
		return e.measured, nil
	}
	if slices.Contains(e.peaks[:], 0) {
		return s, errors.New("this eye has no spectral sensitivities: give the file that it came from")
	}
	for r, peak := range e.peaks {
		s[r] = spectrum.Pigment(peak)
	}
	return s, nil
}

// complete works out the mixing from the curves. A picture's red, green and blue
// are taken as the reflectance in three bands, in daylight. No camera records
// ultraviolet, so the blue band is taken to go on through it.
func (e *Eye) complete() error {
	if receptors, err := e.Sensitivities(); err == nil {
		for channel, band := range [...][2]float64{{585, spectrum.Longest + 1}, {490, 585}, {spectrum.Shortest, 490}} {
			inBand := spectrum.Flat(0)
			copy(inBand[int(band[0])-spectrum.Shortest:int(band[1])-spectrum.Shortest], spectrum.Flat(1)[:])
			for r, share := range receptors.Catches(inBand, spectrum.Daylight(), spectrum.Flat(1)) {
				e.mixing[r][channel] = math.Round(share*1e4) / 1e4 // so that processors agree
			}
		}
	}
	for r, shares := range e.mixing {
		if !(math.Abs(shares[0]+shares[1]+shares[2]-1) < 0.01) || slices.Max(shares[:]) > 1 {
			return fmt.Errorf("the %s receptor's sensitivity is nowhere above 0, or its shares of red, green and blue do not add up to 1", spectrum.ReceptorNames[r])
		}
	}
	return nil
}

// String returns a text from which Open makes an eye that sees every picture as this
// one does. It names no file, so a memory that stores it needs none.
func (e *Eye) String() string {
	if e.name != "" {
		return e.name
	}
	optics, colours, mixing := e.settings()
	if slices.Contains(e.peaks[:], 0) {
		colours = mixing
	}
	var pairs []string
	for _, s := range slices.Concat(optics, colours) {
		pairs = append(pairs, fmt.Sprintf("%s=%v", s.name, *s.value))
	}
	return strings.Join(pairs, ",")
}

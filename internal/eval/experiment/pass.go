package experiment

import (
	"context"
	"fmt"
	"image"

	"github.com/kenyon/kenyon/internal/encode"
	"github.com/kenyon/kenyon/internal/input/dataset"
	"github.com/kenyon/kenyon/internal/input/eye"
	"github.com/kenyon/kenyon/internal/model/code"
)

// images is a set, and the folder or archive that the user named it by.
type images struct {
	*dataset.Set
	path string
}

func (s Setup) openImages(ctx context.Context, path string) (images, error) {
	set, err := s.Reading.Open(ctx, []string{path}, nil)
	return images{set, path}, err
}

func (im images) some(indices []int) images { return images{im.Select(indices), im.path} }

// pass is one subject's look at every image of a set.
type pass struct {
	Subject
	scans      int
	spikeDraw  uint64
	keepPixels bool
}

// seen is what a pass gives.
type seen struct {
	Codes  []code.Code // image by image, then scan by scan
	Pixels [][]byte    // each whole image, as the baselines of places see it

	key string // names all that the codes depend on, if there is a cache
}

// piece is how many images are encoded between two writes to the cache.
const piece = 40

// run encodes a set. With a cache it goes a piece at a time.
func (s Setup) run(ctx context.Context, p pass, set images, warnings *Warnings) (seen, error) {
	if err := p.encoder.Check(encode.Job{Scans: p.scans}); err != nil {
		return seen{}, err
	}
	length := piece
	if s.Cache == "" || p.Options.Adapt { // adapting codes depend on every code before them
		length = set.Len()
	}
	var all seen
	for start := 0; start < set.Len(); start += length {
		part, err := p.encodePiece(ctx, s.cache(), set.some(positions(start, min(start+length, set.Len()))), func(done int) {
			s.report(p.Name+": encoding "+set.path, start+done, set.Len())
		})
		if err != nil {
			return seen{}, err
		}
		all.Codes, all.Pixels, all.key = append(all.Codes, part.Codes...), append(all.Pixels, part.Pixels...), digest(all.key, part.key)
	}
	return all, p.checkSilence(all.Codes, set, warnings)
}

// encodePiece keeps each scan of some images as an entry of the cache, so that runs with
// more scans and with fewer share them. The missing scans are made together, from one decoding.
func (p pass) encodePiece(ctx context.Context, c cache, set images, progress func(done int)) (seen, error) {
	files, err := c.digestFiles(set)
	if err != nil {
		return seen{}, err
	}
	linked := 1 // the scans that stand or fall together
	if p.Options.Adapt {
		linked = p.scans
	}
	key := func(scan int) string {
		return digest(p.Fingerprint, p.Approximate, p.Options, p.Options.CodeOnly, scan, linked, p.spikeDraw, p.keepPixels, files)
	}
	var scans []seen
	for len(scans) < p.scans {
		stored, found, err := load[seen](c, key(len(scans)))
		if err != nil {
			return seen{}, err
		}
		if !found {
			scans = scans[:len(scans)/linked*linked]
			break
		}
		scans = append(scans, stored)
	}
	if missing := p.scans - len(scans); missing > 0 {
		fresh, err := p.encode(ctx, set, encode.Redrawn(encode.Job{Scans: missing}, len(scans), p.spikeDraw), progress)
		if err != nil {
			return seen{}, err
		}
		for scan := range missing {
			one := seen{Pixels: fresh.Pixels}
			for i := range set.Len() {
				one.Codes = append(one.Codes, fresh.Codes[i*missing+scan])
			}
			if err := c.store(key(len(scans)), one); err != nil {
				return seen{}, err
			}
			scans = append(scans, one)
		}
	}
	all := seen{Pixels: scans[0].Pixels, key: key(p.scans - 1)}
	for i := range set.Len() {
		for _, scan := range scans {
			all.Codes = append(all.Codes, scan.Codes[i])
		}
	}
	return all, nil
}

func (p pass) encode(ctx context.Context, set images, job encode.Job, progress func(done int)) (seen, error) {
	channels, err := eye.ParseChannels(p.Options.Channels)
	if err != nil {
		return seen{}, err
	}
	prepare := func(_ dataset.Item, img image.Image, rows []encode.Result) (one seen) {
		for _, row := range rows {
			one.Codes = append(one.Codes, row.Code)
		}
		if p.keepPixels {
			one.Pixels = [][]byte{p.baselinePixels(img, channels)}
		}
		return one
	}
	var all seen
	err = encode.Map(ctx, p.encoder, set.Set, job, prepare, func(_ dataset.Item, one seen) error {
		all.Codes, all.Pixels = append(all.Codes, one.Codes...), append(all.Pixels, one.Pixels...)
		progress(len(all.Codes) / job.Scans)
		return nil
	})
	return all, err
}

// checkSilence warns of codes with no active cell, and refuses a model that has no others.
func (p pass) checkSilence(codes []code.Code, set images, warnings *Warnings) error {
	var silent []int
	for i, c := range codes {
		if len(c.Cells) == 0 {
			silent = append(silent, i/p.scans)
		}
	}
	switch {
	case len(silent) == len(codes) && p.Role == Model:
		return fmt.Errorf("%s: every code of %s is all zeros, so there is nothing to measure: %s", set.path, p.Name, p.whySilent())
	case len(silent) > 0:
		warnings.add("%d of the %d codes of %s are all zeros and resemble nothing, the first being that of %s: %s",
			len(silent), len(codes), p.Name, set.Item(silent[0]).Name, p.whySilent())
	}
	return nil
}

func (s Subject) whySilent() string {
	switch {
	case s.Role == Pixels:
		return "the image is black"
	case len(s.Options.Silence) > 0:
		return "no Kenyon cell is active with these tracts silenced"
	case s.spiking():
		return "no Kenyon cell spiked; try more steps"
	}
	return "no Kenyon cell was driven"
}

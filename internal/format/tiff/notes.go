package tiff

import (
	"bytes"
	"math"
	"slices"
	"strconv"

	"github.com/kenyon/kenyon/internal/sys/lazy"
)

// notes are what ImageJ, Micro-Manager and OME say of a whole file, on its first page.
type notes struct {
	images int          // in an ImageJ stack
	tints  [][3]float64 // of an ImageJ composite's channels
	white  float64      // from the camera's depth
	shown  float64      // the top of ImageJ's display range, if the picture is dark without it
}

// imageJTints are the colours that ImageJ gives channels, of which it mixes seven at most.
var imageJTints = [][3]float64{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 1, 1}, {0, 1, 1}, {1, 0, 1}, {1, 1, 0}}

var depthPattern = lazy.Regexp(`(?:SignificantBits=|"BitDepth" *: *)["']?(\d\d?)\b`)

func readNotes(d directory) (n notes) {
	const darkTop = 1 << 14
	// Micro-Manager writes two descriptions: OME's, then ImageJ's.
	for _, text := range [][]byte{d.bytes(tagDescription, 0), d.bytes(tagDescription, 1), d.bytes(tagMicroManager, 0)} {
		if len(text) == 0 {
			continue
		}
		if depth := depthPattern().FindSubmatch(text); depth != nil {
			bits, _ := strconv.Atoi(string(depth[1])) // two digits
			if white := math.Ldexp(1, bits) - 1; n.white == 0 || white < n.white {
				n.white = white
			}
		}
		if !bytes.HasPrefix(text, []byte("ImageJ=")) {
			continue
		}
		if images := setting(text, "images"); images > 0 && images <= float64(min(d.r.Size(), math.MaxInt32)) && d.next == 0 {
			n.images = int(images)
		}
		if shown := setting(text, "max"); shown < darkTop || d.number(tagBitsPerSample, 1) > 16 {
			n.shown = shown
		}
		channels, grey := setting(text, "channels"), d.number(tagSamplesPerPixel, 1) == 1 && d.number(tagPhotometric, blackIsZero) == blackIsZero
		if grey && channels >= 2 && channels <= float64(len(imageJTints)) && bytes.Contains(text, []byte("\nmode=composite")) {
			n.tints = slices.Clone(imageJTints[:int(channels)])
			copy(n.tints, storedTints(d))
		}
	}
	return n
}

// setting returns the number on a line "name=…" of ImageJ's description, or 0.
func setting(text []byte, name string) float64 {
	_, rest, _ := bytes.Cut(text, []byte("\n"+name+"="))
	line, _, _ := bytes.Cut(rest, []byte("\n"))
	value, _ := strconv.ParseFloat(string(bytes.Trim(line, " \r\x00")), 64)
	return value
}

// storedTints returns the last colour of each channel's look-up table. ImageJ's
// field is a header of types and counts, then the blocks that they announce.
func storedTints(d directory) (tints [][3]float64) {
	const tables, tableSize = 'l'<<24 | 'u'<<16 | 't'<<8 | 's', 3 * 256
	data, sizes := d.bytes(tagImageJ, 0), d.numbers(tagImageJCounts, 1<<20)
	next := func() (block []byte, ok bool) {
		if len(sizes) == 0 || sizes[0] < 0 || sizes[0] > int64(len(data)) {
			return nil, false
		}
		block, data, sizes = data[:sizes[0]], data[sizes[0]:], sizes[1:]
		return block, true
	}
	header, _ := next()
	for at := 4; at+8 <= len(header); at += 8 {
		for range d.unsigned(header[at+4:], 4) {
			block, ok := next()
			if !ok {
				return tints
			}
			if d.unsigned(header[at:], 4) == tables && len(block) == tableSize {
				tints = append(tints, [3]float64{float64(block[255]) / 255, float64(block[511]) / 255, float64(block[767]) / 255})
			}
		}
	}
	return tints
}

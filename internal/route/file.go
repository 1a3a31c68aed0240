package route

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/kenyon/kenyon/internal/model/local"
)

// version covers the layout, and whatever else decides a view's code that a Design does not
// state. Version 2 adds the gaps between views, the cells' fan-in, winners and wiring, and local codes.
const version = 2

// A stored route is a header in JSON and then the views, pass by pass. If the design has a second
// look, each view is followed by its local code, which is empty for a blank view. Each of those
// pieces comes after its length in bytes, as a uvarint.
type header struct {
	Version int          `json:"version"`
	Design  Design       `json:"design"`
	Passes  []passHeader `json:"passes"`
}

type passHeader struct {
	Aside float64   `json:"aside"`
	Views int       `json:"views"`
	Gaps  []float64 `json:"gaps,omitempty"`
}

// Encode returns the route as it is stored.
func (r *Route) Encode() []byte {
	h := header{Version: version, Design: r.Design}
	for _, p := range r.Passes {
		h.Passes = append(h.Passes, passHeader{p.Aside, len(p.Views), p.Gaps})
	}
	text, _ := json.Marshal(h) // its numbers have been checked
	data := appendPiece(nil, text)
	for _, p := range r.Passes {
		for i, view := range p.Views {
			if data = appendPiece(data, view); r.Design.SecondLook {
				code, _ := p.Local[i].MarshalBinary() // which fails, and is empty, only for nil
				data = appendPiece(data, code)
			}
		}
	}
	return data
}

// appendPiece appends some bytes after their number.
func appendPiece(data, piece []byte) []byte {
	return append(binary.AppendUvarint(data, uint64(len(piece))), piece...)
}

var errDamaged = errors.New("its route is damaged")

// Decode reads a stored route of any version.
func Decode(data []byte) (*Route, error) {
	next := func() (piece []byte) {
		if size, n := binary.Uvarint(data); n > 0 && size <= uint64(len(data)-n) {
			piece, data = data[n:][:size], data[n:][size:]
		}
		return piece
	}
	var h header
	err := json.Unmarshal(next(), &h)
	if h.Version > version {
		return nil, fmt.Errorf("its route is of version %d, and this release reads up to %d", h.Version, version)
	}
	if h.Version == 1 {
		h.Design.FanIn, h.Design.Winners = 7, h.Design.Cells/20
	}
	if err != nil || h.Version < 1 || h.Design.check() != nil || len(h.Passes) < 1 || len(h.Passes) > maxPasses {
		return nil, errDamaged
	}
	r := &Route{Design: h.Design, Passes: make([]Pass, len(h.Passes))}
	for i, p := range h.Passes {
		impossible := func(gap float64) bool { return gap != unknownGap && !(gap >= 0 && gap <= maxGap) }
		if p.Views < 1 || math.Abs(p.Aside) > maxAside || p.Gaps != nil && len(p.Gaps) != p.Views || slices.ContainsFunc(p.Gaps, impossible) {
			return nil, errDamaged
		}
		r.Passes[i] = Pass{Aside: p.Aside, Gaps: p.Gaps}
		for range p.Views {
			view := View(bytes.Clone(next()))
			if !view.eachColumn(r.Design.Cells, func(int, []int32) {}) {
				return nil, errDamaged
			}
			if r.Passes[i].Views = append(r.Passes[i].Views, view); !r.Design.SecondLook {
				continue
			}
			var code *local.Code
			if piece := next(); piece == nil || len(piece) > 0 {
				if code = new(local.Code); code.UnmarshalBinary(piece) != nil {
					return nil, errDamaged
				}
			}
			r.Passes[i].Local = append(r.Passes[i].Local, code)
		}
	}
	if len(data) > 0 {
		return nil, errDamaged
	}
	return r, nil
}

package route

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/kenyon/kenyon/internal/model/local"
)

// panoramaDesign returns the design that the built-in models have for the ant's eye.
func panoramaDesign() Design {
	return Design{
		FOV: 360, Aspect: 4.8, Width: 192, Height: 40, Rows: 5, Neurons: 32,
		Cells: 1600, FanIn: 7, Winners: 80, Features: 160, Surround: Columns, Ridge: 0.1,
	}
}

// noise returns a route of views that have nothing in common, and their neurons.
func noise(views int) (*Route, [][]float32) {
	d := panoramaDesign()
	r, cells, rng := &Route{d, []Pass{{}}}, newKenyonCells(&d, nil), rand.New(rand.NewPCG(1, 2))
	frames := make([][]float32, views)
	for i := range frames {
		frames[i] = make([]float32, Columns*d.inputs())
		for j := range frames[i] {
			frames[i][j] = float32(rng.NormFloat64() * 0.079) // which gives columns of length 1
		}
		r.Passes[0].Views = append(r.Passes[0].Views, cells.encode(frames[i]))
	}
	return r, frames
}

func TestARouteIsStoredWholeAndSparsely(t *testing.T) {
	r, _ := noise(2)
	r.Passes[0].Gaps = []float64{unknownGap, 0.25}
	data := r.Encode()
	if got, err := Decode(data); err != nil || !reflect.DeepEqual(got, r) {
		t.Errorf("it came back changed, or with %v", err)
	}
	r.Passes[0].Views[0].eachColumn(r.Design.Cells, func(column int, active []int32) {
		if len(active) != r.Design.Cells/20 {
			t.Errorf("column %d has %d active cells", column, len(active))
		}
	})
	if _, err := Decode(data[:len(data)-1]); err == nil {
		t.Error("it was read without its last byte")
	}
	if _, err := Decode([]byte("\x0d{\"version\":3}")); err == nil || !strings.Contains(err.Error(), "version 3") {
		t.Errorf("a later version gives %v", err)
	}
}

// withLocalCodes returns an ordinary camera's route, whose second view is blank.
func withLocalCodes() *Route {
	r, _ := noise(1)
	r.Design.FOV, r.Design.SecondLook = 60, true
	r.Passes[0].Views = append(r.Passes[0].Views, make(View, Columns))
	r.Passes[0].Local = []*local.Code{{Rows: 1, Columns: 2, Fit: 7, Positions: [][local.Bytes]byte{{1}, {2}}}, nil}
	return r
}

func TestLocalCodesAreStoredWithTheirViews(t *testing.T) {
	r := withLocalCodes()
	data := r.Encode()
	if got, err := Decode(data); err != nil || !reflect.DeepEqual(got, r) {
		t.Errorf("it came back changed, or with %v", err)
	}
	if _, err := Decode(data[:len(data)-1]); err == nil {
		t.Error("it was read without its last byte")
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(withLocalCodes().Encode())
	r, _ := noise(1)
	r.Passes[0].Views[0] = append(View{2, 5, 0x80, 1}, make([]byte, Columns-1)...)
	f.Add(r.Encode())
	f.Fuzz(func(t *testing.T, data []byte) {
		r, err := Decode(data)
		if err != nil {
			return
		}
		r.Passes[0].Views[0].sumOver(make([]float32, r.Design.Cells))
		if again, err := Decode(r.Encode()); err != nil || !reflect.DeepEqual(again.Passes, r.Passes) {
			t.Errorf("it came back changed, or with %v", err)
		}
	})
}

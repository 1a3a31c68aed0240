package memory

import (
	"context"
	"encoding/binary"
	"errors"
	"image"
	"runtime"

	"github.com/kenyon/kenyon"
	"github.com/kenyon/kenyon/internal/place/blank"
)

const blanksPart = "blanks"

// blanks is the part in which a memory of places keeps its model's codes for a few
// empty scenes. It knows a blank frame by those, even where the model is not at hand.
type blanks blank.Codes

// isBlank reports whether c is the code of a frame that shows nothing.
func (m *Memory) isBlank(c kenyon.Code) bool {
	stored, _ := m.parts[blanksPart].(blanks)
	return blank.Codes(stored).Match(c)
}

// learnBlanks encodes the empty scenes, if the memory lacks their codes and has been given its model.
func (m *Memory) learnBlanks() {
	if m.model.Load() == nil {
		return
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	model := m.model.Swap(nil)
	if model == nil || m.parts[blanksPart] != nil {
		return
	}
	options := m.source.Options
	options.CodeOnly = true
	encoder, err := model.NewEncoder(options)
	if err != nil {
		return
	}
	o := encoder.Options()
	m.parts[blanksPart], m.edited = blanks(blank.Learn(o.Width, o.Height, m.source.Cells, runtime.GOMAXPROCS(0), func(img image.Image) kenyon.Code {
		c, _ := encoder.Encode(context.Background(), img) // Without a code, the scene adds nothing.
		return c
	})), true
}

func (b blanks) clone() part   { return b }
func (blanks) count(*Contents) {}

// encode gives each scene's number of active cells, its threshold, those cells and their values.
func (b blanks) encode() (data []byte) {
	for _, s := range b {
		for _, field := range []any{int32(len(s.Cells)), s.Threshold, s.Cells, s.Values} {
			data, _ = binary.Append(data, binary.LittleEndian, field) // their sizes are fixed
		}
	}
	return data
}

func init() { partDecoders[blanksPart] = decodeBlanks }

func decodeBlanks(data []byte, source Source) (part, error) {
	var b blanks
	for len(data) > 0 {
		var head struct {
			Active    uint32
			Threshold float32
		}
		n, err := binary.Decode(data, binary.LittleEndian, &head)
		if data = data[n:]; err != nil || int64(head.Active) > int64(len(data))/8 {
			return nil, errors.New("its blank codes are cut short")
		}
		c := kenyon.Code{Size: source.Cells, Cells: make([]int32, head.Active), Values: make([]float32, head.Active)}
		_, _ = binary.Decode(data, binary.LittleEndian, c.Cells)
		_, _ = binary.Decode(data[4*head.Active:], binary.LittleEndian, c.Values)
		if err := source.admit(c); err != nil {
			return nil, err
		}
		b, data = append(b, blank.Code{Code: c, Threshold: head.Threshold}), data[8*head.Active:]
	}
	return b, nil
}

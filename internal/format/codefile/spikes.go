package codefile

import (
	"context"
	"io"
	"strconv"

	"github.com/kenyon/kenyon/internal/format/npy"
)

// An event is a spike's row, step and cell, each from 0.
type event [3]int32

var eventColumns = [len(event{})]string{"image", "step", "cell"}

func eachEvent(image int, row Row, visit func(event) error) error {
	for step, cells := range row.Spikes {
		for _, cell := range cells {
			if err := visit(event{int32(image), int32(step), cell}); err != nil {
				return err
			}
		}
	}
	return nil
}

type spikeCSV struct {
	unprepared
	f    *File
	rows int
}

func newSpikeCSV(f *File) (format, error) {
	_, err := f.out.WriteString("image,step,cell\n")
	return &spikeCSV{f: f}, err
}

func (s *spikeCSV) Write(row Row, _ []byte) error {
	s.rows++
	return eachEvent(s.rows-1, row, func(e event) error {
		line := s.f.out.AvailableBuffer()
		for i, n := range e {
			line = append(strconv.AppendInt(line, int64(n), 10), ",,\n"[i])
		}
		_, err := s.f.out.Write(line)
		return err
	})
}

func (*spikeCSV) finish(context.Context) error { return nil }

type spikeNPZ struct {
	unprepared
	labels
	f       *File
	columns [len(event{})]*spool
	events  int
}

func newSpikeNPZ(f *File) (_ format, err error) {
	s := &spikeNPZ{f: f}
	for i := range s.columns {
		if s.columns[i], err = f.newSpool(); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (s *spikeNPZ) Write(row Row, _ []byte) error {
	s.add(row)
	return eachEvent(len(s.names)-1, row, func(e event) error {
		s.events++
		for i, column := range s.columns {
			if _, err := column.Write(le.AppendUint32(column.AvailableBuffer(), uint32(e[i]))); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *spikeNPZ) finish(context.Context) error {
	h := s.f.header
	a := npy.NewArchive(s.f.out)
	for i, column := range s.columns {
		a.Stream(eventColumns[i], npy.Int32, []int{s.events}, func(w io.Writer) error {
			r, err := column.rewind()
			if err == nil {
				_, err = io.Copy(w, r)
			}
			return err
		})
	}
	a.Add("steps", nil, []int32{int32(h.Steps)})
	a.Add("size", nil, []int32{int32(h.Cells)})
	s.describe(a, h)
	return a.Close()
}

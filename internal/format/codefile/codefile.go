// Package codefile writes codes and spike trains a row at a time, in memory
// that grows only by the rows' names.
package codefile

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kenyon/kenyon/internal/model/code"
	"github.com/kenyon/kenyon/internal/sys/atomicfile"
)

// Version is the version of the files' layout.
const Version = 1

// ErrExtension says that a path names no format.
var ErrExtension = errors.New("the extension picks the format")

// Header is what all rows have in common.
type Header struct {
	Model, Fingerprint string
	Options            string // as JSON
	Cells              int
	Steps              int  // of a row's spike train
	Scans              bool // whether an image has several rows
}

// Row is one code.
type Row struct {
	Name   string
	Scan   int     // which of the image's rows, from 0
	Time   float64 // in seconds, if Timed
	Timed  bool
	Code   code.Code
	Spikes [][]int32 // for a file of spikes: the cells that fired, step by step
}

// Sink takes rows in order.
type Sink interface {
	// Prepare does the work on a row that needs no order, and returns what
	// Write wants with it. It is safe for concurrent use.
	Prepare(row Row) []byte
	Write(row Row, prepared []byte) error
}

// format is a Sink that writes one kind of file.
type format interface {
	Sink
	// finish writes whatever had to wait for the last row.
	finish(ctx context.Context) error
}

// unprepared is the Prepare of formats that have little to do.
type unprepared struct{}

func (unprepared) Prepare(Row) []byte { return nil }

type formats map[string]func(*File) (format, error)

var (
	codeFormats  = formats{".npy": newNPY, ".npz": newNPZ, ".csv": newCSV, ".jsonl": newJSONL, ".mat": newMAT}
	spikeFormats = formats{".npz": newSpikeNPZ, ".csv": newSpikeCSV}
)

// File is a Sink whose file appears whole at Commit, or not at all.
type File struct {
	format
	header Header
	path   string
	file   *atomicfile.File
	out    *bufio.Writer
	spools []*spool
}

// Create starts a file of codes, in the format that its extension names. The
// caller should defer Discard.
func Create(path string, h Header) (*File, error) { return codeFormats.create(path, h) }

// CreateSpikes is Create for a file of spike events.
func CreateSpikes(path string, h Header) (*File, error) { return spikeFormats.create(path, h) }

func (known formats) create(path string, h Header) (*File, error) {
	start, ok := known[strings.ToLower(filepath.Ext(path))]
	if !ok {
		return nil, fmt.Errorf("cannot write %s: %w, and must be one of %s",
			path, ErrExtension, strings.Join(slices.Sorted(maps.Keys(known)), ", "))
	}
	file, err := atomicfile.Create(path)
	if err != nil {
		return nil, err
	}
	f := &File{header: h, path: path, file: file, out: bufio.NewWriterSize(file, 1<<18)}
	if f.format, err = start(f); err != nil {
		f.Discard()
		return nil, err
	}
	return f, nil
}

// Finish completes the content, which for some formats takes a while.
func (f *File) Finish(ctx context.Context) error {
	if err := f.finish(ctx); err != nil {
		return err
	}
	return f.out.Flush()
}

// Redirect is [atomicfile.File.Redirect].
func (f *File) Redirect(mark string) string { return f.file.Redirect(mark) }

// Commit puts the finished file in place.
func (f *File) Commit() error { return f.file.CommitUnsynced() }

// Discard removes the temporary files, and with them an uncommitted result.
func (f *File) Discard() {
	f.file.Discard()
	for _, s := range f.spools {
		s.file.Discard()
	}
}

// spool is scratch space beside the result, for what cannot be placed until the
// rows are counted.
type spool struct {
	file *atomicfile.File
	*bufio.Writer
}

func (f *File) newSpool() (*spool, error) {
	file, err := atomicfile.Create(f.path)
	if err != nil {
		return nil, err
	}
	s := &spool{file, bufio.NewWriterSize(file, 1<<16)}
	f.spools = append(f.spools, s)
	return s, nil
}

// rewind returns a reader of all that was written.
func (s *spool) rewind() (io.Reader, error) {
	return bufio.NewReaderSize(io.NewSectionReader(s.file, 0, 1<<62), 1<<18), s.Flush()
}

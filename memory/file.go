package memory

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/kenyon/kenyon/internal/format/journal"
	"github.com/kenyon/kenyon/internal/place/store"
	"github.com/kenyon/kenyon/internal/sys/atomicfile"
)

// docs/reference/formats.md describes the file: a journal whose first record holds all but
// the places, and whose count is of those.
const (
	magic = "KENYONMB"
	// A memory is saved in plainVersion, which more releases read, until a place has
	// a local code, a later walk, odometry or a loop.
	plainVersion, latestVersion = 2, 3

	summaryRecord = 'K'
	summaryName   = "its summary"
	summaryRoot   = 0
	placesRoot    = 1
)

// Load opens a memory file. If there is none, the error is fs.ErrNotExist.
//
// Local codes, and most of a map of 4,096 places or more, stay in the file and are
// read and checked as needed. The memory goes on seeing it as it was, whoever then saves over it.
func Load(path string) (*Memory, error) {
	file, err := atomicfile.Open(path, os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	m, err := read(file)
	if err != nil || !m.places.ReadsFile() && m.revisits.empty() {
		_ = file.Close()
	}
	if err != nil {
		return nil, explainFor(path, err)
	}
	return m, nil
}

type seekableFile interface {
	io.ReaderAt
	io.Seeker
}

// read parses a memory file of any version.
func read(file seekableFile) (*Memory, error) {
	var start [len(magic) + 4]byte
	if _, err := file.ReadAt(start[:], 0); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	switch v := binary.LittleEndian.Uint32(start[len(magic):]); {
	case !bytes.HasPrefix(start[:], []byte(magic)):
		return nil, errors.New("it is not a Kenyon memory")
	case v == 1:
		return readVersion1(file)
	case v > latestVersion:
		return nil, fmt.Errorf("it is a memory of format %d, and this Kenyon reads up to format %d", v, latestVersion)
	}
	j, err := journal.NewReader(file)
	if err != nil {
		return nil, err
	}
	summary, err := j.Read(j.Roots[summaryRoot], summaryRecord, nil)
	if err != nil {
		return nil, journal.Within(err, summaryName)
	}
	m, err := parseSummary(summary)
	if errors.Is(err, errUnknownPart) {
		return nil, err
	} else if err != nil {
		return nil, journal.Within(j.Damaged(0, err.Error()), summaryName)
	}
	m.stored, m.version = j.Head, max(j.Version, plainVersion)
	m.places, err = store.Open(j, m.source.Cells, j.Count, j.Roots[placesRoot], func(ref journal.Ref, kind byte, contents []byte) {
		if kind == revisitRecord {
			_, walk, _ := parseRevisits(contents)
			m.revisits = revisits{file: j, last: ref, walk: walk}
		}
	})
	return m, err
}

// isMemory reports whether there is a memory file at path, whole or not.
func isMemory(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, int64(len(magic))))
	return string(start) == magic
}

// Verify reads and checks all that [Load] left in the file.
func (m *Memory) Verify() error {
	m.mutex.RLock()
	defer m.mutex.RUnlock()
	_, err := m.revisits.all()
	return explain(cmp.Or(m.places.Verify(), err))
}

// FileVersions returns the format version of the file that the memory was loaded from or
// last saved to, which is 0 if there is none, and the version that [Memory.Save] would
// write. If that is higher, releases that read only the first cannot open the new file.
func (m *Memory) FileVersions() (stored, next int) {
	m.mutex.RLock()
	defer m.mutex.RUnlock()
	return int(m.stored.Version), int(m.version)
}

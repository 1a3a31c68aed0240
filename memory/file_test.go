package memory

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kenyon/kenyon"
	"github.com/kenyon/kenyon/internal/format/journal"
	"github.com/kenyon/kenyon/internal/model/code"
)

const sampleCells = 6

var sampleQuery = code.FromDense([]float32{3, 4, 0, 0, 0, 0})

// sample is the memory in testdata/version-1.kmem and version-2.kmem.
func sample() *Memory {
	m := must(New(Source{Model: "test-1", Fingerprint: "f00d", Cells: sampleCells, Options: kenyon.Options{Width: 75, Height: 75, Scan: 25, Decay: new(0.9)}}))
	a, b := code.FromDense([]float32{1, 0, 0, 0, 0, 0}), code.FromDense([]float32{0, 0, 3, 0, -4, 0})
	check(errors.Join(
		m.SetRule(Rule{Kind: SparingRule, LearningRate: 0.6, Spread: 0.05, Recovery: 0.25}),
		m.LearnLabel("daisy", a), m.LearnLabel("daisy", a), m.LearnLabel("pavot é", b),
		m.LearnReward(1, a), m.LearnReward(-1, b),
		m.LearnPlace("gate", b), m.LearnPlace("oak\xff", sampleQuery), m.LearnPlace("well", a),
	))
	return m
}

// The stored files must never be regenerated: they stand for users' memories.
func TestVersions1And2Open(t *testing.T) {
	for _, path := range []string{"testdata/version-1.kmem", "testdata/version-2.kmem"} {
		m, want := must(Load(path)), sample()
		if !reflect.DeepEqual(m.Source(), want.Source()) || !reflect.DeepEqual(m.Contents(), want.Contents()) {
			t.Errorf("%s gave %+v with %+v", path, m.Source(), m.Contents())
		}
		got := must(m.Recall(sampleQuery, 2))
		if got.Label != "daisy" || got.Familiarity <= 0 || !near(got.Valence, 0.36) ||
			got.Places[0].Name != "oak\xff" || !near(got.Places[0].Score, 1) || got.Places[1].Index != 2 || !near(got.Places[1].Score, 0.6) {
			t.Errorf("%s gave %+v", path, got)
		}
	}
}

func TestSaveAndLoad(t *testing.T) {
	path := filepath.Join(t.TempDir(), "bee.kmem")
	if _, err := Load(path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gave %v", err)
	}
	for _, m := range []*Memory{untaught(sampleCells), sample()} {
		check(m.Save(path))
		loaded := must(Load(path))
		if !bytes.Equal(fileOf(loaded), fileOf(m)) || !reflect.DeepEqual(must(loaded.Recall(sampleQuery, 9)), must(m.Recall(sampleQuery, 9))) {
			t.Errorf("a memory of %+v changed on the way", m.Contents())
		}
	}
}

func TestAnyDamageIsRefused(t *testing.T) {
	old, file := must(os.ReadFile("testdata/version-1.kmem")), fileOf(sample())
	for _, file := range [][]byte{old, file} {
		for i := range file {
			flipped := slices.Clone(file)
			flipped[i] ^= 1 << (i % 8)
			for _, damaged := range [][]byte{flipped, file[:i]} {
				if _, err := parse(damaged); err == nil {
					t.Fatalf("damage at byte %d went unnoticed", i)
				}
			}
		}
	}
	later := slices.Clone(file)
	later[len(magic)] = latestVersion + 1
	for want, file := range map[string][]byte{
		"format 4": later, "not a Kenyon memory": nil, "cut short": file[:len(file)-9], "past its end": append(old, 0),
	} {
		if _, err := parse(file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func withHeader(header string) []byte {
	body := binary.LittleEndian.AppendUint32([]byte(magic), 1)
	return append(binary.AppendUvarint(body, uint64(len(header))), header...)
}

// FuzzVersion1 signs what it is given, so that the checksum hides nothing.
func FuzzVersion1(f *testing.F) {
	file := must(os.ReadFile("testdata/version-1.kmem"))
	f.Add(file[:len(file)-checksumSize])
	for _, claim := range []string{`"places":2000000000`, `"places":1`, `"trials":1`, `"labels":{"a":1}`, `"places":-1`} {
		f.Add(append(withHeader(`{"cells":1048576,`+claim+`}`), 0))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		m, err := parse(binary.LittleEndian.AppendUint32(slices.Clip(body), crc32.Checksum(body, castagnoli)))
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; used > 1<<20+200*uint64(len(body)) {
			t.Fatalf("%d bytes were allocated for a file of %d", used, len(body))
		}
		if err == nil {
			exercise(t, m)
		}
	})
}

// FuzzRecords likewise gives its bytes right checksums.
func FuzzRecords(f *testing.F) {
	m := sample()
	m.parts[blanksPart] = blanks{{Code: sampleQuery, Threshold: 0.5}}
	f.Add(slices.Concat(must(m.encodeSummary())...), slices.Concat([]byte("\x01a\x19"), Frame{Pose: Pose{Has: HasXY}, Time: new(1.0)}.note().Bytes(), []byte("abc")))
	f.Fuzz(func(t *testing.T, summary, place []byte) {
		var file buffer
		must(journal.Create(&file, magic, latestVersion, func(w *journal.Writer) error {
			w.Roots[summaryRoot], w.Count = w.Add(summaryRecord, summary), 1
			w.Add('P', place)
			return nil
		}))
		if m, err := parse(file); err == nil {
			exercise(t, m)
		}
	})
}

// exercise fails unless a memory gives finite answers, and can be saved.
func exercise(t *testing.T, m *Memory) {
	t.Helper()
	got := must(m.Recall(kenyon.Code{Size: m.source.Cells, Cells: []int32{0}, Values: []float32{1}}, 3))
	if _, err := json.Marshal(got); err != nil {
		t.Fatalf("got %+v", got)
	}
	must(parse(fileOf(m)))
}

// NFS takes an exclusive lock only on a file that is open for writing.
func TestTheLockIsOpenForWriting(t *testing.T) {
	folder := must(filepath.EvalSymlinks(t.TempDir()))
	defer must(Lock(t.Context(), filepath.Join(folder, "bee.kmem")))()
	descriptors, _ := filepath.Glob("/proc/self/fd/*")
	for _, fd := range descriptors {
		if target, _ := os.Readlink(fd); target == filepath.Join(folder, ".bee.kmem.lock") {
			if mode := must(os.Lstat(fd)).Mode(); mode&0o200 == 0 {
				t.Errorf("the lock is open as %v", mode)
			}
			return
		}
	}
	t.Skip("needs Linux's /proc")
}

func TestLockExcludesThroughALink(t *testing.T) {
	folder := t.TempDir()
	path, link := filepath.Join(folder, "bee.kmem"), filepath.Join(folder, "link.kmem")
	check(sample().Save(path))
	if os.Symlink(path, link) != nil {
		link = path // not every system has them
	}
	unlock := must(Lock(t.Context(), path))
	briefly, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := Lock(briefly, link); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("a second lock gave %v", err)
	}
	unlock()
	must(Lock(t.Context(), link))()
}

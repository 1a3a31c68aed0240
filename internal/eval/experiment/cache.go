package experiment

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/kenyon/kenyon/internal/nn/kernel"
	"github.com/kenyon/kenyon/internal/sys/atomicfile"
)

// build sums up the running program, which is part of every key: any change to it
// may change a code, and a version number does not follow a developer's edits.
var build = sync.OnceValues(func() ([]byte, error) {
	path, err := os.Executable()
	if err != nil {
		return nil, err
	}
	program, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = program.Close() }()
	sum := sha256.New()
	_, err = io.Copy(sum, program)
	return sum.Sum(nil), err
})

// cache is a folder of finished work, or "" to keep none. An entry is named by
// everything that it depends on, so none goes stale and runs can share a folder.
type cache string

// digest sums up values that JSON can hold.
func digest(parts ...any) string {
	text, err := json.Marshal(parts)
	if err != nil {
		panic(err)
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:16])
}

// remember returns the value stored under key. If there is none, or it is
// damaged, it computes and stores it.
func remember[T any](c cache, key string, compute func() (T, error)) (T, error) {
	value, found, err := load[T](c, key)
	if found || err != nil {
		return value, err
	}
	if value, err = compute(); err != nil {
		return value, err
	}
	return value, c.store(key, value)
}

// path returns an entry's file. It makes the folder, so that a bad one shows before any work is done.
func (c cache) path(key string) (string, error) {
	program, err := build()
	if err != nil {
		return "", fmt.Errorf("the cache cannot tell which build this is: %w", err)
	}
	return filepath.Join(string(c), digest(program, kernel.Tier(), key)), os.MkdirAll(string(c), 0o755)
}

// load returns the value stored under key. One that is damaged is not found.
func load[T any](c cache, key string) (value T, found bool, err error) {
	if c == "" {
		return value, false, nil
	}
	path, err := c.path(key)
	if err != nil {
		return value, false, err
	}
	if data, err := os.ReadFile(path); err == nil && len(data) > sha256.Size {
		sum, body := [sha256.Size]byte(data), data[sha256.Size:]
		found = sha256.Sum256(body) == sum && gob.NewDecoder(bytes.NewReader(body)).Decode(&value) == nil
	}
	return value, found, nil
}

func (c cache) store(key string, value any) error {
	if c == "" {
		return nil
	}
	path, err := c.path(key)
	if err != nil {
		return err
	}
	return atomicfile.Write(path, func(w io.Writer) error {
		var body bytes.Buffer
		if err := gob.NewEncoder(&body).Encode(value); err != nil {
			return err
		}
		sum := sha256.Sum256(body.Bytes())
		_, err := w.Write(append(sum[:], body.Bytes()...))
		return err
	})
}

// digestFiles sums up the contents of a run of images, wherever they lie.
func (c cache) digestFiles(images images) (string, error) {
	if c == "" {
		return "", nil
	}
	sums := sha256.New()
	for i := range images.Len() {
		sum, err := images.Digest(i)
		if err != nil {
			return "", err
		}
		sums.Write(sum[:])
	}
	return hex.EncodeToString(sums.Sum(nil)), nil
}

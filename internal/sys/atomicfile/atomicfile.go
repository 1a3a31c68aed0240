// Package atomicfile replaces a file all at once. Whatever interrupts the
// writing, the path holds either what it held before or the whole new content.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Write replaces the file at path with what write produces, unless write fails.
// The writer is buffered.
func Write(path string, write func(io.Writer) error) error {
	f, err := Create(path)
	if err != nil {
		return err
	}
	defer f.Discard()
	w := bufio.NewWriterSize(f, 1<<16)
	if err := write(w); err != nil {
		return err
	}
	if err := w.Flush(); err != nil {
		return err
	}
	return f.Commit()
}

// File is new content for a path, kept in a hidden file beside it until Commit.
// Its errors name the path, not the hidden file.
type File struct {
	temp   *os.File
	path   string // as the user gave it
	target string // after symbolic links
}

// Create starts new content for path. The caller should defer Discard. A file
// that is replaced keeps its permissions, and a symbolic link stays one. A file
// that is read-only is refused.
func Create(path string) (*File, error) {
	f := &File{path: path, target: Target(path)}
	old, err := os.Stat(f.target)
	exists := err == nil
	if exists && !old.Mode().IsRegular() {
		return nil, f.explain(errors.New("it is not a regular file"))
	}
	if err := CheckWritable(path); err != nil {
		return nil, err
	}
	name := filepath.Join(filepath.Dir(f.target), prefix(f.target)+rand.Text()[:12]+".tmp")
	if f.temp, err = os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666); err != nil {
		return nil, f.explain(err)
	}
	if exists {
		_ = f.temp.Chmod(old.Mode().Perm()) // some file systems have no permissions
	}
	return f, nil
}

// CheckWritable refuses an existing file that is read-only. A rename would replace it
// all the same, and so would any write by the superuser.
func CheckWritable(path string) error {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := Open(path, os.O_WRONLY)
	if err == nil {
		_ = file.Close()
	}
	if info.Mode()&0o222 == 0 || errors.Is(err, fs.ErrPermission) {
		return fmt.Errorf("cannot write %s: it is read-only: %w", path, fs.ErrPermission)
	}
	return nil
}

// Target returns the file that writing to path replaces, after symbolic links.
func Target(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

// prefix starts the names of target's hidden files. Its own name may be too long
// to be part of them.
func prefix(target string) string {
	return fmt.Sprintf(".kenyon-%08x-", crc32.ChecksumIEEE([]byte(filepath.Base(target))))
}

// Sweep removes what killed writers of path have left beside it. The caller
// must know that nobody is writing path now.
func Sweep(path string) {
	target := Target(path)
	dir, ours := filepath.Dir(target), prefix(target)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ours) {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

// Write appends to the new content.
func (f *File) Write(p []byte) (int, error) {
	n, err := f.temp.Write(p)
	return n, f.explain(err)
}

// WriteAt overwrites part of the new content.
func (f *File) WriteAt(p []byte, offset int64) (int, error) {
	n, err := f.temp.WriteAt(p, offset)
	return n, f.explain(err)
}

// ReadAt reads back part of the new content.
func (f *File) ReadAt(p []byte, offset int64) (int, error) {
	return f.temp.ReadAt(p, offset)
}

// Redirect makes Commit write a neighbour of the path, whose name has mark before its
// extension, and leave the path as it is. It returns the neighbour's path.
func (f *File) Redirect(mark string) string {
	extension := filepath.Ext(f.target)
	f.target = strings.TrimSuffix(f.target, extension) + mark + extension
	f.path = f.target
	return f.path
}

// Commit makes the new content durable and puts it in place.
func (f *File) Commit() error {
	if err := f.temp.Sync(); err != nil {
		return f.explain(err)
	}
	if err := f.CommitUnsynced(); err != nil {
		return err
	}
	// The rename outlasts a power cut once its folder is synced, which not
	// every system allows.
	if dir, err := os.Open(filepath.Dir(f.target)); err == nil {
		_ = dir.Sync()
		_ = dir.Close()
	}
	return nil
}

// CommitUnsynced puts the new content in place without waiting for the disk, so
// a power cut may lose it. It suits large results that can be computed again.
func (f *File) CommitUnsynced() error {
	if err := f.temp.Close(); err != nil {
		return f.explain(err)
	}
	return f.explain(rename(f.temp.Name(), f.target))
}

// Discard drops the new content. After Commit it does nothing.
func (f *File) Discard() {
	_ = f.temp.Close()
	_ = os.Remove(f.temp.Name())
}

func (f *File) explain(err error) error { return Explain(f.path, err) }

// Explain returns the error for a failure to write path, or nil if err is nil.
func Explain(path string, err error) error {
	if err == nil {
		return nil
	}
	if onPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = onPath.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

package dataset

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"github.com/kenyon/kenyon/internal/input/imagefile"
	"github.com/kenyon/kenyon/internal/sys/lazy"
)

// listing gathers the files of one folder or archive.
type listing struct {
	stills, recordings []entry
	warnings           *warnings
}

const passedOver = "that are passed over"

// add sorts out a file.
func (l *listing) add(file entry) {
	head := sync.OnceValue(file.head)
	switch {
	case imagefile.LooksLikeImage(file.name, head):
		l.stills = append(l.stills, file)
	case recorderOf(file.name, head()) != nil:
		l.recordings = append(l.recordings, file)
	case imagefile.IsUnread(file.name):
		l.warnings.add(passedOver, file.name, "passed over, since this format is not read; convert it to PNG or TIFF")
	case slices.Contains([]string{".zip", ".tar", ".tgz"}, path.Ext(strings.TrimSuffix(file.name, ".gz"))):
		l.warnings.add(passedOver, file.name, "passed over, since an archive is read only as a path of its own")
	}
}

// chosen returns the still images, or else the recordings. Beside stills, a video
// is usually their source, and an array their codes or their truth.
func (l *listing) chosen() []entry {
	if l.stills == nil {
		return l.recordings
	}
	for _, file := range l.recordings {
		if array, likely := imagefile.IsArray(file.head()); likely || !array {
			l.warnings.add(passedOver, file.name, "passed over, since it lies among still images; give it as a path of its own to read its frames")
		}
	}
	return l.stills
}

var fileExtension = lazy.Regexp(`[^.]{2}\.[a-z][a-z0-9]{1,4}$`)

// addDangling keeps a link that leads nowhere as a bad image, since it may stand
// for a whole class on a disk that is not mounted. One that is named as another
// kind of file only gets a warning.
func (l *listing) addDangling(link entry, name, target, why string) {
	link.member = faulty{fmt.Errorf("it is a link to %s, %s", target, why)}
	switch {
	case imagefile.LooksLikeImage(name, link.head):
	case fileExtension().MatchString(name):
		l.warnings.add(passedOver, link.name, fmt.Sprintf("passed over, since it is a link to %s, %s", target, why))
		return
	default:
		link.class = cmp.Or(link.class, composed(name))
		l.warnings.add("that are links to nowhere", link.name, "a folder of images may be missing, since this link to "+target+" leads nowhere")
	}
	l.stills = append(l.stills, link)
}

// addFolder follows links, except to a folder that it is already inside.
func (l *listing) addFolder(ctx context.Context, folder, class string, inside []fs.FileInfo) error {
	children, err := os.ReadDir(folder)
	if err != nil {
		return fmt.Errorf("%s: %w", folder, withoutPath(err))
	}
	children = slices.DeleteFunc(children, func(child fs.DirEntry) bool { return hidden(child.Name()) })
	counted := sortNames(children, fs.DirEntry.Name)
	for _, child := range children {
		if err := ctx.Err(); err != nil {
			return err
		}
		file := entry{name: filepath.ToSlash(filepath.Join(folder, child.Name())), class: class, counted: counted}
		if child.Type().IsRegular() {
			l.add(file)
			continue
		}
		switch info, err := os.Stat(file.name); {
		case err != nil:
			target, unlinked := os.Readlink(file.name)
			if unlinked != nil {
				return fmt.Errorf("%s: %w", file.name, withoutPath(err))
			}
			l.addDangling(file, child.Name(), target, fmt.Sprintf("which cannot be opened (%v)", withoutPath(err)))
		case info.Mode().IsRegular():
			l.add(file)
		case info.IsDir() && !slices.ContainsFunc(inside, func(f fs.FileInfo) bool { return os.SameFile(f, info) }):
			if err := l.addFolder(ctx, file.name, cmp.Or(class, composed(child.Name())), append(inside, info)); err != nil {
				return err
			}
		}
	}
	return nil
}

func hidden(name string) bool { return strings.HasPrefix(name, ".") || name == "__MACOSX" }

// composed gives one spelling to a name whose accents macOS stores apart.
func composed(name string) string { return norm.NFC.String(name) }

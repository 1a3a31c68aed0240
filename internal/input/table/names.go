package table

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/kenyon/kenyon/internal/sys/lazy"
)

// Names finds a file in a list, by a name that another program or machine wrote.
type Names struct {
	parts [][]string // of each path, from its last
	index map[string][]int
}

// NewNames indexes paths of any system.
func NewNames(paths []string) Names {
	n := Names{index: map[string][]int{}}
	for i, p := range paths {
		parts := split(p)
		n.parts = append(n.parts, parts)
		n.index[parts[0]] = append(n.index[parts[0]], i)
		if stem := Stem(parts[0]); stem != parts[0] {
			n.index["/"+stem] = append(n.index["/"+stem], i)
		}
	}
	return n
}

// split returns a path's parts from the last, with accents composed, as macOS does not.
func split(name string) []string {
	parts := strings.Split(path.Clean("/" + strings.ReplaceAll(norm.NFC.String(name), `\`, "/"))[1:], "/")
	slices.Reverse(parts)
	return parts
}

// Stem returns a file's name without its extension. The decimals of a time are none.
func Stem(name string) string {
	if extension := path.Ext(name); strings.ContainsFunc(extension, unicode.IsLetter) {
		return strings.TrimSuffix(name, extension)
	}
	return name
}

var finalDigits = lazy.Regexp(`(\d+)\D*$`)

// LastNumber returns the last number in a file's name.
func LastNumber(name string) (int, bool) {
	digits := finalDigits().FindStringSubmatch(Stem(path.Base(name)))
	if digits == nil {
		return 0, false
	}
	n, err := strconv.Atoi(digits[1])
	return n, err == nil
}

var rooted = lazy.Regexp(`^([/\\~]|[A-Za-z]:)`)

// Elsewhere reports whether a name that was written in a table is in another folder
// than a file of the same name. The folders that both give must agree. A whole path
// may be from another machine, so only its last folder counts.
func Elsewhere(written, file string) bool {
	a, b := split(written), split(file)
	both := min(len(a), len(b))
	if rooted().MatchString(written) {
		both = min(both, 2)
	}
	return !slices.Equal(a[1:both], b[1:both])
}

// Find returns the index of the path with the same file name, or failing that with the
// same name but for its extension, or −1. Among several it takes the one whose folders agree
// furthest, and it is an error if that does not decide.
func (n Names) Find(name string) (int, error) {
	wanted := split(name)
	var candidates []int
	for _, key := range []string{wanted[0], "/" + wanted[0], Stem(wanted[0]), "/" + Stem(wanted[0])} {
		if candidates = n.index[key]; candidates != nil {
			break
		}
	}
	best, furthest, ties := -1, 0, 0
	for _, i := range candidates {
		both, shared := min(len(wanted), len(n.parts[i])), 1
		for shared < both && wanted[shared] == n.parts[i][shared] {
			shared++
		}
		if shared > furthest {
			best, furthest, ties = i, shared, 0
		}
		if shared == furthest {
			ties++
		}
	}
	if ties > 1 && !slices.ContainsFunc(candidates, func(i int) bool { return !slices.Equal(n.parts[i], n.parts[best]) }) {
		return -1, fmt.Errorf("%q is listed %d times", n.parts[best][0], ties)
	} else if ties > 1 {
		return -1, fmt.Errorf("%d are named %q, so the name needs its subfolder and extension too", ties, name)
	}
	return best, nil
}

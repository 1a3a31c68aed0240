package table

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Words splits a column's heading into lower-case words and numbers, so that
// "Pos_X [m]" is pos, x, m and "queryName" is query, name.
func Words(heading string) []string {
	var spaced strings.Builder
	var last rune
	for _, r := range heading {
		if unicode.IsUpper(r) && unicode.IsLower(last) || unicode.IsDigit(r) != unicode.IsDigit(last) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		last = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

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

// Match is where a name was found.
type Match struct {
	Index int // in the list, or −1 if it is not there
	// Elsewhere says that both name a folder, and not the same one.
	Elsewhere bool
}

// Find returns the path of the same file name, or failing that of the same name
// but for its extension. Among several it takes the one whose folders agree
// furthest, and it is an error if that does not decide.
func (n Names) Find(name string) (Match, error) {
	wanted := split(name)
	var candidates []int
	for _, key := range []string{wanted[0], "/" + wanted[0], Stem(wanted[0]), "/" + Stem(wanted[0])} {
		if candidates = n.index[key]; candidates != nil {
			break
		}
	}
	best, furthest, ties := Match{Index: -1}, 0, 0
	for _, i := range candidates {
		both, shared := min(len(wanted), len(n.parts[i])), 1
		for shared < both && wanted[shared] == n.parts[i][shared] {
			shared++
		}
		if shared > furthest {
			best, furthest, ties = Match{i, shared == 1 && both > 1}, shared, 0
		}
		if shared == furthest {
			ties++
		}
	}
	if ties > 1 && !slices.ContainsFunc(candidates, func(i int) bool { return !slices.Equal(n.parts[i], n.parts[best.Index]) }) {
		return Match{Index: -1}, fmt.Errorf("%q is listed %d times", n.parts[best.Index][0], ties)
	} else if ties > 1 {
		return Match{Index: -1}, fmt.Errorf("%d are named %q, so the name needs its subfolder and extension too", ties, name)
	}
	return best, nil
}

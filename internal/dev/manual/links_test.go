// Package manual holds the tests of the manual's pages.
package manual

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/kenyon/kenyon/internal/dev/testkit"
)

var (
	codeBlock   = regexp.MustCompile("(?ms)^```.*?^```")
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	link        = regexp.MustCompile(`\]\(([^)\s:]+)\)`) // the colon leaves out web addresses
	punctuation = regexp.MustCompile(`[^\pL\pN_ -]`)
)

// prose returns a page without its blocks of code, or nothing if it cannot be read.
func prose(tree fs.FS, page string) string {
	text, _ := fs.ReadFile(tree, page)
	return codeBlock.ReplaceAllString(string(text), "")
}

// anchors returns the names that GitHub gives to a page's headings.
func anchors(text string) []string {
	var names []string
	for _, found := range heading.FindAllStringSubmatch(text, -1) {
		plain := strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(found[1]), ""), " ", "-")
		name := plain
		for n := 1; slices.Contains(names, name); n++ {
			name = fmt.Sprintf("%s-%d", plain, n)
		}
		names = append(names, name)
	}
	return names
}

// brokenLinks returns the relative links of a page that lead to no file or to no heading.
func brokenLinks(tree fs.FS, page string) []string {
	var broken []string
	for _, found := range link.FindAllStringSubmatch(prose(tree, page), -1) {
		file, anchor, _ := strings.Cut(found[1], "#")
		target := page
		if file != "" {
			target = path.Join(path.Dir(page), file)
		}
		if _, err := fs.Stat(tree, target); err != nil || anchor != "" && !slices.Contains(anchors(prose(tree, target)), anchor) {
			broken = append(broken, found[1])
		}
	}
	return broken
}

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	tree := os.DirFS(testkit.Root())
	for _, pattern := range []string{"*.md", "models/*.md", "docs/*.md", "docs/*/*.md"} {
		pages, _ := fs.Glob(tree, pattern)
		if len(pages) == 0 {
			t.Errorf("no page matches %s", pattern)
		}
		for _, page := range pages {
			if broken := brokenLinks(tree, page); broken != nil {
				t.Errorf("%s has broken links: %s", page, strings.Join(broken, " "))
			}
		}
	}
}

func TestBrokenLinksAreFound(t *testing.T) {
	tree := fstest.MapFS{
		"a.md":      {Data: []byte("# A bee's `eye`\n## Use\n## Use\n```sh\n# Comment\n```\n")},
		"docs/b.md": {Data: []byte("# B\n[1](../a.md#a-bees-eye) [2](../a.md#use-1) [3](#b) [4](https://example.org) [5](a.md) [6](../a.md#comment)")},
	}
	if got, want := brokenLinks(tree, "docs/b.md"), []string{"a.md", "../a.md#comment"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

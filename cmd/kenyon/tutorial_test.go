package main

import (
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/kenyon/kenyon/internal/dev/testkit"
)

func TestTutorial(t *testing.T) { followGuide(t, "tutorial.md") }

func TestTheGuideToConditioning(t *testing.T) {
	testkit.Long(t)
	followGuide(t, "reference/conditioning.md")
}

// followGuide runs the commands of a page of docs in order, and requires the
// output that it shows. Kernel tiers round differently, so a decimal may be off by
// 2 in its last place.
func followGuide(t *testing.T, name string) {
	page := testkit.Read(t, filepath.Join(testkit.Root(), "docs", name))
	t.Chdir(t.TempDir())
	if err := os.CopyFS("examples", os.DirFS(examplePath(""))); err != nil {
		t.Fatal(err)
	}
	steps := regexp.MustCompile("(?m)^\\$ kenyon (.*)\n((?:(?:[^$`\n].*)?\n)*)").
		FindAllStringSubmatch(strings.ReplaceAll(string(page), "\r", ""), -1)
	if len(steps) < 6 {
		t.Fatalf("the tutorial has only %d commands", len(steps))
	}
	for _, step := range steps {
		command, want := step[1], step[2]
		var args []string
		for word := range strings.FieldsSeq(command) {
			if files, _ := filepath.Glob(word); len(files) > 0 {
				args = append(args, files...)
			} else {
				args = append(args, word)
			}
		}
		got := filepath.ToSlash(succeed(t, args...))
		if !shows(got, want) {
			t.Errorf("kenyon %s printed\n%sand the tutorial shows\n%s", command, got, want)
		}
	}
}

// shows reports whether got has want's lines in order, and others only where want has "…".
func shows(got, want string) bool {
	first, rest, _ := strings.Cut(got, "\n")
	wanted, others, _ := strings.Cut(want, "\n")
	switch {
	case wanted == "…":
		return shows(got, others) || got != "" && shows(rest, want)
	case got == "" || want == "":
		return got == want
	}
	return sameButForRounding(first, wanted) && shows(rest, others)
}

func sameButForRounding(got, want string) bool {
	decimals := regexp.MustCompile(`[-+]?\d+\.\d+`)
	words := func(text string) []string { return strings.Fields(decimals.ReplaceAllString(text, "#")) }
	return slices.Equal(words(got), words(want)) && slices.EqualFunc(decimals.FindAllString(got, -1), decimals.FindAllString(want, -1), func(a, b string) bool {
		x, _ := strconv.ParseFloat(a, 64)
		y, _ := strconv.ParseFloat(b, 64)
		return math.Abs(x-y) < 2.5*math.Pow10(strings.Index(b, ".")+1-len(b))
	})
}

func TestTheTutorialsDecimalsCount(t *testing.T) {
	for got, same := range map[string]bool{"valence +0.01": true, "valence -0.01": true, "valence +0.03": false, "valence +1.00": false, "score +0.00": false} {
		if sameButForRounding(got, "valence +0.00") != same {
			t.Errorf("%q: want %v", got, same)
		}
	}
}

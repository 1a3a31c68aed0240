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

var (
	// A step is a command with the output that the page shows, a command alone, or a
	// table after a sentence that ends with its file's name.
	guideStep = regexp.MustCompile("(?m)^\\$ kenyon (.*)\n((?:(?:[^$`\n].*)?\n)*)" +
		"|^(?:kenyon|go run ./cmd/kenyon) (.*)" +
		"|`(\\S+\\.csv)`:\n\n```csv\n([^`]*)")
	// An estimate is a number whose digits the guides do not promise.
	estimate = regexp.MustCompile(`(frame-\d+|known|confidence|confirmed|turn|shift|heading|\d of \d) +[-+]?[\d.]+(° ±\d+)?`)
	// A measurement is a number that depends on rounding: a decimal, or a large count.
	measurement = regexp.MustCompile(`[-+]?\d+\.\d+|\d{5,}`)
)

// TestTheGuides follows each guide as its reader would, and requires the output that it shows.
func TestTheGuides(t *testing.T) {
	testkit.Long(t)
	leastSteps := map[string]int{"README.md": 1, "docs/guides/bees.md": 10, "docs/guides/places.md": 13, "docs/guides/spikes.md": 9}
	for page, least := range leastSteps {
		t.Run(filepath.Base(page), func(t *testing.T) {
			text := strings.ReplaceAll(string(testkit.Read(t, filepath.Join(testkit.Root(), page))), "\r", "")
			steps := guideStep.FindAllStringSubmatch(strings.ReplaceAll(text, "\\\n", ""), -1)
			if len(steps) < least {
				t.Fatalf("only %d steps were found", len(steps))
			}
			enterReadersFolder(t)
			for _, step := range steps {
				shown, output, alone, file, table := step[1], step[2], step[3], step[4], step[5]
				if file != "" {
					provideTable(t, file, table)
				} else if got := typeCommand(t, shown+alone); shown != "" && !shows(got, output) {
					t.Errorf("kenyon %s printed\n%sand the guide shows\n%s", shown, got, output)
				}
			}
		})
	}
}

// enterReadersFolder changes to a new folder with the examples, and with stand-ins
// for the files that the guides ask readers to bring.
func enterReadersFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.CopyFS("examples", os.DirFS(examplePath(""))); err != nil {
		t.Fatal(err)
	}
	for own, walk := range map[string]string{"monday": "day", "friday": "dusk"} {
		for _, frame := range []string{"01.jpg", "02.jpg", "03.jpg", "04.jpg"} {
			testkit.Write(t, filepath.Join(own, frame), testkit.Read(t, filepath.Join("examples/route", walk, frame)))
		}
		for _, poses := range []string{own + ".csv", own + "-gps.csv"} {
			testkit.Write(t, poses, testkit.Read(t, "examples/poses/day.csv"))
		}
	}
	_, events, _ := strings.Cut(string(testkit.Read(t, "examples/events/day.csv")), "p")
	testkit.Write(t, "walk.csv", []byte("t,x,y,p"+events))
}

// provideTable saves a table that the reader is to save, or checks one that is quoted from an example.
func provideTable(t *testing.T, file, table string) {
	if !strings.HasPrefix(file, "examples/") {
		testkit.Write(t, file, []byte(table))
	} else if !strings.HasPrefix(strings.ReplaceAll(string(testkit.Read(t, file)), "\r", ""), table) {
		t.Errorf("%s does not start with\n%s", file, table)
	}
}

// typeCommand expands wildcards, runs the program, and returns all that it printed.
func typeCommand(t *testing.T, command string) string {
	var args []string
	for word := range strings.FieldsSeq(command) {
		if files, _ := filepath.Glob(word); len(files) > 0 {
			args = append(args, files...)
		} else {
			args = append(args, word)
		}
	}
	got := execute(t.Context(), nil, args...)
	if got.status != 0 {
		t.Fatalf("kenyon %s: status %d: %s", command, got.status, got.stderr)
	}
	return filepath.ToSlash(got.stderr + got.stdout)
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

// sameButForRounding lets a measurement be off by 2 in its last place, or by 0.5%,
// since kernel tiers round differently.
func sameButForRounding(got, want string) bool {
	got, want = estimate.ReplaceAllString(got, "$1"), estimate.ReplaceAllString(want, "$1")
	words := func(text string) []string { return strings.Fields(measurement.ReplaceAllString(text, "#")) }
	near := func(a, b string) bool {
		x, _ := strconv.ParseFloat(a, 64)
		y, _ := strconv.ParseFloat(b, 64)
		_, decimals, _ := strings.Cut(b, ".")
		return math.Abs(x-y) < max(2.5*math.Pow10(-len(decimals)), 0.005*math.Abs(y))
	}
	return slices.Equal(words(got), words(want)) &&
		slices.EqualFunc(measurement.FindAllString(got, -1), measurement.FindAllString(want, -1), near)
}

func TestWhatCountsAsTheOutputOfAGuide(t *testing.T) {
	const want = "07.jpg valence +0.00 known 1.00 20000\n…\n"
	for got, same := range map[string]bool{
		"07.jpg valence -0.01 known 0.93 20010\nmore\n": true,
		"07.jpg valence +0.03 known 1.00 20000\n":       false,
		"08.jpg valence +0.00 known 1.00 20000\n":       false,
		"07.jpg valence +0.00 unknown 1.00 20000\n":     false,
		"07.jpg valence +0.00 known 1.00 21000\n":       false,
		"more\n07.jpg valence +0.00 known 1.00 20000\n": false,
	} {
		if shows(got, want) != same {
			t.Errorf("%q: want %v", got, same)
		}
	}
}

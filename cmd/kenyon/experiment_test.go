package main

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kenyon/kenyon/internal/dev/testkit"
	"github.com/kenyon/kenyon/internal/model/modelfile"
)

// laboratory moves to an empty folder, and copies example pictures to it. Each
// spec is "FOLDER=EXAMPLE:N", for the first N pictures of an example's folder.
func laboratory(t *testing.T, specs ...string) {
	t.Chdir(t.TempDir())
	testkit.Write(t, "ann.safetensors", testkit.Read(t, testkit.Fixture("ann.safetensors")))
	for _, spec := range specs {
		folder, rest, _ := strings.Cut(spec, "=")
		example, count, _ := strings.Cut(rest, ":")
		files, _ := filepath.Glob(filepath.Join(testkit.Root(), "examples", example, "*.jpg"))
		var n int
		if _, err := fmt.Sscan(count, &n); err != nil {
			t.Fatal(err)
		}
		for _, file := range files[:n] {
			testkit.Write(t, filepath.Join(folder, filepath.Base(file)), testkit.Read(t, file))
		}
	}
}

// small gives a command line the fixture's weights, and few pixels.
func small(line string) []string {
	return append(strings.Fields(line), "--model", "ann.safetensors", "--size", "12")
}

func measured[T any](t *testing.T, args ...string) (result T) {
	t.Helper()
	if err := json.Unmarshal([]byte(succeed(t, append(args, "--json")...)), &result); err != nil {
		t.Fatal(err)
	}
	return result
}

type classified struct {
	Accuracy  float64
	Interval  [2]float64
	Leaks     bool
	Confusion [][]int
	Results   []struct {
		Role       string
		Accuracies []float64
	}
	ANOVA struct {
		DF    [2]int
		Tukey []struct{ A, B string }
	}
}

type recognised struct {
	Recall    map[string]float64
	Tolerance int
	Baselines struct {
		SAD struct{ Recall map[string]float64 }
	}
	Matches []struct{ Query, Reference string }
}

func TestClassifyComparesAModelWithItsControls(t *testing.T) {
	laboratory(t, "f/a=flowers/cornflower:6", "f/b=flowers/poppy:6", "f/c=flowers/poppy:6")
	// Two of the classes are the same, so that the result depends on the split.
	r := measured[classified](t, small("classify f --controls --repeats 3")...)
	right := r.Confusion[0][0] + r.Confusion[1][1] + r.Confusion[2][2]
	if r.Confusion[0][0] != 3*6 || math.Abs(r.Accuracy-float64(right)/(3*18)) > 1e-9 || r.Interval[0] >= r.Accuracy || r.Leaks {
		t.Errorf("got %+v", r)
	}
	if len(r.Results) != 3 || r.Results[1].Role != "untrained" || r.Results[2].Role != "pixels" || r.ANOVA.DF != [2]int{2, 6} || len(r.ANOVA.Tukey) != 3 {
		t.Errorf("got %+v", r)
	}
	if one, many := succeed(t, small("classify f --json --threads 1")...), succeed(t, small("classify f --json --threads 3")...); one != many {
		t.Error("the result depends on the number of threads")
	}
}

// The labels here are dealt without regard to the pictures, so only a leak can learn them.
func TestOnlyTheSplitByScanLeaksAndItSaysSo(t *testing.T) {
	laboratory(t)
	files, _ := filepath.Glob(filepath.Join(testkit.Root(), "examples", "flowers", "*", "*.jpg"))
	for i, file := range files {
		testkit.Write(t, fmt.Sprintf("f/class%d/%d.jpg", i%4, i), testkit.Read(t, file))
	}
	const line = "classify f --scan 1 --patch 98% --scans 4 --c 1000 --cache cache"
	honest, leaking := measured[classified](t, small(line)...), measured[classified](t, small(line+" --split scan")...)
	if honest.Accuracy > 0.45 || honest.Leaks || leaking.Accuracy < 0.75 || !leaking.Leaks {
		t.Errorf("by photograph %v, by scan %v; chance is 0.25", honest.Accuracy, leaking.Accuracy)
	}
	if cached, direct := succeed(t, small(line+" --json")...), succeed(t, small(line+" --json --cache=")...); cached != direct {
		t.Error("the cache changes the result")
	}
	got := execute(t.Context(), nil, small(line+" --split scan --report r.html")...)
	for where, text := range map[string]string{"table": got.stdout, "warning": got.stderr, "page": string(testkit.Read(t, "r.html"))} {
		if !strings.Contains(text, "leaking") {
			t.Errorf("the %s is not marked as leaking", where)
		}
	}
}

func TestCompareSeesALesion(t *testing.T) {
	laboratory(t, "f/a=flowers/cornflower:4", "f/b=flowers/sunflower:4")
	type compared struct {
		Within, Between float64
		Active          float64     `json:"active_cells"`
		Cosines         [][]float64 `json:"class_cosines"`
	}
	whole, lesioned := measured[compared](t, small("compare f")...), measured[compared](t, small("compare f --silence lot")...)
	if whole.Within <= whole.Between || whole.Active != 51 || whole.Cosines[0][1] != whole.Cosines[1][0] || whole.Cosines[0][1] == lesioned.Cosines[0][1] {
		t.Errorf("whole %+v, lesioned %+v", whole, lesioned)
	}
}

func TestDegenerateInputIsNamed(t *testing.T) {
	laboratory(t, "one/a=flowers/daisy:2", "lone/a=flowers/daisy:2", "lone/b=flowers/poppy:1", "flat=flowers/daisy:4",
		"f/a=flowers/daisy:2", "f/b=flowers/poppy:2", "bad/a=flowers/daisy:2", "bad/b=flowers/poppy:2")
	testkit.Write(t, "empty/notes.txt", nil)
	testkit.Write(t, "bad/b/9.jpg", []byte("<html>"))
	for _, command := range []string{"classify ", "compare "} {
		for line, want := range map[string]string{
			"one": `only one class, "a"`, "lone": `class "b" has only one image`, "flat": "needs a subfolder for each class",
			"empty": "no images", "bad": "9.jpg", "f --silence asot,aiot,lot": "all zeros", "f --repeats 0": "--repeats",
			"f --scans 2": "--scans", "f --report f": ".html", "f --report nowhere/r.html": "nowhere",
		} {
			refuse(t, want, small(command+line)...)
		}
		if got := execute(t.Context(), nil, small(command+"bad --skip-bad")...); got.status != 0 || !strings.Contains(got.stderr, "9.jpg") {
			t.Errorf("%s--skip-bad: %+v", command, got)
		}
	}
	for line, want := range map[string]string{
		"classify f --c 0": "--c", "classify f --folds 1": "--folds", "classify f --split image": "--split",
		"places --reference flat --query bad": "--truth", "places --reference flat --query empty": "no images",
		"places --reference flat --query flat --tolerance -1": "--tolerance", "places --reference flat --query flat --sequence 0": "--sequence",
		"inspect flat": "inspect takes one", "inspect flat/1.jpg -o stages.png": ".npz",
	} {
		refuse(t, want, small(line)...)
	}
}

// Black frames are all alike, and all zeros as raw pixels. JSON cannot hold a NaN, so it would fail.
func TestBlackImagesGiveNumbers(t *testing.T) {
	laboratory(t)
	var black bytes.Buffer
	if err := png.Encode(&black, image.NewGray(image.Rect(0, 0, 1, 1))); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"a/1", "a/2", "b/1", "b/2"} {
		testkit.Write(t, "f/"+name+".png", black.Bytes())
	}
	for _, line := range []string{
		"classify f --controls --repeats 2 --holdout", "compare f --controls --repeats 2", "places --reference f/a --query f/b --sequence 2",
		"inspect f/a/1.png --scan 1", "inspect f/a/1.png --silence asot,aiot,lot",
	} {
		succeed(t, small(line+" --json --report r.html")...)
		if page := embedded.ReplaceAll(testkit.Read(t, "r.html"), nil); bytes.Contains(page, []byte("NaN")) || bytes.Contains(page, []byte("Inf")) {
			t.Errorf("%s: the page has a value that is not finite", line)
		}
	}
}

func TestPlacesHasARowForEachQuery(t *testing.T) {
	laboratory(t, "day=route/day:12")
	truth := "query,reference\n"
	for i, frame := range []string{"09.jpg", "03.jpg", "12.jpg"} {
		testkit.Write(t, fmt.Sprintf("some/%d.jpg", i), testkit.Read(t, "day/"+frame))
		truth += fmt.Sprintf("%d.jpg,%s\n", i, strings.Replace(frame, "12", "10", 1)) // two frames out
	}
	testkit.Write(t, "truth.csv", []byte(truth))
	for tolerance, want := range map[int]float64{1: 2.0 / 3, 2: 1} {
		line := small(fmt.Sprint("places --reference day --query some --truth truth.csv --tolerance ", tolerance))
		r := measured[recognised](t, line...)
		if r.Recall["1"] != want || r.Baselines.SAD.Recall["1"] != want || r.Recall["25"] != 1 || r.Tolerance != tolerance ||
			len(r.Matches) != 3 || filepath.Base(r.Matches[0].Reference) != "09.jpg" {
			t.Errorf("±%d: %+v", tolerance, r)
		}
		if table := succeed(t, line...); !strings.Contains(table, fmt.Sprintf("tolerance ±%d", tolerance)) {
			t.Errorf("no tolerance in %s", table)
		}
	}
}

func TestASequenceTellsLookalikePlacesApart(t *testing.T) {
	laboratory(t, "day=route/day:16")
	testkit.Write(t, "day/12.jpg", testkit.Read(t, "day/04.jpg"))
	for length, want := range map[string]string{"1": "04.jpg", "4": "12.jpg"} {
		r := measured[recognised](t, strings.Fields("places -m scout --size 64 --reference day --query day --sequence "+length)...)
		if got := filepath.Base(r.Matches[11].Reference); got != want {
			t.Errorf("a sequence of %s matched %s, want %s", length, got, want)
		}
	}
}

// The figures are those of Pillow and NumPy.
func TestSADOnGardensPoint(t *testing.T) {
	route := testkit.Shared(t, "data/gardens-point")
	r := measured[recognised](t, "places", "-m", "forager", "--reference", filepath.Join(route, "day_left"), "--query", filepath.Join(route, "day_right"))
	for k, want := range map[string]float64{"1": 0.535, "5": 0.8, "10": 0.88, "25": 0.945} {
		if got := r.Baselines.SAD.Recall[k]; math.Abs(got-want) > 0.015 {
			t.Errorf("Recall@%s is %v, want %v", k, got, want)
		}
	}
}

func TestInspectGivesTheCodeThatEncodeDoes(t *testing.T) {
	laboratory(t, "f=flowers/daisy:1")
	type sparse struct {
		Cells  []int
		Values []float32
	}
	for _, model := range modelfile.Builtins() {
		for _, scan := range []string{"0", "3"} {
			args := []string{"f/1.jpg", "--model", model, "--size", "16", "--scan", scan}
			var want sparse
			if err := json.Unmarshal([]byte(succeed(t, append([]string{"encode"}, args...)...)), &want); err != nil {
				t.Fatal(err)
			}
			got := measured[struct{ Code sparse }](t, append([]string{"inspect", "-o", "stages.npz", "--report", "r.html"}, args...)...).Code
			if !slices.Equal(got.Cells, want.Cells) || !slices.Equal(got.Values, want.Values) {
				t.Errorf("%s, scan %s: got %v, want %v", model, scan, got, want)
			}
			arrays, err := zip.OpenReader("stages.npz")
			if err != nil {
				t.Fatal(err)
			}
			for _, name := range []string{"input", "retina", "lamina", "medulla", "lobula", "vpn", "code"} {
				if !slices.ContainsFunc(arrays.File, func(f *zip.File) bool { return f.Name == name+".npy" }) {
					t.Errorf("%s: no array %s", model, name)
				}
			}
			arrays.Close()
		}
	}
}

func TestEveryExperimentTakesEveryModel(t *testing.T) {
	laboratory(t, "f/a=flowers/daisy:2", "f/b=flowers/poppy:2")
	for _, model := range modelfile.Builtins() {
		for _, line := range []string{"classify f --controls", "compare f --controls --silence lot", "places --reference f/a --query f/b"} {
			table := succeed(t, append(strings.Fields(line), "--model", model, "--size", "16", "--report", "r.html")...)
			if !strings.Contains(table, model) || !bytes.Contains(testkit.Read(t, "r.html"), []byte(model)) {
				t.Errorf("%s does not report on %s", line, model)
			}
		}
	}
}

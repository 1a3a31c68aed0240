package main

import (
	"archive/zip"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kenyon/kenyon/internal/dev/testkit"
	"github.com/kenyon/kenyon/internal/format/npy"
)

type placed struct {
	Pairing   string
	Loops     bool
	Tolerance int
	Known     int `json:"queries_with_truth"`
	Recall    map[string]float64
	Curve     struct{ Precision, Thresholds []float64 } `json:"precision_recall"`
	Sure      struct{ Recall float64 }                  `json:"known"`
	Results   []struct{ Model string }
	Matches   []struct {
		Frame      int `json:"reference_frame"`
		Metres     float64
		Known      bool
		Score      float32
		Confidence float64
	}
}

// copyFrame saves frame n of the day's walk, counted from 0, under another name.
func copyFrame(t *testing.T, n int, name string, args ...any) {
	testkit.Write(t, fmt.Sprintf(name, args...), testkit.Read(t, fmt.Sprintf("day/%02d.jpg", n+1)))
}

func TestTheReportOfPlacesDrawsTheMatchedPositions(t *testing.T) {
	laboratory(t, "day=route/day:6", "dusk=route/dusk:6")
	for flags, want := range map[string]bool{"--report on.html": true, "--code-only --report off.html": false} {
		args := strings.Fields("places --reference day --query dusk " + flags)
		succeed(t, args...)
		if page := string(testkit.Read(t, args[len(args)-1])); strings.Contains(page, "details that the second look found") != want {
			t.Errorf("with %s, the matched positions are drawn: %v", flags, !want)
		}
	}
}

func TestPlacesPairsFoldersAsDataSetsHaveThem(t *testing.T) {
	laboratory(t, "day=route/day:12")
	for n := range 12 {
		if n < 2 || n > 4 {
			copyFrame(t, n, "gaps/reference/%03d.jpg", n)
		}
		if n < 9 {
			copyFrame(t, n, "gaps/query/%03d.jpg", n)
		}
		copyFrame(t, n, "metres/reference/@%d@%d@33@U@.jpg", 400000+60*(n%3), 60*(n/3))
		copyFrame(t, n, "metres/query/@%d@%d@33@U@.jpg", 400000+60*(n%3)-n, 60*(n/3))
	}
	gaps := measured[placed](t, small("places --reference gaps/reference --query gaps/query --tolerance 0")...)
	if gaps.Pairing != "names" || gaps.Known != 6 || gaps.Recall["1"] != 1 {
		t.Errorf("with gaps: %+v", gaps)
	}
	const metres = "places --reference metres/reference --query metres/query"
	if r := measured[placed](t, small(metres+" --report r.html")...); r.Pairing != "radius" || r.Tolerance != 0 || r.Recall["1"] != 1 || r.Matches[0].Metres != 9 {
		t.Errorf("by metres: %+v", r)
	}
	if !strings.Contains(string(testkit.Read(t, "r.html")), "The route and the matches") {
		t.Error("the report has no plan")
	}
	if r := measured[placed](t, small(metres+" --radius 4.5 --tolerance 1")...); r.Known != 5 || r.Tolerance != 1 {
		t.Errorf("within 4.5 m: %+v", r)
	}
	for line, want := range map[string]string{
		"--reference day --query day --radius 5": "has no pose", "--loops day": "--truth", "--loops day --query day": "--loops alone", "--query day": "--reference",
		"--loops day --radius 0": "--radius", "--loops day --radius 1 --truth t.csv": "give one",
	} {
		refuse(t, want, small("places "+line)...)
	}
}

func TestPlacesClosesLoopsAndSavesItsScores(t *testing.T) {
	laboratory(t, "day=route/day:6")
	poses, matrix := "x,y\n", ""
	for n := range 10 {
		copyFrame(t, n%6, "loop/%d.jpg", n)
		poses += fmt.Sprintf("%d,0\n", n%6)
		row := slices.Repeat([]string{"0"}, 10)
		if n >= 6 {
			row[n-6] = "1"
		}
		matrix += strings.Join(row, " ") + "\n"
	}
	testkit.Write(t, "poses.csv", []byte(poses))
	testkit.Write(t, "matrix.txt", []byte(matrix))
	for _, line := range []string{"--reference loop --query loop --truth matrix.txt", "--loops loop --poses poses.csv --radius 0.5"} {
		r := measured[placed](t, small("places --recent 2 -m forager -o scores.npz --report r.html "+line)...)
		if !r.Loops || r.Known != 4 || r.Recall["1"] != 1 || r.Matches[2].Frame != -1 || r.Matches[7].Frame != 1 || len(r.Results) != 2 ||
			r.Matches[2].Known || !r.Matches[7].Known || r.Sure.Recall != 1 ||
			len(r.Curve.Thresholds) != len(r.Curve.Precision) || r.Curve.Thresholds[0] < 0.999 {
			t.Errorf("%s: %+v", line, r)
		}
	}
	arrays, err := zip.OpenReader("scores.npz")
	if err != nil {
		t.Fatal(err)
	}
	defer arrays.Close()
	file, err := arrays.Open("similarity_2.npy")
	if err != nil {
		t.Fatal(err)
	}
	layout, _ := npy.ReadLayout(file)
	if scores, err := layout.Floats(file); err != nil || scores[7*10+1] < 0.999 || math.IsNaN(scores[7*10+4]) || !math.IsNaN(scores[7*10+5]) {
		t.Errorf("got %v, %v", scores, err)
	}
}

func TestFiguresAreSavedWithTheirData(t *testing.T) {
	laboratory(t, "f/a=flowers/daisy:3", "f/b=flowers/poppy:3")
	for _, line := range []string{"classify f", "compare f", "places --reference f/a --query f/b", "inspect f/a/1.jpg --show lamina:0-1,3"} {
		succeed(t, small(line+" --figures out/figures --report r.html")...)
		drawn := strings.Count(string(testkit.Read(t, "r.html")), "<figure")
		for _, extension := range []string{"svg", "pdf", "csv"} {
			if files, _ := filepath.Glob("out/figures/" + strings.Fields(line)[0] + "-*." + extension); len(files) != drawn {
				t.Errorf("%s: %d figures, and the files %v", line, drawn, files)
			}
		}
	}
	for pattern, want := range map[string]string{
		"classify-01-*": `"chance, 50.0%",0.5`, "compare-*selectivity*": "shuffled labels", "inspect-*lamina-channel*": "x,y,channel 0,channel 1,channel 3\n",
	} {
		if files, _ := filepath.Glob("out/figures/" + pattern + ".csv"); len(files) != 1 || !strings.Contains(string(testkit.Read(t, files[0])), want) {
			t.Errorf("%s: no %q in %v", pattern, want, files)
		}
	}
	refuse(t, "choose from retina", small("inspect f/a/1.jpg --figures out --show brain")...)
	refuse(t, "whose channels are 0-", small("inspect f/a/1.jpg --figures out --show lamina:999")...)
	refuse(t, "--figures", small("compare f --figures r.html")...)
}

func TestPlacesAndRecallGiveTheSameAnswers(t *testing.T) {
	laboratory(t, "day=route/day:14", "dusk=route/dusk:14")
	truth, stored := "query_index,ref_index\n", 0
	for n := range 14 {
		truth += fmt.Sprintf("%d,%d\n", n, stored)
		for range 1 + n%4/3*6 { // The camera stops at every fourth place.
			copyFrame(t, n, "stops/%03d.jpg", stored)
			stored++
		}
	}
	testkit.Write(t, "stops.csv", []byte(truth))
	for references, flags := range map[string]string{"day": "", "stops": " --truth stops.csv"} {
		succeed(t, strings.Fields("learn -m scout --size 64 --places --memory "+references+".kmem "+references)...)
		for _, options := range []string{" --sequence 1", " --sequence 10"} {
			placed := measured[placed](t, strings.Fields("places -m scout --size 64 --query dusk --reference "+references+flags+options)...)
			for i, r := range recollections(t, succeed(t, strings.Fields("recall --json --memory "+references+".kmem dusk"+options)...)) {
				if m, p := placed.Matches[i], r.Places[0]; m.Frame != p.Index || m.Score != float32(p.Score) || m.Confidence != *r.Confidence || m.Known != *r.Known {
					t.Errorf("%s%s, frame %d: places gave %+v, and recall %+v with %v", references, options, i, m, p, *r.Confidence)
				}
			}
		}
	}
}

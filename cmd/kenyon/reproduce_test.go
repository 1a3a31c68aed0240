package main

import (
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/kenyon/kenyon/internal/dev/testkit"
	"github.com/kenyon/kenyon/internal/model/modelfile"
)

// saveSmall copies a model, with an input of few pixels. A model file states its own input size.
func saveSmall(t *testing.T, from, to string) {
	model, err := modelfile.Open(from)
	if err != nil {
		t.Fatal(err)
	}
	model.Input.Width, model.Input.Height = 10, 10
	if err := model.Save(to); err != nil {
		t.Fatal(err)
	}
}

// tinyReproduction lays out data and models for a reproduce of a moment, and returns its command line.
func tinyReproduction(t *testing.T, specs ...string) []string {
	laboratory(t, append(specs, "two/bluebell=flowers/cornflower:2", "two/sunflower=flowers/sunflower:2", "g/day_left=route/day:6", "g/day_right=route/dusk:6")...)
	args := strings.Fields("reproduce --quick --flowers two --gardens-point g --cache cache")
	for _, name := range []string{"ann", "snn"} {
		saveSmall(t, testkit.Fixture(name+".safetensors"), name+".safetensors")
		args = append(args, "--model", name+".safetensors")
	}
	return args
}

type reproduced struct {
	Findings []struct {
		Measure, Model string
		Ours, Paper    float64
		Says           string `json:"paper_says"`
		Shuffled       *float64
	}
	Classify []classified
}

const papersProbe = " --scan 25 --scans 10 --c 1 --normalize=false --holdout --repeats 8 --cache cache"

func TestReproduceTakesALesionAndSaysSo(t *testing.T) {
	args := tinyReproduction(t)
	whole, cut := execute(t.Context(), nil, args...), execute(t.Context(), nil, append(args, "--silence", "asot")...)
	if cut.status != 0 || cut.stdout == whole.stdout || !strings.Contains(cut.stderr, "asot silenced") {
		t.Errorf("%+v", cut)
	}
}

func TestReproduceSetsThePapersFiguresBesideOurs(t *testing.T) {
	args := tinyReproduction(t)
	t.Setenv("KENYON_DATA", "data")
	refuse(t, "kenyon data get flowers17", "reproduce", "--quick")

	quick := measured[reproduced](t, args...)
	for _, f := range quick.Findings {
		if strings.Contains(f.Measure, "accuracy") || f.Measure == "selectivity" {
			t.Errorf("the quick protocol reports %+v", f)
		}
	}
	if len(quick.Classify) != 3 {
		t.Errorf("the quick protocol's JSON has %d classifications", len(quick.Classify))
	}
	var got []string
	ours := map[string]float64{}
	for _, f := range measured[reproduced](t, append(args, "--quick=false")...).Findings {
		got, ours[f.Model+": "+f.Measure] = append(got, fmt.Sprint(f.Model, ": ", f.Measure, " ", f.Paper, " ", f.Says)), f.Ours
		if (f.Shuffled != nil) != (f.Measure == "selectivity") {
			t.Errorf("a selectivity, and nothing else, has a figure for shuffled labels: %+v", f)
		}
	}
	for _, want := range []string{
		"ann.safetensors: cosine between class means 0.18 0.18", "snn.safetensors: cosine between class means 0.36 0.36",
		"ann.safetensors: accuracy of scans, split by photograph 0.766 76.6%", "raw pixels: accuracy of scans, split by scan (leaking) 0.4 about 40%",
		"snn.safetensors: accuracy of whole images 0.4 about 40%", "paper-snn, untrained: active cells 353 353", "snn.safetensors: top-32 overlap 0.53 53%",
		"ann.safetensors: Recall@1 within ±3 frames 0 claims about 10 points over SAD",
	} {
		if !slices.Contains(got, want) {
			t.Errorf("no %q in %q", want, got)
		}
	}
	alone := measured[classified](t, strings.Fields("classify two -m ann.safetensors"+papersProbe)...)
	if got := ours["ann.safetensors: accuracy of scans, split by photograph"]; got != alone.Accuracy {
		t.Errorf("reproduce gives %v, and classify %v", got, alone.Accuracy)
	}
	page, err := os.ReadFile("reproduction.html")
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"with shuffled labels", "≈40%"} {
		if !strings.Contains(string(page), want) {
			t.Errorf("the page lacks %q", want)
		}
	}
	if strings.Contains(string(page), ">0.180<") {
		t.Error("the page gives the paper's 0.18 a digit that it does not print")
	}
}

func TestReproduceGivesOurModelsOneScan(t *testing.T) {
	args := tinyReproduction(t)
	succeed(t, strings.Fields("model derive --size 16 --cells 200 -o ours.safetensors")...)
	var got []string
	for _, f := range measured[reproduced](t, append(args, "--quick=false", "--model", "ours.safetensors")...).Findings {
		if strings.Contains(f.Measure, "one scan") || f.Model == "ours.safetensors" && strings.Contains(f.Measure, "accuracy") {
			got = append(got, f.Model+": "+f.Measure)
		}
	}
	const once = ": accuracy with one scan of each photograph"
	if want := []string{"ann.safetensors" + once, "ours.safetensors" + once}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if !strings.Contains(string(testkit.Read(t, "reproduction.html")), "one scan of each photograph in place of ten") {
		t.Error("the page does not say that our model had fewer scans")
	}
}

func TestTheCurveMeasuresEachEpochOnce(t *testing.T) {
	tinyReproduction(t)
	const train = "train --init ann.safetensors --view 4 --centre 0 --lr 0.05 --keep-epochs --force -o run.safetensors two "
	curve := strings.Fields("reproduce --curve run.safetensors --flowers two --cache cache")
	refuse(t, "no run.epoch-1.safetensors", curve...)
	succeed(t, strings.Fields(train+"--epochs 3")...)
	type curved struct {
		Epochs []struct {
			Epoch      int
			ImagesSeen int `json:"images_seen"`
			reproduced
		}
	}
	rename := func(from, to string) {
		if err := os.Rename(from, to); err != nil {
			t.Fatal(err)
		}
	}
	rename("run.epoch-2.safetensors", "aside")
	fewer := measured[curved](t, curve...).Epochs
	before, _ := os.ReadDir("cache")
	rename("aside", "run.epoch-2.safetensors")
	all := measured[curved](t, curve...).Epochs
	if after, _ := os.ReadDir("cache"); 2*len(after) != 3*len(before) {
		t.Errorf("two epochs left %d entries in the cache, and three %d", len(before), len(after))
	}
	if len(all) != 3 || all[1].Epoch != 2 || all[1].ImagesSeen != 8 || !reflect.DeepEqual(append(all[:1:1], all[2]), fewer) {
		t.Fatalf("epochs 1 and 3 give %+v, and all three %+v", fewer, all)
	}
	for i, split := range []string{"photograph", "scan"} {
		alone := measured[classified](t, strings.Fields("classify two -m run.epoch-2.safetensors --split "+split+papersProbe)...)
		if f := all[1].Findings[i]; f.Ours != alone.Accuracy || !strings.Contains(f.Measure, split) {
			t.Errorf("the curve has %+v, and classify by %s gives %v", f, split, alone.Accuracy)
		}
	}
	if page := string(testkit.Read(t, curveReport)); !strings.Contains(page, "Accuracy by epoch") || !strings.Contains(page, "the paper, 76.6%") {
		t.Error("the page lacks the curve, or the paper's figure")
	}

	succeed(t, strings.Fields(train+"--epochs 2")...)
	refuse(t, "not from one run", curve...)
}

func TestASpikingCurveStartsFromTheUntrainedControl(t *testing.T) {
	tinyReproduction(t)
	succeed(t, strings.Fields("train --arch paper-snn --view 4 --steps 2 --centre 0 --keep-epochs -o run.safetensors two")...)
	saveSmall(t, "run.epoch-1.safetensors", "run.epoch-1.safetensors")
	table := succeed(t, strings.Fields("reproduce --curve run.safetensors --flowers two --cache cache")...)
	for _, want := range []string{"Epoch 0 is the untrained control", "accuracy of whole images", "active cells", "\npaper "} {
		if !strings.Contains(table, want) {
			t.Errorf("no %q in %s", want, table)
		}
	}
}

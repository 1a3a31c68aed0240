package main

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/kenyon/kenyon/internal/dev/testkit"
	"github.com/kenyon/kenyon/internal/eval/experiment"
)

// smallCohort is quick to run.
func smallCohort(args ...string) []string {
	return append(strings.Fields("condition --bees 3 --cells 1000 --size 32 --exemplars 2"), args...)
}

func conditioned(t *testing.T, args ...string) (r experiment.Conditioning) {
	t.Helper()
	if err := json.Unmarshal([]byte(succeed(t, smallCohort(append(args, "--json")...)...)), &r); err != nil {
		t.Fatal(err)
	}
	return r
}

func TestALoneStimulusFollowsRescorlaWagnerThroughEveryPhase(t *testing.T) {
	r := conditioned(t, "--plus", "grating:30", "--exemplars", "1", "--learning-rate", "0.1", "--punishment-rate", "0.3", "--temperature", "0.5")
	want := 0.0
	for trial, got := range r.Stimuli[0].Valence.Mean {
		if choice := 1 / (1 + math.Exp(-2*want)); !(math.Abs(got-want) < 1e-12 && math.Abs(r.Choice.Mean[trial]-choice) < 1e-12) {
			t.Fatalf("after %d trials the valence is %v and the choice %v, want %v and %v", trial, got, r.Choice.Mean[trial], want, choice)
		}
		want += []float64{0.1 * (1 - want), 0.3 * (-1 - want), 0.1 * -want, 0}[trial/10]
	}
	if g := r.Gradient; len(r.Choice.Mean) != 31 || g.Dimension != "angle" || g.Peak.Mean[0] != 30 || !(math.Abs(g.Valence.Mean[12]-1+math.Pow(0.9, 10)) < 1e-12) {
		t.Errorf("the gradient is %+v", g)
	}
}

func TestAPeakIsFoundRoundTheCircleAndNotAtTheEndOfTheProbes(t *testing.T) {
	across := conditioned(t, "--bees", "8", "--plus", "grating:0", "--exemplars", "2", "--probe", "grating:0..180/45")
	if peak := across.Gradient.Peak; math.Mod(peak.Mean[0], 180) != 0 || peak.Low[0] != peak.High[0] || across.Warnings != nil {
		t.Errorf("the peak at 0° or 180° is %+v, with %q", peak, across.Warnings)
	}
	if short := conditioned(t, "--plus", "disc:100", "--exemplars", "1", "--probe", "disc:140..180/20"); !strings.Contains(strings.Join(short.Warnings, ""), "140°") {
		t.Errorf("a gradient that is still rising has the warnings %q", short.Warnings)
	}
}

func TestBeesDifferBySeedAndNotByThreads(t *testing.T) {
	probe := []string{"--probe", "disc:green..cyan/30", "--exemplars", "1"}
	one, three := conditioned(t, append(probe, "--threads", "1")...), conditioned(t, append(probe, "--threads", "3")...)
	other, g := conditioned(t, append(probe, "--seed", "1")...), one.Gradient.Valence
	if !slices.Equal(g.Mean, three.Gradient.Valence.Mean) || slices.Equal(g.Mean, other.Gradient.Valence.Mean) {
		t.Error("the threads changed the result, or the seed did not")
	}
	var squares float64
	for _, bee := range g.ByBee {
		squares += (bee[1] - g.Mean[1]) * (bee[1] - g.Mean[1])
	}
	const studentsT = 4.302653 // for 2 degrees of freedom
	if want := studentsT * math.Sqrt(squares/2/3); !(want > 1e-3 && math.Abs(g.High[1]-g.Mean[1]-want) < 1e-6) {
		t.Errorf("%v has the interval %v to %v", g.ByBee, g.Low[1], g.High[1])
	}
}

func TestConditioningOnFolders(t *testing.T) {
	folders := []string{"--plus", examplePath("flowers/daisy"), "--minus", examplePath("flowers/poppy")}
	r := conditioned(t, append(folders, "--probe", examplePath("flowers"), "--test-silence", "kc")...)
	if choice := r.Choice.Mean; choice[0] != 0.5 || choice[10] < 0.8 || choice[20] > 0.2 {
		t.Errorf("the choices are %v", choice)
	}
	if g := r.Gradient; len(g.Probes) != 4 || g.Peak.Mean[0] != 2 || !slices.Equal(g.Lesioned.Mean, make([]float64, 4)) {
		t.Errorf("the gradient is %+v", g)
	}
	if fade := conditioned(t, folders...).Gradient.Valence.Mean; len(fade) != 11 || fade[0] < 0.3 || fade[10] > -0.3 {
		t.Errorf("from a daisy to a poppy, the valences are %v", fade)
	}
}

func TestLesionedProbesAreDrawnWithTheirOwnIntervals(t *testing.T) {
	figures := t.TempDir()
	lesioned := conditioned(t, "--plus", examplePath("flowers/daisy"), "--probe", examplePath("flowers"), "--test-silence", "asot", "--figures", figures).Gradient.Lesioned
	tables, _ := filepath.Glob(filepath.Join(figures, "*gradient.csv"))
	if len(tables) != 1 {
		t.Fatalf("the gradient's data is in %q", tables)
	}
	rows, err := csv.NewReader(bytes.NewReader(testkit.Read(t, tables[0]))).ReadAll()
	if err != nil || len(rows) != 9 || rows[2][0] != rows[1][0]+", lesioned" {
		t.Fatal(rows, err)
	}
	for i, want := range []float64{lesioned.Mean[0], lesioned.Low[0], lesioned.High[0]} {
		if got, err := strconv.ParseFloat(rows[2][1+i], 64); err != nil || !(math.Abs(got-want) < 1e-4) {
			t.Errorf("%s is %s, want %v", rows[0][1+i], rows[2][1+i], want)
		}
	}
}

func TestConditionWritesItsReportUnasked(t *testing.T) {
	t.Chdir(t.TempDir())
	succeed(t, smallCohort("--bees", "1")...)
	if page := string(testkit.Read(t, "condition.html")); strings.Count(page, "<figure") != 4 || strings.Contains(page, "NaN%") {
		t.Error("the report lacks a figure, or a number")
	}
}

func TestConditionNamesWhatIsImpossible(t *testing.T) {
	for args, want := range map[string]string{
		"--learning-rate 1.5": "learning rate", "--punishment-rate -1": "punishment rate", "--forgetting 2": "forgetting", "--spread 0": "spread",
		"--temperature 0": "temperature", "--bees 0": "--bees", "--cells 0": "cells", "--cells 99999999": "cells", "--sparsity 2": "sparsity",
		"--silence cortex": "cortex", "--test-silence cortex": "cortex", "--plus disc:mauve": "mauve", "--plus square:3": "square:3",
		"--plus disc:1+": "disc:1+", "--minus disc:red": "--plus", "--probe disc:9..1/1": "9..1/1", "--plus-reward 1e9": "reward", "flowers": "--plus",
	} {
		refuse(t, want, smallCohort(append(strings.Fields(args), "--json")...)...)
	}
}

func TestAMemoryKeepsItsRuleAndChooses(t *testing.T) {
	bee, daisy, poppy := filepath.Join(t.TempDir(), "bee.kmem"), examplePath("flowers/daisy/1.jpg"), examplePath("flowers/poppy/1.jpg")
	refuse(t, "learning rate", "learn", "--memory", bee, "--reward", "1", "--learning-rate", "7", daisy)
	if _, err := os.Stat(bee); err == nil {
		t.Error("a refused lesson made a memory")
	}
	succeed(t, "learn", "--memory", bee, "--reward", "1", "--learning-rate", "0.1", daisy)
	if got := succeed(t, "learn", "--memory", bee, "--reward", "1", "--valences", daisy); !strings.Contains(got, "valence +0.100000") {
		t.Error(got)
	}
	var options []option
	if err := json.Unmarshal([]byte(succeed(t, "choose", "--memory", bee, "--json", "--temperature", "0.1", daisy, poppy)), &options); err != nil {
		t.Fatal(err)
	}
	if a, b := options[0], options[1]; !(math.Abs(a.Valence-0.19) < 1e-12 && math.Abs(a.Probability/b.Probability-math.Exp(10*(a.Valence-b.Valence))) < 1e-9) {
		t.Errorf("the options are %+v", options)
	}
	var squares float64
	for line := range strings.FieldsSeq(succeed(t, "memory", "weights", bee)) {
		weight, _ := strconv.ParseFloat(line, 64)
		squares += weight * weight
	}
	if length := math.Sqrt(squares); !(math.Abs(length-0.19) < 1e-9) {
		t.Errorf("the weights' length is %v", length)
	}
}

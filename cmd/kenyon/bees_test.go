package main

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/kenyon/kenyon/conditioning"
	"github.com/kenyon/kenyon/internal/dev/testkit"
)

// scheduleOf writes rows of phase, mode, options, rewards, trials and hours, and returns the flag that names them.
func scheduleOf(t *testing.T, rows ...string) string {
	return "--schedule=" + testkit.Write(t, filepath.Join(t.TempDir(), "schedule.csv"), []byte("phase,mode,options,rewards,trials,hours\n"+strings.Join(rows, "\n")))
}

func TestTheUsualExperimentIsOneTable(t *testing.T) {
	want, got := conditioned(t), conditioned(t, "--schedule", examplePath("schedules/usual.csv"))
	if !reflect.DeepEqual(got.Stimuli, want.Stimuli) || !reflect.DeepEqual(got.Choice, want.Choice) || !reflect.DeepEqual(got.Gradient, want.Gradient) {
		t.Errorf("the table gives %v, and the flags %v", got.Choice.Mean, want.Choice.Mean)
	}
	refuse(t, "its own stimuli", smallCohort("--schedule", examplePath("schedules/usual.csv"), "--trials", "3", "--json")...)
}

func TestABeesEyeHasABeesLimits(t *testing.T) {
	for pair, limits := range map[string][2]float64{
		"grating:0@10|grating:90@10": {0.8, 1}, "grating:0@1.5|grating:90@1.5": {0.4, 0.6}, "grating:45|grating:46": {0.4, 0.6}, "disc:black@1|blank": {0.4, 0.6},
	} {
		r := conditioned(t, "--eye", "apis", "--size", "75", "--cells", "16384", scheduleOf(t, "learn,show,"+pair+",1|-1,10,", "test,test,"+pair+",,12,"))
		if got := r.Phases[1].Rows[0].Choice.Mean[0]; got < limits[0] || got > limits[1] {
			t.Errorf("%s are told apart %v of the time", pair, got)
		}
	}
}

func TestACompoundSumsItsParts(t *testing.T) {
	for _, parts := range [][2]string{{"disc:green", "grating:45"}, {examplePath("flowers/daisy/1.jpg"), "grating:45"}} {
		got := conditioned(t, "--plus", parts[0], "--plus", parts[1], "--probe", parts[0]+"+"+parts[1]).Gradient.Valence.Mean[0]
		if math.Abs(got-2) > 0.25 {
			t.Errorf("the compound of %v has a valence of %v", parts, got)
		}
	}
}

func TestALoneStimulusReversesAtTheDefaultSpread(t *testing.T) {
	if got := conditioned(t, "--plus", "disc:green", "--exemplars", "6", "--probe", "blank").Stimuli[0].Valence.Mean; got[10] < 0.85 || got[20] > -0.85 {
		t.Errorf("the valences are %v", got)
	}
}

func TestChancesRestsAndNamedPhases(t *testing.T) {
	figures := t.TempDir()
	r := conditioned(t, "--rule", "opposing", "--recovery", "0.5", "--exemplars", "1", "--figures", figures,
		scheduleOf(t, "sugar,show,disc:blue,1,20,", "water,show,disc:blue,0,20,", "<night>,rest,,,,1"))
	if s := r.Stimuli[0]; math.Abs(s.Approach.Mean[40]-1) > 1e-6 || math.Abs(s.Avoidance.Mean[40]-1) > 1e-6 || math.Abs(s.Valence.Mean[41]-0.5) > 1e-6 {
		t.Errorf("approach %v, avoidance %v", s.Approach.Mean, s.Avoidance.Mean)
	}
	if drawn := string(testkit.Read(t, filepath.Join(figures, "condition-01-valence.svg"))); !strings.Contains(drawn, ">water<") || !strings.Contains(drawn, "&lt;night&gt;") {
		t.Error("the figure does not name the phases")
	}
	p := conditioning.DefaultProtocol()
	p.Bees, p.Exemplars, p.KeepTrials = 1, 1, true
	p.Rows = []conditioning.Row{{Phase: "a", Mode: "show", Options: []string{"blank"}, Rewards: []float64{2}, Chances: []float64{0.25}, Trials: 400}}
	partial, err := conditioning.Run(t.Context(), conditioning.Setup{}, p)
	if err != nil {
		t.Fatal(err)
	}
	if paid := len(slices.DeleteFunc(partial.Log, func(trial conditioning.Trial) bool { return trial.Reward != 2 })); paid < 75 || paid > 125 {
		t.Errorf("%d of 400 trials paid, at a chance of a quarter", paid)
	}
}

func TestStimuliThatTheReceptorsConfuseAreRefused(t *testing.T) {
	apart := testkit.Write(t, filepath.Join(t.TempDir(), "eye.csv"), []byte("wl,uv,blue,green\n300,1,0,0\n400,1,0,0\n401,0,1,0\n500,0,0,1\n700,0,0,0\n"))
	spectra := "--eye apis --spectra " + examplePath("spectra.csv") + " --plus uv_yellow --minus disc:plain_yellow"
	for args, want := range map[string]string{
		"--plus disc:yellow --minus disc:green": "only in red", "--plus disc:blue --minus disc:#0000ff": "same picture", spectra + " --model forager --eye " + apart: "only in ultraviolet",
		"--spectra " + examplePath("spectra.csv"): "--eye", "--exemplars 1000 --probe disc:0..359/1": "--exemplars", "--bees 1000 --trials 1000": "--bees",
		"--plus disc:blue@90": "--fov", "--recovery 0.5": "opposing", "--eye wasp": "apis",
	} {
		refuse(t, want, smallCohort(append(strings.Fields(args), "--json")...)...)
	}
	for _, args := range []string{"--plus disc:yellow --minus disc:green --model scout", spectra} {
		if r := conditioned(t, append(strings.Fields(args), "--probe", "blank")...); r.Choice.Mean[10] < 0.8 || r.Name != "scout-1" {
			t.Errorf("%s learns %s to %v", r.Name, args, r.Choice.Mean[10])
		}
	}
}

func TestAMemoryKeepsItsEyeWithoutTheFile(t *testing.T) {
	folder, daisy := t.TempDir(), examplePath("flowers/daisy/1.jpg")
	bee, eye := filepath.Join(folder, "bee.kmem"), filepath.Join(folder, "eye.csv")
	testkit.Write(t, eye, []byte(succeed(t, "catches", "--sensitivities")))
	succeed(t, "learn", "--memory", bee, "--eye", eye, "--fov", "40", "--reward", "1", "--rule", "opposing", daisy)
	if err := os.Remove(eye); err != nil {
		t.Fatal(err)
	}
	succeed(t, "learn", "--memory", bee, "--reward", "0", "--learning-rate", "1", daisy)
	succeed(t, "memory", "rest", "--hours", "1", bee)
	if same, other := succeed(t, "recall", "--memory", bee, daisy), succeed(t, "learn", "--memory", bee, "--reward", "0", "--valences", "--seed", "1", daisy); !strings.Contains(same, "+0.15") || strings.Contains(other, "+0.150") {
		t.Errorf("with the same noise %s, and with other noise %s", same, other)
	}
	refuse(t, "options", "recall", "--memory", bee, "--fov", "50", daisy)
	refuse(t, "options", "recall", "--memory", bee, "--eye", "bombus", daisy)
}

func TestTheEyeReachesScansRoutesAndInspections(t *testing.T) {
	daisy, trail, page := examplePath("flowers/daisy/1.jpg"), filepath.Join(t.TempDir(), "trail.kmem"), filepath.Join(t.TempDir(), "seen.html")
	for _, args := range [][]string{{"encode", daisy}, {"encode", "--scan", "2", daisy}} {
		if succeed(t, args...) == succeed(t, append(args, "--eye", "apis")...) {
			t.Errorf("%v: the eye changes nothing", args)
		}
		refuse(t, "without --eye", append(args, "--fov", "20")...)
	}
	succeed(t, "learn", "--memory", trail, "--route", "--eye", "apis", "--fov", "120", examplePath("route/day/01.jpg"), examplePath("route/day/20.jpg"))
	steer := []string{"steer", "--memory", trail, "--json", examplePath("route/day/01.jpg")}
	if succeed(t, steer...) == succeed(t, append(steer, "--eye", "apis", "--seed", "1")...) {
		t.Error("a pilot has no receptor noise")
	}
	if succeed(t, "inspect", "--eye", "apis", "--report", page, "grating:45@5"); !strings.Contains(string(testkit.Read(t, page)), "What the bee sees") {
		t.Error("the inspection does not show the eye's view")
	}
}

// columnsOf returns a clean table's columns of numbers by their headings.
func columnsOf(t *testing.T, text []byte) map[string][]float64 {
	rows, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	columns := map[string][]float64{}
	for _, row := range rows[1:] {
		for i, cell := range row {
			v, _ := strconv.ParseFloat(cell, 64)
			columns[strings.ToLower(rows[0][i])] = append(columns[strings.ToLower(rows[0][i])], v)
		}
	}
	return columns
}

func TestCatchesOfRealFlowersAgreeWithPlainSums(t *testing.T) {
	data := testkit.Shared(t, "data/bees")
	path, eye := filepath.Join(data, "flower-spectra.csv"), filepath.Join(data, "apis-sensitivities.csv")
	flowers, curves := columnsOf(t, testkit.Read(t, path)), columnsOf(t, testkit.Read(t, eye))
	var got []conditioning.Catch
	if err := json.Unmarshal([]byte(succeed(t, "catches", "--eye", eye, "--illuminant", "ideal", "--background", "ideal", "--json", path)), &got); err != nil || len(got) != 36 {
		t.Fatal(len(got), err)
	}
	for _, c := range got {
		for receptor, catch := range map[string]float64{"uv": c.UV, "blue": c.Blue, "green": c.Green} {
			var caught, white float64
			for i, sensitivity := range curves[receptor] {
				caught, white = caught+sensitivity*flowers[strings.ToLower(c.Name)][i]/100, white+sensitivity
			}
			if math.Abs(catch/(caught/white)-1) > 0.01 {
				t.Errorf("%s, %s: got %v, want %v", c.Name, receptor, catch, caught/white)
			}
		}
	}
}

func TestTheFitBeatsTheConstantOnRealBees(t *testing.T) {
	testkit.Long(t)
	data, page := testkit.Shared(t, "data/bees"), filepath.Join(t.TempDir(), "fit.html")
	var r conditioning.FitResult
	printed := succeed(t, "fit", "--choices", filepath.Join(data, "choices.csv"), "--stimuli", filepath.Join(data, "colours"), "--spread", "1", "--json", "--report", page)
	if err := json.Unmarshal([]byte(printed), &r); err != nil {
		t.Fatal(err)
	}
	if constant := r.Baselines[1]; r.LogLikelihood < -2595 || constant.Name != "constant" || constant.Gain.Low <= 0 || strings.Count(string(testkit.Read(t, page)), "<figure") != 2 {
		t.Errorf("the fit has %v, and the baselines %+v", r.Score, r.Baselines)
	}
}

func TestFitNamesTheFlagThatFindsPictures(t *testing.T) {
	choices := testkit.Write(t, filepath.Join(t.TempDir(), "landings.csv"), []byte("bee,options,chosen,reward\n1,rose|iris,rose,1\n1,rose|iris,iris,0\n"))
	refuse(t, "--stimuli", "fit", "--choices", choices)
}

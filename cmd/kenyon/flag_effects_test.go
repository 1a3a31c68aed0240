package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kenyon/kenyon/internal/dev/testkit"
)

// A use is a short run of one command, to which each of its other flags is added in turn. What it
// writes goes into the folder out.
type use struct {
	line string
	then string // a command that shows what the line has stored, if any
	// values replace those of flagValues. An empty one leaves the flag out.
	values map[string]string
}

// flagValues gives each flag that takes a value one that is not its default. Further words are what
// the flag needs beside it, and the run is then compared with one that has those alone.
var flagValues = map[string]string{
	"model": "forager@seed=1", "size": "20", "channels": "RB", "input-range": "0,1", "silence": "lamina:0-15", "steps": "3",
	"scan": "2", "patch": "50%", "decay": "0.5", "dwell": "2", "seed": "7", "fov": "100", "eye": "apis", "ground": "black",
	"report": "out/r.html", "figures": "out/figures", "cache": "out/cache", "scans": "2", "repeats": "2",
	"columns": "x=y,y=x", "poses": "poses.csv", "odometry": "leaps.csv", "mask": "mask.png", "sequence": "3", "confidence": "1",
	"rule": "sparing", "learning-rate": "0.2", "punishment-rate": "0.2", "forgetting": "0.2", "spread": "0.1", "recovery": "0.9",
	"temperature": "2", "cells": "300", "fan-in": "3", "sparsity": "0.2", "spectra": "spectra.csv", "illuminant": "ideal", "background": "ideal",
}

// exemptFlags are those whose effect a run on small, good, still images cannot show.
var exemptFlags = map[string]string{
	"help": "cobra's own", "threads": "changes the speed alone", "exact": "matters only in a map of over 65,536 places",
	"skip-bad": "matters only for a bad image", "force": "matters only for a file that exists", "verify": "matters only for a damaged file",
	"like": "matters only for a damaged file", "costs": "prints to standard error, which its own test reads",
	"checkpoint-every": "matters only in a long run", "from": "needs an archive, and the test of data get has one",
	// These go to the reader together with --ground, which is tried.
	"all-frames": "for stacks", "white-level": "for deep images", "window": "for events", "sensor": "for events",
	"time-unit": "for events", "stream": "for video", "video-stream": "for video",
}

var uses = []use{
	{line: "encode a/x/clear.png a/x/1.jpg --size 16", values: map[string]string{"output": "out/c.npy", "spikes": "out/s.csv", "shard": "1/2"}},
	{line: "inspect a/x/clear.png --size 16 --json", values: map[string]string{"show": "lamina", "output": "out/s.npz", "fov": "100 --eye apis"}},
	{line: "compare a --size 16 --json"},
	{line: "classify a --size 16 --folds 2 --json", values: map[string]string{
		"split": "code", "folds": "3", "c": "0.001", "neighbours": "3",
		// An accuracy is too coarse to show these. They go to the same encoder as in compare.
		"model": "", "size": "", "channels": "", "silence": "", "scan": "", "seed": "", "eye": "", "wrap": "", "ground": "", "normalize": "",
	}},
	{line: "places --reference day --query dusk --model forager --size 72 --json", values: map[string]string{
		"loops": "day", "recent": "1", "truth": "truth.csv", "radius": "2", "reference-poses": "poses.csv", "query-poses": "poses.csv",
		"tolerance": "0 --truth truth.csv", "output": "out/p.npz", "ground": "black -o out/p.npz",
	}},
	{line: "condition --bees 1 --trials 2 --exemplars 1 --cells 200 --probe disc:150 --size 16 --json", values: map[string]string{
		"schedule": "schedule.csv", "plus": "a/x", "minus": "a/y", "probe": "disc:90", "plus-reward": "0.5", "minus-reward": "-0.5", "bees": "2",
		"trials": "3", "exemplars": "2", "stimuli": "a", "test-silence": "lot", "output": "out/t.csv",
		"ground": "black --plus a/x", "fov": "100 --eye apis",
	}},
	{line: "fit --choices choices.csv --stimuli a --size 16 --json", values: map[string]string{"fov": "100 --eye apis"}},
	{line: "catches spectra.csv --json", values: map[string]string{"eye": "bombus"}},
	{line: "learn --memory out/m.kmem a --size 16", then: "recall --memory out/m.kmem --json dusk", values: map[string]string{
		"label": "z", "reward": "", "places": "", "route": "", "spacing": "2", "aside": "0.3", "ring": "50,50,10,40",
	}},
	{line: "learn --memory out/m.kmem --reward -1 a --size 16", then: "recall --memory out/m.kmem --json dusk", values: map[string]string{
		"label": "z", "reward": "0.5", "spacing": "2", "aside": "0.3", "ring": "50,50,10,40",
	}},
	{line: "learn --memory out/m.kmem --places day --model forager --size 72", then: "recall --memory out/m.kmem --json dusk", values: map[string]string{
		"label": "z", "reward": "1", "spacing": "2", "aside": "0.3", "ring": "50,50,10,40",
	}},
	{line: "learn --memory out/m.kmem --route --fov 360 day --model forager --size 64x16", then: "steer --memory out/m.kmem --json dusk", values: map[string]string{
		"label": "z", "reward": "1", "spacing": "2 --poses poses.csv", "aside": "0.3", "ring": "50,50,10,40", "poses": "leaps.csv", "fov": "300",
	}},
	{line: "recall --memory labels.kmem --json dusk", values: map[string]string{"top": "1"}},
	{line: "recall --memory places.kmem --json dusk", values: map[string]string{"top": "1"}},
	{line: "choose --memory bee.kmem --json a/x/clear.png a/y/1.jpg"},
	{line: "map --memory out/m.kmem --model forager --size 72 --recent 2 --json day day", values: map[string]string{
		"recent": "5", "poses": "twice.csv", "odometry": "twice.csv",
	}},
	{line: "steer --memory route.kmem --json dusk"},
	{line: "navigate --only Route1 --protocols resets --no-baselines --model forager --json", values: map[string]string{
		"world": "choices.csv", "routes": "choices.csv", "growth": "0.5", "only": "Route2", "protocols": "", "seeds": "2",
		"report": "", "figures": "", // which are slow, and which the test of navigate looks at
	}},
	{line: "memory info --memory places.kmem"},
	{line: "memory weights --memory bee.kmem"},
	{line: "memory forget --memory out/places.kmem --places 0..0", values: map[string]string{"label": "x", "places": "2..3", "walk": "0"}},
	{line: "memory poses --memory out/places.kmem --set leaps.csv", then: "recall --memory out/places.kmem --json dusk"},
	{line: "memory merge -o out/m.kmem places.kmem out/places.kmem", then: "memory export --memory out/m.kmem --csv out/loops.csv"},
	{line: "memory repair --memory out/places.kmem", values: map[string]string{"output": "out/m.kmem"}},
	{line: "memory export --memory places.kmem --csv out/p.csv", values: map[string]string{
		"g2o": "out/g.g2o", "tum": "out/t.tum", "position-drift": "2", "heading-drift": "20", "loop-error": "3",
	}},
	{line: "memory rest --hours 1 --memory bee.kmem"},
	{line: "model list"},
	{line: "model info", values: map[string]string{"model": "scout"}},
	{line: "model export -o out/m.onnx --model ann.safetensors", values: map[string]string{"model": "paper-ann"}},
	{line: "model derive -o out/m.safetensors --cells 200", values: map[string]string{"calibrate": "a", "model": "scout"}},
	{line: "train -o out/m.safetensors --arch paper-ann --view 4 --epochs 1 --centre 0 a", values: map[string]string{
		"arch": "paper-snn", "init": "ann.safetensors", "teacher": "scout", "design": "choices.csv", "recipe": "paper", "epochs": "2", "drawn": "4",
		"batch": "4", "lr": "0.1", "weight-decay": "0.5", "view": "5", "centre": "4", "limit": "4",
	}},
	{line: "reproduce --quick --flowers two --gardens-point g --model ann.safetensors --json", values: map[string]string{"model": "snn.safetensors", "silence": "lot", "curve": "ann.safetensors"}},
	{line: "data get"}, {line: "data list"}, {line: "version"},
}

// TestEveryFlagHasAnEffectOrIsRefused adds each flag to a short run of its command. The command must
// then refuse to run, say that the flag does nothing, or print or write something new.
// Repeating the flag's own value
// in the output does not count. A new command needs a use, and a new flag that takes a value needs one.
func TestEveryFlagHasAnEffectOrIsRefused(t *testing.T) {
	testkit.Long(t)
	layOutInputsForUses(t)
	root, used := newRootCommand(), map[*cobra.Command]bool{}
	for _, u := range uses {
		cmd, _, err := root.Find(strings.Fields(u.line))
		if err != nil {
			t.Fatal(err)
		}
		used[cmd] = true
		t.Run(strings.TrimPrefix(cmd.CommandPath(), "kenyon "), func(t *testing.T) { u.tryFlags(t, cmd) })
	}
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		if cmd.HasFlags() && !cmd.HasSubCommands() && !used[cmd] {
			t.Errorf("%s has no entry in uses", cmd.CommandPath())
		}
		for _, child := range cmd.Commands() {
			visit(child)
		}
	}
	visit(root)
}

func (u use) tryFlags(t *testing.T, cmd *cobra.Command) {
	plain := map[string]result{} // by the words beside the flag
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		value, own := u.values[f.Name]
		if !own {
			value = flagValues[f.Name]
		}
		words := strings.Fields(u.line)
		inLine := slices.Contains(words, "--"+f.Name) || f.Shorthand != "" && slices.Contains(words, "-"+f.Shorthand)
		switch {
		case exemptFlags[f.Name] != "" || value == "" && (own || inLine):
			return
		case value == "" && f.NoOptDefVal == "":
			t.Errorf("--%s needs a value in flagValues, or in the values of %q", f.Name, u.line)
			return
		}
		_, beside, _ := strings.Cut(value, " ")
		if _, done := plain[beside]; !done {
			if plain[beside] = u.run(t, beside); plain[beside].refusal != "" {
				t.Fatalf("%s %s: %s", u.line, beside, plain[beside].refusal)
			}
		}
		with := u.run(t, "--"+f.Name+" "+value)
		if with.refusal != "" {
			t.Logf("--%s: %s", f.Name, with.refusal)
		} else if !strings.Contains(with.notices, f.Name) && with.files == plain[beside].files && withoutEchoes(with.printed, f.Name) == withoutEchoes(plain[beside].printed, f.Name) {
			t.Errorf("kenyon %s accepts --%s %s, which has no effect", u.line, f.Name, value)
		}
	})
}

// A result is what a run has printed and written, or why it was refused.
type result struct{ printed, notices, files, refusal string }

// run runs the use with some more words.
func (u use) run(t *testing.T, more string) (r result) {
	if err := os.RemoveAll("out"); err != nil {
		t.Fatal(err)
	}
	testkit.Write(t, "out/places.kmem", testkit.Read(t, "places.kmem"))
	got := execute(t.Context(), nil, strings.Fields(u.line+" "+more)...)
	if got.status != 0 {
		return result{refusal: got.stderr}
	}
	if r.printed, r.notices = got.stdout, got.stderr; u.then != "" {
		r.printed += execute(t.Context(), nil, strings.Fields(u.then)...).stdout
	}
	if err := filepath.WalkDir("out", func(path string, entry fs.DirEntry, err error) error {
		// Memories repeat their options, and logs hold times.
		if r.files += path; err == nil && !entry.IsDir() && !strings.Contains(path, ".kmem") && !strings.Contains(path, ".log.") {
			r.files += string(testkit.Read(t, path))
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return r
}

// withoutEchoes removes from JSON output the options, and the fields that are named after a flag.
func withoutEchoes(printed, flag string) (kept string) {
	var strip func(any)
	strip = func(value any) {
		switch value := value.(type) {
		case map[string]any:
			delete(value, "options")
			delete(value, strings.ReplaceAll(flag, "-", "_"))
			for _, inner := range value {
				strip(inner)
			}
		case []any:
			for _, inner := range value {
				strip(inner)
			}
		}
	}
	for values := json.NewDecoder(strings.NewReader(printed)); values.More(); {
		var value any
		if values.Decode(&value) != nil {
			return printed
		}
		strip(value)
		kept += fmt.Sprintln(value)
	}
	return kept
}

// layOutInputsForUses moves to a new folder with every file that the uses name.
func layOutInputsForUses(t *testing.T) {
	tinyReproduction(t, "a/x=flowers/daisy:5", "a/y=flowers/poppy:5", "day=route/day:5", "dusk=route/dusk:5")
	t.Setenv("KENYON_DATA", "data")
	frame, _, _ := image.DecodeConfig(bytes.NewReader(testkit.Read(t, "day/01.jpg")))
	cutOut, mask := image.NewNRGBA(image.Rect(0, 0, frame.Width, frame.Height)), image.NewGray(image.Rect(0, 0, frame.Width, frame.Height))
	for i := range mask.Pix {
		if x, y := i%frame.Width, i/frame.Width; x > frame.Width/2 {
			mask.Pix[i] = 255
		} else if (x/20+y/30)%2 == 0 {
			cutOut.Set(x, y, color.NRGBA{uint8(x), uint8(y), 90, 255})
		}
	}
	for path, picture := range map[string]image.Image{"a/x/clear.png": cutOut, "day/06.png": cutOut, "dusk/06.png": cutOut, "mask.png": mask} {
		var file bytes.Buffer
		if err := png.Encode(&file, picture); err != nil {
			t.Fatal(err)
		}
		testkit.Write(t, path, file.Bytes())
	}
	for path, text := range map[string]string{
		"poses.csv":    "x,y\n0,0\n1,0\n2,0\n3,0\n4,0\n5,0\n",
		"leaps.csv":    "x,y\n0,0\n0,0\n0,0\n90,0\n90,0\n95,0\n",
		"twice.csv":    "x,y\n0,0\n1,0\n2,0\n3,0\n4,0\n5,0\n900,0\n900,0\n900,0\n990,0\n990,0\n995,0\n",
		"truth.csv":    "query,reference\n01.jpg,01.jpg\n02.jpg,05.jpg\n",
		"choices.csv":  "bee,options,chosen,reward\n" + strings.Repeat("1,x|y,y,-1\n1,x|y,x,1\n1,x|y,x,1\n2,x|y,y,-1\n2,x|y,y,-1\n2,x|y,x,1\n", 2),
		"spectra.csv":  "wl,petal\n300,10\n500,30\n700,80\n",
		"schedule.csv": "phase,options,rewards,trials\none,disc:120,1,2\n",
	} {
		testkit.Write(t, path, []byte(text))
	}
	for _, lesson := range []string{
		"labels.kmem a --size 16", "bee.kmem --reward 1 a/x --size 16",
		"places.kmem --places day --poses poses.csv --model forager --size 72", "route.kmem --route --fov 360 day --model forager --size 64x16",
	} {
		succeed(t, strings.Fields("learn --memory "+lesson)...)
	}
}

package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/kenyon/kenyon"
	"github.com/kenyon/kenyon/internal/dev/testkit"
	"github.com/kenyon/kenyon/memory"
)

func mapLines(t *testing.T, args ...string) (lines []mapLine) {
	t.Helper()
	for text := range strings.Lines(succeed(t, append([]string{"map", "--json"}, args...)...)) {
		var line mapLine
		if err := json.Unmarshal([]byte(text), &line); err != nil {
			t.Fatal(err)
		}
		lines = append(lines, line)
	}
	return lines
}

// lanePoses puts the example route's frames two metres and half a second apart.
func lanePoses(t *testing.T, frames int) string {
	csv := "name,time,x,y\n"
	for i := range frames {
		csv += fmt.Sprintf("%02d.jpg,%v,%d,5\n", i+1, float64(i)/2, 2*i)
	}
	return testkit.Write(t, filepath.Join(t.TempDir(), "poses.csv"), []byte(csv))
}

func TestMapClosesLoopsWithPoses(t *testing.T) {
	path, poses := filepath.Join(t.TempDir(), "lane.kmem"), lanePoses(t, 36)
	refuse(t, "no pose for", "map", "--memory", path, "--poses", lanePoses(t, 35), examplePath("route/day"))
	if _, err := os.Stat(path); err == nil {
		t.Error("a refusal made the memory")
	}
	for i, line := range mapLines(t, "--memory", path, "--poses", poses, examplePath("route/day")) {
		if line.Loop != nil || line.Known || line.Index != i || line.Pose.X != float64(2*i) {
			t.Errorf("the first walk gave %+v", line)
		}
	}
	for i, r := range recollections(t, succeed(t, "recall", "--memory", path, "--json", "--odometry", poses, examplePath("route/dusk"))) {
		if p := r.Places[0]; !*r.Known && i > 2 || p.Index != i || p.Pose != (memory.Pose{X: float64(2 * i), Y: 5, Has: memory.HasXY}) || *p.Time != float64(i)/2 {
			t.Errorf("frame %d was at %+v, with a confidence of %v", i, p, *r.Confidence)
		}
	}
	for i, line := range mapLines(t, "--memory", path, examplePath("route/dusk")) {
		if l := line.Loop; i > 2 && (l == nil || l.Index < i-1 || l.Index > i+1 || l.Pose.X != float64(2*l.Index)) || line.Index != 36+i {
			t.Errorf("the second walk gave %+v with %+v", line, l)
		}
	}
}

func TestBlankFramesAndFlowersAreUnknown(t *testing.T) {
	blanks, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	for name, level := range map[string]func() uint8{
		"black": func() uint8 { return 0 }, "white": func() uint8 { return 255 }, "capped": func() uint8 { return uint8(random.IntN(7)) },
	} {
		img := image.NewRGBA(image.Rect(0, 0, 160, 120))
		for i := range 160 * 120 {
			img.Set(i%160, i/160, color.RGBA{level(), level(), level(), 255})
		}
		var file strings.Builder
		_ = png.Encode(&file, img)
		testkit.Write(t, filepath.Join(blanks, name+".png"), []byte(file.String()))
	}
	capped, file := image.NewGray(image.Rect(0, 0, 640, 480)), new(bytes.Buffer)
	for i := range capped.Pix {
		capped.Pix[i] = uint8(5 + random.IntN(8))
	}
	_ = jpeg.Encode(file, capped, nil)
	testkit.Write(t, filepath.Join(blanks, "capped.jpg"), file.Bytes())
	path := filepath.Join(t.TempDir(), "lane.kmem")
	succeed(t, "learn", "--memory", path, "--places", examplePath("route/day"), blanks)
	for _, frames := range []string{"1", "10"} {
		for _, r := range recollections(t, succeed(t, "recall", "--memory", path, "--json", "--sequence", frames, blanks, examplePath("flowers/daisy"))) {
			if *r.Known {
				t.Errorf("with %s frames, %s is known at %+v", frames, r.Name, r.Places[0])
			}
		}
	}
	if got := succeed(t, "recall", "--memory", path, "--confidence", "0.001", examplePath("flowers/daisy/1.jpg")); !strings.Contains(got, "  known 0.") {
		t.Errorf("the lowest bar gave %q", got)
	}
}

func TestMapFindsTheLoopsOfARoom(t *testing.T) {
	room := testkit.Shared(t, "data/rtabmap-loop")
	truth, err := kenyon.ReadImage(filepath.Join(room, "truth.bmp"))
	if err != nil {
		t.Fatal(err)
	}
	loops := 0
	for _, line := range mapLines(t, "--memory", filepath.Join(t.TempDir(), "room.kmem"), filepath.Join(room, "frames")) {
		if line.Loop != nil {
			if red, _, _, _ := truth.At(line.Loop.Index, line.Index).RGBA(); red == 0 {
				t.Errorf("frame %d has a false loop to %d", line.Index, line.Loop.Index)
			}
			loops++
		}
	}
	if loops < 36 {
		t.Errorf("only %d loops of 44", loops)
	}
}

// film sends frames of noise to a program until it ends.
func film(t *testing.T, args ...string) (child *exec.Cmd, lines *bufio.Scanner) {
	t.Helper()
	child = program(t, append(args, "--model", testkit.Fixture("ann.safetensors"), "--size", "16", "--threads", "1", "-")...)
	camera, _ := child.StdinPipe()
	out, _ := child.StdoutPipe()
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		for noise := rand.NewChaCha8([32]byte{}); ; time.Sleep(10 * time.Millisecond) {
			if _, err := io.Copy(camera, io.MultiReader(strings.NewReader("P6 16 16 255\n"), io.LimitReader(noise, 16*16*3))); err != nil {
				return
			}
		}
	}()
	return child, bufio.NewScanner(out)
}

// prefixHeld returns how many frames a memory holds, and fails unless those are
// the first of a stream, in order.
func prefixHeld(t *testing.T, path string) int {
	t.Helper()
	m, err := memory.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	all, err := m.Recall(kenyon.Code{Size: m.Source().Cells}, 1<<20)
	if err != nil {
		t.Fatal(err)
	}
	for i, p := range all.Places {
		if p.Name != fmt.Sprintf("frame-%d", i) {
			t.Fatalf("place %d is %s", i, p.Name)
		}
	}
	return len(all.Places)
}

func TestKilledMapHoldsAPrefix(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for i := range 6 {
		// Every other kill is close to the moment of a save.
		wait := time.Duration(random.Int64N(int64(1500 * time.Millisecond)))
		if i%2 == 1 {
			wait = time.Second + wait/200
		}
		t.Run(wait.String(), func(t *testing.T) {
			t.Parallel()
			path := filepath.Join(t.TempDir(), "live.kmem")
			child, lines := film(t, "map", "--memory", path)
			answered := 0
			for ; lines.Scan(); answered++ {
				if answered == 0 {
					time.AfterFunc(wait, func() { _ = child.Process.Kill() })
				}
			}
			_ = child.Wait()
			held := prefixHeld(t, path)
			if held == 0 || held > answered+1 {
				t.Errorf("%d frames are held of %d answered", held, answered)
			}
			succeed(t, "learn", "--memory", path, "--places", examplePath("route/day/01.jpg"))
			if got := contentsOf(t, path).Places; got != held+1 {
				t.Errorf("one more than %d places made %d", held, got)
			}
		})
	}
}

func TestSignalsLoseNoFrame(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs signals")
	}
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		path := filepath.Join(t.TempDir(), "live.kmem")
		child, lines := film(t, "map", "--memory", path)
		answered := 0
		for ; lines.Scan(); answered++ {
			if answered == 5 {
				_ = child.Process.Signal(signal)
			}
		}
		_ = child.Wait()
		if held := prefixHeld(t, path); held != answered || held <= 5 {
			t.Errorf("after %v, %d frames are held of %d answered", signal, held, answered)
		}
	}
}

// interruptedCamera returns a stream that never ends, and a context that ends after 50 of its frames.
func interruptedCamera(t *testing.T) (context.Context, io.Reader) {
	ctx, interrupt := context.WithCancel(t.Context())
	stdin, camera := io.Pipe()
	t.Cleanup(func() { stdin.Close() })
	go func() { // A pipe's write returns only once it has been read, and few frames are read ahead.
		defer interrupt()
		for range 50 {
			_, _ = camera.Write(append([]byte("P6 16 16 255\n"), make([]byte, 16*16*3)...))
		}
	}()
	return ctx, stdin
}

func TestInterruptedLearnKeepsItsStream(t *testing.T) {
	path := filepath.Join(t.TempDir(), "live.kmem")
	ctx, stdin := interruptedCamera(t)
	got := execute(ctx, stdin, "learn", "--memory", path, "--model", testkit.Fixture("ann.safetensors"), "--size", "16", "--threads", "1", "--places", "-")
	if got.status != statusInterrupted || prefixHeld(t, path) < 30 {
		t.Errorf("got %+v", got)
	}
}

func TestAStreamThatLeavesPosesOverIsWarnedOf(t *testing.T) {
	folder, frame := t.TempDir(), append([]byte("P6 16 16 255\n"), make([]byte, 16*16*3)...)
	poses := filepath.Join(folder, "poses.csv")
	testkit.Write(t, poses, []byte("t,x,y\n0,0,0\n1,1,0\n2,2,0\n"))
	for frames, warned := range map[int]bool{2: true, 3: false} {
		got := execute(t.Context(), bytes.NewReader(bytes.Repeat(frame, frames)), "map", "--memory", filepath.Join(folder, "live.kmem"), "--poses", poses, "-")
		if got.status != 0 || strings.Contains(got.stderr, "3 poses for") != warned {
			t.Errorf("%d frames gave %+v", frames, got)
		}
	}
}

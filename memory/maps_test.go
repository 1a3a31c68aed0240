package memory

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/kenyon/kenyon"
	"github.com/kenyon/kenyon/internal/place/store"
)

const lapCells = 2000

// lapFrame is the view from a spot on a circle of 40 places, with odometry.
func lapFrame(spot int) Frame {
	random, angle := rand.New(rand.NewPCG(uint64(spot), 7)), float64(spot)*math.Pi/20
	f := Frame{Name: fmt.Sprint("frame-", spot), Code: kenyon.Code{Size: lapCells}}
	for cell := range int32(lapCells / 20) {
		f.Code.Cells, f.Code.Values = append(f.Code.Cells, 20*cell+random.Int32N(20)), append(f.Code.Values, 1+random.Float32())
	}
	f.Odometry = Pose{X: 5 * math.Sin(angle), Y: 5 - 5*math.Cos(angle), Yaw: math.Remainder(angle, 2*math.Pi), Has: HasXY | HasYaw}
	return f
}

// driveLap maps some spots of the circle as one walk.
func driveLap(m *Memory, o MapOptions, first, last int) *Memory {
	mapper := must(m.NewMapper(o))
	for spot := first; spot <= last; spot++ {
		must(mapper.Add(lapFrame(spot), 1))
	}
	check(mapper.Close())
	return m
}

// loopsOfMap returns how many loops a map has, and fails unless each joins two frames of one name.
func loopsOfMap(t *testing.T, m *Memory) (loops int) {
	t.Helper()
	for _, w := range must(m.Waypoints()) {
		if w.Loop == nil {
			continue
		}
		if loops++; must(m.waypoint(w.Loop.Index)).Name != w.Name {
			t.Errorf("%s has a loop to %s", w.Name, must(m.waypoint(w.Loop.Index)).Name)
		}
	}
	return loops
}

func TestKeyframesKeepTheLoopsOfFramesThatTheyLeaveOut(t *testing.T) {
	path := filepath.Join(t.TempDir(), "patrol.kmem")
	o := MapOptions{Keyframes: true, Path: path}
	driveLap(untaught(lapCells), o, 0, 39)
	for range 2 {
		driveLap(must(Load(path)), o, 0, 39)
	}
	m := must(Load(path))
	check(m.Verify())
	walks := must(m.Walks())
	if places, loops := m.Contents().Places, loopsOfMap(t, m); places > 48 || loops < 72 || len(walks) != 3 || walks[2].Revisits < 36 {
		t.Errorf("three laps made %d places and %d loops, in %+v", places, loops, walks)
	}
	if !reflect.DeepEqual(must(must(parse(fileOf(m.Clone()))).Waypoints()), must(m.Waypoints())) {
		t.Error("a copy has other waypoints")
	}
}

func TestRevisitsOutlastAFullBlock(t *testing.T) {
	path := filepath.Join(t.TempDir(), "map.kmem")
	m := sample()
	must(m.learnFrame(Frame{Name: "again", Code: sampleQuery}, &Loop{Index: 1}, false))
	check(m.Save(path))
	grow(m, store.BlockPlaces-3)
	check(m.Save(path))
	if got := must(must(Load(path)).Waypoints())[3]; got.Name != "again" || got.Index != -1 {
		t.Errorf("got %+v", got)
	}
}

func TestForgettingAWalkLeavesTheFileOfTheOthers(t *testing.T) {
	m, want := driveLap(untaught(lapCells), MapOptions{}, 100, 120), untaught(lapCells)
	for _, m := range []*Memory{m, want} {
		driveLap(driveLap(m, MapOptions{}, 0, 39), MapOptions{}, 0, 39)
	}
	walk := must(m.NewWalk(3))
	check(m.ForgetPlaces(Selection{Walks: []int{0}}))
	if loops := loopsOfMap(t, m); loops < 30 || !reflect.DeepEqual(must(m.Walks()), must(want.Walks())) {
		t.Errorf("%d loops remain, in %+v", loops, must(m.Walks()))
	}
	if _, err := walk.RecallFrame(lapFrame(0), 1); !errors.Is(err, errRewritten) {
		t.Errorf("an earlier walk gave %v", err)
	}
	before := loopsOfMap(t, m)
	check(m.ForgetPlaces(Selection{Places: []Range{{20, 24}, {22, 29}}}))
	if loops := loopsOfMap(t, m); loops != before-10 || m.Contents().Places != 70 {
		t.Errorf("%d loops of %d remain, and %d places", loops, before, m.Contents().Places)
	}
	file := fileOf(m)
	for _, s := range []Selection{{Walks: []int{2}}, {Places: []Range{{0, 70}}}, {Places: []Range{{-1, 3}}}, {Places: []Range{{4, 3}}}} {
		if m.ForgetPlaces(s) == nil || !bytes.Equal(fileOf(m), file) {
			t.Errorf("%+v was accepted, or changed the map", s)
		}
	}
}

func TestALargeMapIsRewrittenExactly(t *testing.T) {
	m, want := sample(), sample()
	grow(m, store.BlockPlaces+9)
	grow(want, store.BlockPlaces+4)
	m = must(parse(fileOf(m)))
	check(m.ForgetPlaces(Selection{Places: []Range{{store.BlockPlaces + 7, store.BlockPlaces + 11}}}))
	if !bytes.Equal(fileOf(m), fileOf(want)) {
		t.Error("the file is not that of the places that remain")
	}
}

func TestMergingIsLearningOneAfterTheOther(t *testing.T) {
	teach := func(m *Memory, first int, label string) *Memory {
		for spot := first; spot < first+40; spot++ {
			f := lapFrame(spot)
			f.StartsWalk = spot == first
			check(errors.Join(m.LearnFrame(f), m.LearnLabel(label, f.Code), m.LearnLabel("both", f.Code)))
		}
		return m
	}
	a, b := teach(untaught(lapCells), 0, "a"), teach(untaught(lapCells), 20, "b")
	want := teach(a.Clone(), 20, "b")
	check(errors.Join(b.LearnReward(1, lapFrame(0).Code), want.LearnReward(1, lapFrame(0).Code)))
	plain, joined := a.Clone(), a.Clone()
	if check(plain.Merge(t.Context(), b, MergeOptions{})); !bytes.Equal(fileOf(plain), fileOf(want)) {
		t.Error("the file differs")
	}
	if check(joined.Merge(t.Context(), b, MergeOptions{Loops: true})); loopsOfMap(t, joined) < 15 {
		t.Errorf("%d loops join maps that share 20 places", loopsOfMap(t, joined))
	}
	looped := driveLap(driveLap(untaught(lapCells), MapOptions{}, 50, 89), MapOptions{Keyframes: true}, 50, 89)
	if check(a.Merge(t.Context(), looped, MergeOptions{})); loopsOfMap(t, a) != loopsOfMap(t, looped) {
		t.Error("loops were lost")
	}
	for want, other := range map[string]*Memory{"holds codes of": sample(), "rewards": b} {
		if err := plain.Merge(t.Context(), other, MergeOptions{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestEachExportComesBackAsItsPoses(t *testing.T) {
	// The names repeat in the second walk, and the third has no poses.
	m := driveLap(driveLap(untaught(lapCells), MapOptions{}, 0, 39), MapOptions{Keyframes: true}, 0, 49)
	check(m.LearnFrame(Frame{Name: "=nowhere", Code: lapFrame(99).Code, StartsWalk: true}))
	folder := t.TempDir()
	o := ExportOptions{G2O: filepath.Join(folder, "g"), TUM: filepath.Join(folder, "t"), CSV: filepath.Join(folder, "c")}
	if warnings := must(m.Export(o)); len(warnings) != 1 || !strings.Contains(warnings[0], "leaves out 1 of") {
		t.Errorf("got %q", warnings)
	}
	if table := string(must(os.ReadFile(o.CSV))); !strings.HasPrefix(table, "place,name,walk,x,y,yaw") || !strings.Contains(table, ",'=nowhere,") {
		t.Errorf("got %s", table)
	}
	shorter := m.Clone()
	check(shorter.ForgetPlaces(Selection{Places: []Range{{3, 5}}}))
	for _, file := range []string{o.G2O, o.TUM, o.CSV} {
		c := m.Clone()
		check(c.SetPosesFrom(file, PoseOptions{}))
		for _, w := range must(c.Waypoints()) {
			if p, want := w.Pose, w.Odometry; w.Index >= 0 && (p.Known() != want.Known() || math.Hypot(p.X-want.X, p.Y-want.Y)+math.Abs(math.Sin((p.Yaw-want.Yaw)/2)) > 1e-9) {
				t.Errorf("from %s, place %d is at %+v and not %+v", file, w.Index, p, want)
			}
		}
		if loopsOfMap(t, c) != loopsOfMap(t, m) {
			t.Error("loops were lost")
		}
		for _, changed := range []*Memory{shorter, driveLap(c, MapOptions{}, 200, 201)} {
			if err := changed.SetPosesFrom(file, PoseOptions{}); err == nil || !strings.Contains(err.Error(), "export it again") {
				t.Errorf("%s, for a map that has changed, gave %v", file, err)
			}
		}
	}
	check(m.Save(o.CSV))
	if _, err := m.Export(o); err == nil || !isMemory(o.CSV) {
		t.Error("an export replaced a memory")
	}
}

// The stored file must never be regenerated: it stands for users' memories.
func TestVersion3Opens(t *testing.T) {
	m, want := must(Load("testdata/version-3.kmem")), damageable()
	if last := must(m.Waypoints())[35]; loopsOfMap(t, m) != 24 || last.Walk != 2 || !near(last.Odometry.X, lapFrame(11).Odometry.X) ||
		!reflect.DeepEqual(must(m.places.Stored(23)).Entries, must(want.places.Stored(23)).Entries) || must(m.places.Local(23, nil)) == nil {
		t.Errorf("got %+v", last)
	}
}

func TestOlderFilesCanBeChanged(t *testing.T) {
	for version, file := range [][]byte{must(os.ReadFile("testdata/version-1.kmem")), must(os.ReadFile("testdata/version-2.kmem"))} {
		m := must(parse(file))
		check(m.SetPoses([]Pose{{X: 1, Has: HasXY}, {X: 2, Has: HasXY}, {X: 3, Has: HasXY}}))
		check(m.ForgetPlaces(Selection{Places: []Range{{0, 0}}}))
		must(m.Export(ExportOptions{G2O: filepath.Join(t.TempDir(), "map.g2o")}))
		got := must(must(parse(fileOf(m))).Recall(sampleQuery, 1))
		if p := got.Places[0]; p.Index != 0 || p.Pose.X != 2 || got.Label != "daisy" || m.version != plainVersion {
			t.Errorf("version %d gave %+v", version+1, got)
		}
		if m, losses, err := repair(bytes.NewReader(file), nil); err != nil || losses.Lines() != nil || !bytes.Equal(fileOf(m), fileOf(must(parse(file)))) {
			t.Errorf("version %d, which is whole, lost %+v with %v", version+1, losses, err)
		}
	}
}

// damageable is two laps, of which the second has loops, and a third of revisits. Each place has a local code.
func damageable() *Memory {
	m := untaught(lapCells)
	for i := range 36 {
		f := lapFrame(i % 12)
		f.StartsWalk, f.Code.Local = i%12 == 0, &kenyon.LocalCode{Rows: 2, Columns: 3, Positions: make([][16]byte, 6)}
		var loop *Loop
		if i >= 12 {
			loop = &Loop{Index: i % 12, Confidence: 1}
		}
		must(m.learnFrame(f, loop, i < 24))
	}
	return m
}

// checkRepair fails unless the repair of a file has exactly the places of whole that it does not say are lost.
func checkRepair(t *testing.T, file []byte, whole *Memory) Losses {
	t.Helper()
	m, losses, err := repair(bytes.NewReader(file), whole)
	check(err)
	m = must(parse(fileOf(m)))
	loopsOfMap(t, m)
	in := func(ranges []Range, i int) bool {
		return slices.ContainsFunc(ranges, func(r Range) bool { return r.First <= i && i <= r.Last })
	}
	kept := 0
	for i := 0; i < whole.places.Len() && !losses.Estimated && !losses.Head; i++ {
		if in(losses.Places, i) {
			continue
		}
		got, want := must(m.places.Stored(kept)), must(whole.places.Stored(i))
		if kept++; got.Name != want.Name || !slices.Equal(got.Entries, want.Entries) || bytes.Equal(got.Local, want.Local) == in(losses.LocalCodes, i) {
			t.Fatalf("place %d is not as it was, after %+v", i, losses)
		}
	}
	return losses
}

func TestRepairLosesOnlyTheDamagedRecord(t *testing.T) {
	whole := damageable()
	file := fileOf(whole)
	for at := 0; at < len(file); at += 29 {
		damaged := slices.Clone(file)
		damaged[at] ^= 1 << (at % 8)
		losses := checkRepair(t, damaged, whole)
		if losses.Estimated || len(losses.Places)+len(losses.LocalCodes) > 1 || len(losses.Places) == 1 && losses.Places[0].First != losses.Places[0].Last {
			t.Fatalf("a bit of byte %d lost %+v", at, losses)
		}
		if losses.Lines() == nil {
			t.Fatalf("a bit of byte %d lost nothing", at)
		}
	}
}

func TestRepairSaysWhatWiderDamageLost(t *testing.T) {
	whole, random := damageable(), rand.New(rand.NewPCG(1, 2))
	file, exact := fileOf(whole), 0
	for range 200 {
		damaged := slices.Clone(file[:len(file)-random.IntN(2)*random.IntN(len(file)/2)])
		for range 1 + random.IntN(3) {
			at := random.IntN(len(damaged))
			clear(damaged[at:min(len(damaged), at+1<<random.IntN(11))])
		}
		if !checkRepair(t, damaged, whole).Estimated {
			exact++
		}
	}
	if exact < 120 {
		t.Errorf("the lost places were known in only %d cases of 200", exact)
	}
}

func TestRepairOfALargeMap(t *testing.T) {
	whole := sample()
	grow(whole, store.BlockPlaces+50)
	file := fileOf(whole)
	index := must(parse(file)).stored.Roots[placesRoot]
	file[index.At+9] ^= 1
	if losses := checkRepair(t, file, whole); losses.Lines() != nil {
		t.Errorf("an index, which is made again, lost %+v", losses)
	}
	file[len(file)/4] ^= 1
	if losses := checkRepair(t, file, whole); len(losses.Places) != 1 || losses.Estimated {
		t.Errorf("got %+v", losses)
	}
}

func TestRepairReadsTheModelFromADamagedSummary(t *testing.T) {
	file := fileOf(sample())
	file[bytes.Index(file, []byte("gate"))-20] ^= 1
	if m, losses, err := repair(bytes.NewReader(file), nil); err != nil || !losses.Summary || m.Contents().Places != 3 || !reflect.DeepEqual(m.Source(), sample().Source()) {
		t.Errorf("got %+v and %v", losses, err)
	}
	file[bytes.Index(file, []byte("cells"))] ^= 1
	if _, _, err := repair(bytes.NewReader(file), nil); err == nil || !strings.Contains(err.Error(), "--like") {
		t.Errorf("got %v", err)
	}
}

func FuzzRepair(f *testing.F) {
	f.Add(fileOf(sample()))
	f.Add(fileOf(damageable()))
	f.Fuzz(func(t *testing.T, file []byte) {
		if m, _, err := repair(bytes.NewReader(file), nil); err == nil {
			exercise(t, m)
		}
	})
}

func FuzzRevisits(f *testing.F) {
	f.Add([]byte("\x00\x00\x01\x02\x01a\x00"))
	f.Fuzz(func(t *testing.T, record []byte) {
		m := sample()
		_, m.revisits.walk, m.revisits.unsaved = parseRevisits(record)
		must(m.Walks())
		check(m.ForgetPlaces(Selection{}))
		exercise(t, m)
	})
}

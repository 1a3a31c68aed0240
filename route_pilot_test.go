package kenyon_test

import (
	"image"
	"image/draw"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	xdraw "golang.org/x/image/draw"

	"github.com/kenyon/kenyon"
	"github.com/kenyon/kenyon/internal/dev/testkit"
	"github.com/kenyon/kenyon/models"
	"github.com/kenyon/kenyon/navigate"
	"github.com/kenyon/kenyon/world"
)

func encoderOf(model string, silence ...string) *kenyon.Encoder {
	return sure(sure(kenyon.Open(model)).NewEncoder(kenyon.Options{Silence: silence, Threads: 1}))
}

// readFrames returns the images of a folder from first up to end.
func readFrames(folder string, first, end int) (frames []image.Image) {
	for _, file := range sure(filepath.Glob(filepath.Join(folder, "*")))[first:end] {
		frames = append(frames, sure(kenyon.ReadImage(file)))
	}
	return frames
}

// pilotOf returns a pilot for a route of some views.
func pilotOf(e *kenyon.Encoder, fov float64, views []image.Image) (*kenyon.Pilot, error) {
	pass, err := e.NewPass(nil, kenyon.PassOptions{FOV: fov})
	for i := 0; i < len(views) && err == nil; i++ {
		err = pass.Add(views[i])
	}
	if err != nil {
		return nil, err
	}
	return e.NewPilot(sure(new(kenyon.Route).With(pass)))
}

// steerAll returns a pilot's answers to every nth frame, from a fresh start.
func steerAll(pilot *kenyon.Pilot, frames []image.Image, n int) (answers []kenyon.Steering) {
	pilot.Reset()
	for i := 0; i < len(frames); i += n {
		answers = append(answers, sure(pilot.Steer(frames[i])))
	}
	return answers
}

func countKnown(answers []kenyon.Steering) int {
	return len(slices.DeleteFunc(slices.Clone(answers), func(s kenyon.Steering) bool { return !s.Known && !s.Arrived }))
}

func (l *trail) views(poses []world.Pose) (views []image.Image) {
	for _, p := range poses {
		views = append(views, l.view(p))
	}
	return views
}

func odometryAt(p world.Pose) kenyon.Pose { return kenyon.PlanarPose(p.X, p.Y, p.Heading*math.Pi/180) }

func TestAPilotFollowsAtAnySpeedToTheLastView(t *testing.T) {
	testkit.Long(t)
	l := theTrail()
	for aside, steepest := range map[float64]float64{0: 5, 0.04: 20} {
		pilot, poses := l.pilot(), l.way.Poses(aside)
		for _, index := range []int{0, 0, 0, 1, 2, 8, 14, 14, 14, 15, 21, 24, 27, 29, 30, 30} {
			if s := sure(pilot.Steer(l.view(poses[index]))); !s.Known || s.Index != index || math.Abs(s.Turn) > steepest || s.Arrived != (index >= 29) {
				t.Errorf("view %d from %v m aside: %+v", index, aside, s)
			}
		}
	}
}

func TestPausesInTeachingDoNotHoldAPilotBack(t *testing.T) {
	testkit.Long(t)
	l := theTrail()
	views := l.views(l.poses[:12])
	paused := slices.Concat(views[:5], slices.Repeat(views[5:6], 30), views[6:], slices.Repeat(views[11:], 30))
	for i, s := range steerAll(sure(pilotOf(l.encoder, 360, paused)), l.views(l.way.Poses(0.02)[:12]), 1) {
		if !s.Known || paused[s.Index] != views[i] || s.Arrived != (i == 11) {
			t.Errorf("frame %d: %+v", i, s)
		}
	}
}

func TestARealRobotsPanoramasAreFollowedAtAnySpeed(t *testing.T) {
	testkit.Long(t)
	folder := testkit.Shared(t, "data/sussex")
	teach, repeat := readFrames(filepath.Join(folder, "teach"), 0, 455), readFrames(filepath.Join(folder, "repeat"), 0, 102)
	pilot := sure(pilotOf(encoderOf(models.DefaultForPlaces), 360, teach))
	for i, s := range steerAll(pilot, teach, 6) {
		if !s.Known || math.Abs(s.Turn) > 5 {
			t.Errorf("view %d against itself: %+v", 6*i, s)
		}
	}
	slow, changed := steerAll(pilot, repeat, 1), 0
	for i, s := range steerAll(pilot, repeat, 3) {
		if !s.Known || math.Abs(s.Turn-slow[3*i].Turn) > 10 {
			changed++
		}
	}
	if changed > 3 {
		t.Errorf("at three times the speed, %d of 34 turns change", changed)
	}
}

func TestPosesThinTheViewsAndOdometryCarriesAPilotThroughTheDark(t *testing.T) {
	testkit.Long(t)
	l := theTrail()
	pass := sure(l.encoder.NewPass(nil, kenyon.PassOptions{FOV: 360}))
	for _, p := range sure(l.way.PosesEvery(0.05, 0)) {
		if err := pass.AddAt(l.view(p), odometryAt(p)); err != nil {
			t.Fatal(err)
		}
	}
	route := sure(new(kenyon.Route).With(pass))
	if views, _ := route.Size(); views != len(l.poses) {
		t.Fatalf("it kept %d views of %d", views, len(l.poses))
	}
	pilot, dark := sure(l.encoder.NewPilot(route)), image.NewGray(image.Rect(0, 0, 360, 75))
	for i, index := range []int{0, 1, 2, 3, 4, 4, 8, 8, 11} {
		frame := l.view(l.poses[index])
		if i > 4 {
			frame = dark
		}
		if s := sure(pilot.SteerAt(frame, odometryAt(l.poses[index]))); math.Abs(float64(s.Index-index)) > 1 || s.Known != (i <= 4) {
			t.Errorf("frame %d, at view %d: %+v", i, index, s)
		}
	}
	for name, wrong := range map[string]func(i int) kenyon.Pose{
		"stuck":          func(int) kenyon.Pose { return kenyon.PlanarPose(1, 1, 0) },
		"in centimetres": func(i int) kenyon.Pose { return kenyon.PlanarPose(10*float64(i), 0, float64(i)) },
	} {
		pilot.Reset()
		for i, p := range l.way.Poses(0.03)[:12] {
			if s := sure(pilot.SteerAt(l.view(p), wrong(i))); s.Known && (s.Index != i || math.Abs(s.Turn) > 20) || !s.Known && i > 3 {
				t.Errorf("with odometry that is %s, frame %d gives %+v", name, i, s)
			}
		}
	}
}

func TestAReversePilotTurnsRoundAndLeadsHome(t *testing.T) {
	testkit.Long(t)
	l := theTrail()
	pilot := sure(l.encoder.NewReversePilot(l.route))
	if s := sure(pilot.Steer(l.view(l.poses[30]))); !s.Known || s.Arrived || s.Index != 30 || s.Progress != 0 || math.Abs(s.Turn) < 160 {
		t.Errorf("at the end, still facing onwards: %+v", s)
	}
	back := world.Route{Points: slices.Clone(l.way.Points)}
	slices.Reverse(back.Points)
	walk := sure(l.world.NewWalk(back, world.Free, world.Camera{}, 0))
	for pilot.Reset(); !walk.Outcome().Done; {
		sure(walk.Step(sure(pilot.Steer(walk.View())).Turn))
	}
	if o, s := walk.Outcome(), sure(pilot.Steer(l.view(turnedBy(l.poses[0], 180)))); !o.Arrived || o.MeanDistance > 0.05 || !s.Arrived || s.Index != 0 {
		t.Errorf("the walk ends with %+v, and the first view gives %+v", o, s)
	}
	narrow := sure(l.learn(nil, kenyon.PassOptions{FOV: 200}, l.poses[:1], l.view))
	if _, err := l.encoder.NewReversePilot(narrow); err == nil || !strings.Contains(err.Error(), "270°") {
		t.Errorf("a route of 200° gives %v", err)
	}
}

func TestAStretchThatWasNeverTaughtIsNotKnown(t *testing.T) {
	testkit.Long(t)
	pilot := sure(pilotOf(encoderOf(models.DefaultForPlaces), 60, readFrames("examples/route/day", 0, 10)))
	dusk := readFrames("examples/route/dusk", 0, 36)
	if known := countKnown(steerAll(pilot, dusk[:10], 1)); known < 10 {
		t.Errorf("%d of 10 frames on the route are known", known)
	}
	if known := countKnown(steerAll(pilot, append(dusk[18:], slices.Repeat(dusk[35:], 8)...), 1)); known > 0 {
		t.Errorf("%d frames from elsewhere are known", known)
	}
}

func TestAFisheyesRimIsNoEvidence(t *testing.T) {
	testkit.Long(t)
	folder := testkit.Shared(t, "data/gardens-point/day_left")
	frames := slices.Concat(readFrames(folder, 0, 30), readFrames(folder, 120, 150))
	for i, frame := range frames {
		round := image.NewRGBA(image.Rect(0, 0, 160, 160))
		xdraw.ApproxBiLinear.Scale(round, round.Rect, frame, frame.Bounds(), draw.Src, nil)
		for pixel := range 160 * 160 {
			if math.Hypot(float64(pixel%160)-79.5, float64(pixel/160)-79.5) > 71 {
				clear(round.Pix[4*pixel:][:3])
			}
		}
		frames[i] = round
	}
	pilot := sure(pilotOf(encoderOf(models.DefaultForPlaces), 120, frames[:30]))
	if on, off := countKnown(steerAll(pilot, frames[:30], 5)), countKnown(steerAll(pilot, frames[30:], 1)); on < 6 || off > 0 {
		t.Errorf("%d of 6 frames on the route are known, and %d from elsewhere", on, off)
	}
}

func TestAnUnmaskedBodyIsNoEvidenceInAPanorama(t *testing.T) {
	testkit.Long(t)
	l := theTrail()
	body := sure(kenyon.ReadImage("examples/flowers/poppy/1.jpg"))
	carried := func(w *world.World, poses []world.Pose) (frames []image.Image) {
		for _, p := range poses {
			frame := sure(w.Render(p, world.Camera{}))
			xdraw.ApproxBiLinear.Scale(frame, image.Rect(0, 0, 130, 75), body, body.Bounds(), draw.Src, nil)
			frames = append(frames, frame)
		}
		return frames
	}
	elsewhere, routes, _ := world.Generate(8, 1)
	pilot := sure(pilotOf(l.encoder, 360, carried(l.world, l.poses)))
	on, off := steerAll(pilot, carried(l.world, l.way.Poses(0.04)[:10]), 1), steerAll(pilot, carried(elsewhere, routes[0].Poses(0)[:20]), 1)
	if countKnown(on) < 10 || countKnown(off) > 0 {
		t.Errorf("%d of 10 frames on the route are known, and %d from elsewhere", countKnown(on), countKnown(off))
	}
}

func TestLesionsAndWiringChangeTheCellsThatSteer(t *testing.T) {
	testkit.Long(t)
	l := theTrail()
	views, frame := l.views(l.poses[:2]), l.view(turnedBy(l.way.Poses(0.03)[1], 30))
	answers := map[kenyon.Steering]string{}
	for _, setting := range []string{
		"scout", "scout@seed=1", "scout@seed=2", "scout@cells=200", "scout@fan_in=3", "scout@sparsity=0.2",
		"scout kc:0-799", "scout vpn:0-79", "scout medulla:0-31", "scout input:1",
	} {
		words := strings.Fields(setting)
		s := sure(sure(pilotOf(encoderOf(words[0], words[1:]...), 360, views)).Steer(frame))
		if same, ok := answers[s]; ok {
			t.Errorf("%s steers as %s does", setting, same)
		}
		answers[s] = setting
	}
	// These come after learning, as when a trained ant is injected.
	for _, stage := range []string{"kc", "vpn", "lot"} {
		if s := sure(sure(encoderOf("", stage).NewPilot(l.route)).Steer(views[1])); s.Known || s.Familiarity != 0 {
			t.Errorf("with %s silenced: %+v", stage, s)
		}
	}
	for stage, want := range map[string]string{"deep_lobula": "would change nothing", "asot": "no part in steering", "kc:1600": "from 0 to 1599"} {
		if _, err := pilotOf(encoderOf("scout", stage), 360, views); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("silencing %s gives %v, want %q", stage, err, want)
		}
	}
}

// A slow camera sees the same chance likeness for many frames, and the pilot has just been sure of its place.
func TestACameraThatIsCarriedIntoAnotherWorldKnowsNothingThere(t *testing.T) {
	testkit.Long(t)
	home, routes, _ := world.Generate(0, 1)
	elsewhere, _, _ := world.Generate(3, 1)
	view := func(w *world.World, p world.Pose) image.Image { return sure(w.Render(p, world.Camera{Altitude: 0.2})) }
	var views []image.Image
	for _, p := range routes[0].Poses(0)[:21] {
		views = append(views, view(home, p))
	}
	pilot := sure(pilotOf(encoderOf("scout"), 360, views))
	for i, p := range sure(routes[0].PosesEvery(0.05, 0))[:45] {
		in := elsewhere
		if i < 4 {
			in = home
		}
		if s := sure(pilot.SteerAt(view(in, p), odometryAt(p))); s.Known != (in == home) {
			t.Errorf("frame %d: %+v", i, s)
		}
	}
}

func TestARouteThatWasTaughtByDayIsKnownAtNight(t *testing.T) {
	testkit.Long(t)
	folder := testkit.Shared(t, "data/gardens-point")
	pilot := sure(pilotOf(encoderOf(models.DefaultForPlaces), 60, readFrames(filepath.Join(folder, "day_left"), 0, 40)))
	answers := steerAll(pilot, readFrames(filepath.Join(folder, "night_right"), 0, 60), 1)
	for i, s := range answers {
		if s.Known && max(s.Index-i, i-s.Index) > 5 {
			t.Errorf("frame %d: %+v", i, s)
		}
	}
	if known := countKnown(answers[:40]); known < 24 {
		t.Errorf("%d of 40 frames are known", known)
	}
}

// The third route of the default world runs through a metre of grass, whose views show no bends.
func TestAnAntCrossesAThicket(t *testing.T) {
	testkit.Long(t)
	o := navigate.Options{Only: []string{"Route3"}, Protocols: []string{"free"}, NoBaselines: true}
	for _, row := range sure(navigate.Run(t.Context(), encoderOf(models.DefaultForPlaces), o)).Rows {
		if row.Arrivals != len(row.Walks) {
			t.Errorf("%s: %d of %d walks arrive", row.Protocol, row.Arrivals, len(row.Walks))
		}
	}
}

func TestTheSecondLookNeedsTheKenyonCellsAndReadsTheWholeTrunk(t *testing.T) {
	testkit.Long(t)
	day := readFrames("examples/route/day", 0, 10)
	intact := encoderOf(models.DefaultForPlaces)
	pass := sure(intact.NewPass(nil, kenyon.PassOptions{FOV: 60}))
	for _, view := range day {
		sure(0, pass.Add(view))
	}
	route := sure(new(kenyon.Route).With(pass))
	if known := countKnown(steerAll(sure(encoderOf(models.DefaultForPlaces, "kc").NewPilot(route)), day, 3)); known > 0 {
		t.Errorf("%d frames are known without Kenyon cells", known)
	}
	if _, err := encoderOf(models.DefaultForPlaces, "deep_lobula").NewPilot(route); err != nil {
		t.Errorf("a lesion of a stage that only the local code reads gives %v", err)
	}
}

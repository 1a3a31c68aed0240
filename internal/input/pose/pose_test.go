package pose

import (
	"encoding/json"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kenyon/kenyon/internal/dev/testkit"
	"github.com/kenyon/kenyon/internal/input/dataset"
)

var frames = []dataset.Item{{Name: "walk/001.png", Time: 1700000000.25, Timed: true}, {Name: "walk/002.png", Time: 1700000001, Timed: true}}

func cover(t *testing.T, text string, frames []dataset.Item) ([]Fix, error) {
	track, err := Read(testkit.Write(t, filepath.Join(t.TempDir(), "poses"), []byte(text)))
	if err != nil {
		return nil, err
	}
	return track.Cover(frames)
}

func TestEachFormatGivesTheFirstFramesPose(t *testing.T) {
	const plain, turned = `{"x":1.5,"y":-2}`, `{"x":1.5,"y":-2,"z":3,"yaw":1.5707963267948966}`
	for text, want := range map[string]string{
		"name,x,y\n002.png,0,0\n001.png,1.5,-2\nother.png,9,9":                          plain,
		"My walk\r\n\r\nY [m];X [m];x_error;Image\r\n-2;1,5;9;rgb/001\r\n0;0;9;rgb/002": plain,
		"frame,x_mm,y_mm\n1,1500,-2000\n2,0,0":                                          plain,
		"x,y\n1.5,-2\n0,0":                                                              plain,
		"time,x,y\n1700000001,3,-8\n1700000000,1,0":                                     plain, // a quarter of the way
		"timestamp,x,y\n1700000000250,1.5,-2\n1700000001000,0,0":                        plain,
		"time,x,y\n2023-11-14 22:13:20.25,1.5,-2\n2023-11-14T23:13:21+01:00,0,0":        plain,
		"file,x,y,z,yaw\n001.png,1.5,-2,0,90\n002.png,0,0,0,0":                          `{"x":1.5,"y":-2,"z":0,"yaw":90}`,
		"name,lat,lon\n001.png,51.5,-0.1\n002.png,0,0":                                  `{"latitude":51.5,"longitude":-0.1}`,

		"# timestamp tx ty tz qx qy qz qw\n1700000000.25 1.5 -2 3 0 0 .7 .7\n1700000001 0 0 0 0 0 0 1": turned,
		"1700000000.25 1.5 -2 3 0 0 .7 .7\n1700000001 0 0 0 0 0 0 1":                                   turned,
		"0 0 -1 1.5 0 1 0 -2 1 0 0 3\n1 0 0 0 0 1 0 0 0 0 1 0":                                         turned,
		"#timestamp [ns],p_RS_R_x [m],p_RS_R_y [m],p_RS_R_z [m],q_RS_w [],q_RS_x [],q_RS_y [],q_RS_z [],v_RS_R_x [m s^-1]\n" +
			"1700000000250000000,1.5,-2,3,.7,0,0,.7,9\n1700000001000000000,1.5,-2,3,1,0,0,0,9": turned,
	} {
		fixes, err := cover(t, text, frames)
		if err != nil {
			t.Errorf("%q: %v", text, err)
		} else if got, _ := json.Marshal(fixes[0].Pose); string(got) != want || math.Abs(fixes[0].Time-frames[0].Time) > 1e-6 {
			t.Errorf("%q: got %s at %v, want %s", text, got, fixes[0].Time, want)
		}
	}
}

func TestAFileThatDoesNotCoverTheFramesIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"name,x,y\n001.png,0,0":                                                     "no pose for walk/002.png",
		"name,x,y\n001.png,0,0\n002.png,,":                                          "empty cells",
		"name,x,y\n001.png,0,0\n002.png,0,0\n002.png,1,1":                           "listed 2 times",
		"x,y\n0,0\n0,0\n0,0":                                                        "3 poses for 2 frames",
		"t,x,y\n1700001000,0,0\n1700001001,0,0":                                     "the poses run from",
		"t,x,y\n1700000000,0,0\n1700000000.1,0,0\n1700000000.2,0,0\n1700000009,0,0": "gap",
		"name,x,y\n001.png,0,0\n002.png,0,north":                                    `line 3: column 3 has "north"`,
		"name,lat,lon\n001.png,153,-27":                                             "swapped",
		"001.png,0,0\n002.png,0,0":                                                  "needs a header",
		"0 0 0 0 0 0 0 1\n1 0 0":                                                    "line 2 has 3 numbers",
	} {
		if _, err := cover(t, text, frames); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
	if _, err := cover(t, "name,x,y\n1.png,0,0", []dataset.Item{{Name: "a/1.png"}, {Name: "b/1.png"}}); err == nil {
		t.Error("one line served two frames")
	}
}

func TestAVideoTakesPosesOfAnotherClockInOrder(t *testing.T) {
	video := []dataset.Item{{Name: "v.mp4/frame-0", Timed: true}, {Name: "v.mp4/frame-1", Time: 0.04, Timed: true}}
	if fixes, err := cover(t, "t,x,y\n1700000000,1,0\n1700000000.04,2,0", video); err != nil || fixes[1].Pose.X != 2 {
		t.Errorf("got %v, %v", fixes, err)
	}
	video[1].Time = 5
	if fixes, err := cover(t, "t,x,y\n0,1,0\n0.1,2,0", video); err == nil {
		t.Errorf("poses of the video's own clock that end too soon gave %v", fixes)
	}
}

func TestDistancesAreInMetres(t *testing.T) {
	a, b := InName("db/@0400000.00@5000000.00@33@U@@.png"), InName("@0400003.00@5000004.00@33@U@@.png")
	west, east := Pose{Latitude: 60, Longitude: 179.999, Has: Global}, Pose{Latitude: 60, Longitude: -179.999, Has: Global}
	const milliDegree = 111.195 // of a great circle
	if d := Distance(a, b); d != 5 || InName("me@1@2@.png").Known() {
		t.Errorf("names are %v apart", d)
	}
	if d, offset := Distance(west, east), east.Offset(west); math.Abs(d-milliDegree) > 0.01 || math.Abs(offset[0]-milliDegree) > 0.01 {
		t.Errorf("across the date line: %v and %v", d, offset)
	}
	if d := Distance(a, west); !math.IsNaN(d) {
		t.Errorf("metres are %v from degrees", d)
	}
}

func FuzzPoses(f *testing.F) {
	f.Add([]byte("name;time;x;y;yaw\n001.png;1,5;1;2;3\n002;2;3;4;5"))
	f.Add([]byte("t,lat,lon\n1700000000,1,2\n2023-11-14 22:13:22,3,4"))
	f.Add([]byte("# tum\n1700000000 1 2 3 0 0 0 1\n1700000001 1 2 3 0 0 0 1"))
	f.Add([]byte("1 0 0 0 0 1 0 0 0 0 1 0\n1 0 0 0 0 1 0 0 0 0 1 5"))
	f.Fuzz(func(t *testing.T, data []byte) {
		entries, err := parse(data)
		if err != nil {
			return
		}
		fixes, _ := newTrack("poses", entries).Cover(frames)
		for _, fix := range fixes {
			if _, err := json.Marshal(fix); err != nil || math.IsInf(Distance(fix.Pose, fixes[0].Pose), 0) || !fix.Pose.Known() {
				t.Errorf("accepted %+v: %v", fix, err)
			}
		}
	})
}

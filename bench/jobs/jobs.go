//go:build unix

package main

import "slices"

// A job is a row of the table. Its line is for sh, with {N} for the size of the input. A word
// such as @day:{N} stands for one of the inputs or programs below, which is made when it is first needed.
type job struct {
	name    string
	size    int    // of the larger input, or 0 if the job has only one size
	input   string // describes that input, with %d for the size
	line    string
	against reference
}

// A reference is a peer, or the least work that a job needs.
type reference struct{ name, line string }

// programs holds the line that builds each into {OUT}.
var programs = map[string]string{
	"kenyon":       `CGO_ENABLED=0 go -C "$CLONE" build -o {OUT} ./cmd/kenyon`,
	"make":         `go -C "$CLONE" build -o {OUT} ./bench/jobs/inputs`,
	"go":           `go -C "$CLONE" build -o {OUT} ./bench/jobs/library`,
	"libkenyon.so": `go -C "$CLONE" build -buildmode=c-shared -o {OUT} ./cmd/libkenyon`,
	"c":            `cc -O2 -I "$CLONE/cmd/libkenyon" -o {OUT} "$CLONE/bench/jobs/c/library.c" @libkenyon.so`,
	"packages":     `mkdir {OUT} && cp -R "$CLONE/python/src/kenyon" {OUT} && cp @libkenyon.so {OUT}/kenyon/libkenyon.$([ $(uname) = Darwin ] && echo dylib || echo so)`,
}

// python starts a line that runs a script with the clone's own package.
const python = `PYTHONPATH=@packages "$PYTHON" "$CLONE"/bench/jobs/python/`

// inputs holds the line that writes each to {OUT}.
var inputs = map[string]string{
	"photographs": `@make choose {N} {OUT} "$PHOTOGRAPHS"`,
	"codes.jsonl": `@kenyon encode -o {OUT} @photographs:{N}`,
	"labels.kmem": `@kenyon learn --memory {OUT} @photographs:{N}`,
	"large":       `@make enlarge {N} {OUT} "$PHOTOGRAPHS"`,
	"video.mp4": `ffmpeg -v error -f lavfi -i testsrc2=size=1920x1080:rate=30,noise=alls=8:allf=t -frames:v {N} ` +
		`-c:v libx264 -preset veryfast -b:v 16M -pix_fmt yuv420p {OUT}`,
	"choices.csv": `@kenyon condition --schedule "$CLONE/examples/schedules/reversal.csv" --bees {N} -o {OUT}`,

	"day":          `@make walk {N} {OUT} "$PHOTOGRAPHS" 320x240 day`,
	"dusk":         `@make walk {N} {OUT} "$PHOTOGRAPHS" 320x240 dusk`,
	"odometry.csv": `awk 'BEGIN { print "x,y,yaw"; for (i = 0; i < {N}; i++) print i / 10 ",0,0" }' > {OUT}`,
	"day.kmem":     `@kenyon learn --places --memory {OUT} --poses @odometry.csv:{N} @day:{N}`,
	"dusk.kmem":    `@kenyon learn --places --memory {OUT} --poses @odometry.csv:{N} @dusk:{N}`,
	"route.kmem":   `@kenyon learn --route --fov 60 --memory {OUT} @day:{N}`,

	"wide-day":        `@make walk {N} {OUT} "$PHOTOGRAPHS" 640x360 day`,
	"wide-dusk":       `@make walk {N} {OUT} "$PHOTOGRAPHS" 640x360 dusk`,
	"elsewhere":       `@make walk {N} {OUT} "$PHOTOGRAPHS" 320x240 elsewhere`,
	"large.kmem":      `@make map {N} {OUT} @wide-day:300 @elsewhere:300`,
	"wide-route.kmem": `@kenyon learn --route --fov 60 --memory {OUT} @wide-day:{N}`,
	"frames.rgb":      `@make pixels {N} {OUT} @wide-dusk:{N} 640x360`,
	"crops.rgb":       `@make pixels {N} {OUT} @photographs:100 75x75`,
}

var (
	encodePhotographs = reference{"`encode`", `@kenyon encode -o codes.npz @photographs:{N}`}
	encodeDay         = reference{"`encode`", `@kenyon encode -m ranger -o codes.npz @day:{N}`}
	encodeDusk        = reference{"`encode`", `@kenyon encode -m ranger -o codes.npz @dusk:{N}`}
	encodeBoth        = reference{"`encode`", `@kenyon encode -m ranger -o codes.npz @day:{N} @dusk:{N}`}
)

const encodeVideo = `@kenyon encode -o codes.npz @video.mp4:{N}`

var commands = []job{
	{"`encode`", 1000, "%d photographs", encodePhotographs.line, reference{"Go's JPEG decoder", `@go decode @photographs:{N}`}},
	{"`encode` of large JPEG files", 20, "%d of 4000×3000", `@kenyon encode -o codes.npz @large:{N}`, reference{"Pillow's reduced decoding", python + `peers.py pillow @large:{N}`}},
	{"`encode` of video", 300, "%d frames of 1080p", encodeVideo,
		reference{"ffmpeg, to RGB in a pipe", `ffmpeg -v error -i @video.mp4:{N} -f image2pipe -c:v ppm - | cat >/dev/null`}},
	{"`encode` of video", 300, "%d frames of 1080p", encodeVideo, reference{"ffmpeg, discarding the frames", `ffmpeg -v error -i @video.mp4:{N} -f null -`}},
	{"`encode --spikes`", 200, "%d frames", `@kenyon encode -m ranger-snn --spikes spikes.npz -o codes.npz @day:{N}`,
		reference{"`encode` without them", `@kenyon encode -m ranger-snn -o codes.npz @day:{N}`}},
	{"`inspect --report`", 0, "1 photograph", `@kenyon inspect --report page.html @photographs:1/*/*`, reference{"`encode`", `@kenyon encode -o codes.npz @photographs:1`}},
	{"`model export` to ONNX", 0, "`ranger`", `@kenyon model export -m ranger -o ranger.onnx`, reference{"`model info`", `@kenyon model info ranger`}},

	{"`learn` of labels", 1000, "%d photographs", `@kenyon learn --memory new.kmem @photographs:{N}`, encodePhotographs},
	{"`recall` of labels", 1000, "%d photographs", `@kenyon recall --memory @labels.kmem:{N} @photographs:{N}`, encodePhotographs},
	{"`classify`", 1000, "%d photographs", `@kenyon classify @photographs:{N}`, encodePhotographs},
	{"One fit of the probe of `classify`", 1000, "%d codes", `@go probe @codes.jsonl:{N}`, reference{"scikit-learn", python + `peers.py probe @codes.jsonl:{N}`}},
	{"`compare`", 1000, "%d photographs", `@kenyon compare @photographs:{N}`, encodePhotographs},
	{"`condition` with its defaults", 0, "20 bees", `@kenyon condition`, reference{"The last release", `"$RELEASE" condition`}},
	{"`condition --bees`", 200, "%d bees", `@kenyon condition --bees {N}`, reference{}},
	{"`fit`", 100, "%d bees' choices", `@kenyon fit --choices @choices.csv:{N}`, reference{"`condition`, simulating them", `@kenyon condition --schedule "$CLONE/examples/schedules/reversal.csv" --bees {N}`}},

	{"`places`", 1000, "%d frames a side", `@kenyon places --reference @day:{N} --query @dusk:{N}`, encodeBoth},
	{"`places`", 0, "2,000 frames a side", `@kenyon places --reference @day:2000 --query @dusk:2000`, reference{}},
	{"`learn --places`", 1000, "%d frames", `@kenyon learn --places --memory new.kmem @day:{N}`, encodeDay},
	{"`recall` of places", 1000, "%d frames and places", `@kenyon recall --memory @day.kmem:{N} @dusk:{N}`, encodeDusk},
	{"`recall` of 300 frames, one thread", 10_000, "%d places", `GOMAXPROCS=1 @kenyon recall --memory @large.kmem:{N} @wide-dusk:300`,
		reference{"`encode`", `GOMAXPROCS=1 @kenyon encode -m ranger -o codes.npz @wide-dusk:300`}},
	{"`map`", 1000, "%d frames, twice round", `@kenyon map --memory new.kmem @day:{N} @dusk:{N}`, encodeBoth},
	{"`memory merge`", 1000, "2 maps of %d places", `@kenyon memory merge -o new.kmem @day.kmem:{N} @dusk.kmem:{N}`,
		reference{"Copying the files", `cat @day.kmem:{N} @dusk.kmem:{N} > new.kmem && sync new.kmem`}},
	{"`memory merge --loops`", 1000, "2 maps of %d places", `@kenyon memory merge --loops -o new.kmem @day.kmem:{N} @dusk.kmem:{N}`,
		reference{"`recall` of the second's frames", `@kenyon recall --sequence 10 --memory @day.kmem:{N} @dusk:{N}`}},
	{"`memory export --g2o`", 1000, "%d places", `@kenyon memory export --g2o graph.g2o @day.kmem:{N}`, reference{"`memory info`", `@kenyon memory info @day.kmem:{N}`}},
	{"`learn --route`", 1000, "%d frames", `@kenyon learn --route --fov 60 --memory new.kmem @day:{N}`, encodeDay},
	{"`steer`", 1000, "%d frames", `@kenyon steer --memory @route.kmem:{N} @dusk:{N}`, encodeDusk},
	{"`navigate`, the model's free walks", 10, "%d walks of each route", `@kenyon navigate --protocols free --no-baselines --seeds {N}`, reference{}},

	{"`to_nir()` in Python", 0, "`scout-snn`", python + `peers.py nir scout-snn to_nir`, reference{"Opening the model", python + `peers.py nir scout-snn`}},
}

// inEachLanguage sets a job in Go against a reference, and the same job in C and in Python against Go.
// prefix goes before the program, and arguments after it.
func inEachLanguage(name string, size int, input, prefix, arguments string, against reference) []job {
	inGo := reference{"Go", prefix + "@go " + arguments}
	return []job{
		{name + ", in Go", size, input, inGo.line, against},
		{name + ", in C", size, input, prefix + "@c " + arguments, inGo},
		{name + ", in Python", size, input, prefix + python + "library.py " + arguments, inGo},
	}
}

const oneThread = "GOMAXPROCS=1 "

// codeOnly is the least that any job needs of a camera's frames.
func codeOnly(frames string) reference {
	return reference{"Encoding with `CodeOnly`", oneThread + "@go code-only @frames.rgb:" + frames + " 640 360"}
}

var jobs = slices.Concat(commands,
	inEachLanguage("Encoding a batch", 3000, "%d arrays of 75×75", "", "batch @crops.rgb:{N} 75 75", reference{}),
	inEachLanguage("Encoding frame by frame", 300, "%d frames", oneThread, "encode @frames.rgb:{N} 640 360", codeOnly("{N}")),
	inEachLanguage("Recalling 300 frames", 10_000, "%d places", oneThread, "recall @frames.rgb:300 640 360 @large.kmem:{N}", codeOnly("300")),
	inEachLanguage("Mapping", 300, "%d frames", oneThread, "map @frames.rgb:{N} 640 360", codeOnly("{N}")),
	inEachLanguage("Steering", 300, "%d frames", oneThread, "steer @frames.rgb:{N} 640 360 @wide-route.kmem:{N}", codeOnly("{N}")),
)

package video

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"github.com/kenyon/kenyon/internal/sys/lazy"
)

// Open lists a video's frames. Its errors leave naming the file to the caller.
func Open(ctx context.Context, path string, o Options) (*Video, error) {
	ffmpeg, err := exec.LookPath("ffmpeg")
	if err != nil {
		return nil, ErrNoFFmpeg
	}
	v := &Video{Options: o, ffmpeg: ffmpeg, path: path}
	packets, said, err := v.list(ctx, nil, "-c", "copy", "-copyinkf")
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if v.Streams = said.streams; len(v.Streams) > 0 && o.Stream > len(v.Streams) {
		return nil, fmt.Errorf("there is no video stream %d, since it has %d", o.Stream, len(v.Streams))
	}
	if len(v.Streams) == 0 {
		return nil, said.explain(err)
	}
	v.format = formatOf(v.Streams[max(o.Stream, 1)-1], packets)
	if v.Times, v.listedByPackets = packets.frames(); v.listedByPackets && err == nil && said.complaint == "" && !said.disorder && v.format.framePerPacket {
		return v, nil
	}
	// Only decoding tells which of its packets make frames.
	v.listedByPackets = false
	packets, said, err = v.list(ctx, []string{"-skip_loop_filter", "all"},
		v.format.everyFrame, "passthrough", "-enc_time_base", microsecond, "-c:v", "wrapped_avframe")
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if v.Times, v.Damage = packets.times, said.complaint; err != nil || len(v.Times) == 0 {
		return nil, said.explain(err)
	}
	return v, nil
}

const microsecond = "1:1000000" // as a time base

// listing is what ffmpeg's framecrc format says of a stream.
type listing struct {
	header map[string]string // such as "tb 0": "1/15360"
	times  []float64         // at which to show each packet, in seconds
	flags  []uint64
}

// The flags of a packet.
const keyPacket, corruptPacket, hiddenPacket = 1, 2, 4

func (v *Video) list(ctx context.Context, input []string, output ...string) (listing, *log, error) {
	cmd, said := v.command(ctx, "info", input, append(output, "-f", "framecrc")...)
	text, err := cmd.Output()
	l := listing{header: map[string]string{}}
	over, under := l.ratio("tb 0")
	for line := range strings.Lines(string(text)) {
		if key, value, ok := strings.Cut(line, ":"); ok && line[0] == '#' {
			l.header[key[1:]] = strings.TrimSpace(value)
			over, under = l.ratio("tb 0")
		} else if columns := strings.Split(line, ","); len(columns) > 5 {
			ticks, _ := strconv.ParseFloat(strings.TrimSpace(columns[2]), 64)
			flags := uint64(keyPacket)
			if _, stated, ok := strings.Cut(line, "F="); ok {
				_, _ = fmt.Sscan(strings.Replace(stated, ",", " ", 1), &flags)
			}
			l.times, l.flags = append(l.times, ticks*over/under), append(l.flags, flags)
		}
	}
	return l, said, err
}

// ratio reads a header such as 1/25. One that is missing or 0 gives 1/1.
func (l listing) ratio(key string) (over, under float64) {
	if _, err := fmt.Sscanf(l.header[key], "%g/%g", &over, &under); err != nil || !(over > 0 && under > 0) {
		return 1, 1
	}
	return over, under
}

// frames returns the times of the packets that are shown, in order. sure is false if
// some may make no frame: those before the first key frame, or with no time of their own.
func (l listing) frames() (times []float64, sure bool) {
	const never = -1e9 // below any time, and above ffmpeg's mark for none
	sure = len(l.times) > 0 && l.flags[0]&keyPacket != 0 && l.times[0] > never
	for i, t := range l.times {
		if l.flags[i]&hiddenPacket == 0 {
			times = append(times, microseconds(t))
		}
		sure = sure && t >= l.times[0] && l.flags[i]&corruptPacket == 0
	}
	slices.Sort(times)
	for i := 1; i < len(times); i++ {
		sure = sure && times[i]-times[i-1] > 2*timeSlack
	}
	return times, sure && len(times) > 0
}

func microseconds(seconds float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(seconds, 'f', 6, 64), 64)
	return rounded
}

// format is what decides how a stream is decoded.
type format struct {
	width          int     // before any rotation
	pixelAspect    float64 // likewise
	bits           int     // of a sample
	grey           bool
	hdr            *toneMap // nil for the usual range
	framePerPacket bool
	everyFrame     string // the name of the option that keeps frames from being repeated or dropped
}

var (
	// pixelFormat finds, in "h264 (High), yuv420p10le(tv, …), 1920x1080", the name before the size.
	pixelFormat = lazy.Regexp(`, (\w+?)(\d*)([lb]e)?(\([^)]*\))?, \d+x\d+`)
	// wholeFrames are the codecs whose every packet is one frame, unless they are interlaced.
	wholeFrames = strings.Fields("av1 dnxhd ffv1 ffvhuff h264 hevc huffyuv mjpeg png prores rawvideo utvideo vp9")
)

func formatOf(stream string, l listing) format {
	over, under := l.ratio("sar 0")
	f := format{pixelAspect: over / under, bits: 8, hdr: toneMapOf(stream), everyFrame: "-fps_mode"}
	_, _ = fmt.Sscanf(l.header["dimensions 0"], "%dx", &f.width)
	f.framePerPacket = slices.Contains(wholeFrames, l.header["codec_id 0"]) && !strings.Contains(stream, " first")
	if parts := pixelFormat().FindStringSubmatch(stream); parts != nil {
		f.grey = strings.HasPrefix(parts[1], "gray")
		if n, _ := strconv.Atoi(parts[2]); parts[3] != "" && n > 8 && n <= 64 {
			f.bits = min(n, 16) // rgb48 and rgba64 count a whole pixel's
		}
	}
	// Before 5.1, as on Ubuntu 22.04 and Jetson boards, the option has another name.
	var major, minor int
	if _, err := fmt.Sscanf(l.header["software"], "Lavf%d.%d", &major, &minor); err == nil && cmp.Or(major-59, minor-27) < 0 {
		f.everyFrame = "-vsync"
	}
	return f
}

package video

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/kenyon/kenyon/internal/format/pnm"
	"github.com/kenyon/kenyon/internal/format/raster"
	"github.com/kenyon/kenyon/internal/input/eye"
	"github.com/kenyon/kenyon/internal/input/imagefile"
)

// Player decodes frames, fastest in rising order. It is not safe for concurrent use.
type Player struct {
	video *Video
	ctx   context.Context

	frames *pnm.Reader
	said   *log
	wait   func() error // for ffmpeg to end by itself
	stop   func() error // ends ffmpeg, and says what it complained of

	last   imagefile.Picture // the latest that ffmpeg gave
	number int               // and which frame that is
	asked  int               // the frame that was last returned
}

// Play returns a player, which the caller closes. Its ffmpeg ends with ctx.
func (v *Video) Play(ctx context.Context) *Player { return &Player{video: v, ctx: ctx} }

// Frame returns frame i. If that has a packet which is too damaged to decode, the
// next frame stands in for it, or at the end the one before, with a doubt that says so.
func (p *Player) Frame(i int) (imagefile.Picture, error) {
	if p.stop == nil || i < p.asked {
		if err := p.start(i); err != nil {
			return imagefile.Picture{}, err
		}
	}
	for p.asked = i; p.number < i; {
		err := p.read()
		if errors.Is(err, io.EOF) && p.video.listedByPackets && p.last.Image != nil && p.ctx.Err() == nil && p.wait() == nil {
			break
		}
		if err != nil {
			complaint := p.stop()
			if p.stop = nil; errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
				err = complaint
			}
			return imagefile.Picture{}, err
		}
	}
	picture := p.last
	if complaint := p.said.complained(); p.number != i {
		picture.Doubts = append(slices.Clip(picture.Doubts), imagefile.Doubt{Kind: "that have lost frames", Text: fmt.Sprintf("frame %d cannot be decoded, so its neighbour stands in for it, as for any others that are lost", i)})
	} else if complaint != "" && p.video.listedByPackets { // Otherwise Open has found it.
		picture.Doubts = append(slices.Clip(picture.Doubts), imagefile.Doubt{Kind: Damaged, Text: "it is damaged; ffmpeg says: " + complaint})
	}
	return picture, nil
}

// timeSlack is how far apart two figures for one frame's time may be, in seconds.
const timeSlack = 5e-6

// read takes ffmpeg's next frame.
func (p *Player) read() error {
	h, err := p.frames.Header()
	if err == nil {
		err = eye.CheckSize(h.Width, h.Height)
	}
	if err != nil {
		return err
	}
	if p.last, err = p.video.picture(p.frames, h); err != nil {
		return err
	}
	if p.number++; p.video.listedByPackets {
		select {
		case seconds := <-p.said.times: // which ffmpeg printed before it wrote the frame
			p.number, _ = slices.BinarySearch(p.video.Times, seconds-timeSlack)
		case <-time.After(time.Minute):
			return errors.New("ffmpeg did not say when a frame is shown")
		}
	}
	return nil
}

// picture reads the pixels that follow a header.
func (v *Video) picture(frames *pnm.Reader, h pnm.Header) (p imagefile.Picture, err error) {
	f := v.format
	packed := &eye.Packed{Width: h.Width, Height: h.Height, Stride: 3 * h.Width, Order: [3]int{0, 1, 2}, PixelAspect: f.pixelAspect}
	if h.Width != f.width { // ffmpeg has turned it upright.
		packed.PixelAspect = 1 / f.pixelAspect
	}
	if v.levelled() { // The user's level is in the file's bits, and ffmpeg has stretched those to 16.
		h.White = int(math.Ceil(min(v.WhiteLevel*math.MaxUint16/float64(int(1)<<f.bits-1), 1<<20)))
	}
	if packed.Pix, err = frames.RGB(h, f.hdr != nil); err != nil {
		return p, err
	}
	const dark = 64
	switch {
	case v.levelled():
	case f.hdr != nil:
		packed.Pix = f.hdr.apply(packed.Pix)
	case f.bits == 16 && !slices.ContainsFunc(packed.Pix, func(level byte) bool { return level >= dark }):
		if text := raster.Dark(257*float64(slices.Max(packed.Pix)), math.MaxUint16); text != "" {
			p.Doubts = []imagefile.Doubt{{Kind: "that are nearly black videos", Text: text}}
		}
	}
	p.Image = packed
	return p, nil
}

// levelled reports whether the user's white level applies.
func (v *Video) levelled() bool { return v.WhiteLevel > 0 && v.format.bits > 8 && v.format.hdr == nil }

// start decodes its way to a frame, since seeking can miss by a few.
func (p *Player) start(first int) error {
	p.Close()
	v := p.video
	filter := fmt.Sprintf("trim=start_frame=%d", first)
	if v.listedByPackets { // Each frame's time is printed, at the level of errors, to show whether any is lost.
		filter = fmt.Sprintf("select='if(gte(t,%f),1+0*print(t,16))'", v.Times[first]-timeSlack)
	}
	pixels, codec := "rgb24", "ppm"
	if v.levelled() && v.format.grey {
		pixels, codec = "gray16be", "pgm"
	} else if v.levelled() || v.format.hdr != nil {
		pixels, filter = "rgb48be", filter+",scale=flags=lanczos+accurate_rnd+full_chroma_int"
	}
	ctx, cancel := context.WithCancel(p.ctx)
	cmd, said := v.command(ctx, "error", nil, v.format.everyFrame, "passthrough", "-enc_time_base", microsecond,
		"-vf", filter, "-pix_fmt", pixels, "-c:v", codec, "-avioflags", "direct", "-f", "image2pipe")
	said.times = make(chan float64, timesAhead)
	out, in, err := framePipe()
	if err == nil {
		defer in.Close()
		cmd.Stdout = in
		if err = cmd.Start(); err != nil {
			_ = out.Close()
		}
	}
	if err != nil {
		cancel()
		return fmt.Errorf("ffmpeg failed: %w", err)
	}
	p.frames, p.said, p.last, p.number = pnm.NewReader(out), said, imagefile.Picture{}, first-1
	p.wait = sync.OnceValue(cmd.Wait)
	p.stop = func() error {
		cancel()
		defer out.Close()
		return said.explain(p.wait())
	}
	return nil
}

// timesAhead is more frames than fit in the pipe or the socket, even of a single pixel.
const timesAhead = 1 << 17

// Close ends ffmpeg.
func (p *Player) Close() {
	if p.stop != nil {
		_ = p.stop() // It is killed, so it always fails.
		p.stop = nil
	}
}

package video

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/kenyon/kenyon/internal/sys/lazy"
)

// log takes in what ffmpeg says. Until ffmpeg has ended, its fields need the mutex.
type log struct {
	mutex     sync.Mutex
	partial   []byte
	complaint string       // the first error
	streams   []string     // the input's video streams, as ffmpeg describes them
	disorder  bool         // the packets' times jump back, as in two files joined
	pastInput bool         // what follows describes the output
	times     chan float64 // of each frame, if a filter prints them
}

var (
	// logLine is the names and addresses of who speaks, the level, and the text.
	logLine    = lazy.Regexp(`^((?:\[[^]]* @ [^]]*\] )*)\[(\w+)\] +(.*)`)
	streamLine = lazy.Regexp(`^Stream #0:.*?: Video: (.*)`)
)

func (l *log) Write(p []byte) (int, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.partial = append(l.partial, p...)
	for {
		line, rest, whole := bytes.Cut(l.partial, []byte("\n"))
		if !whole {
			return len(p), nil
		}
		l.partial = rest
		if parts := logLine().FindStringSubmatch(strings.TrimSpace(string(line))); parts != nil {
			l.take(parts[2], parts[3])
		}
	}
}

func (l *log) take(level, text string) {
	const longest = 300
	seconds, err := strconv.ParseFloat(text, 64)
	switch stream := streamLine().FindStringSubmatch(text); {
	case err == nil && l.times != nil:
		select {
		case l.times <- seconds:
		default: // Nobody is reading frames any more.
		}
	case level != "info" && level != "warning":
		if l.complaint == "" {
			l.complaint = text[:min(len(text), longest)]
		}
	case level == "warning":
		l.disorder = l.disorder || strings.Contains(text, "monoton")
	case strings.HasPrefix(text, "Output #") || strings.HasPrefix(text, "Stream mapping"):
		l.pastInput = true
	case stream != nil && !l.pastInput && !strings.Contains(text, "(attached pic)"):
		l.streams = append(l.streams, stream[1])
	}
}

func (l *log) complained() string {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.complaint
}

func (l *log) explain(exit error) error {
	switch {
	case l.complained() != "":
		return fmt.Errorf("ffmpeg cannot read the video, which may be cut short or damaged: %s", l.complained())
	case exit != nil:
		return fmt.Errorf("ffmpeg failed: %w", exit)
	}
	return errors.New("ffmpeg found too few frames in the video")
}

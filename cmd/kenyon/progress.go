package main

import (
	"fmt"
	"io"
	"sync"
	"time"
)

// progress is a line on standard error with a bar, a rate and the time left. It
// shows on a terminal only, and is safe for concurrent use.
type progress struct {
	w     io.Writer
	width int // of the terminal; 0 hides the line
	unit  string

	mu           sync.Mutex
	note         string
	first        int // what was done at start, which a resumed job did not do now
	start, drawn time.Time
}

// newProgress returns the progress of a job counted in unit, such as "images".
// The caller should defer clear.
func newProgress(stderr io.Writer, unit string) *progress {
	return &progress{w: stderr, width: terminalWidth(stderr), unit: unit}
}

// update records that done of total units are finished. A total of 0 is unknown.
func (p *progress) update(done, total int) {
	if p.width == 0 {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	if p.start.IsZero() || done < p.first {
		p.first, p.start, p.drawn = done, now, now
	}
	if now.Sub(p.drawn) < 100*time.Millisecond {
		return
	}
	p.drawn = now
	rate := float64(done-p.first) / now.Sub(p.start).Seconds()
	line := []rune(p.line(done, total, rate))
	_, _ = fmt.Fprintf(p.w, "\r%-*s\r", p.width-1, string(line[:min(len(line), p.width-1)]))
}

func (p *progress) line(done, total int, rate float64) string {
	if total == 0 || rate == 0 {
		return fmt.Sprintf("%d %s  %.1f/s  %s", done, p.unit, rate, p.note)
	}
	bar := []rune("────────────────")
	for i := range int(float64(len(bar)) * min(float64(done)/float64(total), 1)) {
		bar[i] = '█'
	}
	left := time.Duration(float64(max(total-done, 0))/rate+0.5) * time.Second
	return fmt.Sprintf("%s %d/%d %s  %.1f/s  %s left  %s", string(bar), done, total, p.unit, rate, left, p.note)
}

// setNote sets the text that ends the line, such as a loss.
func (p *progress) setNote(note string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.note = printable(note)
}

// clear erases the line, until the next update.
func (p *progress) clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.drawn.After(p.start) {
		_, _ = fmt.Fprintf(p.w, "\r%*s\r", p.width-1, "")
	}
}

// warn prints a warning above the line.
func (p *progress) warn(format string, args ...any) {
	p.clear()
	warn(p.w, format, args...)
}

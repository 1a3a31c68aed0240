package train

import (
	"encoding/json"
	"io"
	"os"
)

// LogEntry is one step, and one line of the log.
type LogEntry struct {
	Step         int     `json:"step"`   // counted from 1
	Epoch        int     `json:"epoch"`  // likewise
	Images       int     `json:"images"` // seen so far
	Loss         float64 `json:"loss"`
	Rate         float64 `json:"lr"`
	GradientNorm float64 `json:"gradient_norm"` // before clipping
	Seconds      float64 `json:"seconds"`       // spent in steps so far
}

type stepLog struct {
	file *os.File
	size int64
}

// openLog keeps the first bytes of a log, up to its checkpoint, and drops the
// steps that are about to be taken again.
func openLog(path string, keep int64) (*stepLog, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return nil, err
	}
	size, err := file.Seek(0, io.SeekEnd)
	if err == nil {
		err = file.Truncate(min(size, keep))
	}
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	return &stepLog{file, min(size, keep)}, nil
}

func (l *stepLog) add(entry LogEntry) error {
	line, err := json.Marshal(entry)
	if err != nil {
		return err
	}
	n, err := l.file.WriteAt(append(line, '\n'), l.size)
	l.size += int64(n)
	return err
}

func (l *stepLog) close() error { return l.file.Close() }

//go:build unix

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/kenyon/kenyon/bench/internal/command"
)

// A shell runs the lines of jobs and recipes. Everything is done by other processes, since
// Linux would count this one's memory into their peaks.
type shell struct {
	folder        string // holds inputs, programs and outputs, each in a folder of that name
	processorTime bool
	sh            command.Command
	costs         map[string]cost // of the lines that have been measured
}

// cost is the time of a line's fastest run, and what else that run used.
type cost struct {
	seconds float64
	command.Usage
}

func (c cost) duration() string {
	if c.seconds < 0.9995 {
		return fmt.Sprintf("%.0f ms", 1000*c.seconds)
	}
	return fmt.Sprintf("%#.3g s", c.seconds)
}

// start makes the folders, and sets the variables that lines may use.
func (s *shell) start(photographs, python, release string) error {
	s.sh.Program, s.costs = "sh", map[string]cost{}
	if _, err := os.Stat("bench/jobs"); err != nil {
		return errors.New("run this from the root of a clone")
	}
	for name, path := range map[string]string{"CLONE": ".", "WORK": s.folder, "PHOTOGRAPHS": photographs, "PYTHON": python, "RELEASE": release} {
		if _, err := os.Stat(path); err == nil { // Otherwise it is a program on the PATH.
			if path, err = filepath.Abs(path); err != nil {
				return err
			}
		}
		s.sh.Env = append(s.sh.Env, name+"="+path)
	}
	_, _, err := s.sh.Run("-c", `rm -rf "$WORK/programs" && mkdir -p "$WORK/inputs" "$WORK/programs" "$WORK/outputs"`)
	return err
}

// mention is a word such as @day:1000, which stands for the path of what a recipe makes at that size.
var mention = regexp.MustCompile(`@([a-z][-.\w]*)(?::(\d+))?`)

// expand puts the size into a line, and makes whatever the line mentions that is not there yet.
func (s *shell) expand(line string, size int) (expanded string, err error) {
	return mention.ReplaceAllStringFunc(strings.ReplaceAll(line, "{N}", strconv.Itoa(size)), func(word string) string {
		parts := mention.FindStringSubmatch(word)
		recipe, path := inputs[parts[1]], filepath.Join("inputs", parts[2]+parts[1])
		if recipe == "" {
			recipe, path = programs[parts[1]], filepath.Join("programs", parts[1])
		}
		quoted := `"$WORK"/` + path
		if _, missing := os.Stat(filepath.Join(s.folder, path)); missing != nil && err == nil {
			size, _ := strconv.Atoi(parts[2])
			if recipe, err = s.expand(strings.ReplaceAll(recipe, "{OUT}", quoted), size); err == nil {
				if _, err = s.run(recipe); err != nil {
					_ = os.RemoveAll(filepath.Join(s.folder, path)) // or a later job would use what is half made
				}
			}
		}
		return quoted
	}), err
}

// measure runs a line once, or up to five times if that takes under a second in all.
func (s *shell) measure(line string, size int) (best cost, err error) {
	if line, err = s.expand(line, size); err != nil {
		return best, err
	}
	best, measured := s.costs[line]
	for runs, spent := 0, 0.0; !measured && runs < 5 && spent < 1; runs++ {
		c, err := s.run(line)
		if err != nil {
			return c, err
		}
		if spent += c.Wall.Seconds(); runs == 0 || c.seconds < best.seconds {
			best = c
		}
	}
	s.costs[line] = best
	return best, nil
}

// run runs a line in an empty folder. A program that times a part of its own work prints
// "timed", the seconds by the clock, and the processor's seconds.
func (s *shell) run(line string) (cost, error) {
	if _, _, err := s.sh.Run("-c", `rm -r "$WORK/outputs" && mkdir "$WORK/outputs"`); err != nil {
		return cost{}, err
	}
	out, usage, err := s.sh.Run("-c", `cd "$WORK/outputs" && `+line)
	clock, processor := usage.Wall.Seconds(), usage.Processor.Seconds()
	_, _ = fmt.Sscanf(string(out), "timed %g %g", &clock, &processor)
	if s.processorTime {
		return cost{processor, usage}, err
	}
	return cost{clock, usage}, err
}

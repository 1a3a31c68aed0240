package derive

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/kenyon/kenyon/internal/model/circuit"
	"github.com/kenyon/kenyon/internal/model/modelfile"
	"github.com/kenyon/kenyon/internal/sys/lazy"
)

// Rewired returns from with the mushroom body that q's first four fields ask
// for, under a name from which Open makes it again.
func Rewired(from *modelfile.Model, q Request) (*modelfile.Model, error) {
	switch {
	case q.Cells < 0 || q.Cells > circuit.MaxCells:
		return nil, fmt.Errorf("cells: %d is outside the limits of 1 to %d", q.Cells, circuit.MaxCells)
	case q.FanIn < 0 || q.FanIn > circuit.MaxFanIn:
		return nil, fmt.Errorf("fan_in: %d is outside the limits of 1 to %d", q.FanIn, circuit.MaxFanIn)
	case !(q.Sparsity >= 0 && q.Sparsity <= 1):
		return nil, fmt.Errorf("sparsity: %v is not a share above 0 and up to 1", q.Sparsity)
	}
	m, err := Model(context.Background(), from, q)
	if err != nil {
		return nil, err
	}
	base := from.Name
	if _, missing := os.Stat(base); missing == nil && filepath.Ext(base) != "" { // a file, to be found from any folder
		base, err = filepath.Abs(base)
	}
	spec := m.Network.Spec()
	m.Name = fmt.Sprintf("%s@cells=%d,fan_in=%d,sparsity=%v,seed=%d", base, spec.Cells, spec.FanIn, spec.Sparsity, *q.Seed)
	return m, err
}

var rewiredName = lazy.Regexp(`^(.*)@((?:cells|fan_in|sparsity|seed)=[^@/\\]*)$`)

// Open is modelfile.Open that also takes names such as "forager-1@cells=2000,seed=1",
// unless a file has that name.
func Open(name string) (*modelfile.Model, error) {
	parts := rewiredName().FindStringSubmatch(name)
	if _, missing := os.Stat(name); parts == nil || missing == nil {
		return modelfile.Open(name)
	}
	q := Request{Seed: new(uint64)}
	for setting := range strings.SplitSeq(parts[2], ",") {
		if !q.set(strings.Cut(setting, "=")) {
			return nil, fmt.Errorf("model %s: %q is not cells=N, fan_in=N or sparsity=SHARE above 0, or seed=N", name, setting)
		}
	}
	from, err := Open(parts[1])
	if err != nil {
		return nil, err
	}
	return Rewired(from, q)
}

func (q *Request) set(key, value string, ok bool) bool {
	var err error
	switch key {
	case "cells":
		q.Cells, err = strconv.Atoi(value)
		ok = q.Cells != 0
	case "fan_in":
		q.FanIn, err = strconv.Atoi(value)
		ok = q.FanIn != 0
	case "sparsity":
		q.Sparsity, err = strconv.ParseFloat(value, 64)
		ok = q.Sparsity != 0
	case "seed":
		*q.Seed, err = strconv.ParseUint(value, 10, 64)
	default:
		return false
	}
	return ok && err == nil
}

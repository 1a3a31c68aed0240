package modelfile

import (
	"cmp"
	"context"
	"fmt"
	"runtime"

	"github.com/kenyon/kenyon/internal/format/safetensors"
	"github.com/kenyon/kenyon/internal/model/circuit"
	"github.com/kenyon/kenyon/internal/model/local"
	"github.com/kenyon/kenyon/internal/model/localcoder"
	"github.com/kenyon/kenyon/models"
)

// KeyDerivedFrom is the entry of Training that holds the fingerprint of the model from which
// this one was derived. The two have the same trunk.
const KeyDerivedFrom = "derived-from"

// HasLocalCode reports whether the model's trunk keeps position. Its runners are then circuit.MapRunners.
func (m *Model) HasLocalCode() bool {
	_, ok := m.Network.(circuit.Retinotopic)
	return ok
}

// StoredProjection returns the projection of the local code if that needs no fitting: the one
// in the model's file, or that of the built-in model whose trunk it has. Otherwise it returns nil.
func (m *Model) StoredProjection() (*localcoder.Projection, error) {
	if m.Projection != nil || !m.HasLocalCode() {
		return m.Projection, nil
	}
	for numbered, fingerprint := range models.Fingerprints {
		data := models.LocalProjection(numbered)
		if data != nil && (fingerprint == m.Training[KeyDerivedFrom] || fingerprint == m.Fingerprint()) {
			tensors, _, err := safetensors.Parse(data)
			if err != nil {
				return nil, err
			}
			return localcoder.Load(tensors)
		}
	}
	return nil, nil
}

// LocalProjection returns the stored projection, or nil if the model has no local code. If
// none is stored, the first call fits one.
func (m *Model) LocalProjection() (*localcoder.Projection, error) {
	m.local.once.Do(func() {
		if m.local.projection, m.local.err = m.StoredProjection(); m.local.projection == nil && m.local.err == nil {
			m.local.projection, m.local.err = m.FitProjection(context.Background(), localcoder.UsualScenes, 0)
		}
	})
	return m.local.projection, m.local.err
}

// FitProjection fits a projection to so many drawn scenes, or returns nil if the model has no
// local code. With 0 threads it uses every core.
func (m *Model) FitProjection(ctx context.Context, scenes, threads int) (*localcoder.Projection, error) {
	if !m.HasLocalCode() {
		return nil, nil
	}
	p, err := localcoder.Fit(ctx, m.trunk(), scenes, cmp.Or(threads, runtime.GOMAXPROCS(0)))
	if err != nil {
		return nil, fmt.Errorf("model %s: its local code cannot be fitted: %w", m.Name, err)
	}
	return p, nil
}

func (m *Model) trunk() localcoder.Trunk {
	return localcoder.Trunk{Network: m.Network, Input: m.Input, Steps: cmp.Or(m.Arch.Steps, circuit.UsualSteps)}
}

// NewLocalCoder returns a function that makes the local code of an image's planes, with a runner of
// its own. The model must have a local code.
func (m *Model) NewLocalCoder(setup circuit.Setup) (func(planes []float32) *local.Code, error) {
	projection, err := m.LocalProjection()
	if err != nil {
		return nil, err
	}
	setup.KeepMaps = true
	runner, err := m.Network.NewRunner(setup)
	if err != nil {
		return nil, err
	}
	trunk := m.trunk()
	coder, err := projection.NewCoder(runner.(circuit.MapRunner), setup)
	return func(planes []float32) *local.Code {
		trunk.Show(runner, planes)
		return coder.Encode(planes)
	}, err
}

// Package modelfile opens and saves models: the built-in ones, native
// safetensors files, and bare weights that are recognised by their keys.
package modelfile

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"strconv"
	"sync"

	"github.com/kenyon/kenyon/internal/format/safetensors"
	"github.com/kenyon/kenyon/internal/model/catalog"
	"github.com/kenyon/kenyon/internal/model/circuit"
	"github.com/kenyon/kenyon/internal/model/localcoder"
	"github.com/kenyon/kenyon/internal/nn/tensor"
	"github.com/kenyon/kenyon/internal/sys/atomicfile"
)

// Version is the newest format of model file, and the one that is written.
// Version 2 adds the design and a checksum.
const Version = 2

// The keys of a native file's metadata.
const (
	keyVersion     = "kenyon.model"
	keyArch        = "architecture"
	keyCells       = "cells"
	keyFanIn       = "fan_in"
	keySparsity    = "sparsity"
	keyDesign      = "design"
	keyScale       = "input.scale"
	keyChannels    = "input.channels"
	keyWidth       = "input.width"
	keyHeight      = "input.height"
	trainingPrefix = "training."
)

// Input is what a model sees unless it is told otherwise.
type Input = circuit.InputFormat

// Model is a network and what its file says about it. Once it is in use it must
// not change, and it is safe for concurrent use.
type Model struct {
	Name    string // a built-in model's numbered name, or a path
	Arch    circuit.Architecture
	Network circuit.Network
	Input   Input
	// Training is a free-form record of how the weights were made: recipe, seed,
	// amount of data. The fingerprint does not cover it.
	Training map[string]string
	// Projection is that of the local code as the file stores it, or nil. The fingerprint
	// does not cover it either, since it changes no Kenyon code.
	Projection *localcoder.Projection
	// Approximated says that the model came from Approximate, so that its codes may differ
	// in their last digits from those of others with its fingerprint.
	Approximated bool

	once        sync.Once
	fingerprint string
	local       struct { // what LocalProjection returns
		once       sync.Once
		projection *localcoder.Projection
		err        error
	}
}

// New returns the model of a network, with its architecture's default input.
func New(name string, network circuit.Network) *Model {
	arch, err := catalog.Find(network.Spec().Arch)
	if err != nil {
		panic(err)
	}
	m := &Model{Name: name, Arch: arch, Network: network, Input: arch.DefaultInput}
	if m.Receptors() != arch.Receptors() {
		m.Input.Channels = "RGB"[3-m.Receptors():]
	}
	return m
}

// Receptors returns how many planes the network takes.
func (m *Model) Receptors() int {
	if counter, ok := m.Network.(circuit.ReceptorCounter); ok {
		return counter.Receptors()
	}
	return m.Arch.Receptors()
}

// CheckChannels refuses channels that are not one for each photoreceptor.
func (m *Model) CheckChannels(channels string) error {
	if len(channels) != m.Receptors() {
		return fmt.Errorf("the channels %s are not one for each of this %s's %d photoreceptors", channels, m.Arch.Default.Arch, m.Receptors())
	}
	return nil
}

// Untrained returns a control for m: the same design with random weights.
func (m *Model) Untrained(seed uint64) (*Model, error) {
	network, err := m.Arch.Random(m.Network.Spec(), seed)
	if err != nil {
		return nil, err
	}
	return &Model{Name: "untrained " + m.Arch.Default.Arch, Arch: m.Arch, Network: network, Input: m.Input}, nil
}

// Approximate returns m on a faster algorithm that rounds differently, or m itself if its network has none.
func (m *Model) Approximate() *Model {
	network, ok := m.Network.(circuit.Approximator)
	if !ok {
		return m
	}
	return &Model{Name: m.Name, Arch: m.Arch, Network: network.Approximate(), Input: m.Input, Training: m.Training, Projection: m.Projection, Approximated: true}
}

// Fingerprint identifies the weights, the design and the input
// conventions, whatever file they came from, in 32 hexadecimal digits.
func (m *Model) Fingerprint() string {
	m.once.Do(func() {
		if m.fingerprint != "" { // a built-in model's is stored
			return
		}
		hash, conventions := sha256.New(), m.conventions()
		if conventions[keyDesign] == m.Arch.Version1Design { // as when files did not state it
			delete(conventions, keyDesign)
		}
		_ = safetensors.Write(hash, m.Network.Weights(), conventions) // a hash takes every write
		m.fingerprint = hex.EncodeToString(hash.Sum(nil)[:16])
	})
	return m.fingerprint
}

// conventions is the metadata that decides a code. Memories store fingerprints,
// so it must stay as it is for the models that exist.
func (m *Model) conventions() map[string]string {
	spec := m.Network.Spec()
	conventions := map[string]string{
		keyArch:     spec.Arch,
		keyCells:    strconv.Itoa(spec.Cells),
		keyFanIn:    strconv.Itoa(spec.FanIn),
		keySparsity: strconv.FormatFloat(spec.Sparsity, 'g', -1, 64),
		keyScale:    m.Arch.Input,
		keyChannels: m.Input.Channels,
		keyWidth:    strconv.Itoa(m.Input.Width),
		keyHeight:   strconv.Itoa(m.Input.Height),
	}
	if spec.Design != "" {
		conventions[keyDesign] = spec.Design
	}
	return conventions
}

// Save writes the model as a native file, atomically.
func (m *Model) Save(path string) error {
	return atomicfile.Write(path, m.Write)
}

// Write writes the model as a native file.
func (m *Model) Write(w io.Writer) error {
	return m.write(w, m.Network.Weights())
}

func (m *Model) write(w io.Writer, weights tensor.Set) error {
	if m.Projection != nil {
		weights = maps.Clone(weights)
		maps.Copy(weights, m.Projection.Tensors())
	}
	if err := checkFinite(weights); err != nil {
		return fmt.Errorf("the model cannot be saved: %w", err)
	}
	metadata := map[string]string{keyVersion: strconv.Itoa(Version)}
	maps.Copy(metadata, m.conventions())
	for key, value := range m.Training {
		metadata[trainingPrefix+key] = value
	}
	return safetensors.WriteChecked(w, weights, metadata)
}

package modelfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/kenyon/kenyon/internal/format/pth"
	"github.com/kenyon/kenyon/internal/format/safetensors"
	"github.com/kenyon/kenyon/internal/model/catalog"
	"github.com/kenyon/kenyon/internal/model/circuit"
	"github.com/kenyon/kenyon/internal/model/localcoder"
	"github.com/kenyon/kenyon/internal/nn/tensor"
	"github.com/kenyon/kenyon/internal/sys/lazy"
	"github.com/kenyon/kenyon/models"
)

// MaxFileSize is the size in bytes of the largest model file.
const MaxFileSize = 512 << 20

// Open returns a built-in model by name, or else the model in a file. The empty
// name is the default model.
func Open(nameOrPath string) (*Model, error) {
	var data []byte
	var fingerprint string
	var err error
	if numbered, ok := Builtin(nameOrPath); ok {
		nameOrPath, data, fingerprint = numbered, models.File(numbered), models.Fingerprints[numbered]
	} else {
		data, err = readFile(nameOrPath)
	}
	var m *Model
	if err == nil {
		m, err = parse(data, fingerprint == "")
	}
	if err != nil {
		if onPath, ok := errors.AsType[*fs.PathError](err); ok {
			err = onPath.Err
		}
		return nil, fmt.Errorf("model %s: %w", nameOrPath, err)
	}
	m.Name, m.fingerprint = nameOrPath, fingerprint
	return m, nil
}

func readFile(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%w, and the built-in models are %s", fs.ErrNotExist, strings.Join(Builtins(), ", "))
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, errors.New("a folder, and not a .safetensors or .pth file")
	case !info.Mode().IsRegular():
		return nil, errors.New("not a regular file")
	case info.Size() > MaxFileSize:
		return nil, fmt.Errorf("the file is larger than the limit of %d MiB", MaxFileSize>>20)
	}
	return os.ReadFile(path)
}

// Parse returns the model in the bytes of a safetensors or PyTorch file. The
// model has no name.
func Parse(data []byte) (*Model, error) { return parse(data, true) }

// parse need not look for damage in a built-in model.
func parse(data []byte, check bool) (*Model, error) {
	weights, metadata, err := parseTensors(data)
	if err != nil {
		return nil, err
	}
	if check {
		if err := checkDamage(weights, metadata); err != nil {
			return nil, err
		}
	}
	m := &Model{}
	var spec circuit.Spec
	if _, native := metadata[keyVersion]; native {
		spec, err = m.readMetadata(metadata)
	} else {
		weights = unwrapped(weights)
		m.Arch, spec, err = recognise(weights)
		m.Input = m.Arch.DefaultInput
	}
	if err != nil {
		return nil, err
	}
	if m.Network, err = m.Arch.Load(spec, weights); err != nil {
		return nil, err
	}
	if m.Projection, err = localcoder.Load(weights); err != nil {
		return nil, err
	}
	return m, m.CheckChannels(m.Input.Channels)
}

func parseTensors(data []byte) (tensor.Set, map[string]string, error) {
	switch {
	case safetensors.Is(data):
		return safetensors.Parse(data)
	case pth.Is(data):
		weights, err := pth.Parse(data)
		return weights, nil, err
	case len(data) == 0:
		return nil, nil, errors.New("the file is empty")
	case bytes.HasPrefix(data, []byte("version https://git-lfs")):
		return nil, nil, errors.New("a Git LFS pointer, not the weights; fetch them with git lfs pull")
	case data[0] == '<':
		return nil, nil, errors.New("a web page, not the weights; download the raw file")
	}
	return nil, nil, errors.New("neither a safetensors file nor a PyTorch checkpoint")
}

// wrappers matches what DataParallel and torch.compile add to keys, in any order.
// The latter may wrap any part of a network.
var wrappers = lazy.Regexp(`^(module\.|_orig_mod\.)+|\b_orig_mod\.`)

func unwrapped(weights tensor.Set) tensor.Set {
	bare := make(tensor.Set, len(weights))
	for _, name := range slices.Sorted(maps.Keys(weights)) {
		bare[wrappers().ReplaceAllString(name, "")] = weights[name]
	}
	return bare
}

func recognise(weights tensor.Set) (circuit.Architecture, circuit.Spec, error) {
	for _, arch := range catalog.All() {
		if arch.Recognise == nil {
			continue
		}
		if spec, ok := arch.Recognise(weights); ok {
			return arch, spec, nil
		}
	}
	return circuit.Architecture{}, circuit.Spec{}, errors.New("its tensors are not those of any architecture that Kenyon knows")
}

// readMetadata fills in everything but the network, and returns that one's Spec.
func (m *Model) readMetadata(metadata map[string]string) (spec circuit.Spec, err error) {
	f := fields{metadata: metadata}
	if version := f.whole(keyVersion, 1, math.MaxInt32); version > Version {
		return spec, fmt.Errorf("its format is version %d, and this Kenyon reads up to %d; upgrade Kenyon", version, Version)
	}
	if m.Arch, err = catalog.Find(metadata[keyArch]); err != nil {
		return spec, err
	}
	spec = circuit.Spec{
		Arch:   metadata[keyArch],
		Cells:  f.whole(keyCells, 1, circuit.MaxCells),
		FanIn:  f.whole(keyFanIn, 1, circuit.MaxFanIn),
		Design: cmp.Or(metadata[keyDesign], m.Arch.Version1Design),
	}
	spec.Sparsity, err = strconv.ParseFloat(metadata[keySparsity], 64)
	f.require(keySparsity, err == nil && spec.Sparsity >= 0 && spec.Sparsity <= 1)
	f.require(keyScale, metadata[keyScale] == m.Arch.Input)
	m.Input = Input{
		Width:    f.whole(keyWidth, circuit.MinSide, circuit.MaxSide),
		Height:   f.whole(keyHeight, circuit.MinSide, circuit.MaxSide),
		Channels: metadata[keyChannels],
	}
	f.require(keyHeight, m.Input.CheckSize(m.Arch.Spiking) == nil)
	f.require(keyChannels, m.Input.Channels != "" && strings.Trim(m.Input.Channels, "RGB") == "")
	m.Training = map[string]string{}
	for key, value := range metadata {
		if name, ok := strings.CutPrefix(key, trainingPrefix); ok {
			m.Training[name] = value
		}
	}
	return spec, f.err
}

// fields reads metadata and keeps the first fault.
type fields struct {
	metadata map[string]string
	err      error
}

func (f *fields) require(key string, ok bool) {
	if !ok && f.err == nil {
		f.err = fmt.Errorf("its metadata gives %s as %.40q, which is not supported", key, f.metadata[key])
	}
}

func (f *fields) whole(key string, least, most int) int {
	n, err := strconv.Atoi(f.metadata[key])
	f.require(key, err == nil && n >= least && n <= most)
	return n
}

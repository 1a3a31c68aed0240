package route

import (
	"fmt"
	"math"
	"slices"

	"github.com/kenyon/kenyon/internal/input/eye"
	"github.com/kenyon/kenyon/internal/model/circuit"
	"github.com/kenyon/kenyon/internal/model/local"
)

// Model is a network, with those of an encoder's options that bear on a route.
type Model struct {
	Name, Fingerprint string
	Network           circuit.Network
	// UsualCells is how many Kenyon cells the network's architecture has by default.
	UsualCells int
	// Wiring is 0 unless the network's cells were drawn anew, and then differs for each seed.
	Wiring   uint64
	Setup    circuit.Setup // of which only the lesions are used
	Channels eye.Channels
	Blind    []int // the photoreceptors that are silenced
	Threads  int   // for one pass of the trunk
	// NewLocalCoder is needed only for an ordinary camera.
	NewLocalCoder func(circuit.Setup) (LocalCoder, error)
}

// A LocalCoder returns the local code of an image's planes.
type LocalCoder = func(planes []float32) *local.Code

// check refuses a model whose maps cannot be read by azimuth.
func (m Model) check() error {
	if _, ok := m.Network.(circuit.Retinotopic); !ok {
		return fmt.Errorf("%s does not keep position in its readout, so it cannot follow a route: use a model such as scout or forager", m.Name)
	}
	return nil
}

// identity returns the text by which a design knows its model: the fingerprint and the channels.
func (m Model) identity() string { return m.Fingerprint + " " + m.Channels.String() }

// checkDesign refuses a design that was made for other weights or other channels.
func (m Model) checkDesign(d *Design) error {
	if d.Model != m.identity() {
		return fmt.Errorf("the route holds codes of another model or other channels (%s) than %s (%s)", d.Model, m.Name, m.identity())
	}
	return nil
}

// maxCells is the most Kenyon cells that a column may have.
const maxCells = 1 << 17

// setMushroomBody gives each column the model's fan-in, sparsity and wiring seed. With the
// architecture's usual number of cells, a column has ten for each of its projection neurons. A
// model with more or fewer has more or fewer in proportion.
func (d *Design) setMushroomBody(m Model) error {
	spec := m.Network.Spec()
	d.Cells = max(int(math.Round(10*float64(d.inputs())*float64(spec.Cells)/float64(m.UsualCells))), 1)
	d.FanIn, d.Winners, d.Wiring = spec.FanIn, max(int(math.Round(spec.Sparsity*float64(d.Cells))), 1), m.Wiring
	if d.Cells > maxCells {
		return fmt.Errorf("%s has too many cells for a route: each column would have %d, and the limit is %d", m.Name, d.Cells, maxCells)
	}
	return nil
}

// The stages that a route has in place of the model's own. Their channels are the neurons and
// cells of one column. The projection neurons keep position, so they count as the tract lot.
const (
	neuronStage = "vpn"
	cellStage   = "kc"
	ownTract    = 2 // in circuit.Tracts
)

// silencedNeurons returns the projection neurons that are lesioned in every column.
func (m Model) silencedNeurons(d *Design) []int {
	if m.Setup.Silence[ownTract] {
		m.Setup.Lesions = []circuit.Lesion{{Stage: neuronStage}}
	}
	return m.Setup.Silenced(neuronStage, d.inputs())
}

// silencedCells returns the Kenyon cells that are lesioned in every column.
func (m Model) silencedCells(d *Design) []int { return m.Setup.Silenced(cellStage, d.Cells) }

// trunkLesions returns the lesions that lie before the projection neurons. It refuses any lesion
// that could not change how a route of some design is steered.
func (m Model) trunkLesions(d *Design) ([]circuit.Lesion, error) {
	if err := m.check(); err != nil {
		return nil, err
	}
	if tract := slices.Index(m.Setup.Silence[:ownTract], true); tract >= 0 {
		return nil, fmt.Errorf("silence: %s takes no part in steering, whose projection neurons are those of %s", circuit.Tracts[tract], circuit.Tracts[ownTract])
	}
	columnSize := map[string]int{neuronStage: d.inputs(), cellStage: d.Cells}
	var inTrunk []circuit.Lesion
	for _, l := range m.Setup.Lesions {
		if size, own := columnSize[l.Stage]; !own {
			inTrunk = append(inTrunk, l)
		} else if l.Channels != nil && slices.Max(l.Channels) >= size {
			return nil, fmt.Errorf("silence: on a route, %s is numbered from 0 to %d, and a lesion holds in every column of azimuth", l.Stage, size-1)
		}
	}
	return inTrunk, m.checkTrunkLesions(d, inTrunk)
}

// lesionedPooler returns the model's trunk at a design's size, with only the given lesions.
func (m Model) lesionedPooler(d *Design, lesions ...circuit.Lesion) (circuit.Pooler, error) {
	setup := circuit.Setup{Width: d.Width + 2*d.marginPixels(), Height: d.Height, Wrap: d.wraps(), Features: d.Features, Lesions: lesions}
	pooler, err := m.Network.(circuit.Retinotopic).NewPooler(setup, d.grid())
	if err == nil {
		pooler.SetThreads(m.Threads)
	}
	return pooler, err
}

// checkTrunkLesions refuses a lesion that lies beyond the stages that a design reads. It asks
// nothing of the architecture: it shows the trunk a test pattern, with and without each lesion.
func (m Model) checkTrunkLesions(d *Design, lesions []circuit.Lesion) error {
	if lesions == nil {
		return nil
	}
	width := d.Width + 2*d.marginPixels()
	pattern := make([]float32, len(m.Channels)*d.Height*width)
	for i := range pattern { // squares of random colours, whose sides grow to the right
		x, y := i%width, i/width
		side := 1 + 8*x/width
		pattern[i] = float32(eye.Seed(uint64(x/side), uint64(y/side), uint64(side))%256) / 255
	}
	read := func(lesions ...circuit.Lesion) (features []float32, err error) {
		pooler, err := m.lesionedPooler(d, lesions...)
		if err != nil {
			return nil, err
		}
		for region := range slices.Chunk(pooler.Pool(pattern), pooler.Channels()) {
			features = append(features, region[:min(d.Features, len(region))]...)
		}
		reader, err := newLocalReader(d, m, lesions)
		if err != nil || reader == nil {
			return features, err
		}
		for _, bits := range reader.read(pattern[:len(m.Channels)*d.Height*d.Width]).Positions {
			for _, eight := range bits {
				features = append(features, float32(eight))
			}
		}
		return features, nil
	}
	intact, err := read()
	for i := 0; i < len(lesions) && err == nil; i++ {
		var lesioned []float32
		if lesioned, err = read(lesions[i]); err == nil && slices.Equal(lesioned, intact) {
			err = fmt.Errorf("silence: that lesion of %s would change nothing, since this route is steered by earlier stages of the trunk", lesions[i].Stage)
		}
	}
	return err
}

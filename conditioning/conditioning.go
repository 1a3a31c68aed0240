// Package conditioning runs cohorts of virtual bees through experiments, and fits their
// learning rule to the choices of real ones. [Run] is kenyon condition, [Fit] is kenyon
// fit, and [Catches] is kenyon catches. The results have the fields of those commands'
// JSON, which docs/reference/conditioning.md describes.
package conditioning

import (
	"cmp"
	"context"
	"io"

	"github.com/kenyon/kenyon"
	"github.com/kenyon/kenyon/internal/encode"
	"github.com/kenyon/kenyon/internal/eval/choicefit"
	"github.com/kenyon/kenyon/internal/eval/experiment"
	"github.com/kenyon/kenyon/internal/eval/schedule"
	"github.com/kenyon/kenyon/internal/input/dataset"
	"github.com/kenyon/kenyon/internal/model/derive"
	"github.com/kenyon/kenyon/internal/model/modelfile"
	"github.com/kenyon/kenyon/internal/report"
	"github.com/kenyon/kenyon/internal/sys/atomicfile"
)

// Setup is how the bees see. The zero value is the default model with no eye.
type Setup struct {
	// Model is a name or a path, as [kenyon.Open] takes it. With spectra the default
	// is scout, which has a receptor for ultraviolet.
	Model   string
	Options kenyon.Options
	Reading kenyon.Reading
	// Report, if not "", is a file to write a page of figures to.
	Report string
	// Progress, if not nil, is told how far each task has come.
	Progress func(task string, done, total int)
}

// Protocol is how a cohort is conditioned. Begin with [DefaultProtocol].
//
//	type Protocol struct {
//		Schedule string // a table of phases
//		Columns  string // which of its headings has which role, as in "options=stimuli"
//		Rows     []Row  // in place of that table
//		// Without a schedule, the phases are acquisition, a gradient, reversal and extinction.
//		Plus        []string // the stimuli that are rewarded first, while those of Minus are punished
//		Minus       []string
//		Probes      []string // the gradient's stimuli, with a schedule too
//		PlusReward  float64
//		MinusReward float64
//		Trials      int // of each stimulus, in each phase
//		Bees        int
//		Exemplars   int // of a drawing, and the most of a probe
//		Materials
//		Settings    memory.RuleSettings // embedded
//		Temperature float64
//		TestSilence []string // lesions with which the gradient is tested again
//		Cells       int      // Cells, FanIn and Sparsity replace the model's where they are not 0
//		FanIn       int
//		Sparsity    float64
//		KeepTrials  bool // fill the Result's Log, which Fit takes
//	}
type Protocol = experiment.CohortProtocol

// DefaultProtocol returns the command's defaults: 20 bees, 10 trials, and rewards of 1 and −1.
func DefaultProtocol() Protocol { return experiment.DefaultProtocol() }

// Row is a row of a schedule:
//
//	type Row struct {
//		Phase   string // rows in succession that have one phase are mixed
//		Mode    Mode   // "show", "choose", "test", "probe" or "rest"
//		Options []string
//		// Rewards has a reward for each option, and Chances the probability that it is given.
//		// One value stands for all, and no Chances means always.
//		Rewards []float64
//		Chances []float64
//		Trials  int
//		Hours   float64 // of a rest
//		// Plus marks the options whose choice the learning curve follows. Phases sets it if it is nil.
//		Plus []bool
//	}
type Row = schedule.Row

// Materials says where the stimuli that a schedule or some trials name are found:
//
//	type Materials struct {
//		// Folder holds stimuli that are named by a subfolder, or by a file without its extension.
//		Folder string
//		Viewing
//	}
type Materials = experiment.Materials

// Result is what a cohort learned: its Phases, each stimulus's valence in Stimuli, the
// probability of the Choice, and the Gradient if there were probes.
type Result = experiment.Conditioning

// Run takes a cohort through a protocol. The result does not depend on the threads.
func Run(ctx context.Context, s Setup, p Protocol) (*Result, error) {
	return conduct(s, p.Materials, report.Conditioning, func(setup experiment.Setup) (*Result, error) { return experiment.Condition(ctx, setup, p) })
}

// Trial is one choice of one bee:
//
//	type Trial struct {
//		Bee     string
//		Options []string // a single one means that the bee was shown it
//		Chosen  string
//		Reward  float64
//		Rest    float64 // hours before it
//	}
type Trial = choicefit.Trial

// FitRequest is choices to fit the rule to:
//
//	type FitRequest struct {
//		Choices string  // a table of trials
//		Columns string  // which of its headings has which role, as in "bee=subject"
//		Trials  []Trial // in place of that table
//		Materials
//		Settings    memory.RuleSettings // embedded
//		Temperature *float64            // to hold that too
//		EachBee     bool                // also fit each bee by itself
//	}
type FitRequest = experiment.FitRequest

// FitResult has the Parameters by name, each with its Value, Low and High, and the same values
// as a Rule and a Temperature. Its LogLikelihood and LeftOut stand beside those of its Baselines.
type FitResult = experiment.Fitting

// Fit finds the settings under which the choices are most likely. The result does not depend on the threads.
func Fit(ctx context.Context, s Setup, q FitRequest) (*FitResult, error) {
	return conduct(s, q.Materials, report.Fit, func(setup experiment.Setup) (*FitResult, error) { return experiment.Fit(ctx, setup, q) })
}

// conduct opens the model, runs an experiment, and writes its page if one is wanted.
func conduct[R any](s Setup, m Materials, page func(*R) report.Page, run func(experiment.Setup) (*R, error)) (*R, error) {
	model, err := derive.Open(cmp.Or(s.Model, m.DefaultModel()))
	if err != nil {
		return nil, err
	}
	r, err := run(experiment.Setup{
		Models: []*modelfile.Model{model}, Options: encode.Options(s.Options), Reading: dataset.Reading(s.Reading),
		Illustrate: s.Report != "", Progress: s.Progress,
	})
	if err != nil || s.Report == "" {
		return r, err
	}
	return r, atomicfile.Write(s.Report, func(w io.Writer) error { return page(r).Write(w, "Kenyon") })
}

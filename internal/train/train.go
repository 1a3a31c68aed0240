// Package train teaches a network without labels. It makes batches of views from files or
// drawings, has a model's learner run them and its recipe's objective score them, and keeps
// the optimiser, the log and the checkpoints. It knows no architecture and no loss.
//
// Everything random follows from the seed, the epoch and the image, so a run
// gives the same weights on any number of threads and across interruptions.
package train

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/kenyon/kenyon/internal/model/modelfile"
)

// Watcher is told how a run goes, on the goroutine that called Run.
type Watcher interface {
	// Notice is a line for the user, such as a skipped image or an epoch's loss.
	Notice(text string)
	// Loaded counts the files that have been read.
	Loaded(done, total int)
	// Stepped follows each step, of a run that will see total images.
	Stepped(entry LogEntry, total int)
}

// Run trains a model and writes it to the request's Output. If ctx ends first,
// it leaves a checkpoint and returns an error that wraps the context's.
func Run(ctx context.Context, q Request, watch Watcher) error {
	p, err := q.plan()
	if err != nil {
		return err
	}
	earlier, err := p.inspectOutput()
	if err != nil {
		return err
	}
	r := &run{plan: p, watch: watch}
	defer r.images.close()
	if p.needsData() && len(p.Data) > 0 {
		if r.unreadable, err = r.images.fill(ctx, p, watch); err != nil {
			return err
		}
	}
	r.schedule, r.settings = newSchedule(p.recipe, r.images.shareOfEpoch(p.recipe.DrawnPairs)+p.recipe.DrawnPairs), p.settings(&r.images)
	if done, err := r.reconcile(earlier); done || err != nil {
		return err
	}
	if !p.needsData() {
		return r.finish(p.start.Network)
	}
	if err := r.prepare(earlier); err != nil {
		return err
	}
	if err := r.train(ctx); err != nil {
		return err
	}
	network, err := r.network(ctx)
	if err != nil {
		return err
	}
	return r.finish(network)
}

// beside returns the path of a file that goes with the model.
func (q Request) beside(suffix string) string {
	return strings.TrimSuffix(q.Output, ".safetensors") + suffix
}

func (q Request) checkpointPath() string { return q.beside(".checkpoint") }
func (q Request) logPath() string        { return q.beside(".log.jsonl") }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (q Request) errExists() error {
	return fmt.Errorf("%s exists already; --force overwrites it", q.Output)
}

// inspectOutput refuses, before any slow work, a run that could not be saved or
// would destroy another. It returns the checkpoint to resume from, if any.
func (p *plan) inspectOutput() (*checkpoint, error) {
	if info, err := os.Stat(p.Output); p.Output == "" || err == nil && info.IsDir() {
		return nil, fmt.Errorf("-o %q is not a file name, such as model.safetensors", p.Output)
	}
	if folder := filepath.Dir(p.Output); !exists(folder) {
		return nil, fmt.Errorf("%s: the folder %s does not exist", p.Output, folder)
	}
	switch {
	case p.Resume:
		c, err := loadCheckpoint(p.checkpointPath())
		if errors.Is(err, fs.ErrNotExist) {
			return nil, nil
		}
		return c, err
	case p.Force:
	case exists(p.Output):
		return nil, p.errExists()
	case exists(p.checkpointPath()):
		return nil, fmt.Errorf("%s holds an unfinished run; --resume continues it, and --force starts again", p.checkpointPath())
	}
	return nil, nil
}

// reconcile compares the run with what an earlier one left, now that the data is
// known. The earlier one may have stopped just after it wrote its model.
func (r *run) reconcile(earlier *checkpoint) (done bool, err error) {
	if earlier != nil {
		if changed := r.differences(earlier.Settings); changed != "" {
			return false, fmt.Errorf("cannot resume from %s: %s", r.checkpointPath(), changed)
		}
	}
	if !r.Force && exists(r.Output) {
		m, err := modelfile.Open(r.Output)
		if err != nil || m.Training["recipe"] == "" {
			return false, r.errExists()
		}
		if changed := r.differences(m.Training); changed != "" {
			return false, fmt.Errorf("%w (it comes from another run: %s)", r.errExists(), changed)
		}
		if earlier == nil {
			r.watch.Notice("nothing to resume: " + r.Output + " is this run's finished model")
			return true, nil
		}
	}
	if r.Resume && earlier == nil {
		r.watch.Notice("nothing to resume: starting afresh")
	}
	return false, nil
}

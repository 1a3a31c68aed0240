package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kenyon/kenyon"
	"github.com/kenyon/kenyon/internal/eval/experiment"
	"github.com/kenyon/kenyon/internal/model/derive"
	"github.com/kenyon/kenyon/internal/model/modelfile"
	"github.com/kenyon/kenyon/internal/report"
	"github.com/kenyon/kenyon/internal/sys/atomicfile"
	"github.com/kenyon/kenyon/models"
)

// experimentFlags are the flags that the experiments share. A command first sets the
// fields that describe it, and its flags fill in the rest.
type experimentFlags struct {
	several  bool     // --model may be repeated
	defaults []string // the models without --model, if they are not encode's default
	// stimuli, if not nil, decide the default model once their own flags are read.
	stimuli *experiment.Materials
	// seedsOnlyCodes says that nothing but the codes is random, so --seed may have no effect.
	seedsOnlyCodes bool

	models  []string
	setup   experiment.Setup
	json    bool
	report  string
	figures string
}

// addModels gives cmd --model.
func (o *experimentFlags) addModels(cmd *cobra.Command) {
	usage := "a built-in model's `NAME`, or a model file (default " + strings.Join(o.defaultModels(), ", ") + ")"
	if o.several {
		usage += "; repeat it to compare several"
	}
	cmd.Flags().SortFlags = false
	cmd.Flags().StringArrayVarP(&o.models, "model", "m", nil, usage)
	_ = cmd.RegisterFlagCompletionFunc("model", completeModel)
}

// defaultModels names the models that the command uses without --model.
func (o *experimentFlags) defaultModels() []string {
	switch {
	case o.stimuli != nil:
		return []string{o.stimuli.DefaultModel()}
	case o.defaults != nil:
		return o.defaults
	}
	return []string{models.Default}
}

// addOutputs gives cmd --json, --report and --figures.
func (o *experimentFlags) addOutputs(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&o.json, "json", false, "print JSON in place of the table, with shares from 0 to 1")
	addFileFlag(cmd, &o.report, "report", "", "write a page of figures to `FILE.html`", ".html", ".htm")
	cmd.Flags().StringVar(&o.figures, "figures", "", "save each figure in `DIR` as SVG and PDF, with its data as CSV")
	_ = cmd.MarkFlagDirname("figures")
}

// addFileFlag gives cmd a flag that names a file to write. Holding it to its
// extension keeps a forgotten value from swallowing, and replacing, an input.
func addFileFlag(cmd *cobra.Command, path *string, name, short, usage string, extensions ...string) {
	cmd.Flags().FuncP(name, short, usage, func(s string) error {
		if *path = s; !slices.Contains(extensions, strings.ToLower(filepath.Ext(s))) {
			return fmt.Errorf("its name must end in %s", extensions[0])
		}
		return nil
	})
	_ = cmd.MarkFlagFilename(name, extensions[0][1:])
}

// addCache gives cmd --cache.
func (o *experimentFlags) addCache(cmd *cobra.Command) {
	cmd.Flags().StringVar(&o.setup.Cache, "cache", "", "keep codes and fits in `DIR`, for later runs and to resume this one")
	_ = cmd.MarkFlagDirname("cache")
}

// addSamplingFlags gives cmd the options of the experiments on a folder of classes.
func addSamplingFlags(cmd *cobra.Command, s *experiment.Sampling) {
	f := cmd.Flags()
	f.IntVar(&s.Scans, "scans", 1, "give each photograph `N` codes, each from its own scan")
	f.BoolVar(&s.Controls, "controls", false, "add untrained weights and raw pixels")
	f.IntVar(&s.Repeats, "repeats", 1, "redraw what is random `N` times, and compare the models by ANOVA and Tukey's HSD")
	f.BoolVar(&s.RedrawScans, "redraw-scans", false, "give each repeat its own scan paths, at the cost of a pass over the images")
	f.BoolVar(&s.KeepSpikes, "keep-spikes", false, "spiking: give every repeat the same input spikes, so that one pass serves all")
	f.BoolVar(&s.SkipBad, "skip-bad", false, "warn of an image that cannot be used, and go on")
}

// one accepts exactly one argument, and otherwise says what it should be.
func one(what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) > 1 {
			return fmt.Errorf("%s takes one argument, %s, and got %d", cmd.Name(), what, len(args))
		}
		return needs(what)(cmd, args)
	}
}

// conduct runs an experiment, and prints and writes what the flags ask for.
func conduct[R any](cmd *cobra.Command, o *experimentFlags, summarise func(R) report.Summary, page func(R) report.Page,
	run func(context.Context, experiment.Setup) (R, error),
) error {
	if err := o.openModels(cmd); err != nil {
		return err
	}
	if err := o.checkOutputs(); err != nil {
		return err
	}
	if o.seedsOnlyCodes {
		spiking := slices.ContainsFunc(o.setup.Models, func(m *modelfile.Model) bool { return m.Arch.Spiking })
		warnOfIdleSeed(cmd, kenyon.Options(o.setup.Options), spiking)
	}
	o.setup.Illustrate = o.report != "" || o.figures != ""
	stderr := cmd.ErrOrStderr()
	bar, current := newProgress(stderr, ""), ""
	o.setup.Progress = func(task string, done, total int) {
		if task != current {
			bar.clear()
			bar, current = newProgress(stderr, "done"), task
			bar.setNote(task)
		}
		bar.update(done, total)
	}
	r, err := run(cmd.Context(), o.setup)
	if bar.clear(); err != nil {
		return err
	}
	summary := summarise(r)
	for _, warning := range summary.Warnings {
		warn(stderr, "%s", warning)
	}
	if o.setup.Illustrate {
		err = o.save(page(r))
	}
	if o.json {
		return cmp.Or(printJSON(cmd.OutOrStdout(), r), err)
	}
	return cmp.Or(printSummary(cmd.OutOrStdout(), summary), err)
}

// checkOutputs finds out now, and not after hours, if the page or figures cannot be written.
func (o *experimentFlags) checkOutputs() error {
	if o.figures != "" {
		if err := os.MkdirAll(o.figures, 0o777); err != nil {
			return fmt.Errorf("--figures: %w", err)
		}
		if err := checkWritable(filepath.Join(o.figures, "figure.svg")); err != nil {
			return err
		}
	}
	return checkWritable(o.report)
}

// checkWritable tries each path that is not "", and leaves it as it was.
func checkWritable(paths ...string) error {
	for _, path := range paths {
		if path == "" {
			continue
		}
		file, err := atomicfile.Create(path)
		if err != nil {
			return err
		}
		file.Discard()
	}
	return nil
}

func (o *experimentFlags) save(page report.Page) (err error) {
	if o.report != "" {
		err = atomicfile.Write(o.report, func(w io.Writer) error { return page.Write(w, describeBuild()) })
	}
	if o.figures != "" {
		err = cmp.Or(err, page.SaveFigures(o.figures))
	}
	return err
}

func (o *experimentFlags) openModels(cmd *cobra.Command) error {
	if len(o.models) > 1 && !o.several {
		return usagef("%s takes one --model", cmd.Name())
	}
	if o.models == nil {
		o.models = o.defaultModels()
	}
	for _, name := range o.models {
		model, err := derive.Open(name)
		if err != nil {
			return err
		}
		o.setup.Models = append(o.setup.Models, model)
	}
	return nil
}

// printSummary leaves it to the tables to report a failure to write.
func printSummary(w io.Writer, s report.Summary) error {
	for _, line := range s.Lines {
		_, _ = fmt.Fprintln(w, printable(line))
	}
	for _, table := range s.Tables {
		_, _ = fmt.Fprintln(w)
		if table.Caption != "" {
			_, _ = fmt.Fprintln(w, printable(table.Caption))
		}
		if err := printTable(w, table.Rows); err != nil {
			return err
		}
	}
	return nil
}

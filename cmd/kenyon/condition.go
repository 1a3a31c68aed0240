package main

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/kenyon/kenyon/internal/eval/choicefit"
	"github.com/kenyon/kenyon/internal/eval/experiment"
	"github.com/kenyon/kenyon/internal/report"
	"github.com/kenyon/kenyon/internal/sys/atomicfile"
)

func init() { register("kenyon", newConditionCommand) }

func newConditionCommand() *cobra.Command {
	const usualReport = "condition.html"
	var log string
	p := experiment.DefaultProtocol()
	o := experimentFlags{stimuli: &p.Materials}
	cmd := &cobra.Command{
		Use:   "condition [--schedule FILE | --plus STIMULUS... --minus STIMULUS...] [flags]",
		Short: "Run a cohort of virtual bees through a conditioning experiment",
		Long: `Condition takes bees, each with Kenyon cells of its own, through a schedule: a
table with the columns phase, mode, options, rewards, chances, trials and hours.
Without one, the phases are acquisition, a generalisation gradient, reversal and
extinction. Without --report, --figures or --json, it writes ` + usualReport + `.

A stimulus is an image, a folder or an archive of exemplars, a column of --spectra,
blank, or a drawing: disc:COLOUR, colour:COLOUR, grating:ANGLE or bar:ANGLE. A
colour is a name, #rrggbb or a hue in degrees. A size in degrees may follow, as in
disc:blue@10, and + joins stimuli into a compound.`,
		Example: `  kenyon condition
  kenyon condition --eye apis --plus grating:0@10 --minus grating:90@10
  kenyon condition --eye apis --rule opposing --schedule examples/schedules/extinction.csv
  kenyon condition --plus disc:150 --minus disc:170 --probe disc:90..210/5
  kenyon condition --plus examples/flowers/daisy --minus examples/flowers/poppy --probe examples/flowers`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("condition takes no argument: give %s to --schedule, --plus, --minus or --probe", args[0])
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("sparsity") && p.Sparsity == 0 {
				return usagef("--sparsity is a share above 0")
			}
			unasked := o.report == "" && o.figures == "" && !o.json
			if p.KeepTrials = log != ""; unasked {
				o.report = usualReport
			}
			if err := p.Check(); err != nil {
				return usageError{err}
			}
			err := conduct(cmd, &o, report.ConditioningSummary, report.Conditioning, func(ctx context.Context, s experiment.Setup) (*experiment.Conditioning, error) {
				if err := checkWritable(log); err != nil {
					return nil, err
				}
				r, err := experiment.Condition(ctx, s, p)
				if err == nil && log != "" {
					err = atomicfile.Write(log, func(w io.Writer) error { return choicefit.Write(w, r.Log) })
					r.Log = nil
				}
				return r, err
			})
			if err == nil && unasked {
				warn(cmd.ErrOrStderr(), "the report is %s", usualReport)
			}
			return err
		},
	}
	f := cmd.Flags()
	f.StringVar(&p.Schedule, "schedule", "", "run the phases in the table `FILE`")
	f.StringArrayVar(&p.Plus, "plus", nil, "a `STIMULUS` that is rewarded first; may be repeated (default disc:120, against disc:180)")
	f.StringArrayVar(&p.Minus, "minus", nil, "a `STIMULUS` that is punished first; may be repeated")
	f.StringArrayVar(&p.Probes, "probe", nil, "`STIMULI` of the gradient: a drawing, a range such as disc:90..210/5, or a folder's subfolders or images; may be repeated")
	f.Float64Var(&p.PlusReward, "plus-reward", p.PlusReward, "the reward `X` that follows --plus")
	f.Float64Var(&p.MinusReward, "minus-reward", p.MinusReward, "the reward `X` that follows --minus")
	f.IntVar(&p.Bees, "bees", p.Bees, "run `N` bees")
	f.IntVar(&p.Trials, "trials", p.Trials, "show each stimulus `N` times in each phase")
	f.IntVar(&p.Exemplars, "exemplars", p.Exemplars, "vary a drawing in `N` ways, and test at most as many exemplars of a probe")
	addMaterialFlags(cmd, &p.Materials, &p.Columns)
	addRuleFlags(f, &p.Settings, true)
	addTemperatureFlag(f, &p.Temperature)
	addCountFlag(cmd, &p.Cells, "cells", "give each bee `N` Kenyon cells (default the model's)")
	addCountFlag(cmd, &p.FanIn, "fan-in", "give each cell `N` inputs (default the model's)")
	f.Float64Var(&p.Sparsity, "sparsity", 0, "the `SHARE` of cells that is active (default the model's)")
	f.StringArrayVar(&p.TestSilence, "test-silence", nil, "test the gradient again with a `STAGE` lesioned, as --silence names it; may be repeated")
	o.addModels(cmd)
	o.addOutputs(cmd)
	addFileFlag(cmd, &log, "output", "o", "save every trial in `FILE.csv`, as fit reads them", ".csv")
	addEncodingFlags(cmd, &o.setup.Options)
	f.Lookup("seed").Usage = "seed `N` for the bees' wiring, trials and noise"
	addReadingFlags(cmd, &o.setup.Reading)
	return cmd
}

// addMaterialFlags gives cmd the flags that say how its table is read, and where the stimuli in it are found.
func addMaterialFlags(cmd *cobra.Command, m *experiment.Materials, columns *string) {
	cmd.Flags().StringVar(columns, "columns", "", "say which of the table's headings has which role, as `ROLE=HEADING,...`")
	cmd.Flags().StringVar(&m.Folder, "stimuli", "", "a `DIR` whose images, without their extensions, and subfolders name stimuli")
	_ = cmd.MarkFlagDirname("stimuli")
	addViewingFlags(cmd, &m.Viewing, true)
}

package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/kenyon/kenyon/internal/eval/experiment"
	"github.com/kenyon/kenyon/internal/report"
)

func init() { register("kenyon", newConditionCommand) }

func newConditionCommand() *cobra.Command {
	const usualReport = "condition.html"
	var o experimentFlags
	var rule ruleFlags
	p := experiment.DefaultSchedule()
	cmd := &cobra.Command{
		Use:   "condition [--plus STIMULUS]... [--minus STIMULUS]... [flags]",
		Short: "Run a cohort of virtual bees through a conditioning experiment",
		Long: `Condition takes bees, each with Kenyon cells of its own, through acquisition,
reversal and extinction, and tests a generalisation gradient after acquisition.
Without --report, --figures or --json, it writes ` + usualReport + `.

A stimulus is an image, a folder or an archive of exemplars, or a drawing:
disc:HUE, colour:HUE or grating:ANGLE, in degrees, or several joined by +.
A hue may also be red, yellow, green, cyan, blue or magenta.`,
		Example: `  kenyon condition
  kenyon condition --learning-rate 0.1 --plus grating:45 --minus grating:60
  kenyon condition --plus disc:150 --minus disc:170 --probe disc:90..210/5
  kenyon condition --plus examples/flowers/daisy --minus examples/flowers/poppy --probe examples/flowers`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("condition takes no argument: give %s to --plus, --minus or --probe", args[0])
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("sparsity") && p.Sparsity == 0 {
				return usagef("--sparsity is a share above 0")
			}
			unasked := o.report == "" && o.figures == "" && !o.json
			if p.Rule = rule.over(p.Rule); unasked {
				o.report = usualReport
			}
			if err := p.Check(); err != nil {
				return usageError{err}
			}
			err := conduct(cmd, &o, report.ConditioningSummary, report.Conditioning, func(ctx context.Context, s experiment.Setup) (*experiment.Conditioning, error) {
				return experiment.Condition(ctx, s, p)
			})
			if err == nil && unasked {
				warn(cmd.ErrOrStderr(), "the report is %s", usualReport)
			}
			return err
		},
	}
	f := cmd.Flags()
	f.StringArrayVar(&p.Plus, "plus", nil, "a `STIMULUS` that is rewarded first; may be repeated (default disc:green, against disc:cyan)")
	f.StringArrayVar(&p.Minus, "minus", nil, "a `STIMULUS` that is punished first; may be repeated")
	f.StringArrayVar(&p.Probes, "probe", nil, "`STIMULI` of the gradient: a drawing, a range such as disc:90..210/5, or a folder's subfolders or images; may be repeated")
	f.Float64Var(&p.PlusReward, "plus-reward", p.PlusReward, "the reward `X` that follows --plus")
	f.Float64Var(&p.MinusReward, "minus-reward", p.MinusReward, "the reward `X` that follows --minus")
	f.IntVar(&p.Bees, "bees", p.Bees, "run `N` bees")
	f.IntVar(&p.Trials, "trials", p.Trials, "show each stimulus `N` times in each phase")
	f.IntVar(&p.Exemplars, "exemplars", p.Exemplars, "vary a drawing in `N` ways, and test at most as many exemplars of a probe")
	rule.add(f)
	addTemperatureFlag(f, &p.Temperature)
	addCountFlag(cmd, &p.Cells, "cells", "give each bee `N` Kenyon cells (default the model's)")
	addCountFlag(cmd, &p.FanIn, "fan-in", "give each cell `N` inputs (default the model's)")
	f.Float64Var(&p.Sparsity, "sparsity", 0, "the `SHARE` of cells that is active (default the model's)")
	f.StringArrayVar(&p.TestSilence, "test-silence", nil, "test the gradient again with a `STAGE` lesioned, as --silence names it; may be repeated")
	o.addModels(cmd, false)
	o.addOutputs(cmd)
	addEncodingFlags(cmd, &o.setup.Options)
	f.Lookup("seed").Usage = "seed `N` for the bees' wiring, trials, scan paths and input spikes"
	addReadingFlags(cmd, &p.Reading)
	return cmd
}

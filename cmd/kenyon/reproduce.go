package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/kenyon/kenyon/internal/eval/experiment"
	"github.com/kenyon/kenyon/internal/input/download"
	"github.com/kenyon/kenyon/internal/report"
	"github.com/kenyon/kenyon/internal/train"
)

func init() { register("kenyon", newReproduceCommand) }

// reproducedModels are the paper's two networks, and one of ours.
var reproducedModels = []string{"paper-ann-1", "paper-snn-1", "forager-1"}

// curveReport is the page that --curve writes, unless --report names another.
const curveReport = "curve.html"

func newReproduceCommand() *cobra.Command {
	o := experimentFlags{several: true, defaults: reproducedModels, report: "reproduction.html"}
	var p experiment.Protocol
	var run string
	cmd := &cobra.Command{
		Use:   "reproduce [flags]",
		Short: "Run the paper's three experiments, and set its figures beside ours",
		Long: `Reproduce runs the paper's three experiments on its two networks and forager,
prints the paper's figure beside each of ours, and writes ` + o.report + `
unless --report names another page. It needs two data sets, which "kenyon data
get" fetches.

With --curve it runs only the experiment on the 17 flowers, on each epoch that
"kenyon train --keep-epochs" has left, and writes ` + curveReport + `.

Finished work is kept in your cache folder, so after an interruption the same
command carries on.`,
		Example: `  kenyon data get flowers17
  kenyon data get gardens-point
  kenyon reproduce --quick
  kenyon reproduce --curve ann.safetensors`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return reproduce(cmd, &o, p, run) },
	}
	f := cmd.Flags()
	f.BoolVar(&p.Quick, "quick", false, "finish in minutes, without the figures that need all the flowers")
	o.addModels(cmd)
	f.StringVar(&run, "curve", "", "measure accuracy against epoch, for the training run whose output is `FILE`, and nothing else")
	f.StringVar(&p.Flowers, "flowers", "", "the `DIR` of flowers17 (default where data get puts it)")
	f.StringVar(&p.GardensPoint, "gardens-point", "", "the `DIR` of gardens-point (default where data get puts it)")
	for _, other := range []string{"quick", "model", "gardens-point"} {
		cmd.MarkFlagsMutuallyExclusive("curve", other)
	}
	o.addOutputs(cmd)
	o.addCache(cmd)
	addEncodingFlags(cmd, &o.setup.Options, "Silence")
	f.Uint64Var(&o.setup.Options.Seed, "seed", 0, "seed `N` for scan paths, input spikes, splits and untrained weights")
	addThreadsFlag(cmd, &o.setup.Options.Threads)
	return cmd
}

func reproduce(cmd *cobra.Command, o *experimentFlags, p experiment.Protocol, run string) (err error) {
	if p.Flowers, err = dataFolder(p.Flowers, "flowers17"); err != nil {
		return err
	}
	if o.setup.Cache == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return fmt.Errorf("%w, so give --cache", err)
		}
		o.setup.Cache = filepath.Join(cache, "kenyon", "reproduce")
	}
	if cmd.Flags().Changed("curve") {
		err = reproduceCurve(cmd, o, p.Flowers, run)
	} else {
		err = reproduceExperiments(cmd, o, p)
	}
	if errors.Is(err, context.Canceled) {
		return fmt.Errorf("%w; the same command carries on from here", err)
	}
	if err == nil {
		warn(cmd.ErrOrStderr(), "wrote %s", o.report)
	}
	return err
}

func reproduceExperiments(cmd *cobra.Command, o *experimentFlags, p experiment.Protocol) (err error) {
	if p.GardensPoint, err = dataFolder(p.GardensPoint, "gardens-point"); err != nil {
		return err
	}
	p.Rough = o.json
	return conduct(cmd, o, report.ReproductionSummary, report.Reproduction, func(ctx context.Context, s experiment.Setup) (*experiment.Reproduction, error) {
		return experiment.Reproduce(ctx, s, p)
	})
}

func reproduceCurve(cmd *cobra.Command, o *experimentFlags, flowers, run string) error {
	epochs, paths, err := train.KeptEpochs(run)
	if err != nil {
		return fmt.Errorf("--curve: %w", err)
	}
	if o.models = paths; !cmd.Flags().Changed("report") {
		o.report = curveReport
	}
	return conduct(cmd, o, report.TrainingCurveSummary, report.TrainingCurve, func(ctx context.Context, s experiment.Setup) (*experiment.TrainingCurve, error) {
		return experiment.MeasureEpochs(ctx, s, flowers, epochs)
	})
}

// dataFolder returns the folder that a flag gave, or else the downloaded data set's.
func dataFolder(given, name string) (string, error) {
	if given != "" {
		return given, nil
	}
	source, err := download.Find(name)
	if err != nil {
		return "", err
	}
	return source.Folder()
}

package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/kenyon/kenyon/internal/eval/experiment"
	"github.com/kenyon/kenyon/internal/report"
)

func init() { register("kenyon", newClassifyCommand) }

func newClassifyCommand() *cobra.Command {
	o := experimentFlags{several: true}
	p := experiment.DefaultProbing()
	cmd := &cobra.Command{
		Use:   "classify [flags] FOLDER",
		Short: "Measure how well codes tell classes apart",
		Long: `Classify cross-validates a logistic regression and nearest neighbours on the
codes of a folder, or an archive, with a subfolder for each class. The folds are
stratified, and keep all the scans of a photograph on one side.`,
		Example: `  kenyon classify --controls --report flowers.html examples/flowers
  kenyon classify --scan 25 --patch 30%-80% photos/
  kenyon classify -m paper-ann --scan 25 --scans 10 --c 1 --normalize=false --holdout --repeats 8 photos/`,
		Args: one("a folder with a subfolder for each class"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return conduct(cmd, &o, report.ClassificationSummary, report.Classification, func(ctx context.Context, s experiment.Setup) (*experiment.Classification, error) {
				return experiment.Classify(ctx, s, args[0], p)
			})
		},
	}
	o.addModels(cmd)
	o.addOutputs(cmd)
	addSamplingFlags(cmd, &p.Sampling)
	f := cmd.Flags()
	f.StringVar(&p.Split, "split", p.Split, "what a fold keeps `WHOLE`: photograph, or scan, which leaks")
	f.IntVar(&p.Folds, "folds", p.Folds, "deal the photographs into `N` folds")
	f.BoolVar(&p.Holdout, "holdout", false, "test one fold in each repeat and not each in turn, as in the paper's 80% and 20%")
	f.Float64Var(&p.C, "c", p.C, "the inverse `STRENGTH` of the L2 penalty, as in scikit-learn")
	f.BoolVar(&p.Normalize, "normalize", p.Normalize, "scale each code to length 1")
	f.IntVar(&p.Neighbours, "neighbours", p.Neighbours, "let the `K` nearest codes vote")
	o.addCache(cmd)
	addEncodingFlags(cmd, &o.setup.Options)
	addReadingFlags(cmd, &o.setup.Reading)
	completeWith(cmd, "split", experiment.ByPhotograph, experiment.ByScan)
	return cmd
}

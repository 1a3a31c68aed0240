package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/kenyon/kenyon/internal/eval/experiment"
	"github.com/kenyon/kenyon/internal/report"
)

func init() { register("kenyon", newCompareCommand) }

func newCompareCommand() *cobra.Command {
	o := experimentFlags{several: true}
	var how experiment.Sampling
	cmd := &cobra.Command{
		Use:   "compare [flags] FOLDER",
		Short: "Describe how the Kenyon cells answer to classes",
		Long: `Compare measures how alike the codes are within and between the classes of a
folder, or an archive, with a subfolder for each class, and how sparse and
selective the cells are.`,
		Example: `  kenyon compare --report flowers.html examples/flowers
  kenyon compare --model paper-snn --controls --repeats 8 photos/
  kenyon compare --silence lot photos/`,
		Args: one("a folder with a subfolder for each class"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return conduct(cmd, &o, report.ComparisonSummary, report.Comparison, func(ctx context.Context, s experiment.Setup) (*experiment.Comparison, error) {
				return experiment.Compare(ctx, s, args[0], how)
			})
		},
	}
	o.addModels(cmd)
	o.addOutputs(cmd)
	addSamplingFlags(cmd, &how)
	o.addCache(cmd)
	addEncodingFlags(cmd, &o.setup.Options)
	addReadingFlags(cmd, &o.setup.Reading)
	return cmd
}

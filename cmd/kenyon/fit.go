package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/kenyon/kenyon/internal/eval/experiment"
	"github.com/kenyon/kenyon/internal/report"
)

func init() { register("kenyon", newFitCommand) }

func newFitCommand() *cobra.Command {
	var q experiment.FitRequest
	o := experimentFlags{stimuli: &q.Materials, seedsOnlyCodes: true}
	cmd := &cobra.Command{
		Use:   "fit --choices FILE --stimuli DIR [flags]",
		Short: "Fit the learning rule to real bees' choices",
		Long: `Fit finds the settings of the learning rule under which some choices are most
likely, with their 95% intervals. It scores the fit on bees that were left out,
beside a coin, a constant, and a Rescorla-Wagner rule with no vision.

The table has a row for each trial, in order, and the columns bee, options (names
joined by |), chosen and reward. A name is an image or a subfolder of --stimuli,
or any other stimulus that condition takes. A setting that is given by its flag
is held at that value, and the others are fitted.`,
		Example: `  kenyon fit --choices choices.csv --stimuli colours --report fit.html
  kenyon fit --choices choices.csv --stimuli colours --spread 1 --forgetting 0 --each-bee`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("fit takes no argument: give %s to --choices or --stimuli", args[0])
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := q.Check(); err != nil {
				return usageError{err}
			}
			return conduct(cmd, &o, report.FitSummary, report.Fit, func(ctx context.Context, s experiment.Setup) (*experiment.Fitting, error) {
				return experiment.Fit(ctx, s, q)
			})
		},
	}
	f := cmd.Flags()
	f.StringVar(&q.Choices, "choices", "", "the table of trials, a `FILE`")
	_ = cmd.MarkFlagRequired("choices")
	addMaterialFlags(cmd, &q.Materials, &q.Columns)
	f.BoolVar(&q.EachBee, "each-bee", false, "also fit each bee by itself")
	addRuleFlags(f, &q.Settings, false)
	addOptionalNumber(f, &q.Temperature, "temperature", temperatureUsage)
	o.addModels(cmd)
	o.addOutputs(cmd)
	addEncodingFlags(cmd, &o.setup.Options)
	addReadingFlags(cmd, &o.setup.Reading)
	return cmd
}

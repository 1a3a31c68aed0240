package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/kenyon/kenyon"
	"github.com/kenyon/kenyon/internal/eval/experiment"
	"github.com/kenyon/kenyon/internal/eval/navigation"
	"github.com/kenyon/kenyon/internal/report"
	"github.com/kenyon/kenyon/models"
)

func init() { register("kenyon", newNavigateCommand) }

func newNavigateCommand() *cobra.Command {
	o := experimentFlags{defaults: []string{models.DefaultForPlaces}}
	var p navigation.Options
	var options kenyon.Options
	cmd := &cobra.Command{
		Use:   "navigate [--world FILE.mat --routes FILE.mat] [flags]",
		Short: "Walk a simulated ant along routes, beside the field's baselines",
		Long: `Navigate learns routes through a world of grass, and walks them by sight: with
resets, freely, freely from one side in a changed world, and in reverse. Beside
the model it runs perfect memory on pixels, Infomax and Ardin's mushroom body, and
two controls with the model's own pilot: pixels, and an untrained trunk.

With no files it generates a world. kenyon data get seville fetches a real one.`,
		Example: `  kenyon navigate --report ant.html
  kenyon navigate --world world5000_gray.mat --routes AntRoutes.mat --json`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("navigate takes no argument: give %s to --world or --routes", args[0])
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			return conduct(cmd, &o, report.NavigationSummary, report.Navigation, func(ctx context.Context, s experiment.Setup) (*navigation.Result, error) {
				model, err := kenyon.Open(o.models[0])
				if err != nil {
					return nil, err
				}
				encoder, err := model.NewEncoder(options)
				if err != nil {
					return nil, err
				}
				p.Progress = func(done, total int) { s.Progress("walks", done, total) }
				return navigation.Run(ctx, encoder, p, s.Illustrate)
			})
		},
	}
	f := cmd.Flags()
	f.StringVar(&p.World, "world", "", "the `FILE` of blades: X, Y, Z and colp")
	f.StringVar(&p.Routes, "routes", "", "the `FILE` of routes, in centimetres")
	f.Float64Var(&p.Growth, "growth", 0, "make a generated world `X` times as thick")
	f.StringSliceVar(&p.Only, "only", nil, "walk the routes with these `NAMES`, such as Ant4_Route2")
	f.StringSliceVar(&p.Protocols, "protocols", nil, "run these `NAMES` of resets, free, hard, passes and reverse (default all)")
	completeWith(cmd, "protocols", navigation.Protocols...)
	addCountFlag(cmd, &p.Seeds, "seeds", "walk each route `N` times with noise (default 5, or 2 in a generated world)")
	f.Uint64Var(&p.Seed, "seed", 0, "seed `N` for the noise, a generated world and the untrained control")
	f.BoolVar(&p.NoBaselines, "no-baselines", false, "run the model alone")
	o.addModels(cmd)
	o.addOutputs(cmd)
	f.StringVar(&options.Channels, "channels", "", "the `LETTERS` R, G or B that feed each photoreceptor (default the model's)")
	f.StringSliceVar(&options.Silence, "silence", nil, "lesion a `STAGE`, or some of its channels: kc, lamina, medulla:0-7")
	addThreadsFlag(cmd, &options.Threads)
	return cmd
}

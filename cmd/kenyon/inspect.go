package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/kenyon/kenyon/internal/eval/experiment"
	"github.com/kenyon/kenyon/internal/report"
	"github.com/kenyon/kenyon/internal/sys/atomicfile"
)

func init() { register("kenyon", newInspectCommand) }

func newInspectCommand() *cobra.Command {
	var arrays string
	var show []string
	var materials experiment.Materials
	o := experimentFlags{stimuli: &materials, seedsOnlyCodes: true}
	cmd := &cobra.Command{
		Use:   "inspect [flags] IMAGE",
		Short: "Follow one image through every stage",
		Long: `Inspect sums up the activity of every stage for one image. Its report draws each
stage over the image, the three tracts, the code, a scan's path and any spikes.
The image may also be a drawing, as condition takes them.`,
		Example: `  kenyon inspect --report poppy.html examples/flowers/poppy/1.jpg
  kenyon inspect --scan 25 --patch 30%-80% --report scan.html photo.jpg
  kenyon inspect --show lamina --show medulla:0-7 --figures figures photo.jpg
  kenyon inspect --eye apis --fov 60 --report seen.html grating:45@5
  kenyon inspect --model paper-snn -o stages.npz photo.jpg`,
		Args: one("an image"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if show != nil && o.report == "" && o.figures == "" {
				return usagef("--show draws figures, so it needs --report or --figures")
			}
			return conduct(cmd, &o, report.InspectionSummary, report.Inspection, func(ctx context.Context, s experiment.Setup) (*experiment.Inspection, error) {
				r, err := experiment.Inspect(ctx, s, args[0], materials, show)
				if err == nil && arrays != "" {
					err = atomicfile.Write(arrays, r.WriteArrays)
				}
				return r, err
			})
		},
	}
	o.addModels(cmd)
	o.addOutputs(cmd)
	cmd.Flags().StringArrayVar(&show, "show", nil, "draw the channels of a `STAGE` singly: all, as medulla, or some, as medulla:0-7,12; may be repeated")
	addFileFlag(cmd, &arrays, "output", "o", "save every stage's array in `FILE.npz`", ".npz")
	addEncodingFlags(cmd, &o.setup.Options)
	addViewingFlags(cmd, &materials.Viewing, true)
	addReadingFlags(cmd, &o.setup.Reading)
	return cmd
}

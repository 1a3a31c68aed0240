package main

import (
	"cmp"
	"context"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/kenyon/kenyon"
	"github.com/kenyon/kenyon/internal/eval/experiment"
	"github.com/kenyon/kenyon/internal/place"
	"github.com/kenyon/kenyon/internal/report"
	"github.com/kenyon/kenyon/internal/sys/atomicfile"
	"github.com/kenyon/kenyon/models"
)

func init() { register("kenyon", newPlacesCommand) }

func newPlacesCommand() *cobra.Command {
	o := experimentFlags{several: true, defaults: []string{models.DefaultForPlaces}, seedsOnlyCodes: true}
	var route experiment.Route
	var loops, poses, arrays string
	cmd := &cobra.Command{
		Use:   "places [flags] (--reference DIR --query DIR | --loops DIR)",
		Short: "Measure how well one traverse finds its places in another",
		Long: `Places ranks the reference frames for each query frame, as recall does: by the
cosine of their codes, and then by a second look at the best. It also reports the
codes alone, and the sum of absolute differences (SAD) of the same pixels.

--truth or --radius says which references are right. Without either, frames named
@east@north@ are right within 25 m, and others are paired by name or in order.`,
		Example: `  kenyon places --reference examples/route/day --query examples/route/dusk --report route.html
  kenyon places --reference summer/ --query winter/ --truth pairs.csv --tolerance 1 --sequence 10
  kenyon places --loops image_2/ --poses 00.txt --radius 5 -m forager -m paper-ann -o scores.npz`,
		Args: none("name the traverses with --reference and --query, or one with --loops"),
		RunE: func(cmd *cobra.Command, _ []string) error {
			// The heap is mostly large arrays without pointers, so collecting it often costs little.
			defer debug.SetGCPercent(debug.SetGCPercent(25))
			route.Loops = loops != ""
			if route.Loops != (route.Reference == "") || route.Loops != (route.Query == "") {
				return usagef("places needs both --reference and --query, or else --loops alone")
			}
			if route.Loops {
				route.Reference, route.Query = loops, loops
			}
			for flag, value := range map[string]float64{"radius": route.Radius, "confidence": route.Confidence} {
				if cmd.Flags().Changed(flag) && value == 0 {
					return usagef("--%s: it must be above 0", flag)
				}
			}
			route.ReferencePoses, route.QueryPoses = cmp.Or(route.ReferencePoses, poses), cmp.Or(route.QueryPoses, poses)
			wrapPanoramas((*kenyon.Options)(&o.setup.Options))
			route.ToleranceGiven, route.Tell = cmd.Flags().Changed("tolerance"), tellOnce(cmd.ErrOrStderr())
			if err := checkWritable(arrays); err != nil {
				return err
			}
			return conduct(cmd, &o, report.RecognitionSummary, report.Recognition, func(ctx context.Context, s experiment.Setup) (*experiment.Recognition, error) {
				r, err := experiment.Places(ctx, s, route)
				if err == nil && arrays != "" {
					err = atomicfile.Write(arrays, r.WriteArrays)
				}
				return r, err
			})
		},
	}
	f := cmd.Flags()
	f.StringVar(&route.Reference, "reference", "", "the `DIR`, archive or video of frames to search")
	f.StringVar(&route.Query, "query", "", "the `DIR`, archive or video of frames to find")
	f.StringVar(&loops, "loops", "", "in place of those two, seek each frame of `DIR` among the earlier ones")
	f.IntVar(&route.Recent, "recent", experiment.DefaultRecent, "loops: leave out the last `N` frames")
	f.StringVar(&route.TruthFile, "truth", "", "a `FILE` of right answers: a CSV of pairs, a 0/1 matrix (text, .npy or image), or VPR-Bench's .npy")
	f.Float64Var(&route.Radius, "radius", 0, "count a match within `METRES` of the query as right (default 25 for @east@north@ names)")
	f.StringVar(&route.ReferencePoses, "reference-poses", "", "the reference's poses: a table, or a GPX, TUM or KITTI `FILE`")
	f.StringVar(&route.QueryPoses, "query-poses", "", "the query's poses, in a `FILE` like it")
	f.StringVar(&poses, "poses", "", "one `FILE` of poses for both")
	addColumnsFlag(f, &route.Columns)
	f.IntVar(&route.Tolerance, "tolerance", experiment.DefaultTolerance, "count a match within `N` frames of a true reference as right; with a radius, a matrix or lists it is 0 unless given")
	f.IntVar(&route.Sequence, "sequence", 1, "match the last `N` query frames together")
	f.Float64Var(&route.Confidence, "confidence", place.DefaultConfidence, "the least confidence `P` at which a match is known")
	addCodeOnlyFlag(f, &o.setup.Options.CodeOnly)
	o.addModels(cmd)
	o.addOutputs(cmd)
	addFileFlag(cmd, &arrays, "output", "o", "save the similarity matrix, the truth and each precision's threshold in `FILE.npz`", ".npz")
	o.addCache(cmd)
	addEncodingFlags(cmd, &o.setup.Options)
	addReadingFlags(cmd, &o.setup.Reading)
	return cmd
}

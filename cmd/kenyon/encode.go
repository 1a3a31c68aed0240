package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/kenyon/kenyon"
	"github.com/kenyon/kenyon/internal/format/codefile"
)

func init() { register("kenyon", newEncodeCommand) }

type encodeFlags struct {
	model, output, spikes string
	options               kenyon.Options
	job                   kenyon.Job
	reading               kenyon.Reading
	shard, shards         int
	skipBad               bool
}

func newEncodeCommand() *cobra.Command {
	var o encodeFlags
	cmd := &cobra.Command{
		Use:   "encode [flags] PATH...",
		Short: "Turn images into codes",
		Long: `Encode gives each image a sparse code. A path is an image, a folder, or a zip or
tar archive; - is a stream of PPM frames on standard input.

Without -o, a terminal shows barcodes and a pipe gets JSON Lines.`,
		Example: `  kenyon encode examples/flowers
  kenyon encode -o codes.npz --scan 25 --patch 30%-80% photos/
  kenyon encode --model paper-snn --spikes spikes.npz --costs -o counts.npy photos/
  kenyon encode flight.mp4 > flight.jsonl`,
		Args: needs("an image, a folder or an archive"),
		RunE: o.run,
	}
	f := cmd.Flags()
	f.SortFlags = false
	addModelFlag(cmd, &o.model)
	f.Lookup("model").Value = single{f.Lookup("model").Value}
	f.StringVarP(&o.output, "output", "o", "", "write the codes to `FILE`: .npy, .npz, .csv, .jsonl or .mat")
	addEncodingFlags(cmd, &o.options)
	addCountFlag(cmd, &o.job.Scans, "scans", "give each image `N` rows, each from its own scan (default 1)")
	f.StringVar(&o.spikes, "spikes", "", "spiking: write the Kenyon cells' spikes as events to `FILE`: .npz or .csv")
	f.BoolVar(&o.job.KeepState, "keep-state", false, "spiking: carry the potentials from each image or frame to the next")
	f.BoolVar(&o.job.Costs, "costs", false, "report each stage's firing rate and operations on standard error")
	f.BoolVar(&o.skipBad, "skip-bad", false, "warn of an image that cannot be used, and go on")
	addShardFlag(cmd, &o.shard, &o.shards)
	addReadingFlags(cmd, &o.reading)
	_ = cmd.MarkFlagFilename("output", "npy", "npz", "csv", "jsonl", "mat")
	_ = cmd.MarkFlagFilename("spikes", "npz", "csv")
	return cmd
}

func (o *encodeFlags) run(cmd *cobra.Command, paths []string) error {
	encoder, err := o.newEncoder()
	if err != nil {
		return err
	}
	warnOfIdleSeed(cmd, encoder.Options(), encoder.Steps() > 0)
	// A closed pipe must be an error, and not the end of the process, while there are files to clear away.
	if o.spikes != "" {
		signal.Ignore(syscall.SIGPIPE)
	}
	var out outputs
	defer out.discard()
	if err := o.openOutputs(cmd, encoder, &out); err != nil {
		return err
	}
	set, err := o.reading.Open(cmd.Context(), paths, cmd.InOrStdin())
	if err != nil {
		return err
	}
	defer set.Close()
	if o.shards > 0 {
		if err := set.Shard(o.shard, o.shards); err != nil {
			return err
		}
	}
	costs, err := o.encode(cmd, encoder, set, out.sinks)
	if err != nil && set.IsStream() && costs.Rows > 0 && out.files != nil {
		return out.keepPartial(cmd.Context(), err)
	}
	if err != nil {
		return err
	}
	if err := out.commit(cmd.Context()); err != nil || !o.job.Costs {
		return err
	}
	return printCosts(cmd.ErrOrStderr(), costs, encoder.Steps())
}

func (o *encodeFlags) newEncoder() (*kenyon.Encoder, error) {
	o.job.Spikes = o.spikes != ""
	if o.shards > 1 && (o.options.Adapt || o.job.KeepState) {
		return nil, usagef("--shard cannot split a job whose codes depend on the images before them, as with --adapt and --keep-state")
	}
	model, err := kenyon.Open(o.model)
	if err != nil {
		return nil, err
	}
	o.options.CodeOnly = true // A file of codes holds Kenyon codes alone.
	encoder, err := model.NewEncoder(o.options)
	if err != nil {
		return nil, err
	}
	return encoder, encoder.Check(o.job)
}

// line is a row, and what each sink has prepared for it.
type line struct {
	codefile.Row
	costs    []kenyon.Cost
	prepared [][]byte
}

func (o *encodeFlags) encode(cmd *cobra.Command, encoder *kenyon.Encoder, set *kenyon.Images, sinks []codefile.Sink) (*tally, error) {
	bar := newProgress(cmd.ErrOrStderr(), "images")
	defer bar.clear()
	skipped := 0
	if o.skipBad {
		o.job.Skip = func(bad *kenyon.BadImage) {
			skipped++
			bar.warn("skipped %v", bad)
		}
	}
	shared := o.output == "" && terminalWidth(cmd.OutOrStdout()) > 0 // by the bar and the barcodes
	prepare := func(item kenyon.Item, _ image.Image, results []kenyon.Row) []line {
		lines := make([]line, len(results))
		for scan, r := range results {
			l := line{Row: codefile.Row{Name: item.Name, Scan: scan, Time: item.Time, Timed: item.Timed, Code: r.Code, Spikes: r.Spikes}, costs: r.Costs}
			for _, sink := range sinks {
				l.prepared = append(l.prepared, sink.Prepare(l.Row))
			}
			lines[scan] = l
		}
		return lines
	}
	var costs tally
	bar.update(0, set.Len())
	err := kenyon.Map(cmd.Context(), encoder, set, o.job, prepare, func(item kenyon.Item, lines []line) error {
		if shared {
			bar.clear()
		}
		for _, l := range lines {
			costs.Add(l.costs)
			for i, sink := range sinks {
				if err := sink.Write(l.Row, l.prepared[i]); err != nil {
					return err
				}
			}
		}
		bar.update(item.Index+1, set.Len())
		return nil
	})
	if err == nil && skipped > 0 && costs.Rows == 0 {
		err = errors.New("no image could be used")
	}
	return &costs, err
}

// outputs is where the rows go.
type outputs struct {
	sinks []codefile.Sink
	files []*codefile.File
}

func (o *encodeFlags) openOutputs(cmd *cobra.Command, encoder *kenyon.Encoder, out *outputs) error {
	options, err := json.Marshal(encoder.Options())
	if err != nil {
		return err
	}
	model := encoder.Model().Info()
	header := codefile.Header{
		Model: model.Name, Fingerprint: model.Fingerprint, Options: string(options),
		Cells: model.Cells, Steps: encoder.Steps(), Scans: o.job.Scans > 1,
	}
	stdout := cmd.OutOrStdout()
	switch width := terminalWidth(stdout); {
	case o.output != "":
		err = out.add(codefile.Create(o.output, header))
	case width > 0:
		out.sinks = append(out.sinks, codefile.Text(stdout, barcodeLine(width, header.Scans)))
	default:
		out.sinks = append(out.sinks, codefile.Text(stdout, header.JSON))
	}
	if err == nil && o.spikes != "" {
		err = out.add(codefile.CreateSpikes(o.spikes, header))
	}
	if errors.Is(err, codefile.ErrExtension) {
		return usageError{err}
	}
	return err
}

func (out *outputs) add(file *codefile.File, err error) error {
	if err == nil {
		out.sinks, out.files = append(out.sinks, file), append(out.files, file)
	}
	return err
}

// commit puts no file in place until all are complete.
func (out *outputs) commit(ctx context.Context) error {
	for _, file := range out.files {
		if err := file.Finish(ctx); err != nil {
			return err
		}
	}
	for _, file := range out.files {
		if err := file.Commit(); err != nil {
			return err
		}
	}
	return nil
}

// keepPartial saves the rows of a stream that stopped early, since a camera's frames cannot
// be had again. It marks the files' names, so that they replace nothing and nobody takes
// them for a whole result. It returns the reason for the stop, with those names.
func (out *outputs) keepPartial(ctx context.Context, stopped error) error {
	mark := time.Now().Format(".partial-20060102-150405")
	var paths []string
	for _, file := range out.files {
		paths = append(paths, file.Redirect(mark))
	}
	if err := out.commit(context.WithoutCancel(ctx)); err != nil {
		return fmt.Errorf("%w; the frames so far are lost: %w", stopped, err)
	}
	return fmt.Errorf("%w; the frames so far are in %s", stopped, strings.Join(paths, " and "))
}

func (out *outputs) discard() {
	for _, file := range out.files {
		file.Discard()
	}
}

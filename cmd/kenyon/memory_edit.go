package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kenyon/kenyon/internal/sys/lazy"
	"github.com/kenyon/kenyon/memory"
)

func init() {
	register("memory", newMemoryForgetCommand)
	register("memory", newMemoryPosesCommand)
}

// changeMemory locks and loads a memory that exists, and saves it unless change fails.
func changeMemory(cmd *cobra.Command, path string, change func(*memory.Memory) error) error {
	if _, err := os.Stat(path); err != nil {
		return err // before a lock file is made for it
	}
	unlock, err := lockMemory(cmd, path)
	if err != nil {
		return err
	}
	defer unlock()
	m, err := memory.Load(path)
	if err != nil {
		return err
	}
	defer warnOfNewVersion(cmd.ErrOrStderr(), m, path)()
	if err := cmp.Or(change(m), cmd.Context().Err()); err != nil && !strings.HasPrefix(err.Error(), path+": ") {
		return fmt.Errorf("%s: %w", path, err)
	} else if err != nil { // A message of damage names the file itself.
		return err
	}
	return m.Save(path)
}

func newMemoryForgetCommand() *cobra.Command {
	var path string
	var labels []string
	var selection memory.Selection
	cmd := &cobra.Command{
		Use:   "forget --label NAME | --places FIRST..LAST | --walk N [flags] FILE",
		Short: "Remove a label, a range of places or a walk",
		Long: `Forget removes labels, as if they had never been taught, and places with their
loops. The places and walks that remain are then numbered afresh. kenyon memory
info lists the walks.`,
		Example: `  kenyon memory forget --label daisy flowers.kmem
  kenyon memory forget --places 120..180 lane.kmem
  kenyon memory forget --walk 1 lane.kmem`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			pruned := selection.Places != nil || selection.Walks != nil
			if labels == nil && !pruned {
				return usagef("forget needs --label, --places or --walk")
			}
			var changed *memory.Memory
			err := changeMemory(cmd, path, func(m *memory.Memory) error {
				for _, label := range labels {
					if err := m.ForgetLabel(label); err != nil {
						return err
					}
				}
				if changed = m; pruned {
					return m.ForgetPlaces(selection)
				}
				return nil
			})
			if err != nil || !pruned {
				return err
			}
			return printHoldings(cmd, path, changed)
		},
	}
	namesMemory(cmd, &path)
	f := cmd.Flags()
	f.StringArrayVar(&labels, "label", nil, "forget the label `NAME`; may be repeated")
	f.Func("places", "forget the places `FIRST..LAST`, both included and counted from 0; may be repeated", func(s string) error {
		r, err := parseRange(s)
		selection.Places = append(selection.Places, r)
		return err
	})
	f.Func("walk", "forget walk `N`, counted from 0, which is what one run of learn or map added; may be repeated", func(s string) error {
		walk, err := strconv.Atoi(s)
		if selection.Walks = append(selection.Walks, walk); err != nil {
			return errors.New("it is a whole number")
		}
		return nil
	})
	return cmd
}

var placeRange = lazy.Regexp(`^(\d{1,9})(?:(?:\.\.|-)(\d{1,9}))?$`)

func parseRange(s string) (r memory.Range, err error) {
	ends := placeRange().FindStringSubmatch(s)
	if ends == nil {
		return r, errors.New("it is one place such as 12, or a range such as 12..40")
	}
	r.First, _ = strconv.Atoi(ends[1])
	if r.Last = r.First; ends[2] != "" {
		r.Last, _ = strconv.Atoi(ends[2])
	}
	if r.Last < r.First {
		return r, errors.New("it ends before it starts")
	}
	return r, nil
}

func newMemoryPosesCommand() *cobra.Command {
	var path, file string
	var options memory.PoseOptions
	cmd := &cobra.Command{
		Use:   "poses --set POSES [flags] FILE",
		Short: "Give the places new poses, such as an optimiser's",
		Long: `Poses replaces the pose of every place. Odometry, times and loops stay as they are.
It takes a file of kenyon memory export that an optimiser has changed, or any file
of poses that covers all the places.`,
		Example: `  kenyon memory poses --set optimised.g2o lane.kmem`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			options.Tell = tellOnce(cmd.ErrOrStderr())
			return changeMemory(cmd, path, func(m *memory.Memory) error { return m.SetPosesFrom(file, options) })
		},
	}
	namesMemory(cmd, &path)
	cmd.Flags().StringVar(&file, "set", "", "take the poses from `POSES`: a g2o graph, a table, a GPX track, or a TUM or KITTI trajectory")
	addColumnsFlag(cmd.Flags(), &options.Columns)
	_ = cmd.MarkFlagRequired("set")
	return cmd
}

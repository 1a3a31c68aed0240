package report

import (
	"fmt"
	"path/filepath"

	"github.com/kenyon/kenyon/internal/eval/experiment"
	"github.com/kenyon/kenyon/internal/report/figure"
)

// matchFigures shows a few right matches and a few wrong ones.
func matchFigures(s experiment.Search) (figures []Figure) {
	add := func(title, caption string, examples []experiment.Example, colour string, width float64, columns int) {
		if examples == nil {
			return
		}
		if examples[0][1].Look != nil {
			width, columns = figure.Full, 4
			caption += " The dots are a sample of the details that the second look found in both frames. A detail has one colour in both, and a larger dot counts for more. Lines join a few. Frames are counted from 0."
		}
		figures = append(figures, Figure{title, caption, figure.Gallery(width, columns, exampleTiles(examples, colour))})
	}
	width, columns := figure.Half, 4
	if s.Wrong == nil {
		width, columns = figure.Full, 8
	}
	add("Right matches", "Each query, and then its best reference.", s.Right, figure.Right, width, columns)
	add("Wrong matches", "Each query, its best reference, and the one that it should have found.", s.Wrong, figure.Wrong, figure.Half, 3)
	return figures
}

// exampleTiles repeats the query before each reference that had a second look.
func exampleTiles(examples []experiment.Example, colour string) (tiles []figure.Tile) {
	tile := func(role string, f experiment.Thumbnail) figure.Tile {
		return figure.Tile{Picture: f.Picture, Lines: []string{fmt.Sprintf("%s: frame %d", role, f.Number), filepath.Base(f.Name)}}
	}
	for _, example := range examples {
		for i, f := range example[1:] {
			if i == 0 || f.Look != nil {
				tiles = append(tiles, tile("query", example[0]))
			}
			reference := tile([...]string{"match", "true place"}[i], f)
			if i == 0 {
				reference.Colour = colour
			}
			if f.Look != nil {
				reference.Lines[0] += fmt.Sprintf(", confirmed %.3f", f.Look.Score)
				reference.Links = links(f.Look)
			}
			tiles = append(tiles, reference)
		}
	}
	return tiles
}

// links gives a strength of 1 to a pair that weighs as much as each does when a view meets itself.
func links(look *experiment.SecondLook) (all []figure.Link) {
	const faintest = 0.02
	centre := func(position int) (x, y float64) {
		return (float64(position%look.Columns) + 0.5) / float64(look.Columns), (float64(position/look.Columns) + 0.5) / float64(look.Rows)
	}
	for _, pair := range look.Matched {
		l := figure.Link{Strength: min(pair.Weight*float64(look.Rows*look.Columns), 1)}
		l.FromX, l.FromY = centre(pair.Query)
		if l.ToX, l.ToY = centre(pair.Reference); l.Strength >= faintest {
			all = append(all, l)
		}
	}
	return all
}

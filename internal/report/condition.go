package report

import (
	"fmt"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/kenyon/kenyon/internal/eval/experiment"
	"github.com/kenyon/kenyon/internal/eval/stimulus"
	"github.com/kenyon/kenyon/internal/report/figure"
)

// ConditioningSummary has the valences and the choice at the end of each phase, and
// the gradient's peak or, for a list of probes, all of it.
func ConditioningSummary(r *experiment.Conditioning) Summary {
	s := Summary{Warnings: r.Warnings, Lines: []string{
		fmt.Sprintf("%s of %s with %d cells, on %s; %s of each stimulus a phase", plural(r.Bees, "bee"), r.Name, r.Subject.Cells, View(r.Subject), plural(r.Trials, "trial")),
		fmt.Sprintf("Rewards %+g and %+g; %v; temperature %g", r.PlusReward, r.MinusReward, r.Rule, r.Temperature),
	}}
	ends := Table{"Means, with their 95% intervals", [][]string{{"after"}}}
	ends.Rows[0] = append(ends.Rows[0], experiment.Phases[:]...)
	addRow := func(name string, cell func(trials int) string) {
		row := []string{name}
		for phase := range experiment.Phases {
			row = append(row, cell((phase+1)*r.Trials))
		}
		ends.Rows = append(ends.Rows, row)
	}
	for _, each := range r.Stimuli {
		addRow(sided(each), func(i int) string { return valence(each.Valence, i) })
	}
	addRow("choice of S+", func(i int) string {
		return fmt.Sprintf("%s ± %.1f", Percent(r.Choice.Mean[i]), 100*margin(r.Choice, i))
	})
	s.Tables = []Table{ends, gradientTable(r.Gradient)}
	return s
}

func side(r experiment.Response) string {
	if r.Plus {
		return "S+"
	}
	return "S−"
}

func sided(r experiment.Response) string { return side(r) + " " + r.Name }

// probeLabel is short enough to stand under a picture.
func probeLabel(g experiment.Gradient, i int) string {
	if g.Dimension == stimulus.Blend {
		return fmt.Sprintf("%.0f%%", 100*g.Positions[i])
	}
	return path.Base(g.Probes[i])
}

func margin(c experiment.Curve, i int) float64 { return max(c.High[i]-c.Mean[i], c.Mean[i]-c.Low[i]) }

func valence(c experiment.Curve, i int) string {
	return strings.Replace(fmt.Sprintf("%+.2f ± %.2f", c.Mean[i], margin(c, i)), "-0.00", "+0.00", 1)
}

func peak(g experiment.Gradient) string {
	if g.Dimension == stimulus.Blend {
		return fmt.Sprintf("%.0f%% ± %.0f", 100*g.Peak.Mean[0], 100*margin(g.Peak, 0))
	}
	return fmt.Sprintf("%.1f° ± %.1f", g.Peak.Mean[0], margin(g.Peak, 0))
}

// gradientTable has every probe of a list. Of a long series it has the best and the worst.
func gradientTable(g experiment.Gradient) Table {
	t, mean := Table{"The gradient after acquisition", [][]string{{"probe", "valence"}}}, g.Valence.Mean
	if g.Lesioned != nil {
		t.Rows[0] = append(t.Rows[0], "lesioned")
	}
	if g.Peaks() {
		t.Caption += fmt.Sprintf(" peaks at the %s %s", g.Dimension, peak(g))
	}
	best, worst := slices.Index(mean, slices.Max(mean)), slices.Index(mean, slices.Min(mean))
	for i, name := range g.Probes {
		switch {
		case g.Dimension == stimulus.List || len(g.Probes) <= 11:
		case i == best:
			name += ", the highest"
		case i == worst:
			name += ", the lowest"
		default:
			continue
		}
		row := []string{name, valence(g.Valence, i)}
		if g.Lesioned != nil {
			row = append(row, valence(*g.Lesioned, i))
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

// Conditioning shows how a cohort of bees learned, relearned and generalised.
func Conditioning(r *experiment.Conditioning) Page {
	p := Page{Command: "condition", Title: "How a cohort of virtual bees learns", Summary: ConditioningSummary(r), Subjects: []experiment.Subject{r.Subject}}
	for phase, name := range experiment.Phases {
		p.Headlines = append(p.Headlines, Headline{Percent(r.Choice.Mean[(phase+1)*r.Trials]), "choice of S+ after " + name})
	}
	if r.Gradient.Peaks() {
		p.Headlines = append(p.Headlines, Headline{peak(r.Gradient), fmt.Sprintf("%s of the gradient's peak", r.Gradient.Dimension)})
	}
	p.add("Learning", learningFigures(r)...)
	p.add("Generalisation", gradientFigure(r), stimuliFigure(r))
	return p
}

func band(name, colour string, x []float64, c experiment.Curve) figure.Series {
	return figure.Series{Name: name, Colour: colour, X: x, Y: c.Mean, Low: c.Low, High: c.High}
}

const bandsCaption = "Bands are 95% intervals of the mean over the bees."

func learningFigures(r *experiment.Conditioning) []Figure {
	trials := make([]float64, len(r.Choice.Mean))
	for i := range trials {
		trials[i] = float64(i)
	}
	across := figure.Axis{Title: "Trials of each stimulus", Max: trials[len(trials)-1], Whole: true}
	phases := []figure.Guide{{Value: float64(r.Trials), Upright: true}, {Value: float64(2 * r.Trials), Upright: true}}
	valences := figure.Chart{Across: across, Up: figure.Axis{Title: "Valence"}, Guides: phases}
	for i, each := range r.Stimuli {
		valences.Series = append(valences.Series, band(sided(each), figure.Colour(i), trials, each.Valence))
	}
	choice := figure.Chart{
		Across: across, Up: figure.Shares("Probability of choosing S+"),
		Series: []figure.Series{band("choice of S+", figure.DarkBaseline, trials, r.Choice)},
		Guides: append(phases, figure.Guide{Name: "chance", Value: 0.5}),
	}
	rival := "an S−"
	if len(r.Minus) == 0 {
		rival = "nothing, whose valence is 0"
	}
	return []Figure{
		{"Valence", "The reward that a bee expects. The upright lines part acquisition, reversal and extinction. " + bandsCaption, valences.Draw()},
		{"Choice", fmt.Sprintf("Between an S+ and %s, at a temperature of %g.", rival, r.Temperature), choice.Draw()},
	}
}

func gradientFigure(r *experiment.Conditioning) Figure {
	const title, caption = "Generalisation gradient", "Tested at the end of acquisition, with no learning. "
	g, lesioned := r.Gradient, "with "+strings.Join(r.TestSilence, " and ")+" silenced"
	if g.Dimension == stimulus.List {
		bars := figure.Bars{Across: figure.Axis{Title: "Valence"}}
		add := func(name, colour string, c experiment.Curve, i int) {
			bars.Bars = append(bars.Bars, figure.Bar{Name: name, Colour: colour, Value: c.Mean[i], Interval: []float64{c.Low[i], c.High[i]}})
		}
		for i, name := range g.Probes {
			if add(name, figure.Colour(0), g.Valence, i); g.Lesioned != nil {
				add(name+", lesioned", figure.Colour(len(r.Stimuli)), *g.Lesioned, i)
			}
		}
		return Figure{title, caption + "Whiskers are 95% intervals of the mean over the bees.", bars.Draw()}
	}
	chart := figure.Chart{
		Across: figure.Axis{Title: capital(string(g.Dimension)) + ", in degrees", Min: g.Positions[0], Max: g.Positions[len(g.Positions)-1]},
		Up:     figure.Axis{Title: "Valence"},
		Series: []figure.Series{band("probes", figure.DarkBaseline, g.Positions, g.Valence)},
	}
	if g.Dimension == stimulus.Blend {
		chart.Across = figure.Shares("Share of the picture that is " + strings.TrimPrefix(g.Probes[0], "0% "))
	}
	if g.Lesioned != nil {
		chart.Series = append(chart.Series, band(lesioned, figure.Colour(len(r.Stimuli)), g.Positions, *g.Lesioned))
	}
	curves := len(chart.Series)
	for i, each := range r.Stimuli {
		if at := each.Position; at != nil && chart.Across.Min <= *at && *at <= chart.Across.Max {
			trained := figure.Series{Name: sided(each), Colour: figure.Colour(i), Style: figure.Dots, X: []float64{*at}, Y: each.Valence.Mean[r.Trials:][:1]}
			chart.Series = slices.Insert(chart.Series, len(chart.Series)-curves, trained)
		}
	}
	return Figure{title, caption + bandsCaption, chart.Draw()}
}

func stimuliFigure(r *experiment.Conditioning) Figure {
	const columns, mostProbes = 4, 8
	var tiles []figure.Tile
	for i, each := range r.Stimuli {
		tiles = append(tiles, figure.Tile{Picture: each.Picture, Colour: figure.Colour(i), Lines: []string{side(each), path.Base(each.Name)}})
	}
	g := r.Gradient
	shown := min(len(g.Probes), mostProbes-len(tiles)%columns)
	for k := range shown {
		i := int(math.Round(float64(k*(len(g.Probes)-1)) / float64(max(shown-1, 1))))
		tiles = append(tiles, figure.Tile{Picture: g.Pictures[i], Colour: figure.DarkBaseline, Lines: []string{"probe", probeLabel(g, i)}})
	}
	return Figure{"Stimuli", "One exemplar of each, and of an even spread of the probes.", figure.Gallery(figure.Half, columns, tiles)}
}

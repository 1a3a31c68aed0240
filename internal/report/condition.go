package report

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kenyon/kenyon/internal/eval/experiment"
	"github.com/kenyon/kenyon/internal/eval/schedule"
	"github.com/kenyon/kenyon/internal/eval/stimulus"
	"github.com/kenyon/kenyon/internal/report/figure"
)

// ConditioningSummary has the valences and the choice at the end of each phase, every
// test, and the gradient's peak or, for a list of probes, all of it.
func ConditioningSummary(r *experiment.Conditioning) Summary {
	s := Summary{Warnings: r.Warnings, Lines: []string{
		fmt.Sprintf("%s of %s with %d cells, on %s", plural(r.Bees, "bee"), r.Name, r.Cells, View(r.Subject)),
		fmt.Sprintf("%s; temperature %g", capital(r.Rule.String()), r.Temperature),
	}}
	if r.Trials > 0 {
		s.Lines[0] += fmt.Sprintf("; %s of each stimulus a phase, with rewards of %+g and %+g", plural(r.Trials, "trial"), *r.PlusReward, *r.MinusReward)
	}
	ends := Table{"Means, with their 95% intervals", nil}
	addRow := func(name string, cell func(experiment.Phase) string) {
		row := []string{name}
		for _, phase := range timed(r) {
			row = append(row, cell(phase))
		}
		ends.Rows = append(ends.Rows, row)
	}
	addRow("after", func(p experiment.Phase) string { return p.Name })
	for _, each := range r.Stimuli {
		addRow(sided(each), func(p experiment.Phase) string { return valence(each.Valence, p.End) })
	}
	addRow("choice of S+", func(p experiment.Phase) string { return shareOf(r.Choice, p.End) })
	s.Tables = []Table{ends}
	if tests := tests(r); tests != nil {
		t := Table{"Tests", [][]string{{"phase", "option", "against", "choice", "valence"}}}
		for _, test := range tests {
			t.Rows = append(t.Rows, []string{test.Phase, test.Options[test.option], test.rivals(), shareOf(*test.Choice, test.option), valence(*test.Valence, test.option)})
		}
		s.Tables = append(s.Tables, t)
	}
	if r.Gradient != nil {
		s.Tables = append(s.Tables, gradientTable(r))
	}
	return s
}

// timed returns the phases that have points on the curves.
func timed(r *experiment.Conditioning) []experiment.Phase {
	return slices.DeleteFunc(slices.Clone(r.Phases), func(p experiment.Phase) bool { return p.Start == p.End })
}

// A testedOption is one option of a test.
type testedOption struct {
	experiment.Outcome
	option int
}

func (t testedOption) rivals() string {
	return cmp.Or(strings.Join(slices.Delete(slices.Clone(t.Options), t.option, t.option+1), " | "), "nothing")
}

// tests returns every option of every test, but only the first of a pair, which implies the second.
func tests(r *experiment.Conditioning) (all []testedOption) {
	for _, phase := range r.Phases {
		for _, row := range phase.Rows {
			for i := range row.Options {
				if row.Mode == schedule.Test && (i == 0 || len(row.Options) > 2) {
					all = append(all, testedOption{row, i})
				}
			}
		}
	}
	return all
}

func shareOf(c experiment.Curve, i int) string {
	return fmt.Sprintf("%s ± %.1f", Percent(c.Mean[i]), 100*margin(c, i))
}

// gradientTime says when the gradient was measured.
func gradientTime(r *experiment.Conditioning) string {
	for _, phase := range timed(r) {
		if phase.End == r.Gradient.At {
			return "after " + phase.Name
		}
	}
	return "before training"
}

func side(r experiment.Response) string {
	if r.Plus {
		return "S+"
	}
	return "S−"
}

func sided(r experiment.Response) string { return side(r) + " " + r.Name }

// probeLabel is short enough to stand under a picture.
func probeLabel(g *experiment.Gradient, i int) string {
	if g.Dimension == stimulus.Blend {
		return fmt.Sprintf("%.0f%%", 100*g.Positions[i])
	}
	return path.Base(g.Probes[i])
}

func margin(c experiment.Curve, i int) float64 { return max(c.High[i]-c.Mean[i], c.Mean[i]-c.Low[i]) }

func valence(c experiment.Curve, i int) string {
	return strings.Replace(fmt.Sprintf("%+.2f ± %.2f", c.Mean[i], margin(c, i)), "-0.00", "+0.00", 1)
}

func peak(g *experiment.Gradient) string {
	if g.Dimension == stimulus.Blend {
		return fmt.Sprintf("%.0f%% ± %.0f", 100*g.Peak.Mean[0], 100*margin(g.Peak, 0))
	}
	return fmt.Sprintf("%.1f° ± %.1f", g.Peak.Mean[0], margin(g.Peak, 0))
}

// gradientTable has every probe of a list. Of a long series it has the best and the worst.
func gradientTable(r *experiment.Conditioning) Table {
	g := r.Gradient
	t, mean := Table{"The gradient " + gradientTime(r), [][]string{{"probe", "valence"}}}, g.Valence.Mean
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
	const mostHeadlines = 3
	phases := timed(r)
	for _, phase := range phases[max(len(phases)-mostHeadlines, 0):] {
		p.Headlines = append(p.Headlines, Headline{Percent(r.Choice.Mean[phase.End]), "choice of S+ after " + phase.Name})
	}
	if r.Gradient.Peaks() {
		p.Headlines = append(p.Headlines, Headline{peak(r.Gradient), fmt.Sprintf("%s of the gradient's peak", r.Gradient.Dimension)})
	}
	p.add("Learning", learningFigures(r)...)
	p.add("Generalisation", slices.Concat(testFigures(r), gradientFigures(r), []Figure{stimuliFigure(r)})...)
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
	valences := figure.Chart{Across: figure.Axis{Title: "Rounds of trials", Max: trials[len(trials)-1], Whole: true}, Up: figure.Axis{Title: "Valence"}}
	rests := ""
	for _, phase := range timed(r) {
		if valences.Periods = append(valences.Periods, figure.Period{Name: phase.Name, From: float64(phase.Start), To: float64(phase.End)}); phase.Rows[0].Mode == schedule.Rest {
			rests = "A rest is drawn as one round. "
		}
	}
	choice, neurons := valences, valences
	for i, each := range r.Stimuli {
		if valences.Series = append(valences.Series, band(sided(each), figure.Colour(i), trials, each.Valence)); each.Approach != nil {
			avoidance := band("avoidance of "+each.Name, figure.Colour(i), trials, *each.Avoidance)
			avoidance.Dashed = true
			neurons.Series = append(neurons.Series, band("approach to "+each.Name, figure.Colour(i), trials, *each.Approach), avoidance)
		}
	}
	choice.Up, choice.Guides = figure.Shares("Probability of choosing S+"), []figure.Guide{{Name: "chance", Value: 0.5}}
	choice.Series = []figure.Series{band("choice of S+", figure.DarkBaseline, trials, r.Choice)}
	figures := []Figure{
		{"Valence", "The reward that a bee expects. " + rests + bandsCaption, valences.Draw()},
		{"Choice", fmt.Sprintf("S+ is the option that paid best when it was first offered. If there is no other option, the choice is between S+ and a valence of 0. The temperature is %g.", r.Temperature), choice.Draw()},
	}
	if neurons.Up.Title = "Response"; neurons.Series != nil {
		neurons.Width = figure.Full
		figures = append(figures, Figure{"The opposing output neurons", "A valence is the approach neuron's response minus the avoidance neuron's.", neurons.Draw()})
	}
	return figures
}

const whiskersCaption = "Whiskers are 95% intervals of the mean over the bees."

func barOf(name, colour string, c experiment.Curve, i int) figure.Bar {
	return figure.Bar{Name: name, Colour: colour, Value: c.Mean[i], Interval: []float64{c.Low[i], c.High[i]}}
}

// testFigures has one for each phase of tests.
func testFigures(r *experiment.Conditioning) (figures []Figure) {
	all := tests(r)
	for len(all) > 0 {
		phase, bars := all[0].Phase, figure.Bars{Across: figure.Shares("Probability of the choice"), Guides: []figure.Guide{{Name: "an even choice of two", Value: 0.5}}}
		for ; len(all) > 0 && all[0].Phase == phase; all = all[1:] {
			test := all[0]
			name := path.Base(test.Options[test.option])
			if len(test.Options) == 2 {
				name += " / " + path.Base(test.rivals())
			}
			bars.Bars = append(bars.Bars, barOf(name, figure.Colour(0), *test.Choice, test.option))
		}
		figures = append(figures, Figure{"Test: " + phase, "Nothing is learned in a test. Of a pair, the bar is the first's. " + whiskersCaption, bars.Draw()})
	}
	return figures
}

func gradientFigures(r *experiment.Conditioning) []Figure {
	g, lesioned := r.Gradient, "with "+strings.Join(r.TestSilence, " and ")+" silenced"
	if g == nil {
		return nil
	}
	title, caption := "Generalisation gradient", "Tested "+gradientTime(r)+", with no learning. "
	if g.Dimension == stimulus.List {
		bars := figure.Bars{Across: figure.Axis{Title: "Valence"}}
		for i, name := range g.Probes {
			if bars.Bars = append(bars.Bars, barOf(name, figure.Colour(0), g.Valence, i)); g.Lesioned != nil {
				bars.Bars = append(bars.Bars, barOf(name+", lesioned", figure.Colour(len(r.Stimuli)), *g.Lesioned, i))
			}
		}
		return []Figure{{title, caption + whiskersCaption, bars.Draw()}}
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
			trained := figure.Series{Name: sided(each), Colour: figure.Colour(i), Style: figure.Dots, X: []float64{*at}, Y: each.Valence.Mean[g.At:][:1]}
			chart.Series = slices.Insert(chart.Series, len(chart.Series)-curves, trained)
		}
	}
	return []Figure{{title, caption + bandsCaption, chart.Draw()}}
}

func stimuliFigure(r *experiment.Conditioning) Figure {
	const columns = 4
	var tiles []figure.Tile
	for i, each := range r.Stimuli {
		tiles = append(tiles, figure.Tile{Picture: each.Picture, Colour: figure.Colour(i), Lines: []string{side(each), path.Base(each.Name)}})
	}
	caption := "One picture of each stimulus."
	if g := r.Gradient; g != nil {
		for i, picture := range g.Pictures {
			if picture != nil {
				tiles = append(tiles, figure.Tile{Picture: picture, Colour: figure.DarkBaseline, Lines: []string{"probe", probeLabel(g, i)}})
			}
		}
		caption = "One picture of each trained stimulus, and of some of the probes."
	}
	if r.Options.Eye != "" {
		caption += " They are as the eye sees them, with ultraviolet shown as red."
	}
	return Figure{"Stimuli", caption, figure.Gallery(figure.Half, columns, tiles)}
}

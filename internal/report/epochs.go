package report

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/kenyon/kenyon/internal/eval/experiment"
	"github.com/kenyon/kenyon/internal/report/figure"
)

// TrainingCurveSummary has a row for each epoch and a column for each measure, and last the paper's figures.
func TrainingCurveSummary(c *experiment.TrainingCurve) Summary {
	last := c.Epochs[len(c.Epochs)-1]
	headings, paper := []string{"epoch", "images seen"}, []string{"paper", "–"}
	for _, f := range last.Findings {
		headings, paper = append(headings, f.Measure), append(paper, cmp.Or(f.Says, "–"))
	}
	rows := [][]string{headings}
	for _, e := range c.Epochs {
		row := []string{strconv.Itoa(e.Number), strconv.Itoa(e.ImagesSeen)}
		for _, f := range e.Findings {
			row = append(row, measured(f))
		}
		rows = append(rows, row)
	}
	lines := []string{fmt.Sprintf("%s: %d images in %d classes; %s.", c.Folder, c.Images, len(c.Classes), View(last.Subject)), splitsLine}
	if c.Epochs[0].Role == experiment.Untrained {
		lines = append(lines, "Epoch 0 is the untrained control.")
	}
	if last.Approximate {
		lines = append(lines, approximateLine("epochs"))
	}
	return Summary{Lines: lines, Tables: []Table{{Rows: append(rows, paper)}}, Warnings: c.Warnings}
}

// TrainingCurve draws the measures against the epoch: the accuracies in one chart, and any other in a chart of its own.
func TrainingCurve(c *experiment.TrainingCurve) Page {
	p := Page{Command: "reproduce", Title: "The flowers after each epoch of training", Summary: TrainingCurveSummary(c)}
	for _, e := range c.Epochs {
		p.Subjects = append(p.Subjects, e.Subject)
	}
	findings := c.Epochs[len(c.Epochs)-1].Findings
	accuracy, others := epochChart("accuracy", findings[0]), []Figure{}
	accuracy.Width, accuracy.Guides = figure.Full, append(accuracy.Guides, chance(findings[0].Chance)...)
	for i, f := range findings {
		series := epochSeries(c, i)
		if f.Repeats != nil {
			series.Name, series.Colour = f.Measure, figure.Colour(i)
			accuracy.Series = append(accuracy.Series, series)
			continue
		}
		chart := epochChart(f.Measure, f)
		chart.Series = []figure.Series{series}
		others = append(others, Figure{Title: capital(f.Measure) + " by epoch", Drawing: chart.Draw()})
	}
	first := Figure{"Accuracy by epoch", "A band reaches one standard deviation of the splits to either side of their mean.", accuracy.Draw()}
	p.add(partTitles[experiment.ManyFlowers], append([]Figure{first}, others...)...)
	return p
}

// epochChart returns an empty chart for a finding's measure, with the paper's figure as a guide.
func epochChart(title string, f experiment.Finding) figure.Chart {
	chart := figure.Chart{Across: figure.Axis{Title: "Epoch", Whole: true}, Up: figure.Axis{Title: capital(title)}}
	if f.Unit == experiment.Share {
		chart.Up = figure.Shares(chart.Up.Title)
	}
	if f.Paper != nil {
		chart.Guides = []figure.Guide{{Name: "the paper, " + f.Says, Value: *f.Paper}}
	}
	return chart
}

// epochSeries follows each epoch's i-th finding.
func epochSeries(c *experiment.TrainingCurve, i int) (s figure.Series) {
	for _, e := range c.Epochs {
		f := e.Findings[i]
		s.X, s.Y = append(s.X, float64(e.Number)), append(s.Y, f.Ours)
		if f.Deviation != nil {
			s.Low, s.High = append(s.Low, max(0, f.Ours-*f.Deviation)), append(s.High, min(1, f.Ours+*f.Deviation))
		}
	}
	return s
}

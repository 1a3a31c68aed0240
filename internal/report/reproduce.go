package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kenyon/kenyon/internal/eval/experiment"
	"github.com/kenyon/kenyon/internal/report/figure"
)

var partTitles = map[experiment.Part]string{
	experiment.TwoFlowers:   "1. Two kinds of flower",
	experiment.ManyFlowers:  "2. Seventeen kinds of flower",
	experiment.GardensPoint: "3. Places at Gardens Point",
}

const splitsLine = "An accuracy is the mean and standard deviation of eight random splits into 80% to fit and 20% to test."

func approximateLine(what string) string {
	return "The " + what + " of the paper's networks run on a faster algorithm than encode's, which differs only in rounding."
}

// measured writes a finding's figure, with its standard deviation if it has one.
func measured(f experiment.Finding) string {
	if f.Deviation == nil {
		return formatOf(f.Unit)(f.Ours)
	}
	return fmt.Sprintf("%s ± %.1f", Percent(f.Ours), 100**f.Deviation)
}

// ReproductionSummary has a table for each experiment, then the tests of the second.
func ReproductionSummary(r *experiment.Reproduction) Summary {
	s := Summary{Lines: []string{
		"Each model stands beside the paper's network of the same kind, conventional or spiking, which has 1,024 cells.",
		"Bluebells stand in for the paper's lavender. It does not say how it split its scans, and prints no figure for places.",
	}}
	if !r.Quick {
		s.Lines = append(s.Lines, splitsLine+" The splits share their scans and input spikes.")
	}
	if slices.ContainsFunc(r.Findings, func(f experiment.Finding) bool { return f.Measure == experiment.SingleScanAccuracy }) {
		s.Lines = append(s.Lines, "To save time, a conventional model that is not the paper's gets one scan of each photograph in place of ten, and no controls.")
	}
	if slices.ContainsFunc(r.Findings, func(f experiment.Finding) bool { return f.Role == experiment.Untrained }) {
		s.Lines = append(s.Lines, approximateLine("untrained controls"))
	}
	warn := func(warnings ...string) {
		for _, w := range warnings {
			if !slices.Contains(s.Warnings, w) {
				s.Warnings = append(s.Warnings, w)
			}
		}
	}
	if silent := r.Models[0].Options.Silence; len(silent) > 0 {
		warn("our models ran with " + strings.Join(silent, " and ") + " silenced, and the paper's were whole")
	}
	if r.Quick {
		warn("this is the quick protocol: the second experiment has too few photographs for its accuracies, selectivity and overlap, which are left out")
	}
	for part := experiment.TwoFlowers; part <= experiment.GardensPoint; part++ {
		t := Table{partTitles[part], [][]string{{"measure", "model", "ours", "paper"}}}
		for _, findings := range r.ByMeasure(part) {
			title := findings[0].Measure
			for _, f := range findings {
				t.Rows, title = append(t.Rows, []string{title, f.Subject, measured(f), cmp.Or(f.Says, "–")}), ""
				if f.Shuffled != nil {
					t.Rows = append(t.Rows, []string{"", "with shuffled labels", Percent(*f.Shuffled), "–"})
				}
			}
		}
		if len(t.Rows) > 1 {
			s.Tables = append(s.Tables, t)
		}
	}
	for _, c := range classifications(r) {
		if warn(c.Warnings...); c.ANOVA != nil && !c.Leaks {
			title := "accuracy, for " + c.Name + " and its controls"
			if singleScans(c) {
				title = experiment.SingleScanAccuracy
			}
			s.Tables = append(s.Tables, significanceTable(c.ANOVA, title, points))
		}
	}
	for _, c := range r.Comparisons {
		warn(c.Warnings...)
	}
	for _, places := range r.Recognitions {
		warn(places.Warnings...)
	}
	return s
}

// singleScans reports whether a classification sets the models side by side, each with one scan of a photograph.
func singleScans(c *experiment.Classification) bool { return c.Options.Scan > 0 && c.Scans == 1 }

// classifications returns those that are more than noise.
func classifications(r *experiment.Reproduction) []*experiment.Classification {
	if r.Quick {
		return nil
	}
	return r.Classifications
}

// Reproduction shows the paper's figures beside those measured here.
func Reproduction(r *experiment.Reproduction) Page {
	p := Page{Command: "reproduce", Title: "The ApiaViz paper's experiments, run again", Summary: ReproductionSummary(r), Subjects: r.Models}
	var confusions []Figure
	drawn := map[string]bool{}
	for _, c := range classifications(r) {
		for _, score := range c.Results {
			if score.Role == experiment.Model && !c.Leaks && !drawn[score.Name] {
				f := confusionFigure(c, score)
				f.Title += ", for " + score.Name
				confusions, drawn[score.Name] = append(confusions, f), true
			}
		}
	}
	var methods []Method
	var matrices []Figure
	for _, places := range r.Recognitions {
		methods, matrices = append(methods, methodsOf(places)[0]), append(matrices, similarityMatrix(places, places.Search))
	}
	first := r.Recognitions[0]
	methods = append(methods, methodsOf(first)[1:]...)

	p.add(partTitles[experiment.TwoFlowers], findingFigures(r, experiment.TwoFlowers)...)
	p.add(partTitles[experiment.ManyFlowers], append(findingFigures(r, experiment.ManyFlowers), confusions...)...)
	curves := []Figure{recallFigure(methods, first), precisionFigure(methods, first)}
	p.add(partTitles[experiment.GardensPoint], append(findingFigures(r, experiment.GardensPoint), append(curves, matrices...)...)...)
	return p
}

// findingFigures has a chart for each of an experiment's measures.
func findingFigures(r *experiment.Reproduction, part experiment.Part) []Figure {
	var figures []Figure
	for _, findings := range r.ByMeasure(part) {
		first := findings[0]
		chart := figure.Bars{Across: axisOf(first.Measure, first.Unit), Own: "ours", Other: "paper"}
		for _, f := range findings {
			bar := figure.Bar{Name: f.Subject, Value: f.Ours, Repeats: f.Repeats, Other: f.Paper, OtherText: strings.Replace(f.Says, "about ", "≈", 1)}
			if f.Role != experiment.Model {
				bar.Colour = figure.Baseline
			}
			if chart.Bars = append(chart.Bars, bar); f.Shuffled != nil {
				chart.Bars = append(chart.Bars, figure.Bar{Name: "with shuffled labels", Value: *f.Shuffled, Colour: figure.Baseline})
			}
		}
		var caption string
		if first.Chance > 0 {
			chart.Guides, caption = chance(first.Chance), "A dot is one split."
		}
		if part == experiment.GardensPoint {
			caption = "The paper " + findings[len(findings)-1].Says + ", and prints no figure."
		}
		figures = append(figures, Figure{chart.Across.Title, caption, chart.Draw()})
	}
	return figures
}

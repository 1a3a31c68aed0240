package report

import (
	"fmt"
	"strings"

	"github.com/kenyon/kenyon/internal/eval/choicefit"
	"github.com/kenyon/kenyon/internal/eval/experiment"
	"github.com/kenyon/kenyon/internal/report/figure"
)

// FitSummary has the settings with their intervals, and the fit beside its baselines.
func FitSummary(r *experiment.Fitting) Summary {
	settings := Table{"Settings of the " + r.Rule.Kind + " rule, by maximum likelihood", [][]string{{"setting", "value", "95% interval"}}}
	for _, name := range fittedNames(r) {
		settings.Rows = append(settings.Rows, []string{spaced(name), fmt.Sprintf("%.3g", r.Parameters[name].Value), interval(r.Parameters[name])})
	}
	scores := Table{"Log-likelihoods; higher is better", [][]string{{"model", "settings", "all bees", "left-out bees", "gain of the fit"}}}
	for _, b := range withBaselines(r) {
		row := []string{b.Name, fmt.Sprint(b.Fitted), fmt.Sprintf("%.1f", b.LogLikelihood), "", ""}
		if b.LeftOut != nil {
			row[3] = fmt.Sprintf("%.1f", *b.LeftOut)
		}
		if b.Gain != nil {
			row[4] = fmt.Sprintf("%+.1f ± %.1f", b.Gain.Value, b.Gain.High-b.Gain.Value)
		}
		scores.Rows = append(scores.Rows, row)
	}
	s := Summary{Warnings: r.Warnings, Tables: []Table{settings, scores}, Lines: []string{
		fmt.Sprintf("%s of %s among %d stimuli, as %s sees them: %s", plural(r.Choices, "choice"), plural(len(r.Bees), "bee"), len(r.Stimuli), r.Name, View(r.Subject)),
	}}
	if r.Bees[0].Parameters != nil {
		s.Tables = append(s.Tables, eachBeeTable(r))
	}
	return s
}

// fittedNames returns the settings that the result has, in their usual order.
func fittedNames(r *experiment.Fitting) (names []string) {
	for _, name := range choicefit.SettingNames {
		if _, ok := r.Parameters[name]; ok {
			names = append(names, name)
		}
	}
	return names
}

func spaced(name string) string { return strings.ReplaceAll(name, "_", " ") }

func interval(e choicefit.Estimate) string {
	if e.Held {
		return "held"
	}
	return fmt.Sprintf("%.3g to %.3g", e.Low, e.High)
}

const noVision = "Rescorla-Wagner, no vision"

// withBaselines returns the fit and then its baselines, under the names that a reader sees.
func withBaselines(r *experiment.Fitting) []choicefit.Baseline {
	all := append([]choicefit.Baseline{{Name: r.Name, Score: r.Score}}, r.Baselines...)
	all[1].Name = noVision
	return all
}

func eachBeeTable(r *experiment.Fitting) Table {
	t := Table{"Each bee by itself, with 95% intervals", [][]string{{"bee", "choices", "log-likelihood"}}}
	for _, name := range fittedNames(r) {
		t.Rows[0] = append(t.Rows[0], spaced(name))
	}
	for _, bee := range r.Bees {
		row := []string{bee.Name, fmt.Sprint(bee.Choices), fmt.Sprintf("%.1f", *bee.OwnLogLikelihood)}
		for _, name := range fittedNames(r) {
			row = append(row, fmt.Sprintf("%.3g (%s)", bee.Parameters[name].Value, interval(bee.Parameters[name])))
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

// Fit sets the real learning curve beside the fitted one.
func Fit(r *experiment.Fitting) Page {
	p := Page{Command: "fit", Title: "A learning rule fitted to bees' choices", Summary: FitSummary(r), Subjects: []experiment.Subject{r.Subject}}
	for _, name := range []string{"learning_rate", "temperature"} {
		e := r.Parameters[name]
		p.Headlines = append(p.Headlines, Headline{fmt.Sprintf("%.3g", e.Value), fmt.Sprintf("%s (%s)", spaced(name), interval(e))})
	}
	c := r.Curve
	curve := figure.Chart{
		Across: figure.Axis{Title: "Choices so far", Whole: true}, Up: figure.Axis{Title: "Choices of the better option", Percent: true},
		Series: []figure.Series{
			{Name: r.Name, Colour: figure.Colour(0), X: c.Choice, Y: c.Fitted},
			{Name: noVision, Colour: figure.Colour(1), X: c.Choice, Y: c.NoVision, Dashed: true},
			{Name: "the bees", Colour: figure.DarkBaseline, X: c.Choice, Y: c.Observed, Low: c.Low, High: c.High},
		},
	}
	gains, all := figure.Bars{Across: figure.Axis{Title: "Log-likelihood above a coin's"}}, withBaselines(r)
	caption, coin := "Of all the bees.", all[len(all)-1]
	for i, b := range all[:len(all)-1] {
		bar := figure.Bar{Name: b.Name, Colour: figure.Colour(i), Value: b.LogLikelihood - coin.LogLikelihood}
		if b.LeftOut != nil {
			bar.Value, caption = *b.LeftOut-coin.LogLikelihood, "Each bee is scored by a fit that left it out, so more settings are no advantage in themselves."
		}
		gains.Bars = append(gains.Bars, bar)
	}
	p.add("The fit",
		Figure{"Learning curve", "The better option is the one that was paying a bee most at the time, so the curve drops where the rewards are reversed. The models are given each bee's earlier trials. " +
			"The band is the 95% interval of the mean over the bees.", curve.Draw()},
		Figure{"Against simpler accounts", caption, gains.Draw()})
	var figures []Figure
	for _, name := range fittedNames(r) {
		bars := figure.Bars{Across: figure.Axis{Title: capital(spaced(name))}, Guides: []figure.Guide{{Name: "all bees", Value: r.Parameters[name].Value}}}
		for _, bee := range r.Bees {
			if e, ok := bee.Parameters[name]; ok && !e.Held && name != "temperature" { // whose intervals can span orders of magnitude
				bars.Bars = append(bars.Bars, figure.Bar{Name: bee.Name, Colour: figure.Colour(0), Value: e.Value, Interval: []float64{e.Low, e.High}})
			}
		}
		if bars.Bars != nil {
			figures = append(figures, Figure{capital(spaced(name)), "Whiskers are 95% intervals.", bars.Draw()})
		}
	}
	p.add("Each bee", figures...)
	return p
}

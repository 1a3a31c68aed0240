package report

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/kenyon/kenyon/internal/eval/experiment"
	"github.com/kenyon/kenyon/internal/report/figure"
)

// Method is a way of matching frames, and its figures.
type Method struct {
	Name string
	experiment.Retrieval
}

type namedVerdict struct {
	name string
	experiment.Verdict
}

// verdictsOf returns each model's verdict, followed by that of its code alone if it had a second look.
func verdictsOf(r *experiment.Recognition) (verdicts []namedVerdict) {
	for _, s := range r.Results {
		if verdicts = append(verdicts, namedVerdict{s.Name, s.Verdict}); s.CodeOnly != nil {
			verdicts = append(verdicts, namedVerdict{s.Name + ", code only", *s.CodeOnly})
		}
	}
	return verdicts
}

// methodsOf returns the models, then the two baselines.
func methodsOf(r *experiment.Recognition) (methods []Method) {
	for _, v := range verdictsOf(r) {
		methods = append(methods, Method{v.name, v.Retrieval})
	}
	return append(methods, Method{"SAD", r.Baselines.SAD}, Method{"patch-normalised SAD", r.Baselines.PatchSAD})
}

// reach says how near a right match is, as "±3 frames" or "25 m". It is "" if only
// what the truth lists is right.
func reach(r *experiment.Recognition) string {
	frames := "±" + plural(r.Tolerance, "frame")
	switch {
	case r.Pairing == experiment.ByRadius && r.Tolerance > 0:
		return fmt.Sprintf("%g m %s", r.Radius, frames)
	case r.Pairing == experiment.ByRadius:
		return fmt.Sprintf("%g m", r.Radius)
	case r.Pairing == experiment.ByFile && r.Tolerance == 0:
		return ""
	}
	return frames
}

func within(what string, r *experiment.Recognition) string {
	return strings.TrimSuffix(what+" within "+reach(r), " within ")
}

// RecognitionSummary has a row for each model and each baseline.
func RecognitionSummary(r *experiment.Recognition) Summary {
	rows := [][]string{{"method"}}
	for _, k := range experiment.Ranks() {
		rows[0] = append(rows[0], "R@"+strconv.Itoa(k))
	}
	rows[0] = append(rows[0], "PR area", "R at 100% P")
	for _, m := range methodsOf(r) {
		row := []string{m.Name}
		for _, k := range experiment.Ranks() {
			row = append(row, Percent(m.Recall[k]))
		}
		rows = append(rows, append(row, decimal(m.Curve.Area), Percent(m.Curve.RecallAtFullPrecision)))
	}
	pairing := map[experiment.Pairing]string{
		experiment.InOrder: "in order", experiment.ByNames: "by name", experiment.ByFile: "by " + r.TruthFile, experiment.ByRadius: fmt.Sprintf("within %g m", r.Radius),
	}[r.Pairing]
	method := fmt.Sprintf("tolerance ±%s; frames paired %s; %s", plural(r.Tolerance, "frame"), pairing, View(r.Subject))
	if r.Sequence > 1 {
		method += fmt.Sprintf("; every method matches sequences of %d", r.Sequence)
	}
	sought := fmt.Sprintf("query %s (%s) against reference %s (%s)", r.Query, plural(r.Queries, "frame"), r.Reference, plural(r.References, "frame"))
	if r.Loops {
		sought = fmt.Sprintf("%s (%s, of which %d revisit a place) against its own past, less the last %s", r.Query, plural(r.Queries, "frame"), r.Known, plural(r.Recent, "frame"))
	}
	known := Table{fmt.Sprintf("Matches that are known, at a confidence of %g", r.Confidence), [][]string{{"model", "known", "precision", "recall"}}}
	for _, s := range verdictsOf(r) {
		precision := "–"
		if s.Sure.Count > 0 {
			precision = Percent(s.Sure.Precision)
		}
		known.Rows = append(known.Rows, []string{s.name, strconv.Itoa(s.Sure.Count), precision, Percent(s.Sure.Recall)})
	}
	return Summary{[]string{sought, method}, []Table{{Rows: rows}, known}, r.Warnings}
}

// Recognition shows how well one traverse finds its places in another.
func Recognition(r *experiment.Recognition) Page {
	p := Page{
		Command: "places", Title: "Finding " + filepath.Base(r.Query) + " in " + filepath.Base(r.Reference),
		Summary: RecognitionSummary(r),
	}
	if r.Loops {
		p.Title = "Closing loops in " + filepath.Base(r.Query)
	}
	for _, m := range methodsOf(r) {
		p.Headlines = append(p.Headlines, Headline{Percent(m.Recall[1]), "Recall@1, " + m.Name})
	}
	if near := reach(r); near != "" && len(p.Headlines) < 4 {
		p.Headlines = append(p.Headlines, Headline{near, "counts as right"})
	}
	p.add("Recall and precision", recallFigure(methodsOf(r), r), precisionFigure(methodsOf(r), r))
	for _, s := range r.Results {
		figures := []Figure{similarityMatrix(r, s), truthMatrix(r, s)}
		if r.Poses.Queries != nil {
			figures = append(figures, planFigure(r, s))
		}
		p.Subjects = append(p.Subjects, s.Subject)
		p.add("The matches of "+s.Name, append(figures, matchFigures(s)...)...)
	}
	return p
}

// methodSeries draws the two baselines, which come last, dashed and grey.
func methodSeries(methods []Method, points func(experiment.Retrieval) (x, y []float64)) []figure.Series {
	series := make([]figure.Series, len(methods))
	for i, m := range methods {
		series[i] = figure.Series{Name: m.Name, Colour: figure.Colour(i)}
		series[i].X, series[i].Y = points(m.Retrieval)
	}
	for i, grey := range []string{figure.DarkBaseline, figure.Baseline} {
		baseline := &series[len(series)-2+i]
		baseline.Colour, baseline.Dashed = grey, true
	}
	return series
}

func recallFigure(methods []Method, in *experiment.Recognition) Figure {
	ranks := experiment.Ranks()
	series := methodSeries(methods, func(r experiment.Retrieval) (x, y []float64) {
		for _, k := range ranks {
			y = append(y, r.Recall[k])
		}
		return floats(ranks), y
	})
	return Figure{
		"Recall@K", "The share of queries with a right reference among their best K.",
		figure.Chart{Across: figure.Axis{Title: "K", Max: float64(slices.Max(ranks)), Whole: true}, Up: figure.Shares(within("Recall", in)), Series: series}.Draw(),
	}
}

func precisionFigure(methods []Method, in *experiment.Recognition) Figure {
	series := methodSeries(methods, func(r experiment.Retrieval) (x, y []float64) { return r.Curve.Recall, r.Curve.Precision })
	return Figure{
		"Precision and recall", "Going right, ever weaker matches are accepted. Precision is the share of the accepted matches that are right, and recall is the share of the queries that they place rightly.",
		figure.Chart{Across: figure.Shares(within("Recall", in)), Up: figure.Shares("Precision"), Series: series}.Draw(),
	}
}

func similarityMatrix(r *experiment.Recognition, s experiment.Search) Figure {
	unit := "Cosine"
	if r.Sequence > 1 {
		unit = "Evidence of the sequence"
	}
	m := figure.FrameMatrix{
		Queries: r.Queries, References: r.References, Scale: figure.Spanning(unit, s.Scores...),
		Value: s.Score,
	}
	return Figure{"Similarity, for " + s.Name, "A row for each query. A route that is recognised shows as a dark line.", m.Draw()}
}

func truthMatrix(r *experiment.Recognition, s experiment.Search) Figure {
	right, wrong := figure.Series{Name: "right", Colour: figure.Right}, figure.Series{Name: "wrong", Colour: figure.Wrong}
	for q, match := range s.Matches {
		marks := &wrong
		if match.Right {
			marks = &right
		} else if r.Loops && len(r.Truth[q]) == 0 {
			continue // no loop to find
		}
		marks.X, marks.Y = append(marks.X, float64(match.Frame)), append(marks.Y, float64(q))
	}
	right.Name = within(fmt.Sprint(len(right.X), " right"), r)
	wrong.Name = fmt.Sprintf("%d wrong", len(wrong.X))
	const paleBand = 0.27
	m := figure.FrameMatrix{
		Queries: r.Queries, References: r.References, Scale: figure.Axis{Max: 1}, Marks: []figure.Series{right, wrong},
		Value: func(q, reference int) float64 {
			if r.Accepts(q, reference) {
				return paleBand
			}
			return 0
		},
	}
	return Figure{"Ground truth and best matches", "The band is what counts as right. Each mark is a query's best reference.", m.Draw()}
}

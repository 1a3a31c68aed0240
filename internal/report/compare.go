package report

import (
	"slices"

	"github.com/kenyon/kenyon/internal/code"
	"github.com/kenyon/kenyon/internal/experiment"
	"github.com/kenyon/kenyon/internal/report/figure"
)

// Comparison shows how populations of cells answer to classes.
func Comparison(r *experiment.Comparison) Page {
	p := Page{Command: "compare", Title: "How the Kenyon cells answer to each class", Summary: r.Summary()}
	for _, m := range experiment.Measures() {
		if slices.Contains([]string{"within", "between", "active_cells", "selectivity"}, m.Name) {
			p.Headlines = append(p.Headlines, Headline{m.Format(*m.Of(&r.Population)), m.Title})
		}
	}
	for _, profile := range r.Results {
		if p.Subjects = append(p.Subjects, profile.Subject); profile.Role != experiment.Pixels {
			p.add("Classes, for "+profile.Name, cosineFigure(r, profile), selectivityFigure(profile), meansFigure(r, profile))
		}
	}
	if len(r.Results) > 1 {
		var figures []Figure
		for _, m := range experiment.Measures() {
			figures = append(figures, measureFigure(r, m))
		}
		p.add("Side by side", figures...)
	}
	return p
}

func cosineFigure(r *experiment.Comparison, p experiment.Profile) Figure {
	scale := figure.Spanning("Cosine", append(slices.Clone(p.Cosines), []float64{0})...)
	return Figure{
		"Cosines between class means", "Classes that the cells tell apart are pale where they meet.",
		figure.ClassMatrix{Classes: r.Classes, Values: p.Cosines, Scale: scale}.Draw(),
	}
}

func meansFigure(r *experiment.Comparison, p experiment.Profile) Figure {
	const mostClasses = 40
	caption := "Darker cells are more active."
	if len(r.Classes) > mostClasses {
		caption += " These are the first 40 classes."
	}
	var codes []code.Code
	for _, mean := range p.Means[:min(len(p.Means), mostClasses)] {
		dense := make([]float32, len(mean))
		for cell, v := range mean {
			dense[cell] = float32(v)
		}
		codes = append(codes, code.FromDense(dense))
	}
	return Figure{"Each class's mean code", caption, figure.Barcode(codes, r.Classes[:len(codes)], "")}
}

func selectivityFigure(p experiment.Profile) Figure {
	const points = 200
	s, sorted := figure.Series{Name: p.Name, Colour: figure.Colour(0)}, slices.Sorted(slices.Values(p.Selectivities))
	for i := range points + 1 {
		s.X, s.Y = append(s.X, float64(i)/points), append(s.Y, sorted[i*(len(sorted)-1)/points])
	}
	return Figure{
		"Selectivity, cell by cell", "100% is a cell that answers to one class alone, and 0 one that answers to all alike, or never. The reported figure is the height at 90%.",
		figure.Lines(figure.Shares("Cells, from the least selective"), figure.Shares("Selectivity"), []figure.Series{s}),
	}
}

func measureFigure(r *experiment.Comparison, m experiment.Measure) Figure {
	axis := figure.Axis{Title: capital(m.Title), Max: 1, Percent: m.Share}
	var bars []figure.Bar
	for i, p := range r.Results {
		repeats := p.Repeated[m.Name]
		bars = append(bars, figure.Bar{Name: p.Name, Colour: colour(i, p.Subject), Value: *m.Of(&p.Population), Repeats: varying(repeats)})
		axis.Max = max(axis.Max, slices.Max(repeats))
	}
	return Figure{axis.Title, "", figure.Bars(axis, bars)}
}

// varying returns the repeats if they differ, and so are worth drawing.
func varying(repeats []float64) []float64 {
	if slices.Min(repeats) == slices.Max(repeats) {
		return nil
	}
	return repeats
}

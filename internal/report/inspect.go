package report

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/kenyon/kenyon/internal/eval/experiment"
	"github.com/kenyon/kenyon/internal/model/circuit"
	"github.com/kenyon/kenyon/internal/model/code"
	"github.com/kenyon/kenyon/internal/report/figure"
)

// InspectionSummary has a row for each stage and tract, then a spiking model's firing.
func InspectionSummary(r *experiment.Inspection) Summary {
	rows := [][]string{{"stage", "shape", "active", "mean", "least", "greatest"}}
	add := func(name string, a experiment.Activity) {
		shape := strings.ReplaceAll(strings.Trim(fmt.Sprint(a.Shape), "[]"), " ", "×")
		rows = append(rows, []string{name, shape, Percent(a.Active), decimal(a.Mean), decimal(float64(a.Min)), decimal(float64(a.Max))})
	}
	for _, stage := range r.Stages {
		if add(stage.Name, stage); stage.Name == "vpn" {
			for _, tract := range r.Tracts {
				add("vpn: "+tract.Name, tract)
			}
		}
	}
	tables := []Table{{Rows: rows}}
	if r.Path != nil {
		tables[0].Caption = "At the last fixation"
	}
	if r.Steps > 0 {
		firing := Table{"Over " + plural(r.Steps, "time step"), [][]string{{"stage", "firing rate", "spikes", "synaptic operations"}}}
		for _, f := range r.Firing {
			firing.Rows = append(firing.Rows, []string{f.Stage, Percent(f.Rate), count(f.Spikes), count(f.SynapticOps)})
		}
		tables = append(tables, firing)
	}
	lines := []string{
		fmt.Sprintf("%s (%d×%d) through %s; %s", r.Image, r.Size.X, r.Size.Y, r.Name, View(r.Subject)),
		fmt.Sprintf("%d of %d Kenyon cells are active", len(r.Code.Cells), r.Cells),
	}
	if r.Local != nil {
		lines = append(lines, localLine(r.Local))
	}
	return Summary{lines, tables, r.Warnings}
}

// Inspection shows an image's way to its code.
func Inspection(r *experiment.Inspection) Page {
	p := Page{
		Command: "inspect", Title: "From image to code",
		Summary: InspectionSummary(r), Subjects: []experiment.Subject{r.Subject},
	}
	lobe := "The optic lobe"
	if r.Path != nil {
		p.add("The scan", scanFigures(r)...)
		lobe += ", at the last fixation"
	}
	maps, width := lobeFigures(r), figure.Half
	if inRow := len(maps) % 4; inRow == 0 || inRow == 3 { // there is no room beside the last map
		width = figure.Full
	}
	p.add(lobe, append(maps, tractFigure(r, width))...)
	p.add("Single channels", channelFigures(r)...)
	p.add("The mushroom body", Figure{
		"The code", fmt.Sprintf("A line for each of the %d active cells, darker where it is more active.", len(r.Code.Cells)),
		figure.Barcode([]code.Code{r.Record.Code}, ""),
	})
	if r.Local != nil {
		p.add("The local code", localFigures(r)...)
	}
	if r.Steps > 0 {
		p.add("Spikes", spikeFigures(r)...)
	}
	return p
}

func lobeFigures(r *experiment.Inspection) []Figure {
	input, colours := r.Record.Input, map[rune]string{'R': "red", 'G': "green", 'B': "blue"}
	if r.Options.Eye != "" {
		colours['R'] = "ultraviolet"
	}
	var planes []figure.Plane
	var names []string
	for i, letter := range r.Options.Channels {
		names = append(names, cmp.Or(colours[letter], string(letter)))
		planes = append(planes, channel(names[i], input.Shape, input.Data, i))
	}
	view := "The photoreceptors' view"
	if r.Options.Channels != "RGB" && r.Options.Channels != "GB" {
		view += ", in false colour"
	}
	figures := []Figure{
		{"Image", fmt.Sprintf("%d×%d pixels", r.Size.X, r.Size.Y), figure.Photograph(r.Picture, figure.Small)},
		{capital(strings.Join(names, "-")), view, figure.View(planes)},
	}
	if r.Seen != nil {
		figures = slices.Insert(figures, 1, Figure{"What the bee sees", "Through its ommatidia, with ultraviolet shown as red", figure.Photograph(r.Seen, figure.Small)})
	}
	brightness := flatten("", input.Shape, input.Data)
	for _, stage := range r.Stages {
		if len(stage.Shape) == 3 {
			figures = append(figures, Figure{
				stageTitle(stage.Name), fmt.Sprintf("%d channels of %d×%d", stage.Shape[0], stage.Shape[2], stage.Shape[1]),
				figure.HeatMap(flatten(unitOf(r, stage.Name, "mean activity"), stage.Shape, stage.Values), brightness),
			})
		}
	}
	return figures
}

func channelFigures(r *experiment.Inspection) (figures []Figure) {
	for _, shown := range r.Shown {
		var planes []figure.Plane
		for _, c := range shown.Channels {
			planes = append(planes, channel("channel "+strconv.Itoa(c), shown.Shape, shown.Values, c))
		}
		figures = append(figures, Figure{stageTitle(shown.Name) + ", channel by channel", "", figure.HeatMaps(planes, unitOf(r, shown.Name, "activity"))})
	}
	return figures
}

func channel(name string, shape []int, values []float32, c int) figure.Plane {
	area := shape[1] * shape[2]
	return figure.Plane{Name: name, Width: shape[2], Height: shape[1], Values: values[c*area:][:area]}
}

// unitOf returns what a stage's values are, given what they would be if it were graded.
func unitOf(r *experiment.Inspection, stage, graded string) string {
	if slices.ContainsFunc(r.Firing, func(f experiment.Firing) bool { return f.Stage == stage && f.Spikes > 0 }) {
		return "firing rate"
	}
	return graded
}

func stageTitle(name string) string {
	if name == "vpn" || name == "kc" || slices.Contains(circuit.Tracts[:], name) {
		return strings.ToUpper(name)
	}
	return capital(strings.ReplaceAll(name, "_", " "))
}

// flatten averages a map's magnitudes over its channels. Signed values would
// cancel, as the retina's ON and OFF channels do exactly.
func flatten(name string, shape []int, values []float32) figure.Plane {
	p := figure.Plane{Name: name, Width: shape[2], Height: shape[1], Values: make([]float32, shape[1]*shape[2])}
	for i, v := range values {
		p.Values[i%len(p.Values)] += float32(math.Abs(float64(v))) / float32(shape[0])
	}
	return p
}

func tractFigure(r *experiment.Inspection, width float64) Figure {
	var series []figure.Series
	neurons := 0
	for i, tract := range r.Tracts {
		s := figure.Series{Name: stageTitle(tract.Name), Colour: figure.Colour(i), Style: figure.Columns, Y: floats(tract.Values)}
		for range tract.Values {
			s.X, neurons = append(s.X, float64(neurons)), neurons+1
		}
		series = append(series, s)
	}
	return Figure{
		"The three tracts", "They carry the optic lobe's output to the Kenyon cells. ASOT and AIOT are the anterior superior and anterior inferior optic tracts, and LOT is the lobular tract.",
		figure.Chart{Across: figure.Counting("Projection neuron", 0, neurons), Up: figure.Axis{Title: "Activity"}, Series: series, Width: width}.Draw(),
	}
}

func scanFigures(r *experiment.Inspection) []Figure {
	var patches []image.Rectangle
	var codes []code.Code
	settling := figure.Series{Name: r.Name, Colour: figure.Colour(0)}
	for i, f := range r.Record.Fixations {
		patches, codes = append(patches, f.Patch), append(codes, f.Code)
		settling.X, settling.Y = append(settling.X, float64(i+1)), append(settling.Y, f.Code.Cosine(r.Record.Code))
	}
	cosines := figure.Spanning("Cosine with the final code", settling.Y, []float64{0, 1})
	return []Figure{
		{"The path", "Each square is a fixation.", figure.Path(r.Picture, r.Size, patches)},
		{"The code settling", "", figure.Chart{Across: figure.Counting("Fixation", 1, len(codes)), Up: cosines, Series: []figure.Series{settling}}.Draw()},
		{"The code building up", "Each row is the code so far.", figure.Barcode(codes, "Fixation")},
	}
}

func spikeFigures(r *experiment.Inspection) []Figure {
	population := figure.Series{Style: figure.Columns}
	for step, cells := range r.Record.Spikes {
		population.X, population.Y = append(population.X, float64(step+1)), append(population.Y, float64(len(cells)))
	}
	rates := figure.Bars{Across: figure.Axis{Title: "Spikes per neuron and step", Percent: true}}
	for _, f := range r.Firing[:len(r.Firing)-1] { // the last is the total
		rates.Bars = append(rates.Bars, figure.Bar{Name: stageTitle(f.Stage), Value: f.Rate})
	}
	return []Figure{
		{"Raster", "A mark for each spike of a Kenyon cell, over " + plural(r.Steps, "step") + ". Where several cells share a row, its shade is the share of them that fired.", figure.Raster(r.Record.Spikes)},
		{"Firing rates", "", rates.Draw()},
		{"Kenyon spikes over time", "", figure.Chart{
			Across: figure.Counting("Time step", 1, len(population.X)), Up: figure.Axis{Title: "Cells that fired", Whole: true}, Series: []figure.Series{population},
		}.Draw()},
	}
}

package figure

import (
	"cmp"
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/kenyon/kenyon/internal/model/code"
)

// nameWidth is the room for a class's name beside a matrix, in pixels.
const nameWidth = 140

// shaded fills a plot with an image of its values. gonum's heat map would be a
// path for each of them.
func shaded(m image.Image) layer {
	return func(c draw.Canvas, _ *plot.Plot) {
		pixels(c, m)
		outline(c)
	}
}

// heat colours a pixel for each value. Of a matrix too large to see, a pixel
// shows the greatest value in a block, so that a thin diagonal survives.
func heat(rows, columns int, scale Axis, value func(row, column int) float64) image.Image {
	const most = 800
	height, width := min(rows, most), min(columns, most)
	m := image.NewRGBA(image.Rect(0, 0, width, height))
	for y := range height {
		for x := range width {
			peak := math.Inf(-1)
			for row := y * rows / height; row < (y+1)*rows/height; row++ {
				for column := x * columns / width; column < (x+1)*columns/width; column++ {
					if v := value(row, column); v > peak { // which NaN never is
						peak = v
					}
				}
			}
			m.SetRGBA(x, y, onPaper.at(scale.share(peak)))
		}
	}
	return m
}

// ClassMatrix is a value for each pair of classes.
type ClassMatrix struct {
	Classes       []string
	Values        [][]float64
	Rows, Columns string // their titles
	Scale         Axis
}

// Draw names the classes and prints the values, as far as there is room.
func (m ClassMatrix) Draw() Drawing {
	const mostNamed, widestCell = 36, 72
	n := len(m.Classes)
	p := newPlot(Counting(m.Columns, 0, n), Counting(m.Rows, 0, n))
	fromTop(p)
	if n <= mostNamed {
		for _, axis := range []*plot.Axis{&p.X, &p.Y} {
			nameTicks(axis, m.Classes, nameWidth)
			axis.Tick.Label.Font.Size = vg.Length(min(fontSize, 270/float64(n)))
		}
		p.X.Tick.Length = 8
		p.X.Tick.Label.Rotation, p.X.Tick.Label.XAlign, p.X.Tick.Label.YAlign = math.Pi/4, draw.XRight, draw.YCenter
	}
	across, _ := room(p, Half)
	side := min(Half-across, widestCell*float64(n))
	p.Add(shaded(heat(n, n, m.Scale, func(row, column int) float64 { return m.Values[row][column] })))
	if side/float64(n) >= 17 {
		p.Add(layer(m.printValues))
	}
	return newDrawing(Half, func(add func(...any)) {
		add(row(n, func(i int) string { return m.Classes[i] }, cmp.Or(m.Rows, "class"))...)
		for i, values := range m.Values {
			add(row(n, func(j int) float64 { return values[j] }, m.Classes[i])...)
		}
	}, plotPanel(p, Half, side, Half-across-side), colourBar(across-rightMargin, max(side, 220), onPaper, m.Scale))
}

func (m ClassMatrix) printValues(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	for row, values := range m.Values {
		for column, v := range values {
			label, style := strings.Replace(fmt.Sprintf("%.2f", v), "0.", ".", 1), lettering(min(fontSize, 0.46*(x(1)-x(0)).Points()))
			if m.Scale.Percent {
				label = fmt.Sprintf("%.0f", 100*v)
			}
			if m.Scale.share(v) > 0.62 {
				style.Color = color.White
			}
			if label != "0" {
				write(c, style, draw.XCenter, vg.Point{X: x(float64(column)), Y: y(float64(row))}, label)
			}
		}
	}
}

// FrameMatrix is a value for each query frame, in rows, and each reference frame.
type FrameMatrix struct {
	Queries, References int
	Value               func(query, reference int) float64
	Scale               Axis // it gets a colour bar if it has a title
	// Marks are at reference X and query Y. If there are any, they are the
	// figure's data and the matrix is their background.
	Marks []Series
}

// Draw numbers the frames from 0.
func (m FrameMatrix) Draw() Drawing {
	marks := Chart{Across: Counting("Reference frame", 0, m.References), Up: Counting("Query frame", 0, m.Queries), Series: m.Marks}
	p := newPlot(marks.Across, marks.Up)
	fromTop(p)
	p.Add(shaded(heat(m.Queries, m.References, m.Scale, m.Value)))
	across, _ := room(p, Half)
	side := Half - across
	var keys []key
	for i, s := range m.Marks {
		s.Style = Dots
		keys = append(keys, s.addTo(p, i, max(1.6, min(4, side/float64(m.Queries)/3))))
	}
	below, data := legend(across-rightMargin, Half, keys), marks.records
	if m.Scale.Title != "" {
		below = colourBar(across-rightMargin, side, onPaper, m.Scale)
	}
	if m.Marks == nil {
		data = func(add func(...any)) {
			add(row(m.References, func(r int) int { return r }, "query")...)
			for q := range m.Queries {
				add(row(m.References, func(r int) float64 { return m.Value(q, r) }, q)...)
			}
		}
	}
	return newDrawing(Half, data, plotPanel(p, Half, side, 0), below)
}

// Strips draws a named strip for each row of values, shaded by the scale.
func Strips(rows [][]float64, names []string, title string, scale Axis) Drawing {
	const pitch = 18
	n := len(rows[0])
	p := newPlot(Counting(title, 0, n), Counting("", 0, len(rows)))
	fromTop(p)
	nameTicks(&p.Y, names, nameWidth)
	// The mean of a run of values, since its greatest would darken every strip alike.
	columns := min(n, 800)
	p.Add(shaded(heat(len(rows), columns, scale, func(row, column int) float64 {
		return stat.Mean(rows[row][column*n/columns:(column+1)*n/columns], nil)
	})))
	across, _ := room(p, Full)
	return newDrawing(Full, func(add func(...any)) {
		add(row(len(names), func(i int) string { return names[i] }, title)...)
		for j := range n {
			add(row(len(rows), func(i int) float64 { return rows[i][j] }, j)...)
		}
	}, plotPanel(p, Full, pitch*float64(len(rows)), 0), colourBar(across-rightMargin, 220, onPaper, scale))
}

// Barcode draws codes one under another, with a line for each active cell that
// is darker the more active the cell. Several rows are counted from 1 under a title.
func Barcode(codes []code.Code, title string) Drawing {
	const mostLines = 2700 // a line then stands for the most active of a run of cells
	cells, peak := codes[0].Size, 0.0
	for _, c := range codes {
		span := Spanning("", c.Values)
		peak = max(peak, span.Max, -span.Min)
	}
	m := image.NewRGBA(image.Rect(0, 0, min(cells, mostLines), len(codes)))
	for y, c := range codes {
		shades := make([]float64, m.Rect.Dx())
		for i, cell := range c.Cells {
			x := int64(cell) * int64(len(shades)) / int64(cells)
			shades[x] = max(shades[x], 0.3+0.7*math.Abs(float64(c.Values[i]))/peak)
		}
		for x, shade := range shades {
			m.SetRGBA(x, y, onPaper.at(shade))
		}
	}
	p, height := newPlot(Counting("Kenyon cell", 0, cells), Counting(title, 1, len(codes))), min(300, 16*float64(len(codes)))
	if fromTop(p); len(codes) == 1 {
		p.HideY()
		height = 64
	}
	p.Add(shaded(m))
	return newDrawing(Full, func(add func(...any)) {
		add(cmp.Or(title, "code"), "cell", "activity")
		for y, c := range codes {
			for i, cell := range c.Cells {
				add(y+1, cell, c.Values[i])
			}
		}
	}, plotPanel(p, Full, height, 0))
}

// Raster marks the cells that fired at each step, with time across. Each cell
// that ever fired has a row.
func Raster(spikes [][]int32) Drawing {
	const mostRows = 600
	fired := slices.Compact(slices.Sorted(slices.Values(slices.Concat(spikes...))))
	cells := max(1, len(fired))
	// A mark is a third as wide as its step, where steps are few enough to show that.
	wide := 1 + 2*min(1, 200/len(spikes))
	rows := min(cells, mostRows)
	m := image.NewRGBA(image.Rect(0, 0, wide*len(spikes), rows))
	cellsOf := make([]float64, rows)
	for rank := range cells {
		cellsOf[rank*rows/cells]++
	}
	for step, firing := range spikes {
		spikesOf := make([]float64, rows)
		for _, cell := range firing {
			rank, _ := slices.BinarySearch(fired, cell)
			spikesOf[rank*rows/cells]++
		}
		for row, count := range spikesOf {
			for x := range wide {
				m.Set(wide*step+x, rows-1-row, onPaper.at(0))
			}
			m.Set(wide*step+wide/2, rows-1-row, onPaper.at(count/cellsOf[row]))
		}
	}
	p := newPlot(Counting("Time step", 1, len(spikes)), Counting("Kenyon cells that fired, in order", 1, cells))
	p.Add(shaded(m))
	return newDrawing(Full, func(add func(...any)) {
		add("step", "cell")
		for step, firing := range spikes {
			for _, cell := range firing {
				add(step+1, cell)
			}
		}
	}, plotPanel(p, Full, 300, 0))
}

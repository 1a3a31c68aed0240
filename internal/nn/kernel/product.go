package kernel

// Product is C ← start + A·B, where row i of C begins at C[Rows[i]]. Rows of C
// must not overlap. Each element's terms are summed in order, so a result does
// not depend on how the rows are divided between calls.
type Product struct {
	A    Gathered
	B    Matrix
	C    []float32
	Rows Index
	// The start is C itself if Add is set, and otherwise Bias, or 0 without one.
	Add  bool
	Bias []float32
	// Rectify replaces negative results with 0.
	Rectify bool
}

// Run computes the product.
func (p *Product) Run() {
	if p.Rows.Len() == 0 {
		return
	}
	p.check()
	if tier == plain {
		p.runGo()
		return
	}
	// Tiles of 6, 5 and 4 rows all keep the multipliers busy. The few counts that
	// leave over 1 to 3 rows repeat the last one.
	from, to := p.A.Rows.offsets, p.Rows.offsets
	if len(from) == 7 {
		p.runRows(from[:4], to[:4])
		from, to = from[4:], to[4:]
	}
	if last := len(from) - 1; last < 3 {
		from = []int32{from[0], from[min(1, last)], from[last], from[last]}
		to = []int32{to[0], to[min(1, last)], to[last], to[last]}
	}
	p.runRows(from, to)
}

func (p *Product) check() {
	b := p.B
	if b.Columns <= 0 || b.Columns%Panel != 0 || b.RowStep < 0 || b.PanelStep < 0 || p.A.Rows.Len() != p.Rows.Len() {
		panic("kernel: the product's shapes do not fit")
	}
	_ = p.A.Data[p.A.Rows.last()+p.A.Terms.last()]
	_ = b.Data[b.Offset(p.A.Terms.Len()-1, b.Columns-1)]
	_ = p.C[p.Rows.last()+b.Columns-1]
	if p.Bias != nil {
		_ = p.Bias[b.Columns-1]
	}
}

// runRows computes rows that can be covered by tiles of 6, 5 and 4.
func (p *Product) runRows(from, to []int32) {
	tiles := (len(from) + 5) / 6
	fours := max(0, 5*tiles-len(from))
	sixes := max(0, len(from)-5*tiles)
	widest := 1 // panels in a tile
	if tier == avx512 {
		widest = 4
	}
	for column := 0; column < p.B.Columns; {
		left := (p.B.Columns - column) / Panel
		panels := min(widest, left)
		var bias *float32
		if p.Bias != nil {
			bias = &p.Bias[column]
		}
		productVector(panels, &p.A.Data[0], &from[0], &p.A.Terms.offsets[0], &p.B.Data[p.B.Offset(0, column)], &p.C[column], &to[0], bias,
			4*6*sixes, 4*(len(from)-4*fours), 4*len(from), left/panels, p.A.Terms.Len(), 4*p.B.RowStep, 4*p.B.PanelStep, flag(p.Add), flag(p.Rectify))
		column += left / panels * panels * Panel
	}
}

func flag(set bool) int {
	if set {
		return 1
	}
	return 0
}

func (p *Product) runGo() {
	const width = 8 // sums that stay in registers
	for j := 0; j < p.B.Columns; j += width {
		b := p.B.Data[p.B.Offset(0, j):]
		for i, row := range p.A.Rows.offsets {
			a, c := p.A.Data[row:], p.C[int(p.Rows.offsets[i])+j:][:width]
			if !p.Add {
				clear(c)
				if p.Bias != nil {
					copy(c, p.Bias[j:])
				}
			}
			c0, c1, c2, c3, c4, c5, c6, c7 := c[0], c[1], c[2], c[3], c[4], c[5], c[6], c[7]
			for k, term := range p.A.Terms.offsets {
				x, w := a[term], (*[width]float32)(b[k*p.B.RowStep:])
				c0, c1, c2, c3 = c0+x*w[0], c1+x*w[1], c2+x*w[2], c3+x*w[3]
				c4, c5, c6, c7 = c4+x*w[4], c5+x*w[5], c6+x*w[6], c7+x*w[7]
			}
			c[0], c[1], c[2], c[3], c[4], c[5], c[6], c[7] = c0, c1, c2, c3, c4, c5, c6, c7
			for n := 0; p.Rectify && n < width; n++ {
				c[n] = max(c[n], 0)
			}
		}
	}
}

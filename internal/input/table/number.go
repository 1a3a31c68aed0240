package table

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/kenyon/kenyon/internal/sys/lazy"
)

// mark is what a table writes between units and tenths, or 0 if it does not show.
type mark byte

var (
	// ambiguous numbers may have a decimal mark or one between thousands.
	ambiguous = lazy.Regexp(`^[-+]?[1-9]\d{0,2}[.,]\d{3}$`)
	pointed   = lazy.Regexp(`^[-+]?([1-9]\d{0,2}(,\d{3})+|\d*)(\.\d*)?([eE][-+]?\d+)?$`)
	commaed   = lazy.Regexp(`^[-+]?([1-9]\d{0,2}(\.\d{3})+|\d*)(,\d*)?([eE][-+]?\d+)?$`)
	// plainly undoes typography: a true minus, and spaces or apostrophes between thousands.
	plainly = strings.NewReplacer("−", "-", "\u00a0", "", "\u202f", "", "'", "", "’", "")
)

// findDecimal takes the mark of the first number that can be read only one way.
func findDecimal(rows []Row, separator rune) mark {
	for _, row := range rows {
		for _, cell := range row.Cells {
			cell = plainly.Replace(cell)
			switch point, comma := pointed().MatchString(cell), commaed().MatchString(cell); {
			case point && !comma:
				return '.'
			case comma && !point:
				return ','
			}
		}
	}
	if separator == ';' {
		return 0 // and "1.234" and "1,234" are both decimals
	}
	return '.'
}

// Number reads a cell as a finite number. Its error names the line and the cell.
func (r Row) Number(i int) (float64, error) {
	text := r.Cell(i)
	v, err := strconv.ParseFloat(text, 64)
	if err != nil || r.decimal == ',' {
		text = plainly.Replace(text)
		switch {
		case r.decimal != '.' && commaed().MatchString(text):
			text = strings.Replace(strings.ReplaceAll(text, ".", ""), ",", ".", 1)
		case ambiguous().MatchString(text) && strings.Contains(text, ","):
			return 0, fmt.Errorf("line %d: %q may have a decimal comma or one between thousands: write it with a decimal point alone", r.Line, r.Cell(i))
		case pointed().MatchString(text):
			text = strings.ReplaceAll(text, ",", "")
		}
		v, err = strconv.ParseFloat(text, 64)
	}
	if err != nil || math.IsNaN(v) || math.IsInf(v, 0) {
		return 0, fmt.Errorf("line %d: column %d has %q where a number belongs", r.Line, i+1, r.Cell(i))
	}
	return v, nil
}

var missingMarks = []string{"", "-", "na", "n/a", "#n/a", "nan", "-nan", "null", "none"}

// Missing reports whether a cell is empty, or holds what programs write for a
// value that is not known, such as NA or nan.
func (r Row) Missing(i int) bool {
	return slices.Contains(missingMarks, strings.ToLower(r.Cell(i)))
}

// Bool reads a cell of 1 or 0, true or false, or yes or no. If it holds anything
// else, ok is false.
func (r Row) Bool(i int) (value, ok bool) {
	switch strings.ToLower(r.Cell(i)) {
	case "1", "true", "yes":
		return true, true
	case "0", "false", "no":
		return false, true
	}
	v, err := r.Number(i)
	return v == 1, err == nil && (v == 0 || v == 1)
}

// Numbers reads every cell as a number.
func (r Row) Numbers() ([]float64, error) {
	numbers := make([]float64, len(r.Cells))
	for i := range numbers {
		var err error
		if numbers[i], err = r.Number(i); err != nil {
			return nil, err
		}
	}
	return numbers, nil
}

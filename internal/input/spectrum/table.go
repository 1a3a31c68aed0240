package spectrum

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kenyon/kenyon/internal/input/table"
)

// Schema finds the column of nanometres, which pavo calls wl.
var Schema = table.Schema{Fixed: true, Roles: []table.Role{{Name: "wl", Also: "wavelengths?|wavelengthnm|wlnm|lambda|nm", Needed: true}}}

// Table is the spectra of a file, in the order of its columns.
type Table struct {
	Names   []string
	Spectra []*Spectrum
}

// Find returns the spectrum of a name, or nil.
func (t Table) Find(name string) *Spectrum {
	if i := slices.Index(t.Names, name); i >= 0 {
		return t.Spectra[i]
	}
	return nil
}

// Read reads a table that has a column of wavelengths, and a column for each spectrum.
func Read(path string) (Table, error) {
	t, err := Schema.Read(path)
	if err != nil {
		return Table{}, err
	}
	all, err := fromTable(t)
	if err != nil {
		return Table{}, fmt.Errorf("%s: %w", path, err)
	}
	return all, nil
}

// fromTable takes each column of numbers that has a heading as a spectrum, apart from the wavelengths.
func fromTable(t *table.Table) (all Table, err error) {
	// A bee sees next to nothing beyond 650 nm, and many spectrometers start a little above 300.
	const neededFrom, neededTo = 305, 650
	at := t.At("wl")
	wavelengths, err := numbers(t, at)
	if err != nil {
		return all, err
	}
	order := make([]int, len(wavelengths))
	floats.Argsort(wavelengths, order)
	if first, last := wavelengths[0], wavelengths[len(order)-1]; first > neededFrom || last < neededTo {
		return all, fmt.Errorf("its wavelengths run from %g to %g, and a bee needs %d to %d nanometres", first, last, Shortest, neededTo)
	}
	for i := 1; i < len(order); i++ {
		if wavelengths[i] == wavelengths[i-1] {
			return all, fmt.Errorf("line %d repeats the wavelength %g", t.Rows[max(order[i], order[i-1])].Line, wavelengths[i])
		}
	}
	for column, name := range t.Headings {
		hasNumber := slices.ContainsFunc(t.Rows, func(row table.Row) bool {
			_, err := row.Number(column)
			return err == nil
		})
		if column == at || name == "" || !hasNumber { // R's row names have no heading
			continue
		}
		if slices.Contains(all.Names, name) {
			return all, fmt.Errorf("two of its columns are named %q", name)
		}
		values, err := numbers(t, column)
		if err != nil {
			return all, err
		}
		sorted := make([]float64, len(order))
		for i, row := range order {
			sorted[i] = values[row]
		}
		all.Names, all.Spectra = append(all.Names, name), append(all.Spectra, through(wavelengths, sorted))
	}
	if all.Names == nil {
		return all, fmt.Errorf("it has no spectrum beside its column %q", t.Headings[at])
	}
	return all, nil
}

func numbers(t *table.Table, column int) (values []float64, err error) {
	values = make([]float64, len(t.Rows))
	for i := 0; i < len(values) && err == nil; i++ {
		values[i], err = t.Rows[i].Number(column)
	}
	return values, err
}

// ReadReflectances is Read for reflectances, which it returns as shares from 0 to 1.
// As in pavo, they are in per cent unless none in the file is above 1.
func ReadReflectances(path string) (Table, error) {
	t, err := Read(path)
	var highest float64
	for _, s := range t.Spectra {
		highest = max(highest, floats.Max(s[:]))
	}
	if highest <= 1 {
		return t, err
	}
	if highest <= 2 {
		return t, fmt.Errorf("%s: its highest reflectance, %g, may be a share or per cent: give the table in per cent", path, highest)
	}
	for _, s := range t.Spectra {
		floats.Scale(0.01, s[:])
	}
	return t, nil
}

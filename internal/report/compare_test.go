package report

import (
	"reflect"
	"testing"
)

func TestCellsAreSortedByBestClassThenStrength(t *testing.T) {
	got, _ := byBestClass([][]float64{
		{0, 1, 2, 0, 5},
		{0, 3, 1, 4, 0},
	})
	want := [][]float64{
		{5, 2, 0, 1, 0},
		{0, 1, 4, 3, 0},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// Bees sets the built-in honeybee's sensitivities beside measured ones.
//
//	go run ./bench/bees FOLDER
//
// FOLDER holds apis-sensitivities.csv and flower-spectra.csv.
package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/kenyon/kenyon/bench/internal/codes"
	"github.com/kenyon/kenyon/conditioning"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: bees FOLDER")
	}
	compareSensitivities(os.Args[1])
}

// compareSensitivities prints how the curves differ, each scaled to a peak of 1, and how the flowers' catches then do.
func compareSensitivities(folder string) {
	ctx, viewing := context.Background(), conditioning.Viewing{Spectra: filepath.Join(folder, "flower-spectra.csv")}
	var curves, catches [2][3][]float64
	for i, eye := range []string{"apis", filepath.Join(folder, "apis-sensitivities.csv")} {
		curves[i], catches[i] = byReceptor(codes.Must(conditioning.Sensitivities(ctx, eye))), byReceptor(codes.Must(conditioning.Catches(ctx, eye, viewing)))
	}
	fmt.Println("| Receptor | Built-in peak | Measured peak | Correlation | Largest gap | Median change in a flower's catch |\n|---|--:|--:|--:|--:|--:|")
	for r, name := range []string{"Ultraviolet", "Blue", "Green"} {
		own, measured := curves[0][r], curves[1][r]
		floats.Scale(1/floats.Max(measured), measured)
		var changes []float64
		for i, catch := range catches[0][r] {
			changes = append(changes, 100*math.Abs(catch/catches[1][r][i]-1))
		}
		slices.Sort(changes)
		fmt.Printf("| %s | %d nm | %d nm | %.3f | %.2f | %.0f%% |\n", name, 300+floats.MaxIdx(own), 300+floats.MaxIdx(measured),
			stat.Correlation(own, measured, nil), floats.Distance(own, measured, math.Inf(1)), stat.Quantile(0.5, stat.Empirical, changes, nil))
	}
}

func byReceptor(rows []conditioning.Catch) (columns [3][]float64) {
	for _, c := range rows {
		columns = [3][]float64{append(columns[0], c.UV), append(columns[1], c.Blue), append(columns[2], c.Green)}
	}
	return columns
}

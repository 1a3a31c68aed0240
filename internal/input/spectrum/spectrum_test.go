package spectrum

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/kenyon/kenyon/internal/dev/testkit"
)

func TestAPigmentPeaksWhereItIsTold(t *testing.T) {
	for _, peak := range []int{344, 436, 544} {
		s := Pigment(float64(peak))
		if at := Shortest + floats.MaxIdx(s[:]); at < peak-2 || at > peak+2 || s[len(s)-1] > 0.005 {
			t.Errorf("a pigment of %d nm peaks at %d, and ends at %v", peak, at, s[len(s)-1])
		}
	}
	if second := Pigment(544)[360-Shortest]; math.Abs(second-0.26) > 0.01 {
		t.Errorf("the green pigment's second band is %v high", second)
	}
}

func write(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, text := range files {
		testkit.Write(t, name, []byte(text))
	}
}

// boxes have a sensitivity of 1 in a band of 100 nm each.
func boxes() (s Sensitivities) {
	for r := range s {
		s[r] = Flat(0)
		copy(s[r][100*r:][:100], Flat(1)[:])
	}
	return s
}

func TestCatchesAreRelativeToTheBackground(t *testing.T) {
	write(t, map[string]string{
		"percent.csv": "wl,ramp,leaf\n300,0,10\n700,40,10\n", "shares.csv": "\"\",\"wl\",\"ramp\",\"leaf\"\n\"1\",700,0.4,0.1\n\"2\",300,0,0.1\n",
		"leaf.csv": "wl;leaf\n300;10\n700;10\n", "lamp.csv": "Wavelength (nm),lamp\n300,5\n700,5\n",
	})
	for _, v := range []Viewing{{"percent.csv", "ideal", "leaf"}, {"shares.csv", "lamp.csv", "leaf.csv"}} {
		got, err := v.Catches(boxes())
		if err != nil || len(got) != 2 || !floats.EqualApprox([]float64{got[0].UV, got[0].Blue, got[0].Green, got[1].Blue}, []float64{0.495, 1.495, 2.495, 1}, 1e-9) {
			t.Errorf("%v: %v, %v", v, got, err)
		}
	}
}

func TestUnusableSpectraAreNamed(t *testing.T) {
	write(t, map[string]string{
		"good.csv": "wl,a,b\n300,5,0\n700,50,0\n", "human.csv": "wl,a\n400,5\n700,50\n", "twice.csv": "wl,a,a\n300,5,5\n700,5,5\n", "gap.csv": "wl,a\n300,5\n500,NA\n700,5\n",
		"unsure.csv": "wl,a\n300,0.1\n700,1.04\n", "again.csv": "wl,a\n300,5\n300,6\n700,5\n", "nameless.csv": "x,a\n300,5\n700,5\n",
	})
	for v, want := range map[Viewing]string{
		{Spectra: "human.csv"}: "400 to 700", {Spectra: "twice.csv"}: `named "a"`, {Spectra: "gap.csv"}: "line 3", {Spectra: "unsure.csv"}: "per cent",
		{Spectra: "again.csv"}: "repeats", {Spectra: "nameless.csv"}: "wl", {"good.csv", "moon", ""}: "D65", {"good.csv", "good.csv", ""}: "must be one",
		{"good.csv", "", "b"}: "catches nothing", {"good.csv", "", "moss"}: "a column of",
	} {
		if _, err := v.Catches(boxes()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: %v", v, err)
		}
	}
}

func TestNoErrorSuggestsNamingTheColumns(t *testing.T) {
	for header, cause := range map[string]string{"wl,nm,leaf": "remove or rename one", "a,b,leaf": "no heading is known to mean wl"} {
		_, err := Schema.Parse([]byte(header + "\n300,300,1\n700,700,2\n"))
		if err == nil || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), "--columns") {
			t.Errorf("%s gave %v", header, err)
		}
	}
}

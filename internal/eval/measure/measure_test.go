package measure

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/kenyon/kenyon/internal/model/code"
)

// scanned draws several like codes of each photograph. Signal is how much a
// photograph owes to its class.
func scanned(photos, scans, classes, cells int, signal float64) Labelled {
	random := rand.New(rand.NewPCG(1, 2))
	vary := func(from []float64, keep, noise float64) []float64 {
		out := make([]float64, cells)
		for i := range out {
			out[i] = keep*from[i] + noise*random.NormFloat64()
		}
		return out
	}
	types := table(classes, cells)
	for k := range types {
		types[k] = vary(types[k], 0, 1)
	}
	set := Labelled{Classes: classes}
	for p := range photos {
		photo := vary(types[p%classes], signal, 1)
		for range scans {
			activity := make([]float32, cells)
			for i, v := range vary(photo, 1, 0.3) {
				activity[i] = float32(max(0, v-0.5))
			}
			set.Codes = append(set.Codes, code.FromDense(activity))
			set.Labels, set.Photos = append(set.Labels, p%classes), append(set.Photos, p)
		}
	}
	return set
}

func scores(t *testing.T, set Labelled, groups []int) (logistic, neighbours float64) {
	t.Helper()
	split := Stratify(set.Labels, groups, set.Classes, 5, 1)
	verdicts, err := CrossValidate(t.Context(), set, split, 20, 2)
	votes, err2 := Neighbours(t.Context(), set, []Split{split}, 5, 2)
	if err := errors.Join(err, err2); err != nil {
		t.Fatal(err)
	}
	return Accuracy(verdicts.Predicted, set.Labels), Accuracy(votes[0], set.Labels)
}

func TestRandomLabelsScoreChanceUnlessTheSplitLeaks(t *testing.T) {
	set := scanned(200, 5, 4, 256, 0)
	set.Codes = Unit(set.Codes)
	logistic, neighbours := scores(t, set, set.Photos)
	near(t, "accuracy by photograph", []float64{logistic, neighbours}, []float64{0.25, 0.25}, 0.09)

	everyScan := make([]int, len(set.Codes))
	for i := range everyScan {
		everyScan[i] = i
	}
	if logistic, neighbours := scores(t, set, everyScan); min(logistic, neighbours) < 0.8 {
		t.Errorf("split by scan, the leak gave only %v and %v", logistic, neighbours)
	}
}

func TestStratifyBalancesClassesAndKeepsPhotographsWhole(t *testing.T) {
	set := scanned(47, 3, 4, 1, 0)
	split := Stratify(set.Labels, set.Photos, 4, 5, 7)
	counts := table(4, 5)
	for i, fold := range split.Fold {
		if first := split.Fold[3*set.Photos[i]]; fold != first {
			t.Fatalf("photograph %d is in folds %d and %d", set.Photos[i], first, fold)
		}
		counts[set.Labels[i]][fold]++
	}
	for class, folds := range counts {
		if slices.Max(folds)-slices.Min(folds) > 3 {
			t.Errorf("class %d is spread as %v", class, folds)
		}
	}
	if reflect.DeepEqual(split, Stratify(set.Labels, set.Photos, 4, 5, 8)) {
		t.Error("another seed drew the same split")
	}
}

func TestProbeIsTheSameAtAnyThreadCount(t *testing.T) {
	set := scanned(400, 4, 5, 32, 0.5)
	if shards := len(newFit(set.Codes, set.Labels, 5, 1, 1).shards); shards < 3 {
		t.Fatalf("%d shards do not test the order of summing", shards)
	}
	one, _ := FitProbe(t.Context(), set.Codes, set.Labels, 5, 1, 1)
	many, _ := FitProbe(t.Context(), set.Codes, set.Labels, 5, 1, 3)
	if !reflect.DeepEqual(one, many) {
		t.Error("the weights differ")
	}
}

func TestDecorrelatingFindsTheSameProbeSooner(t *testing.T) {
	const cells, classes, c = 40, 3, 5
	random := rand.New(rand.NewPCG(1, 2))
	var codes []code.Code
	var labels []int
	for i := range 600 {
		shared, dense := random.NormFloat64(), make([]float32, cells)
		for cell := range cells - 2 { // the next is a copy of the first, and the last is silent
			dense[cell] = float32(shared*float64(cell%4) + 0.3*random.NormFloat64() + 0.1*float64((cell+i)%classes))
		}
		dense[cells-2] = dense[0]
		codes, labels = append(codes, code.FromDense(dense)), append(labels, i%classes)
	}
	probe, err := FitProbe(t.Context(), codes, labels, classes, c, 2)
	if err != nil {
		t.Fatal(err)
	}
	plain := newFit(codes, labels, classes, c, 2)
	x := make([]float32, (cells+1)*classes)
	iterations, _, _ := minimise(t.Context(), plain.evaluate, x, probeTolerance, ProbeIterations)
	objective := plain.evaluate(x, make([]float32, len(x)))
	if math.Abs(probe.Objective/objective-1) > 1e-3 || 2*probe.Iterations > iterations {
		t.Errorf("reached %g in %d iterations, and without decorrelating %g in %d", probe.Objective, probe.Iterations, objective, iterations)
	}
	near(t, "probabilities", probe.Predict(codes[0]), plain.Predict(codes[0]), 0.01)
}

func TestProbeOnIdenticalCodesIsUndecided(t *testing.T) {
	c := code.FromDense([]float32{1, 0, 2})
	probe, err := FitProbe(t.Context(), []code.Code{c, c, c, c}, []int{0, 1, 0, 1}, 2, 20, 1)
	if err != nil {
		t.Fatal(err)
	}
	near(t, "probabilities", probe.Predict(c), []float32{0.5, 0.5}, 1e-6)
}

func TestCancelling(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	set := scanned(20, 1, 2, 16, 1)
	_, err := CrossValidate(ctx, set, Stratify(set.Labels, set.Photos, 2, 2, 0), 1, 2)
	_, err2 := Map(ctx, set.Codes, 0, 2)
	if !errors.Is(err, context.Canceled) || !errors.Is(err2, context.Canceled) {
		t.Errorf("got %v and %v", err, err2)
	}
}

func TestVoteBreaksTiesByTheNearest(t *testing.T) {
	if a, b := vote([]int{2, 1, 0, 0, 1}, 3), vote([]int{2, 0, 0}, 3); a != 1 || b != 0 {
		t.Errorf("got %d and %d", a, b)
	}
}

func TestCosinesHaveARowPerQuery(t *testing.T) {
	codes := scanned(44, 1, 2, 50, 1).Codes
	codes = append(codes, code.Code{Size: 50})
	queries, references := codes[5:], codes[:5]
	m, err := Cosines(t.Context(), queries, references, 2)
	if err != nil {
		t.Fatal(err)
	}
	for q, query := range queries {
		var want []float32
		for _, reference := range references {
			want = append(want, float32(query.Cosine(reference)))
		}
		near(t, "cosines", m[q], want, 1e-6)
	}
}

func TestRecallIsPerKnownQuery(t *testing.T) {
	m := Matrix{{9, 1, 2, 3}, {9, 1, 2, 3}, {1, 1, 1, 1}, {1, 2, 3, 4}, {5, 0, 0, 0}}
	truth := Truth{{0}, {2}, {1}, {0, 3}, nil}
	near(t, "exact", Recall(m, truth, 0, []int{1, 2, 3, 25}), []float64{0.5, 0.75, 1, 1}, 0)
	near(t, "±1", Recall(m, truth, 1, []int{1, 2}), []float64{0.75, 1}, 0)
	curve := PrecisionRecall(BestMatches(m, truth, 0), truth.Known())
	near(t, "precision", curve.Precision, []float64{0.5, 1.0 / 3, 0.5, 0.4}, 1e-12)
	near(t, "recall", curve.Recall, []float64{0.25, 0.25, 0.5, 0.5}, 0)
}

func TestSAD(t *testing.T) {
	m, err := SAD(t.Context(), [][]float32{{1, 2, 3, 4, 5}}, [][]float32{{1, 2, 3, 4, 5}, {2, 0, 3, 4, 12}}, 1)
	if err != nil {
		t.Fatal(err)
	}
	near(t, "scores", m[0], []float32{0, -2}, 0)
	if m, err = SAD(t.Context(), [][]byte{{1, 2, 3, 4, 5}}, [][]byte{{2, 0, 3, 4, 12}}, 1); err != nil || m[0][0] != -2 {
		t.Errorf("of bytes: %v, %v", m, err)
	}
}

func TestNormalisePatchesIgnoresLocalLighting(t *testing.T) {
	const width, height = 17, 8 // patches of 8 and 9 columns
	plain, lit := make([]byte, 2*width*height), make([]byte, 2*width*height)
	for i := range width * height { // the second plane stays flat
		plain[i] = byte(i * i % 11)
		lit[i] = plain[i]
		if i%width >= 8 {
			lit[i] = 7*plain[i] + 30
		}
	}
	NormalisePatches(plain, width, height)
	if NormalisePatches(lit, width, height); !slices.Equal(lit, plain) {
		t.Errorf("got %v, and in even light %v", lit, plain)
	}
	deviations := make([]float32, len(lit))
	for i, level := range lit {
		deviations[i] = (float32(level) - 128) / 28
	}
	near(t, "length", []float64{length(deviations)}, []float64{math.Sqrt(width * height)}, 0.1)
}

func TestAnalyseNeedsVariation(t *testing.T) {
	if a, ok := Analyse([][]float64{{0.1, 0.1, 0.1}, {0.7, 0.7, 0.7}}); ok {
		t.Errorf("got %+v", a)
	}
}

func TestMapKeepsClassesTogether(t *testing.T) {
	for _, photos := range []int{6, 90} {
		set := scanned(photos, 1, 3, 128, 2)
		points, err := Map(t.Context(), set.Codes, 1, 2)
		if err != nil {
			t.Fatal(err)
		}
		for i, p := range points {
			closeness := make([]float64, len(points))
			for j, q := range points {
				closeness[j] = -math.Hypot(p.X-q.X, p.Y-q.Y)
			}
			if j := Top(closeness, 1, func(j int) bool { return j != i })[0]; set.Labels[j] != set.Labels[i] {
				t.Errorf("of %d points, %d lies nearest to %d, of another class", photos, i, j)
			}
		}
	}
}

func TestShuffledLabelsShowWhatChanceGives(t *testing.T) {
	set := clusters(120, 4, 28, 20) // each class favours five of its seven cells
	told := Describe(set).Selectivity
	if null, _ := ShuffledSelectivity(set, 0); null > told/1.5 {
		t.Errorf("classes that differ have %v, and shuffled %v", told, null)
	}
	for i := range set.Labels {
		set.Labels[i] = i / 30 // which has nothing to do with the codes
	}
	if null, _ := ShuffledSelectivity(set, 0); math.Abs(null-Describe(set).Selectivity) > 0.08 {
		t.Errorf("arbitrary classes have %v, and shuffled %v", Describe(set).Selectivity, null)
	}
}

package experiment

import (
	"context"
	"errors"
	"image"

	"github.com/kenyon/kenyon/internal/eval/measure"
	"github.com/kenyon/kenyon/internal/input/pose"
	"github.com/kenyon/kenyon/internal/model/code"
	"github.com/kenyon/kenyon/internal/place"
	"github.com/kenyon/kenyon/internal/place/blank"
	"github.com/kenyon/kenyon/internal/place/store"
	"github.com/kenyon/kenyon/internal/sys/parallel"
)

// recognise answers the queries as a memory of the references would, and judges the
// answers. If the codes have local codes, it does so with and without the second look.
// It may overwrite the references.
func (s Setup) recognise(ctx context.Context, r *Recognition, subject Subject, queries, references []code.Code) (Search, error) {
	threads := s.threads()
	if subject.Options.Adapt { // Each code then depends on those before it.
		threads = 1
	}
	blanks := blank.Learn(subject.Options.Width, subject.Options.Height, subject.Cells, threads, func(img image.Image) code.Code {
		c, _ := subject.encoder.Encode(ctx, img) // Without a code, the scene adds nothing.
		return c
	})
	t := trial{r, queries, references, make([]bool, len(queries)), store.New(subject.Cells), s.threads()}
	if err := parallel.For(ctx, len(queries), t.threads, func(q, _ int) { t.blank[q] = blanks.Match(queries[q]) }); err != nil {
		return Search{}, err
	}
	if !r.Loops {
		if t.storeUpTo(r.References); &references[0] != &queries[0] && !s.Illustrate {
			clear(references) // The store has all that is needed of them, unless their matches are drawn.
		}
	}
	options := place.Options{Frames: r.Sequence, Confidence: r.Confidence, FOV: subject.Options.FOV}
	found, err := t.search(ctx, options)
	if found.Subject = subject; err != nil || queries[0].Local == nil {
		return found, err
	}
	if options.CodeOnly = true; r.Loops {
		t.places = store.New(subject.Cells)
	}
	codeOnly, err := t.search(ctx, options)
	found.CodeOnly = &codeOnly.Verdict
	return found, err
}

// A trial is one model's codes of two traverses.
type trial struct {
	*Recognition
	queries, references []code.Code
	blank               []bool       // whether each query shows nothing
	places              *store.Store // the references so far
	threads             int
}

// storeUpTo adds the references before end that are not stored yet.
func (t trial) storeUpTo(end int) {
	for i := t.places.Len(); i < end; i++ {
		place.Add(t.places, "", place.Note{}, t.references[i])
	}
}

// answer gives each query to a recogniser. With loops, a frame is stored once it has been answered.
func (t trial) answer(ctx context.Context, options place.Options) ([]place.Result, error) {
	workers := 1
	if !t.Loops && options.Frames == 1 { // No answer then depends on another.
		workers = t.threads
	}
	recognisers := make([]*place.Recogniser, workers)
	for i := range recognisers {
		var err error
		if recognisers[i], err = place.NewRecogniser(t.places, options); err != nil {
			return nil, err
		}
	}
	results, errs := make([]place.Result, t.Queries), make([]error, t.Queries)
	err := parallel.For(ctx, t.Queries, workers, func(q, worker int) {
		query := place.Query{Code: t.queries[q], Blank: t.blank[q], Top: 1, EveryScore: true}
		if t.Loops {
			t.storeUpTo(q)
			query.Recent, query.Own = q-t.candidates(q), q
		}
		results[q], errs[q] = recognisers[worker].Next(query)
	})
	return results, errors.Join(append(errs, err)...)
}

// search answers the queries, and compares the answers with the truth.
func (t trial) search(ctx context.Context, options place.Options) (found Search, err error) {
	results, err := t.answer(ctx, options)
	if err != nil {
		return found, err
	}
	for _, result := range results {
		found.Scores, found.Ranking = append(found.Scores, result.Scores), append(found.Ranking, result.Ranking)
	}
	best := measure.BestMatches(found.Ranking, t.Truth, t.Slack)
	for q, result := range results {
		match := Match{Query: t.QueryNames[q], Frame: -1, Known: result.Known, Confidence: result.Confidence}
		if len(result.Best) > 0 {
			t.describe(&match, q, result.Best[0])
		}
		if best[q].Score = match.Score; match.Confirmation != nil && options.Frames == 1 {
			best[q].Score = float32(*match.Confirmation)
		}
		found.Matches = append(found.Matches, match)
	}
	found.Retrieval = t.judge(found.Ranking, best)
	found.countKnown(t.Known)
	return found, nil
}

// describe fills in what a match says of query q's best reference.
func (t trial) describe(m *Match, q int, best place.Match) {
	m.Frame, m.Reference, m.Score, m.Heading = best.Index, t.ReferenceNames[best.Index], float32(best.Score), best.Heading
	m.Right = t.Truth.Accepts(q, best.Index, t.Slack)
	if look := best.Look; look != nil {
		m.Confirmation, m.Shift = &look.Score, &place.Shift{X: look.ShiftX, Y: look.ShiftY}
	}
	if t.Poses.Queries != nil {
		m.Metres = new(pose.Distance(t.Poses.Queries[q], t.Poses.References[best.Index]))
	}
}

package experiment

import (
	"cmp"
	"context"
	"math"

	"github.com/kenyon/kenyon/internal/eval/measure"
	"github.com/kenyon/kenyon/internal/input/pose"
	"github.com/kenyon/kenyon/internal/place"
)

// Ranks returns each K of Recall@K.
func Ranks() []int { return []int{1, 5, 10, 15, 20, 25} }

// maxPairs bounds the memory of a similarity matrix.
const maxPairs = 1 << 28

// Recognition is how well one traverse finds its places in another, or in its own past.
type Recognition struct {
	Search // the first model's
	Route
	Pairing    Pairing `json:"pairing"`
	References int     `json:"references"`
	Queries    int     `json:"queries"`
	// Known is the queries that have a true reference. Recall is a share of them.
	Known     int `json:"queries_with_truth"`
	Baselines struct {
		SAD      Retrieval `json:"sad"`
		PatchSAD Retrieval `json:"patch_sad"`
	} `json:"baselines"`
	Results  []Search `json:"results"` // every model's
	Warnings Warnings `json:"warnings,omitempty"`

	QueryNames, ReferenceNames []string      `json:"-"`
	Truth                      measure.Truth `json:"-"`
	// Slack is the part of the tolerance that Truth does not already hold.
	Slack int `json:"-"`
	// Poses are nil unless every frame has one.
	Poses struct{ Queries, References []pose.Pose } `json:"-"`
}

// Search is one model's result.
type Search struct {
	Subject
	Verdict
	// CodeOnly is the verdict without the second look, or nil if there was none.
	CodeOnly *Verdict `json:"code_only,omitempty"`
	Matches  []Match  `json:"matches"`

	// Scores are those of every pair, and Ranking is what the references were ranked by. The two
	// differ where single frames had a second look. With loops, a row ends before the recent frames.
	Scores, Ranking measure.Matrix `json:"-"`
	// Right and Wrong are a few matches from along the route, if illustrating.
	Right, Wrong []Example `json:"-"`
}

// Verdict is how well a recogniser did.
type Verdict struct {
	Retrieval
	// Sure judges the matches that are known, as a robot would have to take them.
	Sure struct {
		Count     int     `json:"count"`
		Precision float64 `json:"precision"` // 1 if there are none
		Recall    float64 `json:"recall"`
	} `json:"known"`
}

// Retrieval is one method's figures.
type Retrieval struct {
	Recall map[int]float64 `json:"recall"` // by K
	Curve  measure.Curve   `json:"precision_recall"`
}

// Match is the reference that a model ranks first for a query.
type Match struct {
	Query     string `json:"query"`
	Reference string `json:"reference"`
	// Frame is counted from 0. It is −1 where no frame is early enough to close a loop.
	Frame      int      `json:"reference_frame"`
	Score      float32  `json:"score"`
	Right      bool     `json:"right"`
	Known      bool     `json:"known"`
	Confidence float64  `json:"confidence"`
	Metres     *float64 `json:"metres,omitempty"` // between the two, with poses

	// These are as in a memory's answer, and need a second look.
	Confirmation *float64       `json:"confirmation,omitempty"`
	Shift        *place.Shift   `json:"shift,omitempty"`
	Heading      *place.Heading `json:"heading,omitempty"`
}

// traverses is the two sets of frames, which are one for loops.
type traverses struct{ queries, references images }

// Places ranks the reference frames for each query frame, with each model
// and with two baselines on the first model's pixels.
func Places(ctx context.Context, s Setup, route Route) (*Recognition, error) {
	if err := route.check(); err != nil {
		return nil, err
	}
	subjects, err := s.subjects(Model)
	if err != nil {
		return nil, err
	}
	var t traverses
	if t.references, err = s.openImages(ctx, route.Reference); err != nil {
		return nil, err
	}
	defer func() { _ = t.references.Close() }()
	if t.queries = t.references; route.Query != route.Reference {
		if t.queries, err = s.openImages(ctx, route.Query); err != nil {
			return nil, err
		}
		defer func() { _ = t.queries.Close() }()
	}
	route.Confidence = cmp.Or(route.Confidence, place.DefaultConfidence)
	r := &Recognition{Route: route, References: t.references.Len(), Queries: t.queries.Len(), QueryNames: t.queries.names(), ReferenceNames: t.references.names()}
	if err := r.findTruth(t.queries, t.references); err != nil {
		return nil, err
	}
	for i, subject := range subjects {
		search, err := s.search(ctx, r, t, pass{Subject: subject, scans: 1, keepPixels: i == 0})
		if err != nil {
			return nil, err
		}
		r.Results = append(r.Results, search)
	}
	r.Search = r.Results[0]
	return r, nil
}

// search encodes the traverses with one model and judges it, and the baselines too if the pass keeps its pixels.
func (s Setup) search(ctx context.Context, r *Recognition, t traverses, p pass) (Search, error) {
	known, err := s.run(ctx, p, t.references, &r.Warnings)
	asked := known
	if err == nil && t.queries != t.references {
		asked, err = s.run(ctx, p, t.queries, &r.Warnings)
	}
	if err == nil && p.keepPixels {
		err = s.judgeBaselines(ctx, r, p.Subject, asked.Pixels, known.Pixels)
		asked.Pixels, known.Pixels = nil, nil // which frees them
	}
	if err != nil {
		return Search{}, err
	}
	found, err := s.recognise(ctx, r, p.Subject, asked.Codes, known.Codes)
	if err == nil && s.Illustrate {
		if found.Right, err = r.examples(found.Matches, true, t, asked.Codes, known.Codes); err == nil {
			found.Wrong, err = r.examples(found.Matches, false, t, asked.Codes, known.Codes)
		}
	}
	return found, err
}

func (s *Search) countKnown(findable int) {
	right := 0
	for _, m := range s.Matches {
		if m.Known {
			s.Sure.Count++
		}
		if m.Known && m.Right {
			right++
		}
	}
	if s.Sure.Precision, s.Sure.Recall = 1, float64(right)/float64(findable); s.Sure.Count > 0 {
		s.Sure.Precision = float64(right) / float64(s.Sure.Count)
	}
}

// judge measures how well m ranks the references, and how well the scores of the best
// matches tell the right ones from the wrong.
func (r *Recognition) judge(m measure.Matrix, best []measure.Match) Retrieval {
	result := Retrieval{Recall: map[int]float64{}, Curve: measure.PrecisionRecall(best, r.Known)}
	for i, recall := range measure.Recall(m, r.Truth, r.Slack, Ranks()) {
		result.Recall[Ranks()[i]] = recall
	}
	return result
}

// Score returns a query's score for a reference, or NaN if that is too recent.
func (s Search) Score(query, reference int) float64 { return entry(s.Scores, query, reference) }

// entry returns a value of m, or NaN beyond the end of its row.
func entry(m measure.Matrix, query, reference int) float64 {
	if reference >= len(m[query]) {
		return math.NaN()
	}
	return float64(m[query][reference])
}

// Accepts reports whether a reference is a right answer to a query.
func (r *Recognition) Accepts(query, reference int) bool {
	return reference < r.candidates(query) && r.Truth.Accepts(query, reference, r.Slack)
}

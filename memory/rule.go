package memory

import (
	"encoding/json"
	"strings"

	"github.com/kenyon/kenyon/internal/plasticity"
)

// Rule is how a memory learns rewards. Begin with [DefaultRule].
//
//	type Rule struct {
//		// LearningRate is the share of its error that a trial corrects, above 0 and at most 1.
//		LearningRate float64
//		// PunishmentRate, from 0 to 1, takes its place where the reward is negative, unless it is nil.
//		PunishmentRate *float64
//		// Forgetting is the share of every weight that each trial takes away, from 0 to 1.
//		Forgetting float64
//		// Spread, from 0.001 to 1, is how much a new stimulus's reward changes the cells that
//		// earlier stimuli used. At 1 the rule is Rescorla and Wagner's.
//		Spread float64
//		// Kind is DeltaRule, OpposingRule or SparingRule. "" is SparingRule.
//		Kind string
//		// Recovery is the share of the opposing rule's extinction that fades in an hour of rest.
//		Recovery float64
//	}
//
//	func (r Rule) Check() error // names a setting that is impossible
//
// docs/reference/conditioning.md has the equations.
type Rule = plasticity.Rule

// The kinds of [Rule].
const (
	// DeltaRule moves a stimulus's valence towards each reward that follows it.
	DeltaRule = plasticity.Delta
	// OpposingRule does the same with two output neurons, for approach and avoidance.
	// Extinction is then new learning by the opposite neuron, which fades in a [Memory.Rest].
	OpposingRule = plasticity.Opposing
	// SparingRule is DeltaRule, but spares the cells of earlier trials even when their stimulus
	// comes again. It suits stimuli whose codes are all much alike.
	SparingRule = plasticity.Sparing
)

// RuleSettings are changes to a [Rule]. A field that is nil or empty changes nothing.
//
//	type RuleSettings struct {
//		Kind           string
//		LearningRate   *float64
//		PunishmentRate *float64
//		Forgetting     *float64
//		Spread         *float64
//		Recovery       *float64
//	}
//
//	func (s RuleSettings) Apply(r Rule) (Rule, error)
type RuleSettings = plasticity.Settings

// DefaultRule returns the delta rule with a learning rate of 0.6 for rewards and
// punishments alike, no forgetting, a spread of 0.5 and a recovery of 0.25. A new memory
// has it, unless its codes are of scans or of the paper's models. It then has [SparingRule]
// with a spread of 0.05.
func DefaultRule() Rule { return plasticity.DefaultRule() }

// Rule returns how the memory learns rewards.
func (m *Memory) Rule() Rule {
	m.mutex.RLock()
	defer m.mutex.RUnlock()
	return plasticity.Copy(m.rule())
}

// SetRule changes how later trials are learned. The rule is saved with the memory.
func (m *Memory) SetRule(r Rule) error {
	if err := r.Check(); err != nil {
		return err
	}
	defer m.edit()()
	if delete(m.parts, rulePart); m.reward.trials > 0 || r != m.rule() {
		m.parts[rulePart] = storedRule(plasticity.Copy(r))
	}
	return nil
}

func (m *Memory) rule() Rule {
	if stored, ok := m.parts[rulePart].(storedRule); ok {
		return Rule(stored)
	}
	// The codes of scans and of the paper's models are all much alike, so the delta rule takes a new
	// stimulus for the old one, and overwrites it. A file of version 1 or 2 that has had a trial and
	// names no rule has this one too, which was its default.
	if alike := m.source.Options.Scan > 0 || strings.HasPrefix(m.source.Model, "paper-"); alike || m.reward.trials > 0 {
		return Rule{Kind: SparingRule, LearningRate: 0.6, Spread: 0.05, Recovery: DefaultRule().Recovery}
	}
	return DefaultRule()
}

// rulePart is stored from the first trial on, so that no change of default affects a memory.
const rulePart = "rule"

// storedRule is replaced whole and never changed, so copies may share it.
type storedRule Rule

func init() {
	partDecoders[rulePart] = func(data []byte, _ Source) (part, error) {
		r := Rule{Recovery: DefaultRule().Recovery}
		if err := json.Unmarshal(data, &r); err != nil {
			return nil, err
		}
		return storedRule(r), r.Check()
	}
}

func (r storedRule) encode() []byte {
	text, _ := json.Marshal(r) // Check has seen that its numbers are finite.
	return text
}

func (r storedRule) clone() part   { return r }
func (storedRule) count(*Contents) {}

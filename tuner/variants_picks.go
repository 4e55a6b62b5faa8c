package tuner

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/launchfit/launchfit/internal/analysis/variants"
	"github.com/launchfit/launchfit/internal/basics/words"
	"github.com/launchfit/launchfit/internal/project/config"
	"github.com/launchfit/launchfit/internal/project/measurements"
)

// evidence is what bench has found out about a rule's variants.
type evidence struct {
	// measured has, for each device, the measurement that holds for it, or nil.
	measured []*Measurement
	// rejections leaves out the variants that never ran, since that says nothing about the others. It may be nil.
	*rejections
}

// evidence sorts the rule's measurements, and warns of those that cannot be used.
func (s *variantSearch) evidence(out *outcome) (*evidence, error) {
	e := &evidence{measured: make([]*Measurement, len(s.recipes))}
	ofRule := s.measurementsByRule[s.rule.Name]
	if len(ofRule) == 0 {
		return e, nil
	}
	var ran []*Measurement
	for _, m := range ofRule {
		m = new(*m)
		m.Timings = slices.DeleteFunc(slices.Clone(m.Timings), func(t Timing) bool {
			return t.Rejected != "" && t.Variant.Code == "" && t.Variant.Params != Params{}
		})
		ran = append(ran, m)
	}

	for i, recipe := range s.recipes {
		// If the author's variant does not compile, only what was measured on other architectures can hold.
		current := variants.SubjectWithoutCode(s.rule, recipe.Device)
		if s.authors.builds != nil {
			var err error
			current, err = s.authors.builds[i].Subject()
			if err != nil {
				return nil, err
			}
		}
		q := enquiry{device: recipe.Device, current: current}
		q.whyStale = func(measured measurements.Subject) string { return measured.StaleFor(current) }
		var warning string
		e.measured[i], warning = q.findTimings(ran)
		if warning != "" {
			out.warnings.Add(warning)
		}
		e.rejections = cmp.Or(e.rejections, q.findRejections(ran))
	}
	return e, nil
}

func (e *evidence) foundWrong() bool { return e.rejections != nil }

// verified yields the rule at the values and the block of each candidate that bench found right, nearest first.
// A kernel that is wrong at some values may be wrong at any that were not tried.
func (e *evidence) verified(rule *config.Rule) iter.Seq2[*config.Rule, error] {
	// Its code differs between architectures, so a candidate that was wrong on another has only these in common.
	withoutCode := func(c Candidate) Candidate {
		return Candidate{Block: c.Block, Variant: Variant{Params: c.Variant.Params}}
	}
	isWrong := map[Candidate]bool{}
	for _, c := range e.rejected {
		isWrong[withoutCode(c)] = true
	}
	var all []*config.Rule
	for _, c := range e.rejections.verified {
		at, maxRegisters, ok := ruleOf(rule, c)
		if ok && maxRegisters == rule.Caps.Fixed && !isWrong[withoutCode(c)] {
			all = append(all, at)
		}
	}
	slices.SortStableFunc(all, func(a, b *config.Rule) int {
		return cmp.Compare(variants.Distance(rule, a.Values), variants.Distance(rule, b.Values))
	})
	return func(yield func(*config.Rule, error) bool) {
		for _, at := range all {
			if !yield(at, nil) {
				return
			}
		}
	}
}

// ruleOf returns the rule at a candidate's values and block. It reports false if the rule does not allow them.
func ruleOf(rule *config.Rule, c Candidate) (at *config.Rule, maxRegisters int, ok bool) {
	at, maxRegisters, ok = variants.FromParams(rule, c.Variant.Params.Values())
	if !ok || !at.AxesAllow(c.Block) {
		return nil, 0, false
	}
	return at.WithBlock(c.Block), maxRegisters, true
}

// pickWinner picks the fastest measured candidate that the rule still allows and that launches, if there is one.
func (s *variantSearch) pickWinner(e *evidence, out *outcome) (isDone bool, err error) {
	device := slices.IndexFunc(e.measured, func(m *Measurement) bool { return m != nil })
	if device < 0 {
		return false, nil
	}
	m := e.measured[device]
	for _, c := range m.fastestFirst() {
		rule, maxRegisters, ok := ruleOf(s.rule, c)
		if !ok {
			continue
		}
		a, err := s.try(rule, maxRegisters)
		if err != nil {
			return false, err
		}
		// The measurement is tied to the author's variant. An edit may have changed only others.
		if rule.Source != nil && (a.builds == nil || a.builds[device].Hash != c.Variant.Code) {
			out.warnings.Add(fmt.Sprintf("the measurement of %s is ignored for %s, because it is stale: "+
				"the code of %s has changed; run launchfit bench again", rule.Name, s.recipes[device].Device, c))
			return false, nil
		}
		if a.launches() {
			return true, s.pickMeasured(a, e, out)
		}
	}
	return false, nil
}

// fastestFirst returns the winner, and then the other candidates that were timed.
func (m *Measurement) fastestFirst() []Candidate {
	others := slices.DeleteFunc(slices.Clone(m.Timings), func(t Timing) bool {
		return t.Samples == 0 || t.Candidate() == m.Best()
	})
	slices.SortStableFunc(others, func(a, b Timing) int { return cmp.Compare(a.Median, b.Median) })
	timed := []Candidate{m.Best()}
	for _, t := range others {
		timed = append(timed, t.Candidate())
	}
	return timed
}

func (s *variantSearch) pickMeasured(a *attempt, e *evidence, out *outcome) error {
	for i := range a.picks {
		p := &a.picks[i]
		if m := e.measured[s.indexOf(p.Device)]; m != nil {
			p.Basis = Measured
			p.Reason = "timed on " + m.GPU
		} else {
			p.Reason = "the same as the measured device that shares its code"
		}
	}
	return s.adopt(a, out)
}

func (s *variantSearch) pickUnmeasured(a *attempt, e *evidence, out *outcome) error {
	isAuthors := slices.Equal(a.rule.Values, s.rule.Values)
	for i := range a.picks {
		p := &a.picks[i]
		var reasons []string
		switch {
		case len(s.rule.Params) == 0:
		case isAuthors:
			reasons = append(reasons, "the author's values")
		case e.foundWrong():
			reasons = append(reasons, "the nearest values that bench verified and that launch")
		default:
			reasons = append(reasons, "the nearest values that launch")
		}
		if a.needsCap {
			reasons = append(reasons, "the cap lets the block launch")
		}
		if len(reasons) > 0 && !a.rule.Exact {
			reasons = append(reasons, p.Reason)
		}
		p.Reason = cmp.Or(strings.Join(reasons, "; "), p.Reason)
		if len(s.rule.Params) > 0 {
			p.Caveats = append(slices.Clip(p.Caveats), valuesNotMeasured)
		} else if s.rule.Caps.Fixed == 0 && s.rule.Caps.Exist() {
			p.Caveats = append(slices.Clip(p.Caveats), capsNotMeasured)
		}
	}
	if spills := s.newSpills(a); spills > 0 {
		out.advisories.Add(fmt.Sprintf("rule %s: on %s, no variant launches without new spills; %s spills %s more "+
			"for each thread", s.rule.Name, s.recipes[0].Device, &a.builds[0].Recipe, words.Count(spills, "byte")))
	}
	if !e.foundWrong() { // Otherwise bench has verified the pick.
		if err := s.doubtBlock(a, out); err != nil {
			return err
		}
	}
	return s.adopt(a, out)
}

// adopt makes an attempt's picks those of the rule.
func (s *variantSearch) adopt(a *attempt, out *outcome) error {
	if err := s.noteCap(a); err != nil {
		return err
	}
	s.noteUnusedParams(a, out)
	for i := range a.picks {
		s.compareWithInput(&a.picks[i], out)
	}
	out.absorb(&a.outcome)
	return nil
}

const (
	valuesNotMeasured = "The speed of these values of the parameters was not measured; " +
		"launchfit bench searches them on the device."
	capsNotMeasured = "The speed of caps on registers was not measured; launchfit bench tries them on the device."
)

package tuner

import (
	"context"
	"errors"
	"slices"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/analysis/plan"
	"github.com/launchfit/launchfit/internal/analysis/variants"
	"github.com/launchfit/launchfit/internal/basics/parallel"
	"github.com/launchfit/launchfit/internal/project/config"
	"github.com/launchfit/launchfit/occupancy"
)

// A variantSearch picks the variant of one rule for devices that must share it. Each variant that it tries is tuned as
// a program of its own.
type variantSearch struct {
	*tuning
	rule *config.Rule
	// inputs has the rule with the input's kernels on each of the devices, and recipes the author's own variant there.
	inputs  []plan.Placement
	recipes []variants.Recipe
	// authors is the attempt at that variant.
	authors *attempt
}

// An attempt is one variant, tuned.
type attempt struct {
	rule         *config.Rule
	maxRegisters int
	// needsCap is true if the same values do not launch without the cap.
	needsCap bool
	// builds has one for each device. It is nil if the variant does not compile, and rejection then says why.
	builds    []*variants.Build
	rejection *variants.Rejection
	outcome
}

func (a *attempt) launches() bool { return a.builds != nil && len(a.failures) == 0 }

// tuneVariants is tuneBlocks for a rule that has a source or max_registers.
func (t *tuning) tuneVariants(b *plan.Binding, out *outcome) error {
	var placements []placement
	for _, l := range t.withCode {
		if !b.AppliesOn(&l.Device) {
			continue
		}
		if at := (placement{Placement: b.On(l)}); at.Loads() || b.Source != nil {
			placements = append(placements, at)
		} else {
			out.failures = append(out.failures, noCode(&at))
		}
	}
	sets := mustShareBlock(placements)
	outcomes := make([]outcome, len(sets))
	err := parallel.For(len(sets), func(i int) error {
		s, err := t.newVariantSearch(b.Rule, sets[i])
		if err != nil {
			return err
		}
		return s.run(&outcomes[i])
	})
	for i := range outcomes {
		out.absorb(&outcomes[i])
	}
	if err != nil || !t.wantCommon || len(out.failures) > 0 {
		return err
	}
	out.common, err = t.commonBlock(b.Rule, slices.Concat(sets...), out.picks)
	return err
}

func (t *tuning) newVariantSearch(rule *config.Rule, placements []*placement) (*variantSearch, error) {
	s := &variantSearch{tuning: t, rule: rule}
	for _, at := range placements {
		recipe, err := variants.RecipeFor(&at.Placement)
		if err != nil {
			return nil, err
		}
		s.inputs = append(s.inputs, at.Placement)
		s.recipes = append(s.recipes, recipe)
	}
	return s, nil
}

func (out *outcome) absorb(other *outcome) {
	out.picks = append(out.picks, other.picks...)
	out.failures = append(out.failures, other.failures...)
	out.warnings.Add(other.warnings...)
	out.advisories.Add(other.advisories...)
	out.unproven.Add(other.unproven...)
}

// commonBlock returns the best block for all of the placements if their picks are of one variant, and otherwise zero.
func (t *tuning) commonBlock(rule *config.Rule, placements []*placement, picks []Pick) (occupancy.Dim3, error) {
	var none occupancy.Dim3
	if len(picks) == 0 {
		return none, nil
	}
	first := &picks[0]
	hasOtherVariant := func(p Pick) bool { return p.Params != first.Params || p.MaxRegisters != first.MaxRegisters }
	hasOtherBlock := func(p Pick) bool { return p.Block != first.Block }
	switch {
	case slices.ContainsFunc(picks, hasOtherVariant):
		return none, nil
	case !slices.ContainsFunc(picks, hasOtherBlock):
		return first.Block, nil
	case len(t.measurementsByRule[rule.Name]) > 0:
		return none, nil // The model might choose a block that bench has found wrong.
	}

	values, _ := rule.ValuesOf(first.Params.Values()) // The rule allows what was picked.
	picked, _, err := rule.At(values)
	if err != nil {
		return none, err
	}
	s, err := t.newVariantSearch(rule, placements)
	if err != nil {
		return none, err
	}
	onAll, err := s.try(picked, first.MaxRegisters)
	if err != nil {
		return none, err
	}
	return onAll.common, nil
}

func (s *variantSearch) run(out *outcome) (err error) {
	s.authors, err = s.try(s.rule, s.rule.Caps.Fixed)
	if err != nil {
		return err
	}
	evidence, err := s.evidence(out)
	if err != nil {
		return err
	}
	if isDone, err := s.pickWinner(evidence, out); isDone || err != nil {
		return err
	}
	if evidence.foundWrong() {
		return s.pickNearest(evidence.verified(s.rule), evidence, out)
	}
	return s.pickNearest(variants.Nearest(s.rule, s.devices()), evidence, out)
}

// try builds a variant for each device, and tunes it.
func (s *variantSearch) try(rule *config.Rule, maxRegisters int) (*attempt, error) {
	a, err := s.build(rule, maxRegisters)
	if err != nil || a.builds == nil {
		return a, err
	}

	program, binding := variants.Bind(a.builds...)
	alone := newTuning(program, nil, s.devices(), Options{Explain: s.explain})
	alone.wantCommon = s.wantCommon
	if rule.Source == nil { // The picks of a source must not depend on the input, which it can do without.
		alone.sites = s.sites
	}
	a.absorb(&alone.ofDevices)
	if err := alone.tuneBlocks(plan.Group{*binding}, &a.outcome); err != nil {
		return nil, err
	}
	// The result tells devices apart by their addresses.
	outer := map[*devices.Device]*devices.Device{}
	for i, l := range alone.all {
		outer[&l.Device] = s.recipes[i].Device
	}
	for i := range a.picks {
		p := &a.picks[i]
		p.Device = outer[p.Device]
		p.setVariant(rule, maxRegisters)
		p.FromSource = rule.Source != nil
	}
	for i := range a.failures {
		a.failures[i].Device = outer[a.failures[i].Device]
	}
	return a, nil
}

// build returns an attempt that has a variant's builds, or else its rejection, and is not yet tuned.
func (s *variantSearch) build(rule *config.Rule, maxRegisters int) (*attempt, error) {
	a := &attempt{rule: rule, maxRegisters: maxRegisters}
	for _, recipe := range s.recipes {
		build, err := s.maker.Build(context.Background(), recipe.With(rule, maxRegisters))
		if rejection, ok := errors.AsType[*variants.Rejection](err); ok {
			return &attempt{rule: rule, maxRegisters: maxRegisters, rejection: rejection}, nil
		}
		if err != nil {
			return nil, err
		}
		a.builds = append(a.builds, build)
	}
	return a, nil
}

func (p *Pick) setVariant(r *config.Rule, maxRegisters int) {
	p.Params = NewParams(r.NamedValues())
	p.MaxRegisters = maxRegisters
	p.MayCapRegisters = r.Caps.Exist()
}

// indexOf returns a device's place in recipes.
func (s *variantSearch) indexOf(d *devices.Device) int {
	return slices.IndexFunc(s.recipes, func(r variants.Recipe) bool { return r.Device == d })
}

func (s *variantSearch) devices() (all []devices.Device) {
	for _, recipe := range s.recipes {
		all = append(all, *recipe.Device)
	}
	return all
}

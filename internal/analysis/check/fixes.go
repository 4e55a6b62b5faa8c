package check

import (
	"slices"

	"github.com/launchfit/launchfit/internal/analysis/plan"
	"github.com/launchfit/launchfit/internal/analysis/resize"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/occupancy/input"
)

func smallerBlockMends(l *Launch) bool { return l.Kernel != nil && resize.SmallerBlockMends(l.Result) }

// preferSmallerBlocks puts a smaller block first among the fixes of each failing launch whose kernels are proven
// to give the same results at one.
func (r *Report) preferSmallerBlocks(p *plan.Plan, withPTX func() (*input.Program, error)) {
	if !slices.ContainsFunc(r.Launches(), smallerBlockMends) {
		return
	}
	analysed, err := withPTX()
	if err != nil {
		return // The verdicts stand, and their fixes are in the order that is safe without a proof.
	}
	for _, d := range r.Devices {
		if !slices.ContainsFunc(d.Launches, smallerBlockMends) {
			continue
		}
		loaded := analysed.On(d.Device)
		for _, l := range d.Launches {
			if smallerBlockMends(l) {
				l.preferSmallerBlock(p, loaded)
			}
		}
	}
}

func (l *Launch) preferSmallerBlock(p *plan.Plan, analysed *input.Loaded) {
	launch := l.Given.Launch
	var symbols []string
	if l.rule == nil {
		symbols, _ = p.Program.Match(l.Given.Kernel) // It has matched before, or the launch would have no kernel.
	} else {
		group := groupOf(p, l.rule)
		for _, b := range group {
			symbols = append(symbols, b.Symbols...)
		}
		if len(group) > 1 {
			launch.Grid = occupancy.Dim3{1, 1, 1} // The rules share the block, and each has a grid of its own.
		}
	}
	var kernels []*occupancy.Kernel
	for _, symbol := range symbols {
		ofSymbol, _ := analysed.KernelsOf(symbol)
		kernels = append(kernels, ofSymbol...)
	}
	l.Fixes = resize.PreferSmallerBlock(l.Fixes, l.Device, kernels, launch)
}

// groupOf returns the rules that share a block with one of the plan's rules, and that rule itself.
func groupOf(p *plan.Plan, rule *plan.Binding) plan.Group {
	for _, group := range p.Groups {
		if slices.ContainsFunc(group, func(b plan.Binding) bool { return b.Rule == rule.Rule }) {
			return group
		}
	}
	return plan.Group{*rule}
}

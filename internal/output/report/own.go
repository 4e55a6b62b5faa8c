package report

import (
	"cmp"
	"slices"

	"github.com/launchfit/launchfit/internal/analysis/check"
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/tuner"
)

// ownLaunches holds, by symbol, the launch that matters most among those that the program makes of each kernel on
// one device: one that fails, or else the one with the largest block.
type ownLaunches map[string]*check.Launch

func ownLaunchesOf(d *check.Device) ownLaunches {
	own := ownLaunches{}
	for _, l := range slices.Concat(d.Launches, d.Found) {
		if l.Kernel == nil || l.Gap == check.OpenChoice {
			continue
		}
		hasBlock := l.Site == nil || check.BlockIsKnown(l.Site)
		if hasBlock || l.Verdict == occupancy.Fails {
			own[l.Kernel.Symbol] = moreImportant(own[l.Kernel.Symbol], l)
		}
	}
	return own
}

// moreImportant returns the launch that matters more. Either may be nil.
func moreImportant(a, b *check.Launch) *check.Launch {
	switch {
	case a == nil || b == nil:
		return cmp.Or(a, b)
	case a.Verdict == occupancy.Fails && b.Verdict != occupancy.Fails:
		return a
	case b.Verdict == occupancy.Fails && a.Verdict != occupancy.Fails:
		return b
	case b.Given.Block.Size() > a.Given.Block.Size():
		return b
	}
	return a
}

// of returns the launch that matters most among those of a pick's kernels, or nil.
func (own ownLaunches) of(p *tuner.Pick) *check.Launch {
	var most *check.Launch
	if p != nil {
		for _, k := range p.Kernels {
			most = moreImportant(most, own[k.Symbol])
		}
	}
	return most
}

// addOwnLaunches shows the program's own launches where they matter more than a pick: where one fails, and where
// there is no pick. If one fails anywhere, the charts draw the program's launch on every device, for comparison.
func (r *Row) addOwnLaunches(byDevice []ownLaunches) {
	launches := make([]*check.Launch, len(r.Cells))
	anyFails := false
	for i, cell := range r.Source.Cells {
		launches[i] = byDevice[i].of(cell.Pick)
		if launches[i] != nil && launches[i].Verdict == occupancy.Fails {
			anyFails = true
		}
	}
	for i, l := range launches {
		if l == nil {
			continue
		}
		cell := &r.Cells[i]
		hasPick := cell.Verdict == verdictOK
		if l.Verdict == occupancy.Fails {
			cell.FailingBlock = l.Given.Block.String()
		} else if !hasPick {
			cell.showOwnBlock(l)
		}
		if anyFails || !hasPick {
			r.launches[i] = chartLaunch(l.Device, l.Kernel, withoutNeedlessOptIn(l))
			r.launches[i].origin = "the program's launch"
			if l.Gap != check.NoGap {
				r.launches[i].origin += ", at the most favourable of its run-time values"
			}
		}
	}
}

// withoutNeedlessOptIn returns the launch that was judged. A site is judged as if it opts in to more shared memory
// unless the host code rules that out, but a chart should show that room only where the program has asked for it.
func withoutNeedlessOptIn(l *check.Launch) occupancy.Launch {
	launch := l.Given.Launch
	fitsWithout := launch.DynamicSmem <= int64(l.Device.SmemPerBlock-l.Kernel.StaticSmem.Max)
	if l.Site != nil && l.Site.SmemOptIn == code.MayOptIn && fitsWithout {
		launch.SmemOptIn = false
	}
	return launch
}

// showOwnBlock puts the program's block in the place of a pick. Only a launch that is sure to succeed has an occupancy.
func (s *Summary) showOwnBlock(l *check.Launch) {
	s.Block = l.Given.Block.String()
	s.Mark = inCode
	if l.Verdict == occupancy.OK {
		s.setOccupancy(l.Device, []*occupancy.Kernel{l.Kernel}, l.Given.Launch)
	} else if l.Gap == check.NoGap {
		s.Mark = inCodeMayFail
	}
}

package tuner

import (
	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/analysis/cost"
	"github.com/launchfit/launchfit/internal/analysis/plan"
	"github.com/launchfit/launchfit/internal/analysis/resize"
	"github.com/launchfit/launchfit/internal/basics/partition"
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/occupancy"
)

// A placement is one rule on one device, with what the search knows of its speed and its correctness there.
type placement struct {
	plan.Placement
	// index is the rule's position in its group.
	index int
	// sites are where the program launches the rule's kernels.
	sites []*code.Site
	// codeBlocks are the blocks that its author gave them, sorted: the rule's CodeBlocks, or else those of the sites.
	codeBlocks []occupancy.Dim3
	// blockRank counts the axes that the block may use.
	blockRank int

	// measured holds the timings that apply to the device, or is nil.
	measured *Measurement
	// codeUnchecked is true if only resource usage ties those timings to the code, as with a log.
	codeUnchecked bool
	// rejections is nil unless bench found the kernel wrong at some block.
	rejections *rejections
	// judgement says whether the kernels may be resized, and within which limits the search keeps.
	judgement resize.Judgement

	// model and likely are made when they are first needed. likely stands in for resource usage that is not final.
	model  *cost.Model
	likely *occupancy.Kernel
}

// mustShareBlock divides placements into the sets that must get one block. Devices of one architecture
// share a header, and devices that load the same code share the constants that were compiled into it.
func mustShareBlock(placements []placement) [][]*placement {
	sets := partition.New(len(placements))
	firstWith := make(map[devices.CC]int, 8)
	uses := func(i int, cc devices.CC) {
		if other, ok := firstWith[cc]; ok {
			sets.Join(i, other)
		} else if cc != 0 {
			firstWith[cc] = i
		}
	}
	for i := range placements {
		uses(i, placements[i].Device().CC)
		for _, k := range placements[i].Kernels {
			uses(i, plan.CodeArch(k))
		}
	}
	var all [][]*placement
	for _, set := range sets.Sets() {
		sharing := make([]*placement, len(set))
		for n, i := range set {
			sharing[n] = &placements[i]
		}
		all = append(all, sharing)
	}
	return all
}

// byDevice splits placements, which are ordered by device.
func byDevice(placements []*placement) [][]*placement {
	var parts [][]*placement
	for i, at := range placements {
		if i == 0 || at.Loaded != placements[i-1].Loaded {
			parts = append(parts, nil)
		}
		parts[len(parts)-1] = append(parts[len(parts)-1], at)
	}
	return parts
}

// kernelThat returns the first kernel whose PTX was read and that passes the test, or nil.
func (at *placement) kernelThat(test func(*occupancy.Kernel) bool) *occupancy.Kernel {
	for _, k := range at.Kernels {
		if k.Behavior != nil && test(k) {
			return k
		}
	}
	return nil
}

// kernelIgnoring returns a kernel that never reads one axis of threadIdx, or nil.
func (at *placement) kernelIgnoring(axis int) *occupancy.Kernel {
	return at.kernelThat(func(k *occupancy.Kernel) bool {
		return k.Behavior.IgnoresAxis[axis] && k.RequiredBlock.IsZero()
	})
}

package input

import (
	"cmp"
	"math"
	"slices"

	"github.com/launchfit/launchfit/internal/analysis/profile"
	"github.com/launchfit/launchfit/internal/behavior"
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/occupancy"
)

// This file gives the kernels of cubins and logs what was read from PTX. sources.go finds that PTX.

const ambiguousSymbol = "several kernels have its symbol, and the inputs do not show which PTX is whose"

// linkProfiles completes the profiles of PTX kernels that call functions of other modules.
func (p *Program) linkProfiles() {
	link := profile.NewLink()
	for _, m := range p.modules {
		for _, image := range m.Images {
			link.Add(image.WithoutThreadIdx)
		}
	}
	for k := range p.kernels() {
		k.Behavior = link.Profile(k.Symbol, k.Behavior)
	}
}

// lendPTX gives each compiled kernel the analysis of the PTX that it was compiled from, or else of the nearest
// PTX there is. A kernel of a log gets its launch bounds too.
func (p *Program) lendPTX() {
	elsewhere := newSourceIndex(p.modules)
	for i := range p.modules {
		m := &p.modules[i]
		// Where PTX was not analysed it has only launch bounds to lend, and a cubin has its own.
		inModule := map[string][]*occupancy.Kernel{}
		forKernels(m, isPTX, func(k *occupancy.Kernel) {
			if k.Behavior != nil {
				inModule[k.Symbol] = append(inModule[k.Symbol], k)
			}
		})
		forKernels(m, isCubin, func(k *occupancy.Kernel) {
			found := nearestSources(k, inModule[k.Symbol])
			if !found.ownArch {
				other := elsewhere.sourcesOf(k)
				isBetter := other.ownArch && !other.someMissing
				if len(found.kernels) == 0 || isBetter {
					found = other
				}
			}
			if len(found.kernels) > 0 {
				k.Behavior = cmp.Or(found.profile(), k.Behavior)
				found.lendBounds(k)
			}
		})
	}
}

// profile returns what holds of a kernel whichever of the sources is its own, or nil if they were not analysed.
func (s sources) profile() *behavior.Profile {
	first := s.kernels[0]
	isCertain := len(s.kernels) == 1 && s.ownArch && !s.someMissing
	if first.Behavior == nil || isCertain {
		return first.Behavior
	}
	common := *first.Behavior // Other kernels share the original.
	if !s.ownArch {
		common.OtherArch = int(first.Target.CC)
	}
	for _, other := range s.kernels[1:] {
		keepCommon(&common, cmp.Or(other.Behavior, &behavior.Profile{}))
	}
	if s.someMissing {
		for rank := range common.Proofs {
			common.Proofs[rank] = behavior.Proof{Obstacle: ambiguousSymbol}
		}
	}
	return &common
}

// keepCommon drops the proofs of a profile that another does not have too, and adds what the other needs.
// The estimates of speed stay as they are.
func keepCommon(p, other *behavior.Profile) {
	for rank := range p.Proofs {
		if withoutWords(p.Proofs[rank]) != withoutWords(other.Proofs[rank]) {
			p.Proofs[rank] = behavior.Proof{Obstacle: ambiguousSymbol}
		}
	}
	for axis := range p.IgnoresAxis {
		p.IgnoresAxis[axis] = p.IgnoresAxis[axis] && other.IgnoresAxis[axis]
	}
	p.ShapeBound = cmp.Or(p.ShapeBound, other.ShapeBound)
	p.DynamicSmem = p.DynamicSmem || other.DynamicSmem
	p.SyncsGrid = p.SyncsGrid || other.SyncsGrid
	p.GridRank = max(p.GridRank, other.GridRank)
}

// withoutWords leaves out a proof's explanations, which name source lines and so differ between files.
func withoutWords(proof behavior.Proof) behavior.Proof {
	proof.Obstacle = ""
	for axis := range proof.Axes {
		proof.Axes[axis].Limit = ""
	}
	return proof
}

// lendBounds gives a kernel of a log the attributes that its PTX shows. Launch bounds often depend on
// __CUDA_ARCH__, so another architecture's stay an assumption.
func (s sources) lendBounds(k *occupancy.Kernel) {
	if !code.BoundsInDoubt(k) {
		return
	}
	// A launch must fit all kernels with one symbol, so it does no harm to give each the tightest bounds.
	source := slices.MinFunc(s.kernels, func(a, b *occupancy.Kernel) int {
		return cmp.Compare(cmp.Or(a.LaunchBounds, math.MaxInt), cmp.Or(b.LaunchBounds, math.MaxInt))
	})
	hasAttributes := source.LaunchBounds > 0 || !source.RequiredBlock.IsZero() || !source.Cluster.IsZero()
	switch {
	case s.ownArch && (hasAttributes || !s.someMissing):
		code.SetBounds(k, source.LaunchBounds)
	case hasAttributes:
		code.BorrowBounds(k, source.LaunchBounds)
	default:
		return // That other code has no launch bounds says nothing about this kernel.
	}
	k.RequiredBlock = source.RequiredBlock
	k.Cluster = source.Cluster
	k.GridCountsClusters = source.GridCountsClusters
}

// forKernels visits the kernels of the module's images that are wanted.
func forKernels(m *code.Module, wanted func(code.Image) bool, visit func(*occupancy.Kernel)) {
	for _, image := range m.Images {
		if !wanted(image) {
			continue
		}
		for _, k := range image.Kernels {
			visit(k)
		}
	}
}

func isPTX(i code.Image) bool { return i.Target.PTX }

func isCubin(i code.Image) bool { return !i.Target.PTX }

func anyImage(code.Image) bool { return true }

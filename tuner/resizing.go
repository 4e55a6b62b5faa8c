package tuner

import (
	"fmt"
	"iter"
	"slices"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/analysis/plan"
	"github.com/launchfit/launchfit/internal/analysis/resize"
	"github.com/launchfit/launchfit/internal/basics/words"
	"github.com/launchfit/launchfit/internal/project/config"
	"github.com/launchfit/launchfit/occupancy"
)

// rankProven is rank, within the limits of the kernels' proofs wherever a block within them launches. It leaves
// each placement with the judgement that holds for the ranking.
func (s *search) rankProven(sharing []*placement) ([]ranked, error) {
	s.judge(sharing)
	ranking, err := s.rank(sharing)
	if err != nil || len(ranking) > 0 || !hasLimits(sharing) {
		return ranking, err
	}
	for _, at := range sharing {
		at.judgement = s.familyOf(at.index).WithoutLimits(at.judgement, kernelsOf(sharing, at.index))
	}
	return s.rank(sharing)
}

// judge decides whether each rule's kernels may be resized. The placements get one block, so a rule's verdict is
// that of its kernels on all of their devices.
func (s *search) judge(sharing []*placement) {
	for index := range s.group {
		kernels := kernelsOf(sharing, index)
		if len(kernels) == 0 {
			continue
		}
		judgement := s.familyOf(index).Judge(kernels)
		for _, at := range sharing {
			if at.index == index {
				at.judgement = judgement
			}
		}
	}
}

// kernelsOf returns the kernels of one of the group's rules, or of all of them if index is allRules.
func kernelsOf(placements []*placement, index int) []*occupancy.Kernel {
	if len(placements) == 1 && placements[0].index == index {
		return placements[0].Kernels // This is the usual case, and then nothing is copied.
	}
	var kernels []*occupancy.Kernel
	for _, at := range placements {
		if index == allRules || at.index == index {
			kernels = append(kernels, at.Kernels...)
		}
	}
	return kernels
}

const allRules = -1

// familyOf returns the launches that one of the group's rules allows.
func (s *search) familyOf(index int) *resize.Family {
	if s.families == nil {
		s.families = make([]*resize.Family, len(s.group))
	}
	if s.families[index] == nil {
		s.families[index] = s.newFamily(s.group[index].Rule)
	}
	return s.families[index]
}

func (s *search) newFamily(r *config.Rule) *resize.Family {
	if s.blockIsGiven() {
		return resize.IfFree(r, s.given)
	}
	f := &resize.Family{Rule: r, Blocks: s.axes.all(), Rank: 1}
	if len(s.group) > 1 {
		f.Blocks = s.allowedOf(f.Blocks)
	}
	for axis, values := range s.axes {
		if len(values) == 0 || values[len(values)-1] == 1 {
			continue
		}
		f.Rank = axis + 1
		for _, b := range s.group {
			f.Named[axis] = f.Named[axis] || b.Axes[axis] != nil
		}
	}
	return f
}

// allowedOf yields those of the blocks that every rule's expressions allow. It passes over a block at which one
// of them fails: an odd block that only a proof has led to is no reason to refuse the config.
func (s *search) allowedOf(blocks iter.Seq[occupancy.Dim3]) iter.Seq[occupancy.Dim3] {
	return func(yield func(occupancy.Dim3) bool) {
		var vars config.Variables
	nextBlock:
		for block := range blocks {
			for _, b := range s.group {
				if _, objection, err := b.ShapeOf(block, &vars); err != nil || objection.Exists() {
					continue nextBlock
				}
			}
			if !yield(block) {
				return
			}
		}
	}
}

func hasLimits(placements []*placement) bool {
	return slices.ContainsFunc(placements, func(at *placement) bool { return at.judgement.Limits != resize.Limits{} })
}

// mustDivide reports whether the block must divide the rule's problem on some axis.
func (at *placement) mustDivide() bool { return at.Rank > 0 && at.judgement.Limits.MustDivide() }

// dividing returns the candidates worth ranking where the block must divide the problem. They have
// every size that does so on those axes, round or not.
func (s *search) dividing(placements []*placement) ([]allowed, error) {
	sets := s.axes
	for axis := range sets {
		isLimited := false
		for _, at := range placements {
			if !at.mustDivide() || !at.judgement.Limits.Divides[axis] {
				continue
			}
			isLimited = true
			if axis >= len(at.Tile) { // Otherwise it is the tile that must divide, which score checks.
				leavesRest := func(n int64) bool { return at.Problem[axis]%n != 0 }
				sets[axis] = slices.DeleteFunc(slices.Clone(sets[axis]), leavesRest)
			}
		}
		if !isLimited && len(sets[axis]) > shortAxis {
			sets[axis] = intersect(sets[axis], powersOfTwo)
		}
	}
	return s.list(s.allowedOf(sets.all()))
}

// leavesChoice reports whether the rules allow more than one block.
func (s *search) leavesChoice() bool {
	if s.blockIsGiven() {
		return false
	}
	if len(s.usual) > 1 {
		return true
	}
	blocks := 0
	for range s.allowedOf(s.axes.all()) {
		blocks++
		if blocks > 1 {
			return true
		}
	}
	return false
}

// adviseOn records what the user should know about the evidence for a rule's pick.
func (out *outcome) adviseOn(s *search, at *placement, sharing []*placement, ranking []ranked) {
	j := &at.judgement
	if at.Assumed || !s.leavesChoice() {
		return
	}
	if j.Overruns {
		out.advisories.Add(fmt.Sprintf("rule %s: no block that it allows and that launches divides the problem, "+
			"and the kernel may not stop the threads beyond it; add a bounds check, or loosen the rule", at.Name))
	}
	fillsWarp := func(r ranked) bool { return r.block().Size() >= devices.WarpSize }
	if at.mustDivide() && !ranking[0].measured && !slices.ContainsFunc(ranking, fillsWarp) {
		out.advisories.Add(fmt.Sprintf("rule %s: only blocks smaller than a warp divide the problem on %s; "+
			"a bounds check in the kernel would allow faster ones", at.Name, resize.AxisList(j.Limits.Divides)))
	}

	// Where bench has rejected blocks, the search picks only among those that it verified.
	isVerified := slices.ContainsFunc(sharing, func(other *placement) bool {
		wasTimed := ranking[0].measured && other.measured != nil
		return other.index == at.index && (wasTimed || other.rejections != nil)
	})
	if !j.Verdict.IsProven() && !isVerified && !s.keepsToVerified() {
		out.unproven.Add(at.Name)
	}
}

// keepsToVerified reports whether every rule of the group lists the blocks at which its kernels were verified.
func (s *search) keepsToVerified() bool {
	return !slices.ContainsFunc(s.group, func(b plan.Binding) bool { return b.Verified == nil })
}

// unprovenAdvisory is the one sentence about all the rules that free the block of a kernel without a proof.
func unprovenAdvisory(rules []string) string {
	const mostNamed = 5
	subject := "the rule " + rules[0] + " frees"
	if len(rules) > 1 {
		subject = "the rules " + words.Some(rules, mostNamed) + " free"
	}
	return subject + " a block that is unproven, so results may be wrong at the pick; " +
		"give the block at which each kernel is correct, or verify the picks with launchfit bench"
}

// resizable returns the verdict to report, and its reason. A list of verified blocks is no proof, so it changes only
// the reason.
func (at *placement) resizable() (resize.Verdict, string) {
	verdict, reason := at.verdict()
	if at.Verified != nil && !verdict.IsProven() {
		reason += "; the rule allows only blocks that gave equal output on one input"
	}
	return verdict, reason
}

// verdict counts what bench saw on a GPU for more than a proof, unless the rejected block lies outside the proof.
func (at *placement) verdict() (resize.Verdict, string) {
	j := &at.judgement
	if at.rejections == nil || j.Verdict == resize.No {
		return j.Verdict, j.Reason
	}
	for _, c := range at.rejections.rejected {
		if !j.Verdict.IsProven() || at.proofCovers(c) {
			return resize.No,
				fmt.Sprintf("bench found the kernel wrong at %s on %s", c, words.And(at.rejections.gpus))
		}
	}
	return j.Verdict, j.Reason
}

// proofCovers reports whether a candidate lies within the rule and the limits of its proofs.
func (at *placement) proofCovers(c Candidate) bool {
	// A list of verified blocks leaves out the very ones that were wrong.
	shape, objection, err := at.WithoutVerified().ShapeOf(c.Block, new(config.Variables))
	if err != nil || objection.Exists() {
		return false
	}
	launch, _ := at.Launch(&shape)
	return at.judgement.Limits.Admit(&shape, launch.Grid, at.Problem)
}

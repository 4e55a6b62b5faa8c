package tuner

import (
	"iter"
	"math"
	"slices"

	"github.com/launchfit/launchfit/internal/analysis/plan"
	"github.com/launchfit/launchfit/internal/analysis/resize"
	"github.com/launchfit/launchfit/internal/project/config"
	"github.com/launchfit/launchfit/occupancy"
)

// An allowed candidate meets every rule of a group.
type allowed struct {
	// shapes holds what each rule of the group derives from the block.
	shapes  []config.Shape
	variant Variant
}

func (a *allowed) block() occupancy.Dim3 { return a.shapes[0].Block }

func (a *allowed) candidate() Candidate { return Candidate{Block: a.block(), Variant: a.variant} }

func (a *allowed) shapeAt(at *placement) *config.Shape { return &a.shapes[at.index] }

// A ranked candidate also launches on every device that it was ranked for.
type ranked struct {
	*allowed
	// score is the sum, over the placements, of the logarithm of a time. Lower is better.
	score float64
	// measured is true if the score uses the measurement of every placement that has one.
	measured bool
}

// A search finds the candidates of one group of rules.
type search struct {
	group plan.Group
	axes  axisSets
	// ignored marks the axes that some kernel does not use.
	ignored [3]bool
	// given is the block that a rule or a kernel's attributes fix, so that nothing is chosen. It is zero otherwise.
	given occupancy.Dim3
	// families holds the launches that each rule allows, once they are needed.
	families []*resize.Family

	// usual holds the candidates that are tried first. all is listed only if none of those launches.
	usual, all []allowed
	listedAll  bool
	// objection is the last reason for which a rule turned a block down.
	objection config.Objection
}

func newSearch(group plan.Group, placements []placement) (*search, error) {
	s := &search{group: group}
	rank := 1
	for _, b := range group {
		if b.Exact {
			s.given = b.ExactBlock()
		}
		rank = max(rank, b.Rank)
		for axis, values := range b.Axes {
			if values != nil {
				rank = max(rank, axis+1)
			}
		}
	}
	for i := range placements {
		for _, k := range placements[i].Kernels {
			if !k.RequiredBlock.IsZero() {
				s.given = k.RequiredBlock
				rank = max(rank, k.RequiredBlock.Rank())
			}
		}
		if placements[i].Assumed { // Without a rule, the block has the axes that the code gives it.
			for _, block := range placements[i].codeBlocks {
				rank = max(rank, block.Rank())
			}
		}
		for axis := range s.ignored {
			s.ignored[axis] = s.ignored[axis] || placements[i].kernelIgnoring(axis) != nil
		}
	}
	for i := range placements {
		placements[i].blockRank = rank
	}
	s.axes = allowedAxes(group, rank, s.ignored)
	var err error
	s.usual, err = s.list(s.axes.usual())
	return s, err
}

func (s *search) blockIsGiven() bool { return !s.given.IsZero() }

// list returns a candidate for each of the blocks that every rule's expressions allow.
func (s *search) list(blocks iter.Seq[occupancy.Dim3]) ([]allowed, error) {
	shapes := make([]config.Shape, 0, len(usualSizes)*len(s.group))
	var vars config.Variables
nextBlock:
	for block := range blocks {
		start := len(shapes)
		for i := range s.group {
			shape, objection, err := s.group[i].ShapeOf(block, &vars)
			if err != nil {
				return nil, err
			}
			if objection.Exists() {
				s.objection = objection
				shapes = shapes[:start]
				continue nextBlock
			}
			shapes = append(shapes, shape)
		}
	}
	candidates := make([]allowed, 0, len(shapes)/len(s.group))
	for ofOneBlock := range slices.Chunk(shapes, len(s.group)) {
		candidates = append(candidates, allowed{shapes: ofOneBlock})
	}
	return candidates, nil
}

func (s *search) everyCandidate() ([]allowed, error) {
	var err error
	if !s.listedAll {
		s.all, err = s.list(s.axes.all())
		s.listedAll = true
	}
	return s.all, err
}

// scoreUsual scores the candidates that the model ranks first. Those are the usual ones, unless the block must
// divide the problem and an odd one is clearly faster. The model is fitted to round blocks, and does not see what
// an odd one loses by starting its rows in the middle of a cache line.
func (s *search) scoreUsual(placements []*placement) ([]ranked, error) {
	const clearlyFaster = 1.1
	usual := s.score(s.usual, placements, byModel)
	if !slices.ContainsFunc(placements, (*placement).mustDivide) {
		return usual, nil
	}
	candidates, err := s.dividing(placements)
	if err != nil {
		return nil, err
	}
	dividing := s.score(candidates, placements, byModel)
	if len(usual) == 0 {
		return dividing, nil
	}
	if len(dividing) == 0 {
		return usual, nil
	}
	gain := slices.MinFunc(usual, compareScores).score - slices.MinFunc(dividing, compareScores).score
	if gain/float64(len(placements)) > math.Log(clearlyFaster) {
		return dividing, nil
	}
	return usual, nil
}

// lastResort returns the candidates to try when none of those launches.
func (s *search) lastResort(placements []*placement) ([]allowed, error) {
	if hasLimits(placements) {
		return s.list(s.allowedOf(s.axes.all()))
	}
	return s.everyCandidate()
}

// rank returns the candidates that launch at all of the placements, within their limits. The best is first, and
// the rest are in no order. It takes the first stage that has any: the timed ones, the usual ones, and then all.
func (s *search) rank(placements []*placement) ([]ranked, error) {
	var found []ranked
	if blocks := s.timedBlocks(placements); len(blocks) > 0 {
		timed, err := s.list(slices.Values(blocks))
		if err != nil {
			return nil, err
		}
		found = s.score(timed, placements, byMeasurement)
	}
	if len(found) == 0 {
		var err error
		found, err = s.scoreUsual(placements)
		if err != nil {
			return nil, err
		}
	}
	if len(found) == 0 {
		all, err := s.lastResort(placements)
		if err != nil {
			return nil, err
		}
		found = s.score(all, placements, byModel)
	}
	for i := range found {
		if found[i].score < found[0].score {
			found[0], found[i] = found[i], found[0]
		}
	}
	return found, nil
}

// A scoring says where scores come from.
type scoring int

const (
	byModel scoring = iota
	// byMeasurement still uses the model for placements that have no measurement.
	byMeasurement
)

// score returns, with their scores, the candidates that launch at every placement, and that its limits and bench's
// rejections leave. The limits hold for timed blocks too, since bench does not see a write beyond a buffer.
func (s *search) score(candidates []allowed, placements []*placement, how scoring) []ranked {
	found := make([]ranked, 0, min(len(candidates), 128))
	var launch occupancy.Launch
nextCandidate:
	for i := range candidates {
		c := &candidates[i]
		total := 0.0
		for _, at := range placements {
			shape := c.shapeAt(at)
			result := at.LaunchInto(&launch, shape)
			if result.Verdict != occupancy.OK {
				continue nextCandidate
			}
			if !at.judgement.Limits.Admit(shape, launch.Grid, at.Problem) {
				continue nextCandidate
			}
			if at.rejections != nil && !at.rejections.allow(c.candidate(), s.blockIsGiven()) {
				continue nextCandidate
			}
			if how == byModel || at.measured == nil {
				total += at.modelScore(shape, &launch, result)
				continue
			}
			score, wasTimed := at.measured.score(c.candidate())
			if !wasTimed {
				continue nextCandidate
			}
			total += score
		}
		found = append(found, ranked{allowed: c, score: total, measured: how == byMeasurement})
	}
	return found
}

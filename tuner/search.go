package tuner

import (
	"iter"
	"slices"

	"github.com/launchfit/launchfit/occupancy"
)

// A candidate is a block that every rule of a job allows, with each member's shape for it.
type candidate []shape

// A search finds the blocks of one job.
type search struct {
	job  job
	axes axisSets
	// ignored marks the axes that some kernel does not use.
	ignored [3]bool
	// usual and all are the two stages of candidates, each listed at most once.
	usual, all []candidate
	listedAll  bool
	// objection is the last reason for which a rule turned a block down.
	objection objection
	objector  *rule
}

func newSearch(j job, sites []site) (*search, error) {
	rules, rank := make([]*rule, len(j)), 1
	for i, m := range j {
		rules[i], rank = m.rule, max(rank, m.rank)
		for axis, values := range m.axes {
			if values != nil {
				rank = max(rank, axis+1)
			}
		}
	}
	var ignored [3]bool
	for _, s := range sites {
		for _, k := range s.kernels {
			if !k.RequiredBlock.IsZero() {
				rank = max(rank, k.RequiredBlock.Rank())
			}
		}
		for axis := range ignored {
			ignored[axis] = ignored[axis] || s.ignoring(axis) != nil
		}
	}
	s := &search{job: j, axes: allowedAxes(rules, rank, ignored), ignored: ignored}
	var err error
	s.usual, err = s.list(s.axes.usual())
	return s, err
}

// list returns the blocks that every rule's expressions allow.
func (s *search) list(blocks iter.Seq[occupancy.Dim3]) ([]candidate, error) {
	shapes := make([]shape, 0, 24*len(s.job))
	var vars variables
next:
	for block := range blocks {
		start := len(shapes)
		for _, m := range s.job {
			sh, refusal, err := m.shapeOf(block, &vars)
			if err != nil {
				return nil, err
			}
			if refusal.expr != nil {
				shapes, s.objection, s.objector = shapes[:start], refusal, m.rule
				continue next
			}
			shapes = append(shapes, sh)
		}
	}
	candidates := make([]candidate, 0, len(shapes)/len(s.job))
	for c := range slices.Chunk(shapes, len(s.job)) {
		candidates = append(candidates, c)
	}
	return candidates, nil
}

func (s *search) everyCandidate() ([]candidate, error) {
	var err error
	if !s.listedAll {
		s.all, err = s.list(s.axes.all())
		s.listedAll = true
	}
	return s.all, err
}

// A ranked candidate launches at every site of a group.
type ranked struct {
	candidate
	score    float64 // Lower is better.
	measured bool    // The score uses every site's measurement.
}

// rank returns the candidates that launch at all of the sites. The best is first, and the rest are in no order.
func (s *search) rank(sites []*site) ([]ranked, error) {
	found, err := s.rankMeasured(sites)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		found = s.launchable(s.usual, sites, false)
	}
	if len(found) == 0 {
		all, err := s.everyCandidate()
		if err != nil {
			return nil, err
		}
		found = s.launchable(all, sites, false)
	}
	for i := range found {
		if found[i].score < found[0].score {
			found[0], found[i] = found[i], found[0]
		}
	}
	return found, nil
}

func (s *search) rankMeasured(sites []*site) ([]ranked, error) {
	blocks := s.timedBlocks(sites)
	if len(blocks) == 0 {
		return nil, nil
	}
	candidates, err := s.list(slices.Values(blocks))
	return s.launchable(candidates, sites, true), err
}

// launchable scores the candidates that launch at every site: by its measurement if it has one and
// measured is set, and otherwise by the model.
func (s *search) launchable(candidates []candidate, sites []*site, measured bool) []ranked {
	found := make([]ranked, 0, min(len(candidates), 128))
	var launch occupancy.Launch
next:
	for _, c := range candidates {
		total := 0.0
		for _, at := range sites {
			sh := s.shapeAt(c, at)
			result := at.plan(sh, &launch)
			if result.Verdict != occupancy.OK || slices.Contains(at.rejected, sh.block) {
				continue next
			}
			if !measured || at.measured == nil {
				total += score(at, sh, &launch, result)
			} else if timed, ok := at.measured.measuredScore(sh.block); ok {
				total += timed
			} else {
				continue next
			}
		}
		found = append(found, ranked{c, total, measured})
	}
	return found
}

// shapeAt returns the shape that a candidate has for the site's member.
func (s *search) shapeAt(c candidate, at *site) *shape {
	i := 0
	for &s.job[i] != at.member {
		i++
	}
	return &c[i]
}

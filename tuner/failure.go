package tuner

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/launchfit/launchfit/internal/basics/symbol"
	"github.com/launchfit/launchfit/internal/basics/words"
	"github.com/launchfit/launchfit/occupancy"
)

// explainFailure says why no block serves the sites of one device.
func (s *search) explainFailure(sites []*site) (Failure, error) {
	f := Failure{Device: sites[0].device(), Name: sites[0].member.name}
	candidates, err := s.everyCandidate()
	if err != nil {
		return f, err
	}
	if len(candidates) == 0 {
		smallest, exists := s.axes.smallest()
		switch {
		case !exists:
			f.Reason = fmt.Sprintf("the rules %s must share a block, and no block meets them all", words.And(s.job.names()))
			f.Fixes = []string{"give the block, or a problem of the same rank, in one of them only"}
			return f, nil
		case s.objection.expr != nil && s.objection.key != "require":
			return f, s.objector.source.Get(s.objection.key).Errorf("%q gives no usable size for any block that the rule allows", s.objection.expr)
		case s.objection.expr != nil:
			f.Name, f.Reason = s.objector.name, fmt.Sprintf("no block that the rule allows meets %s", s.objection)
			f.Fixes = []string{"loosen the rule's block or its conditions"}
			for axis, name := range axisNames {
				if s.ignored[axis] && s.objector.axes[axis] == nil && s.objection.expr.Uses("block_"+name) {
					f.Reason += fmt.Sprintf("; block_%s is 1, because a kernel ignores threadIdx.%[1]s", name)
				}
			}
			return f, nil
		}
		// Even the least block is beyond every GPU, and the model words that best.
		candidates = []candidate{slices.Repeat([]shape{{block: smallest, tile: smallest}}, len(s.job))}
	}

	at, nearest := s.nearestMiss(candidates, sites)
	if nearest == nil {
		f.Reason, f.Fixes = "bench found the kernel wrong at every block that the rule allows and that launches", []string{"allow a block at which it is correct"}
		return f, nil
	}
	launch, _ := at.launchOf(nearest)
	finding := at.loaded.CheckSymbols(at.member.symbols, launch)
	f.Name, f.Kernel, f.Launch, f.Diagnosis = at.member.name, finding.Kernel, launch, finding.Diagnosis
	if finding.Verdict == occupancy.Unknown {
		f.Reason = "the launch may fail: " + f.Reason
	}
	if len(candidates) > 1 {
		f.Reason = fmt.Sprintf("none of the %s that the rule allows launches; at %s, %s", words.Count(len(candidates), "block"), nearest.block, f.Reason)
	}
	if finding.Cause == occupancy.TooMuchSmem && !at.member.smemOptIn {
		launch.SmemOptIn = true
		if at.worst(&launch).Verdict == occupancy.OK {
			f.Fixes = append([]string{"set smem_opt_in = true in the rule"}, f.Fixes...)
		}
	}
	return f, nil
}

// nearestMiss returns the failing shape that passes most of CUDA's tests, and among those the smallest.
func (s *search) nearestMiss(candidates []candidate, sites []*site) (*site, *shape) {
	var (
		where   *site
		nearest *shape
		cause   occupancy.Cause
	)
	for _, c := range candidates {
		for _, at := range sites {
			sh := s.shapeAt(c, at)
			_, r := at.launchOf(sh)
			if r.Verdict == occupancy.OK {
				continue
			}
			if nearest == nil || cmp.Or(cmp.Compare(cause, r.Cause), cmp.Compare(sh.block.Size(), nearest.block.Size())) < 0 {
				where, nearest, cause = at, sh, r.Cause
			}
			break
		}
	}
	return where, nearest
}

// cannotShare is the failure of devices that each have a block, but none in common.
func cannotShare(sites []*site) Failure {
	var names words.Set
	for _, at := range sites {
		names.Add(at.device().String())
	}
	f := Failure{Device: sites[0].device(), Name: sites[0].member.name}
	f.Reason = fmt.Sprintf("%s share an architecture or load the same code, so they need one block, and none launches on all of them", words.And(names))
	f.Fixes = []string{"build a cubin for each architecture from its own compute_ target, or tune for the devices separately"}
	return f
}

// noCode is the failure of a rule whose kernels a device does not load.
func noCode(at *site) Failure {
	f := Failure{Device: at.device(), Name: at.member.name}
	f.Diagnosis = at.loaded.CheckSymbols(at.member.symbols, occupancy.Launch{}).Diagnosis
	if at.missing != nil {
		f.Diagnosis = occupancy.Diagnosis{Error: at.missing.Error, Reason: at.missing.Reason, Fixes: at.missing.Fixes}
	}
	return f
}

func (j job) names() []string {
	names := make([]string, len(j))
	for i, m := range j {
		names[i] = m.name
	}
	return names
}

// Headline says in one line what fails where.
func (f *Failure) Headline() string {
	switch {
	case f.Name == "":
		return fmt.Sprintf("the input has no code for %s", f.Device)
	case f.Kernel == nil || f.Error == "":
		return fmt.Sprintf("the rule %s cannot be met on %s", f.Name, f.Device)
	}
	return fmt.Sprintf("%s fails on %s", symbol.Short(f.Kernel.Name), f.Device)
}

// A FailureError is a Failure as an error.
type FailureError struct{ Failure Failure }

func (e *FailureError) Error() string { return e.Failure.Headline() + ": " + e.Failure.Reason }

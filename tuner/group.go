package tuner

import (
	"fmt"
	"slices"

	"github.com/launchfit/launchfit/internal/analysis/plan"
	"github.com/launchfit/launchfit/internal/basics/symbol"
	"github.com/launchfit/launchfit/internal/basics/words"
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/occupancy"
)

// An outcome is one group's part of the result.
type outcome struct {
	picks    []Pick
	failures []Failure
	warnings words.Set
	// advisories are the warnings that stop no build.
	advisories words.Set
	// unproven names the rules that free a block with neither a proof nor a verified pick.
	unproven words.Set
	// common is the best block that launches on every device. It is zero if there is none, or none was asked for.
	common occupancy.Dim3
}

// tuneBlocks picks the block of one group of rules on every device.
func (t *tuning) tuneBlocks(group plan.Group, out *outcome) error {
	placements := t.place(group, out)
	out.picks = make([]Pick, 0, len(placements))
	hasRule := !group[0].Assumed
	s, err := newSearch(group, placements)
	if err != nil {
		return err
	}
	if hasRule {
		out.warnings.Add(useMeasurements(placements, t.measurementsByRule)...)
	}
	sets := mustShareBlock(placements)
	if !hasRule && symbol.IsLibrary(group[0].Name) {
		out.leaveToLibrary(s, sets)
		return nil
	}
	for _, sharing := range sets {
		if err := t.solve(s, sharing, out); err != nil {
			return err
		}
	}
	// Only the search settles whether a proof beats the signs that a kernel depends on its block.
	if hasRule {
		for i := range placements {
			out.warnings.Add(s.doubts(&placements[i])...)
		}
	} else if out.withholdSuggestion(group[0].Name, placements) {
		return nil
	}

	loadsEverywhere := len(placements) > 0 && len(placements) == t.placementsWanted(group)
	if !t.wantCommon || !loadsEverywhere || len(out.failures) > 0 {
		return nil
	}
	everywhere := slices.Concat(sets...)
	ranking, err := s.rank(everywhere)
	if err != nil || len(ranking) == 0 {
		return err
	}
	ranking, _, err = s.weighCodeBlock(everywhere, ranking)
	if err != nil {
		return err
	}
	out.common = ranking[0].block()
	return nil
}

// notLaunched returns the names of the rules that apply on none of the devices.
func (t *tuning) notLaunched() []string {
	var names []string
	for _, group := range t.groups {
		for i, b := range group {
			if !b.Assumed && t.placementsWanted(group[i:i+1]) == 0 {
				names = append(names, b.Name)
			}
		}
	}
	return names
}

// placementsWanted counts the pairs of a rule and a device on which the program may launch its kernels.
func (t *tuning) placementsWanted(group plan.Group) int {
	wanted := 0
	for _, l := range t.all {
		for i := range group {
			if group[i].AppliesOn(&l.Device) {
				wanted++
			}
		}
	}
	return wanted
}

// place returns the group's rules on each device that loads their kernels, ordered by device. Elsewhere
// a rule fails, unless not_on names the device, while a kernel without a rule is merely absent.
func (t *tuning) place(group plan.Group, out *outcome) []placement {
	sites := make([][]*code.Site, len(group))
	codeBlocks := make([][]occupancy.Dim3, len(group))
	for i := range group {
		sites[i] = t.sites.of(&group[i])
		codeBlocks[i] = codeBlocksOf(group[i].Rule, sites[i])
	}
	placements := make([]placement, 0, len(t.withCode)*len(group))
	for _, l := range t.withCode {
		for i := range group {
			if !group[i].AppliesOn(&l.Device) {
				continue
			}
			at := placement{Placement: group[i].On(l), index: i, sites: sites[i], codeBlocks: codeBlocks[i]}
			if at.Loads() {
				placements = append(placements, at)
			} else if !at.Assumed {
				out.failures = append(out.failures, noCode(&at))
			}
		}
	}
	return placements
}

// solve picks one block for placements that must share it, or finds out which devices stand in the way.
func (t *tuning) solve(s *search, sharing []*placement, out *outcome) error {
	ranking, err := s.rankProven(sharing)
	if err != nil {
		return err
	}
	if len(ranking) > 0 {
		ranking, choice, err := s.weighCodeBlock(sharing, ranking)
		if err != nil {
			return err
		}
		for _, at := range sharing {
			p := s.pick(at, ranking, choice.forRule(at, ranking[0].block()))
			if t.explain {
				p.Estimates = at.estimates(ranking)
			}
			out.picks = append(out.picks, p)
			out.adviseOn(s, at, sharing, ranking)
			out.adviseOnSites(at, ranking[0].shapeAt(at))
		}
		return nil
	}

	hasRule := !s.group[0].Assumed
	if perDevice := byDevice(sharing); hasRule && len(perDevice) > 1 {
		before := len(out.failures)
		for _, ofOneDevice := range perDevice {
			if err := t.solve(s, ofOneDevice, out); err != nil {
				return err
			}
		}
		if len(out.failures) == before {
			out.failures = append(out.failures, cannotShare(sharing))
		}
		return nil
	}

	failure, err := s.explainFailure(sharing)
	if err != nil {
		return err
	}
	if hasRule {
		out.failures = append(out.failures, failure)
		return nil
	}
	for _, at := range sharing {
		out.picks = append(out.picks, limitsOnly(at, "no block is sure to launch"))
	}
	out.warnings.Add(fmt.Sprintf("%s: no suggestion on %s, where %s",
		symbol.Short(failure.Name), failure.Device, failure.Reason))
	return nil
}

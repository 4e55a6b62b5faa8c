package render

import (
	"cmp"
	"slices"

	"github.com/launchfit/launchfit/internal/basics/cppname"
)

// An idSource says where an entry's identifier comes from. Where identifiers clash, the lowest
// source has the best claim.
type idSource int

const (
	exactRuleName   idSource = iota // The identifier is the rule's name as the user wrote it.
	alteredRuleName                 // The rule's name had to be changed to be legal C++.
	kernelName
)

func (e *entry) idSource() idSource {
	switch {
	case !e.hasRule:
		return kernelName
	case e.id == e.fullName:
		return exactRuleName
	}
	return alteredRuleName
}

// sortAndMakeIDsUnique puts the rules before the kernels without one, each in alphabetical order.
// Entries whose identifiers clash get a suffix that depends on the entry alone, so that it does not
// change with the order or number of other kernels. Rules keep their names where they can.
func sortAndMakeIDsUnique(entries []*entry) {
	slices.SortFunc(entries, func(a, b *entry) int {
		if a.id != b.id {
			return cmp.Compare(a.id, b.id)
		}
		return cmp.Or(cmp.Compare(a.idSource(), b.idSource()), cmp.Compare(a.fullName, b.fullName))
	})

	entriesWithID := make(map[string]int, len(entries))
	rulesWithID := map[string]int{}
	var rules, kernels []*entry
	for _, e := range entries {
		entriesWithID[e.id]++
		if e.hasRule {
			rulesWithID[e.id]++
			rules = append(rules, e)
		} else {
			kernels = append(kernels, e)
		}
	}

	suffixedIDs := map[string]bool{}
	for _, e := range entries {
		isUnique := entriesWithID[e.id] == 1
		isOnlyRule := e.hasRule && rulesWithID[e.id] == 1
		if isUnique || isOnlyRule || e.idSource() == exactRuleName {
			continue
		}
		e.id = cppname.Legal(e.id + "_" + cppname.Hash(e.fullName))
		for entriesWithID[e.id] > 0 || suffixedIDs[e.id] {
			e.id += "x"
		}
		suffixedIDs[e.id] = true
	}
	copy(entries, slices.Concat(rules, kernels))
}

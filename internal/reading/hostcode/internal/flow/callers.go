package flow

import (
	"slices"

	"github.com/launchfit/launchfit/internal/reading/hostcode/internal/image"
)

// callersOf returns the calls of a function, and whether there may be others that cannot be followed.
func (a *Analyzer) callersOf(f *image.Function) (calls []*Call, hasOthers bool) {
	if known := a.callers[f]; known != nil {
		return known.calls, known.hasOthers
	}
	hasOthers = f.Exported
	seen := map[*image.Function]bool{}
	for _, reference := range a.image.References(f.Start) {
		if !reference.IsCall || reference.From == nil || len(seen) == a.effort.Callers {
			hasOthers = true
			continue
		}
		reference.From = a.Owner(reference.From)
		if seen[reference.From] {
			continue
		}
		seen[reference.From] = true
		all, err := a.Calls(reference.From)
		hasOthers = hasOthers || err != nil
		for _, c := range all {
			if c.Callee == f.Start {
				calls = append(calls, c)
			}
		}
	}
	hasOthers = hasOthers || len(calls) == 0
	a.callers[f] = &callers{calls: calls, hasOthers: hasOthers}
	return calls, hasOthers
}

type callers struct {
	calls     []*Call
	hasOthers bool
}

// Owner returns the function that another is the cold part of, or that one itself. The two jump into each other,
// and only the function is entered from elsewhere.
func (a *Analyzer) Owner(f *image.Function) *image.Function {
	isEntered := func(f, besides *image.Function) bool {
		isOther := func(r image.Reference) bool { return r.From != besides }
		return f.Exported || slices.ContainsFunc(a.image.References(f.Start), isOther)
	}
	if references := a.image.References(f.Start); len(references) > 0 && isEntered(f, references[0].From) {
		return f
	}
	for _, target := range a.outline(f).jumps {
		other := a.image.FunctionAt(target)
		entersPart := func(jump uint64) bool { return jump >= f.Start && jump < f.End }
		if other != nil && other.Start != target && !isEntered(f, other) && isEntered(other, f) &&
			slices.ContainsFunc(a.outline(other).jumps, entersPart) {
			return other
		}
	}
	return f
}

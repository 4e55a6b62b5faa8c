package flow

import "github.com/launchfit/launchfit/internal/reading/hostcode/internal/image"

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

package profile

import (
	"slices"

	"github.com/launchfit/launchfit/internal/behavior"
	"github.com/launchfit/launchfit/internal/reading/ptx"
)

const (
	callsOtherModule = "it calls code that its PTX does not hold"
	readsNoThreadIdx = "it never reads threadIdx, so all threads of a block do the same"
)

// WithoutThreadIdx returns the functions of a module that do not tell threads apart themselves, each with the
// names of its callees. It is what a [Link] needs of a module once the module's text is gone.
func WithoutThreadIdx(m *ptx.Module) map[string][]string {
	functions := map[string][]string{}
	for _, f := range m.Functions {
		if f.Mentions("%tid") || f.Mentions("%laneid") {
			continue
		}
		if callees, indirect := f.Callees(); !indirect {
			functions[f.Name] = callees
		}
	}
	return functions
}

// A Link is what is known of the functions of all modules that may be linked together. It holds the results
// of [WithoutThreadIdx].
type Link struct {
	callees map[string][]string
	// verdicts holds the answers of readsNoThreadIdx so far.
	verdicts map[string]bool
}

// NewLink returns a link of no modules.
func NewLink() *Link { return &Link{callees: map[string][]string{}, verdicts: map[string]bool{}} }

// Add adds the functions of a module. All modules must be added before the first call of Profile.
func (l *Link) Add(withoutThreadIdx map[string][]string) {
	for name, callees := range withoutThreadIdx {
		l.callees[name] = append(l.callees[name], callees...)
	}
}

// Profile returns the profile of a kernel, with the sign of dependence that only the other modules can show:
// neither the kernel nor anything that it calls reads threadIdx.
func (l *Link) Profile(kernel string, p *behavior.Profile) *behavior.Profile {
	if p == nil || p.Opaque != callsOtherModule || !l.readsNoThreadIdx(kernel, 0) {
		return p
	}
	linked := *p
	linked.ShapeBound = readsNoThreadIdx
	linked.IgnoresAxis = [3]bool{true, true, true}
	return &linked
}

// readsNoThreadIdx is false for a function that no module defines, and for one that recurses.
func (l *Link) readsNoThreadIdx(function string, depth int) bool {
	const maxDepth = 256
	if verdict, seen := l.verdicts[function]; seen {
		return verdict
	}
	callees, isListed := l.callees[function]
	if !isListed || depth > maxDepth {
		return false
	}
	l.verdicts[function] = false
	mayRead := func(callee string) bool { return !l.readsNoThreadIdx(callee, depth+1) }
	l.verdicts[function] = !slices.ContainsFunc(callees, mayRead)
	return l.verdicts[function]
}

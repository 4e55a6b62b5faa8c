package ptxdecl

import (
	"slices"

	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/internal/reading/ptx"
	"github.com/launchfit/launchfit/occupancy"
)

// minDynamicAlign is the alignment in bytes that ptxas gives to dynamic shared memory at least.
const minDynamicAlign = 16

// staticSmem bounds a kernel's static shared memory. The bounds differ by the variables that only a call through
// a pointer may need, and by padding where the order of the variables is not known.
func (r *reader) staticSmem(reach ptx.Reach) occupancy.Range {
	kernel := reach.Functions[0]
	certain, err := r.module.StaticSharedOf(reach.Functions[:reach.Named])
	possible := certain
	if reach.Named < len(reach.Functions) {
		possible, err = r.module.StaticSharedOf(reach.Functions)
	}
	size := occupancy.Range{Min: totalBytes(certain), Max: totalBytes(possible) + mostPadding(possible)}
	own, _ := kernel.SharedVariables() // An error is in err too.
	switch {
	case err != nil, reach.Err != nil:
		size.Max = max(size.Max, code.AnyStaticSmem.Max)
	case r.module.Debug && len(possible) > len(own):
		// A debug build gives a variable that kernels have in common the same address in all of them.
		size.Max += r.commonBytes
	case !size.Exact() && len(possible) == len(certain) && r.keepsOrder(kernel, certain):
		size = occupancy.Exactly(layOut(certain))
	}
	size.Min = alignUp(size.Min, r.dynamicAlign)
	size.Max = alignUp(size.Max, r.dynamicAlign)
	return size
}

// keepsOrder reports whether ptxas is known to lay a kernel's variables out in the order given: the module's, and
// then the kernel's own. It moves those that no instruction uses.
func (r *reader) keepsOrder(kernel *ptx.Function, variables []*ptx.Variable) bool {
	const maxVariables = 64 // Each takes a search of the body.
	if r.module.Debug || len(variables) > maxVariables {
		return false
	}
	own, _ := kernel.SharedVariables() // The caller has seen that there is no error.
	names := map[string]bool{}
	for _, v := range variables {
		isUsedOwn := slices.Contains(own, v) && kernel.Occurrences(v.Name) > 1
		// Where two scopes declare one name, its occurrences do not show that both are used.
		if names[v.Name] || !isUsedOwn && !r.outer[v] {
			return false
		}
		names[v.Name] = true
	}
	return true
}

// layOut returns the bytes that variables take in the order given.
func layOut(variables []*ptx.Variable) int {
	end := 0
	for _, v := range variables {
		end = min(alignUp(end, v.Align)+v.Size, ptx.MaxVariableBytes)
	}
	return end
}

func totalBytes(variables []*ptx.Variable) int {
	total := 0
	for _, v := range variables {
		total = min(total+v.Size, ptx.MaxVariableBytes)
	}
	return total
}

// mostPadding returns the bytes that may lie between the variables, in whatever order they are laid out.
func mostPadding(variables []*ptx.Variable) int {
	padding := 0
	packTightly := true
	for _, v := range variables {
		padding = min(padding+v.Align-1, ptx.MaxVariableBytes)
		packTightly = packTightly && v.Align == variables[0].Align && v.Size%v.Align == 0
	}
	if packTightly || len(variables) == 1 {
		return 0
	}
	return padding
}

func alignUp(n, align int) int { return min((n+align-1)/align*align, ptx.MaxVariableBytes) }

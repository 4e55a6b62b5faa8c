package ptxdecl

import (
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/internal/reading/ptx"
	"github.com/launchfit/launchfit/occupancy"
)

// staticSmem bounds a kernel's static shared memory. The bounds differ by padding, and by the variables of
// functions that may never be called.
func (r *reader) staticSmem(reach ptx.Reach) occupancy.Range {
	certain, _ := r.module.SharedVariablesOf(reach.Functions[:1]) // The next call meets the error again.
	possible, err := r.module.SharedVariablesOf(reach.Functions)
	size := occupancy.Range{
		Min: totalBytes(certain),
		Max: alignUp(totalBytes(possible)+mostPadding(possible), r.dynamicAlign),
	}
	if err != nil || reach.Err != nil {
		size.Max = max(size.Max, code.AnyStaticSmem.Max)
	}
	return size
}

func totalBytes(variables []*ptx.Variable) int {
	total := 0
	for _, v := range variables {
		if !v.External {
			total = min(total+v.Size, ptx.MaxVariableBytes)
		}
	}
	return total
}

// mostPadding returns the bytes that may lie between the variables, in whatever order they are laid out.
func mostPadding(variables []*ptx.Variable) int {
	padding, previousAlign := 0, 0
	packTightly := true
	for _, v := range variables {
		if v.External {
			continue
		}
		padding = min(padding+v.Align-1, ptx.MaxVariableBytes)
		alignsAlike := previousAlign == 0 || previousAlign == v.Align
		packTightly = packTightly && alignsAlike && v.Size%v.Align == 0
		previousAlign = v.Align
	}
	if packTightly {
		return 0
	}
	return padding
}

func alignUp(n, align int) int { return min((n+align-1)/align*align, ptx.MaxVariableBytes) }

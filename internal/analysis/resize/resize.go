// Package resize decides whether kernels may be launched with another block.
//
// A [behavior.Proof] says under which launches a kernel gives the same results, and a rule says which
// launches there may be: its [Family]. [Family.Judge] compares the two, and gives a verdict, its reason, and
// the [Limits] within which the verdict holds. [Propose] goes the other way, from proofs to a rule, and
// [PreferSmallerBlock] finds the block that mends a failing launch.
//
// Nothing here takes the lack of evidence for freedom. Whatever is not proven is [Unknown] or [No].
// docs/resizing.md says what a proof assumes.
package resize

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/launchfit/launchfit/internal/basics/symbol"
	"github.com/launchfit/launchfit/internal/basics/words"
	"github.com/launchfit/launchfit/internal/project/config"
	"github.com/launchfit/launchfit/occupancy"
)

// A Verdict says whether kernels may be resized. Its values are promised, as JSON's "resizable".
type Verdict string

// The verdicts.
const (
	// Yes is proven: every block within the limits gives the same results, the order of atomics aside.
	Yes Verdict = "yes"
	// IfDivisible is Yes, provided that the grid has no thread beyond the problem.
	IfDivisible Verdict = "if-divisible"
	// Unknown has neither a proof nor evidence to the contrary.
	Unknown Verdict = "unknown"
	// No has evidence that a kernel depends on its block.
	No Verdict = "no"
)

var bestToWorst = []Verdict{Yes, IfDivisible, Unknown, No}

// IsProven reports whether the verdict rests on a proof.
func (v Verdict) IsProven() bool { return v == Yes || v == IfDivisible }

func (v Verdict) isWorseThan(other Verdict) bool {
	return slices.Index(bestToWorst, v) > slices.Index(bestToWorst, other)
}

// A Judgement is the verdict on the kernels of one rule.
type Judgement struct {
	Verdict Verdict
	// Reason is a clause. For Unknown it starts with "unproven: ", which marks the block wherever it is shown.
	Reason string
	// Limits are what the proofs need of a launch. Where only some of the kernels are proven, they are theirs.
	Limits Limits
	// Dependent is a kernel that shows signs of depending on its block, with no proof that beats them and no
	// required block. It is nil if there is none.
	Dependent *occupancy.Kernel
	// Overruns is true if a kernel lacks a bounds check, and the grid has threads beyond the problem.
	Overruns bool
}

// Judge returns the worst verdict among the kernels, which must be at least one, and the limits of them all.
func (f *Family) Judge(kernels []*occupancy.Kernel) Judgement {
	var all Judgement
	var worst finding
	var worstKernel *occupancy.Kernel
	for _, k := range withoutLoggedCopies(kernels) {
		found := f.examine(k)
		if worstKernel == nil || found.verdict.isWorseThan(worst.verdict) {
			worst = found
			worstKernel = k
		}
		all.Limits.add(found.limits)
		all.Overruns = all.Overruns || found.overruns
		if all.Dependent == nil && found.verdict == No && showsSigns(k) {
			all.Dependent = k
		}
	}

	all.Verdict = worst.verdict
	all.Reason = worst.why
	hasOtherSymbol := func(k *occupancy.Kernel) bool { return k.Symbol != worstKernel.Symbol }
	if all.Verdict != Yes && slices.ContainsFunc(kernels, hasOtherSymbol) {
		all.Reason = fmt.Sprintf("in %s, %s", symbol.Short(symbol.Stable(worstKernel.Name)), worst.why)
	}
	switch all.Verdict {
	case Yes:
		all.Reason = "proven from the PTX" + f.provisos(all.Limits, kernels)
	case IfDivisible:
		all.Reason = fmt.Sprintf("proven only if the %s divides the problem on %s, because %s%s",
			f.divisor(), AxisList(all.Limits.Divides), all.Reason, f.provisos(all.Limits, kernels))
	case Unknown:
		all.Reason = unprovenMark + all.Reason
	}
	return all
}

const unprovenMark = "unproven: "

// divisor names what must divide the problem.
func (f *Family) divisor() string {
	if f.Rule.Tile != nil {
		return "tile"
	}
	return "block"
}

// provisos returns the clauses that qualify a proven verdict. Each starts with a semicolon.
func (f *Family) provisos(limits Limits, kernels []*occupancy.Kernel) string {
	text := ""
	if conditions := limits.Requirements(); len(conditions) > 0 {
		text += "; it needs " + words.And(conditions)
	}
	if limits.MaxBlocks > 0 {
		text += fmt.Sprintf("; the grid may have at most %s on an axis", words.Count(limits.MaxBlocks, "block"))
	}
	return text + otherArchProviso(kernels)
}

// otherArchProviso returns a clause that starts with a semicolon if a proof was made from PTX that only stands in
// for a kernel's own, and otherwise "".
func otherArchProviso(kernels []*occupancy.Kernel) string {
	for _, k := range kernels {
		if k.Behavior != nil && k.Behavior.OtherArch != 0 {
			return fmt.Sprintf("; for %s the PTX is of another architecture, compute_%d",
				k.Target, k.Behavior.OtherArch)
		}
	}
	return ""
}

// WithoutLimits returns the judgement that is left when no block within the limits launches, so that the
// search has to go beyond them.
func (f *Family) WithoutLimits(j Judgement, kernels []*occupancy.Kernel) Judgement {
	if j.Limits == (Limits{}) {
		return j
	}
	hadToDivide := f.Rule.Rank > 0 && j.Limits.MustDivide()
	left := Judgement{Verdict: j.Verdict, Reason: j.Reason, Overruns: j.Overruns || hadToDivide}
	if i := slices.IndexFunc(kernels, showsSigns); i >= 0 {
		left.Dependent = kernels[i]
	}
	if j.Verdict == No {
		return left
	}
	left.Verdict = Unknown
	left.Reason = unprovenMark + "no block that the rule allows both launches and meets the proof's conditions"
	if hadToDivide {
		left.Reason = unprovenMark + fmt.Sprintf(
			"no block that the rule allows both launches and divides the problem on %s, as the proof needs",
			AxisList(j.Limits.Divides))
	}
	return left
}

// AxisList names the marked axes, as in "x and y".
func AxisList(marked [3]bool) string {
	var names []string
	for axis, name := range config.AxisNames {
		if marked[axis] {
			names = append(names, name)
		}
	}
	return words.And(names)
}

// showsSigns reports whether a kernel seems to be correct at one block only, and does not say which.
func showsSigns(k *occupancy.Kernel) bool {
	return k.Behavior != nil && k.Behavior.ShapeBound != "" && k.RequiredBlock.IsZero()
}

// isFromLog reports whether the input only reports the kernel, and does not hold its code.
func isFromLog(k *occupancy.Kernel) bool { return k.ParamSizes == nil }

// withoutLoggedCopies leaves out the kernels of a log that was given beside its binary.
func withoutLoggedCopies(kernels []*occupancy.Kernel) []*occupancy.Kernel {
	isBare := func(k *occupancy.Kernel) bool { return k.Behavior == nil && isFromLog(k) }
	if len(kernels) < 2 || !slices.ContainsFunc(kernels, isBare) {
		return kernels
	}
	type identity struct {
		symbol    string
		registers occupancy.Range
	}
	hasPTX := map[identity]bool{}
	for _, k := range kernels {
		if k.Behavior != nil {
			hasPTX[identity{symbol: k.Symbol, registers: k.Registers}] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(kernels), func(k *occupancy.Kernel) bool {
		return isBare(k) && hasPTX[identity{symbol: k.Symbol, registers: k.Registers}]
	})
}

// LackingPTX returns a kernel of which no PTX was read, or nil.
func LackingPTX(kernels []*occupancy.Kernel) *occupancy.Kernel {
	for _, k := range withoutLoggedCopies(kernels) {
		if k.Behavior == nil {
			return k
		}
	}
	return nil
}

// HowToGetPTX returns a clause that says how to give launchfit the PTX of a kernel.
func HowToGetPTX(k *occupancy.Kernel) string {
	if isFromLog(k) {
		return "a log has none, so pass the binary"
	}
	return fmt.Sprintf("add it with -gencode arch=compute_%d,code=compute_%[1]d", int(cmp.Or(k.Virtual, k.Target.CC)))
}

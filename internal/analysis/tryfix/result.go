package tryfix

import (
	"fmt"
	"slices"
	"strings"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/words"
	"github.com/launchfit/launchfit/internal/compiler"
	"github.com/launchfit/launchfit/occupancy"
)

// An Outcome says whether a fix mends its launch. Its values are promised, in JSON.
type Outcome string

// The outcomes.
const (
	Works    Outcome = "works"
	Fails    Outcome = "fails"
	Unknown  Outcome = "unknown" // The kernel was compiled, and the launch depends on something that was not.
	NotTried Outcome = "not-tried"
)

// A Result is what came of one fix.
type Result struct {
	Outcome Outcome
	// Threads is the argument of __launch_bounds__.
	Threads int
	// Reason is a clause that says why the outcome is not Works.
	Reason string

	// The other fields are zero if the fix was not tried.
	Compiler string
	Target   devices.Target
	// Registers are per thread. They are a range where a device link would settle them, and zero if the compiler
	// refused the fix.
	Registers occupancy.Range
	Spills    compiler.Spills
	// OwnCodeOnly is true if Spills leaves out callees in other files.
	OwnCodeOnly bool
	// Caveats holds a clause for each reason why the real build may give other numbers.
	Caveats []string
}

// NotTriedFor returns the result for a launch whose fix could not be compiled.
func NotTriedFor(launch occupancy.Launch, why error) *Result {
	return &Result{Outcome: NotTried, Threads: int(launch.Block.Size()), Reason: why.Error()}
}

// HasUsage reports whether the kernel was compiled with the fix, so that its registers and spills are known.
func (r *Result) HasUsage() bool { return r.Registers.Max > 0 }

// Rewrite returns a launch's fixes with the result in the one that gives launch bounds. If that does not work, it
// goes last.
func (r *Result) Rewrite(fixes []string) []string {
	bounds := fmt.Sprintf("__launch_bounds__(%d)", r.Threads)
	index := slices.IndexFunc(fixes, func(fix string) bool { return strings.Contains(fix, bounds) })
	if index < 0 {
		return fixes
	}
	fixes = slices.Clone(fixes)
	verb, _, _ := strings.Cut(fixes[index], bounds) // This is "add " or "raise it to ".
	price := fmt.Sprintf("%s for %s then gives %s", r.Compiler, r.Target, r.usage())
	caveats := ""
	if len(r.Caveats) > 0 {
		caveats = "; a rebuild may give other numbers, since " + words.And(r.Caveats)
	}

	switch r.Outcome {
	case NotTried:
		fixes[index] += "; not tried, since " + r.Reason
	case Works:
		fixes[index] = fmt.Sprintf("%s%s: %s, and the launch succeeds%s", verb, bounds, price, caveats)
	case Unknown:
		fixes[index] = fmt.Sprintf("%s%s, which may not be enough: %s, but %s%s",
			verb, bounds, price, r.Reason, caveats)
	case Fails:
		why := r.Reason
		if r.HasUsage() {
			why = price + ", but " + why
		}
		verdict := fmt.Sprintf("%s alone does not work: %s%s", bounds, why, caveats)
		fixes = append(slices.Delete(fixes, index, index+1), verdict)
	}
	return fixes
}

// usage returns a phrase such as "32 registers, with no spills".
func (r *Result) usage() string {
	registers := fmt.Sprintf("%d registers", r.Registers.Max)
	if !r.Registers.Exact() {
		registers = "at most " + registers
	}
	spills := "no spills"
	if r.Spills != (compiler.Spills{}) {
		spills = fmt.Sprintf("%s bytes of spill stores and %s of spill loads",
			words.Number(r.Spills.Stores), words.Number(r.Spills.Loads))
	}
	if r.OwnCodeOnly {
		spills += " in the kernel's own file"
	}
	return registers + ", with " + spills
}

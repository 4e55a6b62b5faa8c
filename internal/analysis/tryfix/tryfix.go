// Package tryfix finds the price of the fix that adds launch bounds. It compiles a kernel's PTX under those bounds,
// and asks package occupancy whether the launch then succeeds.
//
// The numbers are an estimate, since a real build also gives the bounds to the front end that writes the PTX. Nor does
// a binary record its flags. So the PTX is also compiled as it stands, and the result says if that does not give the
// binary's registers.
//
// It also gives a reason for doubt if the binary is from another toolkit, the driver compiles the kernel's PTX, the PTX
// is not the one that the kernel was compiled from, or a device link, which is not run, would add callees.
//
// With separate compilation, the result depends on what the kernel calls:
//
//   - Functions of its own file get the bounds. Their spills are included, and the registers are given as "at most". If
//     the bounds cannot reach one, ptxas refuses the code, and the fix "alone does not work".
//   - Functions of other files do not get the bounds, so their registers are read from the input. If one has too many,
//     the device link would fail: the fix "alone does not work", and gives the -maxrregcount for their files. The price
//     of that flag is not tried, and the spills are those of the kernel's own file.
//   - After a call through a pointer, or into a file that the input lacks or has without PTX, the fix "may not be
//     enough".
package tryfix

import (
	"context"
	"errors"
	"fmt"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/analysis/resize"
	"github.com/launchfit/launchfit/internal/basics/symbol"
	"github.com/launchfit/launchfit/internal/basics/words"
	"github.com/launchfit/launchfit/internal/compiler"
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/occupancy"
)

// A Trier tries fixes with one compiler, and compiles nothing twice. It must not be used concurrently.
type Trier struct {
	ptxas  compiler.Compiler
	builds map[buildKey]buildResult
}

// New returns a Trier that uses a compiler of PTX.
func New(ptxas compiler.Compiler) *Trier {
	return &Trier{ptxas: ptxas, builds: map[buildKey]buildResult{}}
}

// Try compiles a kernel with launch bounds for the block of a failing launch. The kernel must come from a program
// that was read with its code.
func (t *Trier) Try(ctx context.Context, d *devices.Device, k *occupancy.Kernel, launch occupancy.Launch) *Result {
	if k.Behavior == nil || k.Behavior.Source == nil {
		return NotTriedFor(launch, errors.New("there is no PTX to compile; "+resize.HowToGetPTX(k)))
	}
	source, err := parseSource(k)
	if err != nil {
		return NotTriedFor(launch, err)
	}
	if source.module.Target.CC > d.CC {
		return NotTriedFor(launch, fmt.Errorf("the PTX is for %s, which is newer than %s; "+
			"add -gencode arch=compute_%d,code=compute_%[3]d", source.module.Target, d.CC, int(d.CC)))
	}

	a := attempt{Trier: t, source: source, device: d, kernel: k, launch: launch}
	return a.run(ctx, a.targetOfBuild())
}

// An attempt is one fix for one launch.
type attempt struct {
	*Trier
	source *source
	device *devices.Device
	kernel *occupancy.Kernel
	launch occupancy.Launch
}

// targetOfBuild returns the architecture of the code that the device would load after a rebuild.
func (a *attempt) targetOfBuild() devices.Target {
	loaded := a.kernel.Target
	ofPTX := a.source.module.Target
	switch {
	case !loaded.PTX && loaded.CC >= ofPTX.CC:
		return loaded
	case ofPTX.Suffix != 0 && ofPTX.CC == a.device.CC:
		return devices.Target{CC: a.device.CC, Suffix: ofPTX.Suffix}
	}
	return devices.Target{CC: a.device.CC}
}

func (a *attempt) run(ctx context.Context, target devices.Target) *Result {
	threads := int(a.launch.Block.Size())
	before, err := a.build(ctx, a.source, target, 0)
	if err != nil {
		return NotTriedFor(a.launch, err)
	}
	after, err := a.build(ctx, a.source, target, threads)
	if _, isRefused := errors.AsType[*compiler.Refusal](err); isRefused {
		return a.refused(target, err)
	}
	if err != nil {
		return NotTriedFor(a.launch, err)
	}
	result := &Result{
		Threads:   threads,
		Compiler:  a.ptxas.String(),
		Target:    target,
		Registers: occupancy.Exactly(after.registers),
		Spills:    after.spills,
		Caveats:   a.caveats(before),
	}
	if a.source.relocatable && a.source.hasCallees() {
		// The link gives the kernel the registers of its largest callee, and refuses one that is over the bounds.
		result.Registers.Max = max(after.registers, registerLimit(target, threads))
	}
	a.judge(result)
	if a.source.callsUnbounded() && result.Outcome != Fails {
		a.judgeLink(result)
	}
	return result
}

// refused returns the result for a kernel that compiles without the fix, and not with it.
func (a *attempt) refused(target devices.Target, refusal error) *Result {
	threads := int(a.launch.Block.Size())
	reason := refusal.Error()
	if a.source.relocatable && a.source.hasCallees() {
		reason += fmt.Sprintf("; build the file with -maxrregcount=%d too (not tried)", registerLimit(target, threads))
	}
	return &Result{Outcome: Fails, Threads: threads, Reason: reason, Compiler: a.ptxas.String(), Target: target}
}

// registerLimit returns the most registers that launch bounds allow on an architecture.
func registerLimit(target devices.Target, threads int) int {
	arch, err := devices.ArchOf(target.CC)
	if err != nil {
		return code.AnyRegisters.Max
	}
	return occupancy.MaxRegisters(&arch, threads)
}

// judge sets the outcome of the launch at the result's registers.
func (a *attempt) judge(result *Result) {
	fixed := *a.kernel
	fixed.Registers = result.Registers
	fixed.LaunchBounds = result.Threads
	fixed.MaxCluster = 0
	switch occupancy.Evaluate(a.device, &fixed, &a.launch).Verdict {
	case occupancy.OK:
		result.Outcome = Works
	case occupancy.Unknown:
		result.Outcome = Unknown
	case occupancy.Fails:
		result.Outcome = Fails
	}
	result.Reason = occupancy.Explain(a.device, &fixed, &a.launch).Reason
}

// judgeLink revises the outcome for a kernel with callees that its bounds do not reach.
func (a *attempt) judgeLink(result *Result) {
	limit := occupancy.MaxRegisters(&a.device.Arch, result.Threads)
	result.OwnCodeOnly = true
	if a.kernel.Registers.Max <= limit {
		return // No callee has more registers than the linked kernel, so all of them fit.
	}
	largest, isKnown := a.source.largestExternalCallee(result.Target.CC)
	switch {
	case !isKnown:
		result.Outcome = Unknown
		result.Reason = fmt.Sprintf("the functions that it calls in other files, or through a pointer, do not get "+
			"the bounds, and the input does not show their registers; if the device link refuses them, "+
			"build their files with -maxrregcount=%d too", limit)
	case largest.registers > limit:
		result.Outcome = Fails
		result.Reason = fmt.Sprintf("it calls %s, which is in another file and keeps its %d registers, so the device "+
			"link fails; build the files of its callees with -maxrregcount=%d too (not tried)",
			symbol.Short(symbol.NameOf(largest.symbol)), largest.registers, limit)
	}
}

func (a *attempt) isOtherToolkit(b *build) bool {
	return b.toolkit.Known() && a.kernel.Toolkit.Known() && b.toolkit != a.kernel.Toolkit
}

// caveats lists the reasons why the real build may give other numbers. before is the build without the fix.
func (a *attempt) caveats(before *build) []string {
	k := a.kernel
	// The front end recomputes values in place of keeping them, where the bounds leave few registers.
	caveats := words.Set{"nvcc's front end also optimises for the bounds"}
	switch {
	case k.Target.PTX:
		caveats.Add("the driver compiles this kernel's PTX with a compiler of its own")
	case a.isOtherToolkit(before):
		caveats.Add(fmt.Sprintf("the input was compiled by CUDA %s", k.Toolkit))
	}
	// A link may raise the registers that ptxas gives, and never lowers them.
	mayBeRaised := a.source.relocatable && a.source.hasCallees() && before.registers < k.Registers.Min
	if !k.Target.PTX && before.registers != k.Registers.Min && !mayBeRaised {
		caveats.Add(fmt.Sprintf("without the fix this ptxas gives %d registers, where the input has %d",
			before.registers, k.Registers.Min))
	}
	ofPTX := a.source.module.Target
	if k.Behavior.OtherArch != 0 || (k.Virtual != 0 && k.Virtual != ofPTX.CC) {
		caveats.Add(fmt.Sprintf("the PTX is for %s, and the kernel was compiled from other PTX", ofPTX))
	}
	if a.source.relocatable && a.source.hasCallees() {
		caveats.Add("the device link was not run")
	}
	return caveats
}

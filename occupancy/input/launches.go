package input

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/symbol"
	"github.com/launchfit/launchfit/internal/basics/textfile"
	"github.com/launchfit/launchfit/internal/reading/launchlist"
	"github.com/launchfit/launchfit/occupancy"
)

// A Launch is a launch of a named kernel.
type Launch struct {
	// Kernel is a name or a pattern, as [Program.Match] takes it.
	Kernel string
	occupancy.Launch
	// Line is where the list first gives the launch, or 0.
	Line int
	// Count is how often a profile has the launch. It is 1 for a row of a plain list.
	Count int

	profile launchlist.Profile
}

// ReadLaunches reads a CSV list of launches, or an export of Nsight Compute, Nsight Systems, nvprof
// or PyTorch's profiler. A profile's repeats are folded. The path "-" reads stdin, for which nil
// stands for os.Stdin.
func ReadLaunches(path string, stdin io.Reader) ([]Launch, error) {
	name, r := "standard input", cmp.Or[io.Reader](stdin, os.Stdin)
	if path != "-" {
		f, err := os.Open(path)
		if err != nil {
			return nil, textfile.FileError(path, err)
		}
		defer f.Close()
		name, r = path, f
	}
	entries, err := launchlist.Read(name, r)
	if err != nil {
		return nil, err
	}
	launches := make([]Launch, len(entries))
	for i, e := range entries {
		launches[i] = Launch{e.Kernel, e.Launch, e.Line, e.Count, e.Profile}
	}
	return launches, nil
}

// FromProfile returns a stand-in for the program that was profiled. It judges each launch by the
// figures that the profile recorded with it, which belong to the GPU that it ran on.
func FromProfile(launches []Launch) (*Program, error) {
	if !slices.ContainsFunc(launches, func(l Launch) bool { return l.profile.Registers > 0 }) {
		return nil, errors.New("the launches come without registers and shared memory, so they need an input too: a binary or a build log")
	}
	return &Program{profiled: true}, nil
}

// profiledStatus is all that can be said of the code behind a profile.
var profiledStatus = Status{
	Verdict: devices.LoadUnknown, Reason: "a profile does not show which GPUs the program has code for",
	Fixes: []string{"pass the binary too, built for this device"},
}

// checkProfiled judges a launch by the profile's own figures.
func (l *Loaded) checkProfiled(launch Launch) Finding {
	p, d := launch.profile, &l.Device
	k := &occupancy.Kernel{
		Symbol: launch.Kernel, Name: symbol.NameOf(launch.Kernel), LaunchBounds: occupancy.NotShown,
		Registers: occupancy.Exactly(p.Registers), StaticSmem: p.StaticSmem,
	}
	// It ran, so rounding did not take it over the compiler's limit.
	k.StaticSmem.Max = max(min(k.StaticSmem.Max, d.SmemPerBlock), k.StaticSmem.Min)
	if p.Registers == 0 {
		k.Registers, k.StaticSmem = occupancy.Range{Max: d.MaxRegsPerThread}, occupancy.Range{Max: d.SmemPerBlock}
	}
	f := Finding{
		Result: occupancy.Evaluate(d, k, &launch.Launch), Diagnosis: occupancy.Explain(d, k, &launch.Launch),
		Kernel: k, MaxThreads: occupancy.MaxThreads(&d.Arch, k),
	}
	const remedy = "; code built for %s will have other registers, so pass the binary for an exact answer."
	switch p.CC {
	case d.CC:
		f.Assumptions = []string{"The figures are the profile's, and hold for the build that was profiled."}
	case 0:
		f.Assumptions = []string{fmt.Sprintf("The figures are the profile's, and may belong to another architecture"+remedy, d.CC)}
	default:
		f.Assumptions = []string{fmt.Sprintf("The figures are the profile's, and belong to another architecture, %s"+remedy, p.CC, d.CC)}
	}
	return f
}

// checkRecorded judges a profiled launch by check, allowing for what the profile leaves open about
// its shared memory.
func checkRecorded(launch Launch, check func(Launch) Finding) Finding {
	p := launch.profile
	f := check(launch)
	if p.SmemIsTotal && f.Kernel != nil && f.Kernel.StaticSmem.Min > 0 {
		launch.DynamicSmem = max(launch.DynamicSmem-int64(f.Kernel.StaticSmem.Min), 0)
		f = check(launch)
		f.Assumptions = append(slices.Clip(f.Assumptions), "The profile adds static and dynamic shared memory up, so the static part is taken to be the same on both GPUs.")
	}
	if p.Registers == 0 {
		f.Assumptions = append(slices.Clip(f.Assumptions), "The profile does not show dynamic shared memory, so it is taken to be none.")
	}
	if p.Slack == 0 {
		return f
	}
	least, most := launch, launch
	least.DynamicSmem, most.DynamicSmem = max(launch.DynamicSmem-p.Slack, 0), launch.DynamicSmem+p.Slack
	if worst := check(most); worst.Verdict != check(least).Verdict {
		worst.Verdict, worst.Error = occupancy.Unknown, ""
		worst.Reason = fmt.Sprintf("the profile rounds shared memory by up to %d bytes, which is too coarse here: at most, %s", p.Slack, worst.Reason)
		worst.Fixes = append([]string{"for an exact answer, export sizes in bytes, or list this launch by hand"}, worst.Fixes...)
		return worst
	}
	return f
}

package tryfix

import (
	"context"
	"fmt"
	"slices"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/behavior"
	"github.com/launchfit/launchfit/internal/compiler"
	"github.com/launchfit/launchfit/internal/reading/blob"
	"github.com/launchfit/launchfit/internal/reading/cubin"
	"github.com/launchfit/launchfit/internal/reading/ptx"
	"github.com/launchfit/launchfit/occupancy"
)

// A source is a kernel in its module of PTX.
type source struct {
	origin *behavior.Source
	module *ptx.Module
	entry  *ptx.Function
	reach  ptx.Reach
	// relocatable is true for separately compiled code.
	relocatable bool
}

func parseSource(k *occupancy.Kernel) (*source, error) {
	origin := k.Behavior.Source
	module, err := ptx.Parse(slices.Clone(origin.Text)) // Parse writes to the text, which the program shares.
	if err != nil {
		return nil, err
	}
	entry := module.Function(k.Symbol)
	if entry == nil {
		return nil, fmt.Errorf("the PTX has no kernel %.200s", k.Symbol)
	}
	reach := module.Reach(entry)
	if reach.Err != nil {
		return nil, reach.Err
	}
	return &source{
		origin:      origin,
		module:      module,
		entry:       entry,
		reach:       reach,
		relocatable: origin.Relocatable || module.NeedsLink() || k.Stage == occupancy.Unlinked,
	}, nil
}

func (s *source) hasCallees() bool { return len(s.reach.Functions) > 1 || s.callsUnbounded() }

// callsUnbounded reports whether the kernel may call a function that its launch bounds do not reach. In separately
// compiled code they reach only what it calls by name in its own file.
func (s *source) callsUnbounded() bool {
	callsThroughPointer := func(f *ptx.Function) bool { return f.Mentions(".callprototype") }
	return s.relocatable && (s.reach.External || slices.ContainsFunc(s.reach.Functions, callsThroughPointer))
}

// A build is what ptxas made of a kernel.
type build struct {
	// registers are per thread. Before a device link, they are without those of the kernel's callees.
	registers int
	// spills include those of its callees in the module.
	spills compiler.Spills
	// toolkit is zero if the cubin does not name it.
	toolkit devices.Version
}

type buildKey struct {
	origin  *behavior.Source
	symbol  string
	target  devices.Target
	threads int
}

type buildResult struct {
	build *build
	err   error
}

// build compiles the kernel with launch bounds of some threads, or as it stands if threads is 0.
func (t *Trier) build(ctx context.Context, s *source, target devices.Target, threads int) (*build, error) {
	key := buildKey{origin: s.origin, symbol: s.entry.Name, target: target, threads: threads}
	result, isKnown := t.builds[key]
	if !isKnown {
		result.build, result.err = t.compile(ctx, s, target, threads)
		t.builds[key] = result
	}
	return result.build, result.err
}

func (t *Trier) compile(ctx context.Context, s *source, target devices.Target, threads int) (*build, error) {
	job := compiler.Job{Source: s.module.Text(), Target: target, Entry: s.entry.Name, Relocatable: s.relocatable}
	if threads > 0 {
		edited, err := s.entry.WithLaunchBounds(threads)
		if err != nil {
			return nil, err
		}
		job.Source = edited
	}
	output, err := t.ptxas.Compile(ctx, job)
	if err != nil {
		return nil, err
	}
	const inspect = false
	image, err := cubin.Read(blob.Of("the output of "+t.ptxas.String(), output.Cubin), inspect)
	if err != nil {
		return nil, err
	}
	index := slices.IndexFunc(image.Kernels, func(k *occupancy.Kernel) bool { return k.Symbol == s.entry.Name })
	_, hasSpills := output.Spills[s.entry.Name]
	if index < 0 || !hasSpills {
		return nil, fmt.Errorf("%s did not report the kernel", t.ptxas)
	}

	b := &build{registers: image.Kernels[index].Registers.Min, toolkit: image.Toolkit}
	for _, f := range s.reach.Functions {
		b.spills.Stores += output.Spills[f.Name].Stores
		b.spills.Loads += output.Spills[f.Name].Loads
	}
	return b, nil
}

package tuner

import (
	"errors"
	"fmt"
	"slices"

	"github.com/launchfit/launchfit/internal/basics/symbol"
	"github.com/launchfit/launchfit/internal/basics/words"
	"github.com/launchfit/launchfit/internal/project/config"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/occupancy/input"
)

// prepareKernel finds the one kernel that a trial launches, and its reference launch.
func (t *Trial) prepareKernel(p *input.Program, at *placement) error {
	k, err := kernelToTime(p, at)
	if err != nil {
		return err
	}
	t.Kernel = k
	t.Code = at.Loaded.CodeOf(k)
	if err := checkArguments(k, t.Workload.Args); err != nil {
		return err
	}

	// The reference need not meet the rule's conditions: it may be what the program uses today.
	unconditional := *at.Rule
	unconditional.Require = nil
	shape, _, err := unconditional.ShapeOf(t.Workload.Reference, new(config.Variables))
	if err != nil {
		return err
	}
	for axis, elements := range shape.Tile {
		shape.Tile[axis] = max(elements, 1)
	}
	t.Reference, _ = at.Launch(&shape)
	if occupancy.Evaluate(at.Device(), k, &t.Reference).Verdict == occupancy.Fails {
		diagnosis := occupancy.Explain(at.Device(), k, &t.Reference)
		return fmt.Errorf("the reference block does not launch: %s", diagnosis.Reason)
	}
	return nil
}

// kernelToTime returns the rule's only kernel, or the one that its bench table names.
func kernelToTime(p *input.Program, at *placement) (*occupancy.Kernel, error) {
	kernels := at.Kernels
	if name := at.Workload.Kernel; name != "" {
		symbols, err := p.Match(name)
		if err != nil {
			return nil, err
		}
		kernels = slices.DeleteFunc(slices.Clone(kernels), func(k *occupancy.Kernel) bool {
			return !slices.Contains(symbols, k.Symbol)
		})
	}
	var names words.Set
	for _, k := range kernels {
		names.Add(symbol.Short(k.Name))
	}
	switch {
	case len(kernels) == 0:
		return nil, errors.New("its kernel is not one that the rule matches")
	case slices.ContainsFunc(kernels, func(k *occupancy.Kernel) bool { return k.Symbol != kernels[0].Symbol }):
		return nil, fmt.Errorf(`the rule matches %s; say which to time with kernel = "..."`, words.Some(names, 3))
	case kernels[0].Stage == occupancy.Unlinked:
		return nil, errors.New("the kernel is not linked yet; pass the linked executable or library")
	}
	return kernels[0], nil
}

// checkArguments compares a bench table's arguments with the kernel's parameters.
func checkArguments(k *occupancy.Kernel, args []Argument) error {
	const pointerSize = 8
	signature := symbol.Signature(k.Symbol)
	switch {
	case k.ParamSizes == nil:
		return errors.New("a log has no code to run; pass the binary")
	case len(args) != len(k.ParamSizes):
		return fmt.Errorf("args has %s, and %s takes %d",
			words.Count(len(args), "argument"), signature, len(k.ParamSizes))
	}
	isPointer := symbol.PointerParams(k.Symbol) // It is empty for an extern "C" kernel.
	for i, a := range args {
		size, kind := a.ElementSize(), "a scalar "+a.Type
		if a.IsBuffer() {
			size, kind = pointerSize, "a buffer"
		}
		isWrongKind := len(isPointer) == len(args) && isPointer[i] != a.IsBuffer()
		if size != k.ParamSizes[i] || isWrongKind {
			return fmt.Errorf("argument %d is %s, which does not suit that parameter of %s (%s); "+
				"for a struct or a texture, use command", i+1, kind, signature, words.Count(k.ParamSizes[i], "byte"))
		}
	}
	return nil
}

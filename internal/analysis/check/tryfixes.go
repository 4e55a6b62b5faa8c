package check

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/analysis/resize"
	"github.com/launchfit/launchfit/internal/analysis/tryfix"
	"github.com/launchfit/launchfit/internal/compiler"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/occupancy/input"
)

func boundsMend(l *Launch) bool { return l.Kernel != nil && resize.SmallerBlockMends(l.Result) }

// A codeReader reads the program again, and keeps the PTX of some kernels.
type codeReader = func(symbols []string) (*input.Program, error)

// TryFixes compiles the kernel of each launch that fails for its registers or its launch bounds under the bounds of
// its fix, and puts the result into that fix. No verdict changes. withCode is nil if the input is no code.
func (r *Report) TryFixes(ctx context.Context, withCode codeReader) {
	var failing []*Launch
	var symbols []string
	for _, l := range slices.Concat(r.Launches(), r.Found()) {
		if boundsMend(l) {
			failing = append(failing, l)
			symbols = append(symbols, l.Kernel.Symbol)
		}
	}
	if len(failing) == 0 {
		return
	}
	slices.Sort(symbols)
	program, trier, obstacle := prepareToTry(ctx, withCode, slices.Compact(symbols))
	loaded := map[*devices.Device]*input.Loaded{}
	for _, l := range failing {
		switch {
		case l.Site != nil && !BlockIsKnown(l.Site):
			l.Tried = tryfix.NotTriedFor(l.Given.Launch, errors.New("part of the block is known only at run time"))
		case obstacle != nil:
			l.Tried = tryfix.NotTriedFor(l.Given.Launch, obstacle)
		default:
			if loaded[l.Device] == nil {
				loaded[l.Device] = program.On(*l.Device)
			}
			l.Tried = trier.Try(ctx, l.Device, sameKernelIn(loaded[l.Device], l.Kernel), l.Given.Launch)
		}
		l.Fixes = l.Tried.Rewrite(l.Fixes)
	}
}

func prepareToTry(ctx context.Context, withCode codeReader, symbols []string) (*input.Program, *tryfix.Trier, error) {
	if withCode == nil {
		return nil, nil, errors.New("there is no PTX to compile; a profile has none, so pass the binary")
	}
	ptxas, err := compiler.FindPtxas(ctx)
	if err != nil {
		return nil, nil, err
	}
	program, err := withCode(symbols)
	if err != nil {
		return nil, nil, fmt.Errorf("the PTX cannot be read: %w", err)
	}
	return program, tryfix.New(ptxas), nil
}

// sameKernelIn returns a kernel as a second reading of its program has it, preferably with PTX.
func sameKernelIn(loaded *input.Loaded, k *occupancy.Kernel) *occupancy.Kernel {
	kernels, _ := loaded.KernelsOf(k.Symbol)
	for _, other := range kernels {
		if other.Behavior != nil && other.Registers == k.Registers && other.Target == k.Target {
			return other
		}
	}
	return k
}

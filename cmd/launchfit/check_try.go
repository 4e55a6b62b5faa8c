package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/launchfit/launchfit/internal/analysis/check"
	"github.com/launchfit/launchfit/internal/analysis/tryfix"
	"github.com/launchfit/launchfit/internal/basics/atomicfile"
)

// tryFixesOf carries out --try-fixes. A signal stops the compiler, so that its temporary files are removed.
func (k *checkCommand) tryFixesOf(report *check.Report) error {
	if !k.tryFixes {
		return nil
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	report.TryFixes(ctx, k.options.WithPTX)
	if ctx.Err() != nil {
		return atomicfile.ErrInterrupted
	}
	return nil
}

// triedFixJSON is the result of --try-fixes for one launch. What was not compiled, or is not exact, is null.
type triedFixJSON struct {
	LaunchBounds int            `json:"launch_bounds"`
	Result       tryfix.Outcome `json:"result"`
	Reason       *string        `json:"reason"`
	Compiler     *string        `json:"compiler"`
	Target       *string        `json:"target"`
	Registers    *int           `json:"registers"`
	MaxRegisters *int           `json:"max_registers"`
	SpillStores  *int           `json:"spill_stores"`
	SpillLoads   *int           `json:"spill_loads"`
	OwnCodeOnly  bool           `json:"own_code_only"`
	Caveats      []string       `json:"caveats"`
}

// newTriedFixJSON returns nil for a launch that had no fix to try.
func newTriedFixJSON(r *tryfix.Result) *triedFixJSON {
	if r == nil {
		return nil
	}
	compiled := r.HasUsage()
	return &triedFixJSON{
		LaunchBounds: r.Threads,
		Result:       r.Outcome,
		Reason:       orNull(r.Reason),
		Compiler:     orNull(r.Compiler),
		Target:       targetJSON(r.Target),
		Registers:    when(compiled && r.Registers.Exact(), r.Registers.Min),
		MaxRegisters: when(compiled, r.Registers.Max),
		SpillStores:  when(compiled, r.Spills.Stores),
		SpillLoads:   when(compiled, r.Spills.Loads),
		OwnCodeOnly:  r.OwnCodeOnly,
		Caveats:      sentences(r.Caveats),
	}
}

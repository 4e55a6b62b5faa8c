// Package compiler runs the compilers of a CUDA toolkit, which launchfit does not ship and needs only on request.
//
// No argument passes through a shell. Each run has a time limit and a temporary folder of its own, which is
// removed afterwards.
package compiler

import (
	"context"

	"github.com/launchfit/launchfit/devices"
)

// A Compiler turns source text into a cubin. Its methods may be called concurrently.
type Compiler interface {
	// String names the compiler and its release, as in "ptxas 12.9".
	String() string
	// Compile gives an error that can be shown as it is, on one line.
	Compile(ctx context.Context, job Job) (*Output, error)
}

// A Job is one translation unit to compile for one architecture.
type Job struct {
	// Source is text in the compiler's own language.
	Source []byte
	Target devices.Target
	// Entry is the symbol of the one kernel that is wanted, or "" for all. The cubin may hold others too.
	Entry string
	// Relocatable asks for input to a device link.
	Relocatable bool
}

// An Output is what a compiler made.
type Output struct {
	Cubin []byte
	// Spills holds the spills of each kernel and device function by symbol, which a cubin does not show.
	Spills map[string]Spills
}

// Spills are the bytes per thread of a function's spill stores and spill loads, without those of its callees.
type Spills struct{ Stores, Loads int }

// A Refusal is an error that the compiler itself reports, as opposed to a run that did not finish.
type Refusal struct {
	Compiler string
	// Message is the first of its errors.
	Message string
}

func (r *Refusal) Error() string { return r.Compiler + " refuses the code: " + r.Message }

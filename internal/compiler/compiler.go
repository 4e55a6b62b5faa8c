// Package compiler runs the compilers of a CUDA toolkit, which launchfit does not ship and needs only on request.
//
// ForCUDA and ForPTX choose a compiler. Each of its jobs goes to the cache first (cache.go), which finds an output
// by the job and by the content of the files that were read for it (inputs.go). A job of CUDA C++ becomes a unit
// (unit.go) for nvcc or NVRTC. A cap on registers is always an edit of the PTX (cap.go), so the caps of one variant
// share one run of the C++ front end.
//
// No program is started through a shell. nvcc starts its own steps through one, so nvccflags refuses what a shell
// would act on. Each run has a time limit and a temporary folder of its own, which is removed afterwards.
//
// # What compiles again
//
//   - The content of the source or of any header, and a new header that would be found before one. A file's time alone
//     does not.
//   - Flags, parameters, the architecture or the cap, and variables such as CPATH and NVCC_CCBIN.
//   - The toolkit or the host compiler, by the size and time of their programs.
//   - The project's folder, but only with -G, -lineinfo or an unnamed namespace.
//
// An error about a missing header is not kept with nvcc, nor is a source with #include MACRO with NVRTC. The cache
// drops what was used longest ago. One that is damaged or cannot be written only costs time.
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
	// Source is PTX, for a compiler of that.
	Source []byte
	// File is CUDA C++, for a compiler of that. It and the paths in Flags are relative to Dir.
	File, Dir string
	// Flags are nvcc's, as the user wrote them. Macros holds NAME=value for each macro to define.
	Flags, Macros []string
	// Virtual is the architecture that CUDA C++ sees as __CUDA_ARCH__. Zero stands for that of Target.
	Virtual devices.CC

	// Target is the cubin's.
	Target devices.Target
	// MaxRegisters caps the registers of a thread in every kernel, in place of any cap in the code: __maxnreg__, or
	// what __launch_bounds__ implies. 0 leaves them as they are.
	MaxRegisters int
	// Entry is the symbol of the one kernel that is wanted, or "" for all. The cubin may hold others too.
	Entry string
	// Relocatable asks for input to a device link.
	Relocatable bool

	// ptxasFlags are the checked flags of a job of CUDA C++ whose PTX this job gives.
	ptxasFlags []string
}

// An Output is what a compiler made.
type Output struct {
	Cubin []byte
	// PTX is what CUDA C++ was compiled to on the way. It is nil for a job that gave PTX.
	PTX []byte
	// Files holds the absolute paths of the source and of every header that was read, sorted. It is nil for a job
	// that gave PTX. Outputs may share it.
	Files []string
	// FromCache is true if nothing was compiled.
	FromCache bool
	// Spills holds the spills of each kernel and device function by symbol, which a cubin does not show.
	// It is nil if the compiler does not report them.
	Spills map[string]Spills
}

// Spills are the bytes per thread of a function's spill stores and spill loads, without those of its callees.
type Spills struct{ Stores, Loads int }

// A Refusal is an error that the compiler itself reports, as opposed to a run that did not finish.
type Refusal struct {
	Compiler string
	// Message is the first of its errors, with the file and line if it has them.
	Message string
}

func (r *Refusal) Error() string { return r.Compiler + " refuses the code: " + r.Message }

// Package hostcode finds the kernel launches in the machine code of an ELF file.
//
// k<<<grid, block, bytes>>>(...) compiles to a call of __cudaPushCallConfiguration, and then of the kernel's
// host stub, which pops the configuration and passes it to cudaLaunchKernel. The stub may be inlined. At start-up,
// __cudaRegisterFunction ties each stub to its kernel's symbol, which is a string and so survives stripping.
//
// The work is divided like this:
//
//   - image shows the file as if it were loaded, lift turns its instructions into simple operations, and flow
//     follows values through those. None of them knows CUDA.
//   - runtime.go finds the CUDA runtime's functions by name, and stripped.go where they have none.
//   - model.go tells flow what those functions do, effects.go and streams.go what the usual library functions
//     write, and limits.go which of them tell a GPU's limits.
//   - stubs.go finds each stub's kernel. sites.go and pushed.go read the launches off the calls, with the numbers
//     that configuration.go gives for each way to a call.
package hostcode

import (
	"cmp"
	"debug/elf"
	"errors"
	"slices"

	"github.com/launchfit/launchfit/internal/reading/blob"
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/internal/reading/hostcode/internal/flow"
	"github.com/launchfit/launchfit/internal/reading/hostcode/internal/image"
	"github.com/launchfit/launchfit/internal/reading/hostcode/internal/lift"
)

// ErrProcessor is Find's error for code that is for neither x86-64 nor arm64.
var ErrProcessor = image.ErrProcessor

const manyKernels = 1000

var errUnreadable = errors.New("it registers kernels, but its host code cannot be followed")

// A finder holds what has been learned about one file.
type finder struct {
	image     *image.Image
	processor *lift.Processor
	analyzer  *flow.Analyzer
	source    string

	// roles holds the runtime's functions by address, and names those that only the runtime's own strings name.
	roles map[uint64]role
	names map[uint64]string
	// seeksRuntime is true while any function may yet turn out to be the runtime's.
	seeksRuntime bool
	// kernels holds the symbol of each registered stub's kernel, and stubs every function that launches with a
	// configuration that its caller has pushed.
	kernels map[uint64]string
	stubs   map[uint64]bool
	// hasManyKernels is true for a library so large that less work is done for each launch.
	hasManyKernels bool
	// sharesHostMemory is true if the GPU, or a callback, may write to variables while the host waits for it.
	sharesHostMemory bool
}

// Find returns the launch sites of an object, a library or an executable. An error means that its launches were
// not read, and says nothing about its device code.
func Find(b blob.Blob) ([]code.Site, error) {
	m, err := image.Open(b)
	if err != nil {
		return nil, err
	}
	f := &finder{
		image:     m,
		processor: &lift.X86,
		source:    b.Name,
		roles:     map[uint64]role{},
		names:     map[uint64]string{},
		kernels:   map[uint64]string{},
		stubs:     map[uint64]bool{},
	}
	if m.Machine == elf.EM_AARCH64 {
		f.processor = &lift.Arm64
	}
	if err := f.findRuntime(); err != nil {
		return nil, err
	}
	f.hasManyKernels = len(f.kernels) > manyKernels
	f.sharesHostMemory = f.callsAnyOf("cudaHostRegister", "cudaLaunchHostFunc", "cudaStreamAddCallback")
	f.findStubs()
	sites := f.findSites()
	if len(sites) == 0 && len(f.kernels) == 0 && f.importsRegistrar() {
		return nil, errUnreadable
	}
	slices.SortStableFunc(sites, func(a, b code.Site) int { return cmp.Compare(a.Address, b.Address) })
	return sites, nil
}

// startAfresh drops the analyses so far, which knew less of the functions that they call.
func (f *finder) startAfresh() {
	f.analyzer = flow.NewAnalyzer(f.image, f.processor, model{f}, f.effort())
}

// effort shares the work out among the file's kernels, so that a library with thousands takes seconds.
func (f *finder) effort() flow.Effort {
	if f.hasManyKernels {
		return flow.Effort{InlineSteps: 0, Evaluations: 2000, Callers: 4, Depth: 2}
	}
	return flow.Effort{InlineSteps: 1_000_000, Evaluations: 100_000, Callers: 100, Depth: 5}
}

// callersOf returns the functions that refer to any of the given ones, in the order of their addresses.
func (f *finder) callersOf(callees ...uint64) []*image.Function {
	var callers []*image.Function
	for _, callee := range callees {
		for _, reference := range f.image.References(callee) {
			if reference.From != nil {
				callers = append(callers, reference.From)
			}
		}
	}
	slices.SortFunc(callers, func(a, b *image.Function) int { return cmp.Compare(a.Start, b.Start) })
	return slices.Compact(callers)
}

// callsOf returns a function's calls, or none if it cannot be followed.
func (f *finder) callsOf(function *image.Function) []*flow.Call {
	if function == nil {
		return nil
	}
	calls, _ := f.analyzer.Calls(function)
	return calls
}

package tuner

import (
	"github.com/launchfit/launchfit/internal/project/workload"
	"github.com/launchfit/launchfit/occupancy"
)

// A Workload says how to run a rule's kernel for timing: with Args, or by a Command.
type Workload struct {
	// Kernel chooses among several kernels that the rule matches. It may be empty.
	Kernel string
	// Reference is a block at which the kernel is known to be correct. A command needs none.
	Reference occupancy.Dim3
	Args      []Argument
	// Two floats agree if they differ by at most Tolerance times the larger, plus AbsTolerance.
	Tolerance, AbsTolerance float64
	// Reset restores the buffers before every timed launch.
	Reset bool

	// Command is a program with its arguments, which runs in Dir.
	Command []string
	Dir     string `json:"-"`
	// Figure is a regular expression whose first group is the time that the command prints. It may be empty.
	Figure string
}

// An Argument is a scalar, or a buffer in the GPU's memory.
type Argument struct {
	// Type is "float", "double", or an integer such as "int32" or "uint8".
	Type string
	// Count is a buffer's elements. It is 0 for a scalar, and for a buffer that has its File's size.
	Count int64
	// Bits is a scalar's value, as the GPU holds it.
	//
	// Deprecated: This is how the value reaches bench. Write it as an argument's value in the config.
	Bits uint64
	// Random fills a buffer from Min up to, but without, Max. If they are equal, it uses every bit.
	Random   bool
	Min, Max float64
	// File holds a buffer's raw content. With neither it nor Random, a buffer is zero.
	File string
	// Unchecked leaves a buffer out of the comparison with the reference.
	Unchecked bool
}

// IsBuffer reports whether the kernel gets a pointer.
func (a *Argument) IsBuffer() bool { return (*workload.Argument)(a).IsBuffer() }

// IsFloat reports whether the type is float or double.
func (a *Argument) IsFloat() bool { return (*workload.Argument)(a).IsFloat() }

// ElementSize returns the bytes of the type.
func (a *Argument) ElementSize() int { return (*workload.Argument)(a).ElementSize() }

func workloadOf(read *workload.Workload) Workload {
	w := Workload{
		Kernel: read.Kernel, Reference: read.Reference, Reset: read.Reset,
		Tolerance: read.Tolerance, AbsTolerance: read.AbsTolerance,
		Command: read.Command, Dir: read.Dir, Figure: read.TimePattern,
	}
	for _, a := range read.Args {
		w.Args = append(w.Args, Argument(a))
	}
	return w
}

// Package workload describes how bench runs a kernel: with which arguments, or by which command.
package workload

import (
	"maps"
	"slices"

	"github.com/launchfit/launchfit/occupancy"
)

// A Workload is a rule's bench table. It has either Args or a Command.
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
	Dir     string
	// TimePattern is a regular expression whose first group is the time that the command prints.
	// If it is empty, the command's own duration counts.
	TimePattern string
}

// An Argument is a scalar, or a buffer in the GPU's memory. It converts to and from tuner.Argument,
// which documents the fields.
type Argument struct {
	Type      string
	Count     int64
	Bits      uint64
	Random    bool
	Min, Max  float64
	File      string
	Unchecked bool
}

var elementSizes = map[string]int{
	"int8": 1, "int16": 2, "int32": 4, "int64": 8,
	"uint8": 1, "uint16": 2, "uint32": 4, "uint64": 8,
	"float": 4, "double": 8,
}

// Types returns the names of the types, sorted.
func Types() []string { return slices.Sorted(maps.Keys(elementSizes)) }

// IsBuffer reports whether the kernel gets a pointer.
func (a *Argument) IsBuffer() bool { return a.Count > 0 || a.File != "" }

// IsFloat reports whether the type is float or double.
func (a *Argument) IsFloat() bool { return a.Type == "float" || a.Type == "double" }

// ElementSize returns the bytes of the type, or 0 if there is no such type.
func (a *Argument) ElementSize() int { return elementSizes[a.Type] }

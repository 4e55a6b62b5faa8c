// Package advice says how to get a kernel's final resource usage, for each stage in which it is not final.
// Diagnoses, assumptions and warnings all end in these clauses.
package advice

import (
	"fmt"

	"github.com/launchfit/launchfit/devices"
)

const (
	// Unlinked is for code from before the device link.
	Unlinked = "for an exact answer, pass the linked executable or library, " +
		"or a log with --resource-usage on the device link"
	// Garbled is for a log whose lines are mixed or missing.
	Garbled = "for an exact answer, pass the binary, " +
		"or a whole log of a build with make -j1 (or Ninja) and without nvcc --threads"
)

// Uncompiled is for an architecture on which only PTX loads.
func Uncompiled(cc devices.CC) string {
	return fmt.Sprintf("for an exact answer, build with -gencode arch=compute_%d,code=%s", int(cc), cc)
}

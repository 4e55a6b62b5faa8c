// Package generated holds what the tuner and its renderer must agree on about generated files.
package generated

import (
	"cmp"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/occupancy"
)

// TableVersion is the format of the TOML tables that this release reads and writes.
const TableVersion = 1

// CodeArch returns the __CUDA_ARCH__, over ten, that the kernel was compiled with, as far as the
// input shows it. It is 0 if the input names no architecture.
func CodeArch(k *occupancy.Kernel) devices.CC { return cmp.Or(k.Virtual, k.Target.CC) }

// Package devices knows NVIDIA GPUs: the limits of each architecture, the products and their
// names, and which compiled code loads on which of them.
//
// [Lookup] finds a [Device] by a name as people write it, and [ReadFile] reads a user's own.
// [Device.Choose] picks the image that the driver would load. [Cover] says what to build for a set
// of devices, and [Spell] how to ask a build system for it.
package devices

import "cmp"

// A Device is a GPU to run on: a product, a user's own description, or a bare architecture.
type Device struct {
	Arch

	// ID is a short name that Lookup accepts for catalogue entries: "jetson-nano-4gb", "sm_53".
	ID   string
	Name string
	// Class is "jetson", "datacenter", "laptop" and so on for products, and otherwise empty.
	Class string
	// Evidence says how well a product's SM count, bandwidth and L2 size are confirmed. See docs/devices.md.
	Evidence string

	// SMs is the number of multiprocessors, or 0 if it is unknown.
	SMs int
	// DefaultSMs is how many of them the default power mode shows, or 0 if it shows all.
	DefaultSMs int
	// Bandwidth is the memory bandwidth in GB/s, or 0 if it is unknown.
	Bandwidth float64
	// L2 is the size of the L2 cache in bytes, or 0 if it is unknown.
	L2 int

	// CUDA is the CUDA version of the device's driver. Zero stands for a recent one.
	CUDA Version
}

// Generic returns a device of which only the architecture is known.
func Generic(a Arch) Device {
	return Device{Arch: a, ID: a.CC.String(), Name: a.CC.String(), CUDA: a.LastCUDA}
}

// String returns "Jetson Nano 4GB (sm_53)", or "sm_53" for a generic device.
func (d Device) String() string {
	if d.Name == d.CC.String() {
		return d.Name
	}
	return d.Name + " (" + d.CC.String() + ")"
}

// WithSMs returns the device with n multiprocessors visible, as under a power mode or MIG.
func (d Device) WithSMs(n int) Device {
	d.SMs = n
	d.DefaultSMs = 0
	return d
}

// VisibleSMs returns the multiprocessors that a program sees unless its user changes the power
// mode, or 0 if that is unknown.
func (d *Device) VisibleSMs() int { return cmp.Or(d.DefaultSMs, d.SMs) }

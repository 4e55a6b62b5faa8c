package cuda

import (
	"fmt"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/reading/blob"
)

// A GPU is a device of this machine.
type GPU int32

// GPUs loads the driver and returns at least one GPU, or an error that wraps ErrNoGPU.
func GPUs() ([]GPU, error) {
	if err := loadDriver(); err != nil {
		return nil, err
	}
	var count int32
	if api.deviceGetCount(&count) != 0 || count == 0 {
		return nil, fmt.Errorf("%w: the CUDA driver finds none", ErrNoGPU)
	}
	all := make([]GPU, count)
	for i := range count {
		if err := api.deviceGet((*int32)(&all[i]), i).err(); err != nil {
			return nil, fmt.Errorf("%w: %w", ErrNoGPU, err)
		}
	}
	return all, nil
}

// Number returns the GPU with the driver's given number.
func Number(index int) (GPU, error) {
	all, err := GPUs()
	if err != nil {
		return 0, err
	}
	if index < 0 || index >= len(all) {
		return 0, fmt.Errorf("there is no GPU %d: the driver finds %d", index, len(all))
	}
	return all[index], nil
}

// attribute returns a CUdevice_attribute, and false if the driver is too old to know it.
func (g GPU) attribute(id int32) (int, bool) {
	var value int32
	status := api.deviceGetAttribute(&value, id, int32(g))
	return int(value), status == 0
}

// The values of CUdevice_attribute that describe a GPU.
const (
	attributeSMCount           = 16
	attributeL2Size            = 38
	attributeCCMajor           = 75
	attributeCCMinor           = 76
	attributeCooperativeLaunch = 95
)

// limitAttributes gives the CUdevice_attribute of each key of a device file.
var limitAttributes = map[string]int32{
	"smem_per_block":        8,
	"regs_per_block":        12,
	"max_threads_per_sm":    39,
	"smem_per_sm":           81,
	"regs_per_sm":           82,
	"smem_per_block_opt_in": 97,
	"max_blocks_per_sm":     106,
	"reserved_smem":         111,
}

// Report returns what the GPU says about itself.
func (g GPU) Report() (devices.Report, error) {
	var name [256]byte
	if err := api.deviceGetName(&name[0], int32(len(name)), int32(g)).err(); err != nil {
		return devices.Report{}, err
	}
	var version int32 // CUDA 12.9 is 12090.
	if err := api.driverGetVersion(&version).err(); err != nil {
		return devices.Report{}, err
	}
	r := devices.Report{
		Name:   string(blob.CString(name[:], 0)),
		CUDA:   devices.Version{Major: int(version / 1000), Minor: int(version % 1000 / 10)},
		Limits: map[string]int{},
	}
	major, _ := g.attribute(attributeCCMajor)
	minor, _ := g.attribute(attributeCCMinor)
	r.CC = devices.CC(10*major + minor)
	r.SMs, _ = g.attribute(attributeSMCount)
	r.L2, _ = g.attribute(attributeL2Size)
	if supported, ok := g.attribute(attributeCooperativeLaunch); ok {
		r.CooperativeLaunch = new(supported != 0)
	}
	for key, id := range limitAttributes {
		value, ok := g.attribute(id)
		// A limit of 0 means that the GPU lacks the feature, such as the opt-in. Only a reservation can really be 0.
		isLimit := value > 0 || key == "reserved_smem"
		if ok && isLimit {
			r.Limits[key] = value
		}
	}
	return r, nil
}

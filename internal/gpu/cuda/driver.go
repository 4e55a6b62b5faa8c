// Package cuda calls the CUDA driver, which it loads at run time so that launchfit builds without
// cgo and starts without a driver. It uses nothing newer than CUDA 10.2's driver API.
package cuda

import (
	"errors"
	"fmt"
	"sync"
	"unsafe"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/reading/blob"
)

// A Status is a CUresult. As an error it is never zero.
type Status uint32

// The statuses that callers tell apart.
const (
	ErrInvalidValue        Status = 1
	ErrOutOfResources      Status = 701
	ErrCooperativeTooLarge Status = 720
	ErrNotSupported        Status = 801
)

func (s Status) Error() string {
	var name *[64]byte
	if driver.getErrorName == nil || driver.getErrorName(s, &name) != 0 || name == nil {
		return fmt.Sprintf("CUDA error %d", uint32(s))
	}
	length := 0
	for length < len(name) && name[length] != 0 {
		length++
	}
	return string(name[:length])
}

func (s Status) err() error {
	if s == 0 {
		return nil
	}
	return s
}

// driver holds the entry points. Handles are uintptr, and device addresses 64 bits wide.
var driver struct {
	init             func(flags uint32) Status
	getErrorName     func(Status, **[64]byte) Status
	driverGetVersion func(*int32) Status

	deviceGetCount     func(*int32) Status
	deviceGet          func(device *int32, ordinal int32) Status
	deviceGetName      func(name *byte, size, device int32) Status
	deviceGetAttribute func(value *int32, attribute, device int32) Status
	primaryCtxRetain   func(context *uintptr, device int32) Status
	ctxSetCurrent      func(uintptr) Status
	ctxSynchronize     func() Status

	moduleLoadData    func(module *uintptr, image *byte) Status
	moduleUnload      func(uintptr) Status
	moduleGetFunction func(function *uintptr, module uintptr, name string) Status
	funcGetAttribute  func(value *int32, attribute int32, function uintptr) Status
	funcSetAttribute  func(function uintptr, attribute, value int32) Status
	maxActiveBlocks   func(blocks *int32, function uintptr, threads int32, smem uintptr) Status

	memAlloc   func(address *Address, size uintptr) Status
	memFree    func(Address) Status
	memcpyHtoD func(to Address, from *byte, size uintptr) Status
	memcpyDtoH func(to *byte, from Address, size uintptr) Status
	memcpyDtoD func(to, from Address, size uintptr) Status
	memsetD8   func(to Address, value byte, size uintptr) Status

	launchKernel      func(function uintptr, gx, gy, gz, bx, by, bz, smem uint32, stream uintptr, params, extra *unsafe.Pointer) Status
	launchCooperative func(function uintptr, gx, gy, gz, bx, by, bz, smem uint32, stream uintptr, params *unsafe.Pointer) Status

	eventCreate      func(event *Event, flags uint32) Status
	eventRecord      func(event Event, stream uintptr) Status
	eventElapsedTime func(milliseconds *float32, start, end Event) Status
}

func entryPoints() map[string]any {
	d := &driver
	return map[string]any{
		"cuInit": &d.init, "cuGetErrorName": &d.getErrorName, "cuDriverGetVersion": &d.driverGetVersion,
		"cuDeviceGetCount": &d.deviceGetCount, "cuDeviceGet": &d.deviceGet, "cuDeviceGetName": &d.deviceGetName,
		"cuDeviceGetAttribute": &d.deviceGetAttribute, "cuDevicePrimaryCtxRetain": &d.primaryCtxRetain,
		"cuCtxSetCurrent": &d.ctxSetCurrent, "cuCtxSynchronize": &d.ctxSynchronize,
		"cuModuleLoadData": &d.moduleLoadData, "cuModuleUnload": &d.moduleUnload, "cuModuleGetFunction": &d.moduleGetFunction,
		"cuFuncGetAttribute": &d.funcGetAttribute, "cuFuncSetAttribute": &d.funcSetAttribute,
		"cuOccupancyMaxActiveBlocksPerMultiprocessor": &d.maxActiveBlocks,
		"cuMemAlloc_v2": &d.memAlloc, "cuMemFree_v2": &d.memFree, "cuMemcpyHtoD_v2": &d.memcpyHtoD, "cuMemcpyDtoH_v2": &d.memcpyDtoH,
		"cuMemcpyDtoD_v2": &d.memcpyDtoD, "cuMemsetD8_v2": &d.memsetD8,
		"cuLaunchKernel": &d.launchKernel, "cuLaunchCooperativeKernel": &d.launchCooperative,
		"cuEventCreate": &d.eventCreate, "cuEventRecord": &d.eventRecord, "cuEventElapsedTime": &d.eventElapsedTime,
	}
}

// ErrNoGPU is the start of every error that says why this machine has no usable GPU.
var ErrNoGPU = errors.New("no NVIDIA GPU is usable")

var start = sync.OnceValue(func() error {
	if err := bind(entryPoints()); err != nil {
		return fmt.Errorf("%w: %w", ErrNoGPU, err)
	}
	if err := driver.init(0).err(); err != nil {
		return fmt.Errorf("%w: the CUDA driver answers %w", ErrNoGPU, err)
	}
	return nil
})

// A GPU is a device of this machine.
type GPU int32

// GPUs loads the driver and returns at least one GPU, or an error that wraps ErrNoGPU.
func GPUs() ([]GPU, error) {
	if err := start(); err != nil {
		return nil, err
	}
	var count int32
	if driver.deviceGetCount(&count) != 0 || count == 0 {
		return nil, fmt.Errorf("%w: the CUDA driver finds none", ErrNoGPU)
	}
	all := make([]GPU, count)
	for i := range count {
		if err := driver.deviceGet((*int32)(&all[i]), i).err(); err != nil {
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
	status := driver.deviceGetAttribute(&value, id, int32(g))
	return int(value), status == 0
}

// limitAttributes gives the CUdevice_attribute of each key of a device file.
var limitAttributes = map[string]int32{
	"smem_per_block": 8, "regs_per_block": 12, "max_threads_per_sm": 39, "smem_per_sm": 81, "regs_per_sm": 82,
	"smem_per_block_opt_in": 97, "max_blocks_per_sm": 106, "reserved_smem": 111,
}

// Report returns what the GPU says about itself.
func (g GPU) Report() (devices.Report, error) {
	const smCount, l2Size, ccMajor, ccMinor, cooperativeLaunch = 16, 38, 75, 76, 95
	var name [256]byte
	var version int32
	if err := errors.Join(driver.deviceGetName(&name[0], int32(len(name)), int32(g)).err(), driver.driverGetVersion(&version).err()); err != nil {
		return devices.Report{}, err
	}
	r := devices.Report{
		Name: string(blob.CString(name[:], 0)), Limits: map[string]int{},
		CUDA: devices.Version{Major: int(version / 1000), Minor: int(version % 1000 / 10)},
	}
	major, _ := g.attribute(ccMajor)
	minor, _ := g.attribute(ccMinor)
	r.CC = devices.CC(10*major + minor)
	r.SMs, _ = g.attribute(smCount)
	r.L2, _ = g.attribute(l2Size)
	if supported, ok := g.attribute(cooperativeLaunch); ok {
		r.CooperativeLaunch = new(supported != 0)
	}
	for key, id := range limitAttributes {
		// GPUs with no opt-in give 0 for its limit.
		if value, ok := g.attribute(id); ok && (value > 0 || key == "reserved_smem") {
			r.Limits[key] = value
		}
	}
	return r, nil
}

// Package cuda calls the CUDA driver, which it loads at run time so that launchfit builds without
// cgo and starts without a driver. It needs nothing newer than CUDA 10.2's driver API.
package cuda

import (
	"errors"
	"fmt"
	"sync"
	"unsafe"
)

// A Status is a CUresult. As an error it is never zero.
type Status uint32

// The statuses that callers tell apart.
const (
	ErrInvalidValue        Status = 1
	ErrNotFound            Status = 500
	ErrOutOfResources      Status = 701
	ErrCooperativeTooLarge Status = 720
	ErrNotSupported        Status = 801
)

// Error returns the driver's name for the status, such as CUDA_ERROR_ILLEGAL_ADDRESS.
func (s Status) Error() string {
	var name *[64]byte
	if api.getErrorName == nil || api.getErrorName(s, &name) != 0 || name == nil {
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

// api holds the driver's entry points. Handles are uintptr, and device addresses 64 bits wide.
var api struct {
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
	moduleGetGlobal   func(address *Address, size *uintptr, module uintptr, name string) Status
	funcGetAttribute  func(value *int32, attribute int32, function uintptr) Status
	funcSetAttribute  func(function uintptr, attribute, value int32) Status
	maxActiveBlocks   func(blocks *int32, function uintptr, threads int32, smem uintptr) Status

	memAlloc   func(address *Address, size uintptr) Status
	memFree    func(Address) Status
	memcpyHtoD func(to Address, from *byte, size uintptr) Status
	memcpyDtoH func(to *byte, from Address, size uintptr) Status
	memcpyDtoD func(to, from Address, size uintptr) Status
	memsetD8   func(to Address, value byte, size uintptr) Status

	launchKernel func(function uintptr, gridX, gridY, gridZ, blockX, blockY, blockZ, smem uint32,
		stream uintptr, params *unsafe.Pointer, extra *packedParams) Status
	launchCooperative func(function uintptr, gridX, gridY, gridZ, blockX, blockY, blockZ, smem uint32,
		stream uintptr, params *unsafe.Pointer) Status

	launchKernelEx func(config *launchConfig, function uintptr, params *unsafe.Pointer, extra *packedParams) Status

	memAddressReserve func(address *Address, size, alignment uintptr, wanted Address, flags uint64) Status
	memAddressFree    func(address Address, size uintptr) Status
	memCreate         func(handle *uint64, size uintptr, properties *allocationProperties, flags uint64) Status
	memRelease        func(handle uint64) Status
	memMap            func(address Address, size, offset uintptr, handle, flags uint64) Status
	memUnmap          func(address Address, size uintptr) Status
	memSetAccess      func(address Address, size uintptr, access *accessDescription, count uintptr) Status

	array3DCreate   func(array *uintptr, shape *ArrayShape) Status
	memcpy3D        func(*copy3D) Status
	texObjectCreate func(texture *uint64, resource, sampling, view *byte) Status

	eventCreate      func(event *uintptr, flags uint32) Status
	eventRecord      func(event, stream uintptr) Status
	eventElapsedTime func(milliseconds *float32, start, end uintptr) Status
}

// entryPoints gives the field of api that each of the driver's symbols is bound to.
func entryPoints() map[string]any {
	return map[string]any{
		"cuInit":             &api.init,
		"cuGetErrorName":     &api.getErrorName,
		"cuDriverGetVersion": &api.driverGetVersion,

		"cuDeviceGetCount":         &api.deviceGetCount,
		"cuDeviceGet":              &api.deviceGet,
		"cuDeviceGetName":          &api.deviceGetName,
		"cuDeviceGetAttribute":     &api.deviceGetAttribute,
		"cuDevicePrimaryCtxRetain": &api.primaryCtxRetain,
		"cuCtxSetCurrent":          &api.ctxSetCurrent,
		"cuCtxSynchronize":         &api.ctxSynchronize,

		"cuModuleLoadData":    &api.moduleLoadData,
		"cuModuleUnload":      &api.moduleUnload,
		"cuModuleGetFunction": &api.moduleGetFunction,
		"cuFuncGetAttribute":  &api.funcGetAttribute,
		"cuFuncSetAttribute":  &api.funcSetAttribute,

		"cuOccupancyMaxActiveBlocksPerMultiprocessor": &api.maxActiveBlocks,

		"cuMemAlloc_v2":   &api.memAlloc,
		"cuMemFree_v2":    &api.memFree,
		"cuMemcpyHtoD_v2": &api.memcpyHtoD,
		"cuMemcpyDtoH_v2": &api.memcpyDtoH,
		"cuMemcpyDtoD_v2": &api.memcpyDtoD,
		"cuMemsetD8_v2":   &api.memsetD8,

		"cuLaunchKernel":            &api.launchKernel,
		"cuLaunchCooperativeKernel": &api.launchCooperative,

		"cuEventCreate":      &api.eventCreate,
		"cuEventRecord":      &api.eventRecord,
		"cuEventElapsedTime": &api.eventElapsedTime,
	}
}

// optionalEntryPoints are those that only the replay of a recording uses. Where the driver lacks one, its field of
// api stays nil.
func optionalEntryPoints() map[string]any {
	return map[string]any{
		"cuModuleGetGlobal_v2": &api.moduleGetGlobal,
		"cuLaunchKernelEx":     &api.launchKernelEx,

		"cuMemAddressReserve": &api.memAddressReserve,
		"cuMemAddressFree":    &api.memAddressFree,
		"cuMemCreate":         &api.memCreate,
		"cuMemRelease":        &api.memRelease,
		"cuMemMap":            &api.memMap,
		"cuMemUnmap":          &api.memUnmap,
		"cuMemSetAccess":      &api.memSetAccess,

		"cuArray3DCreate_v2": &api.array3DCreate,
		"cuMemcpy3D_v2":      &api.memcpy3D,
		"cuTexObjectCreate":  &api.texObjectCreate,
	}
}

// lacks returns the error for an optional entry point that the driver does not have.
func lacks(what string) error { return fmt.Errorf("the CUDA driver lacks %s", what) }

// ErrNoGPU is the start of every error that says why this machine has no usable GPU.
var ErrNoGPU = errors.New("no NVIDIA GPU is usable")

// ErrNotInBuild is the reason in a build that cannot load libraries, which says nothing about the machine.
var ErrNotInBuild = errors.New("this build of launchfit cannot load the CUDA driver; " +
	"use one for 64-bit Linux or Windows, without the nogpu tag")

// loadDriver loads and initialises the driver, once for the process.
var loadDriver = sync.OnceValue(func() error {
	if err := bind(entryPoints(), optionalEntryPoints()); err != nil {
		return fmt.Errorf("%w: %w", ErrNoGPU, err)
	}
	if err := api.init(0).err(); err != nil {
		return fmt.Errorf("%w: the CUDA driver answers %w", ErrNoGPU, err)
	}
	return nil
})

package cuda

import (
	"runtime"
	"slices"
	"time"
	"unsafe"

	"github.com/launchfit/launchfit/occupancy"
)

// Use makes the GPU current for the calling goroutine, which it ties to its thread. Everything in
// this file must then be called from that goroutine.
func (g GPU) Use() error {
	runtime.LockOSThread()
	var context uintptr
	if err := driver.primaryCtxRetain(&context, int32(g)).err(); err != nil {
		return err
	}
	return driver.ctxSetCurrent(context).err()
}

// Synchronize waits for the GPU, and returns the fault of any kernel.
func Synchronize() error { return driver.ctxSynchronize().err() }

// An Address points into the GPU's memory.
type Address uint64

// Alloc returns size bytes of the GPU's memory.
func Alloc(size int64) (a Address, err error) {
	err = driver.memAlloc(&a, uintptr(size)).err()
	return a, err
}

// Free releases what Alloc returned.
func (a Address) Free() error { return driver.memFree(a).err() }

// Write copies data, which must not be empty, to the GPU.
func (a Address) Write(data []byte) error {
	return driver.memcpyHtoD(a, &data[0], uintptr(len(data))).err()
}

// Read fills data, which must not be empty, from the GPU.
func (a Address) Read(data []byte) error {
	return driver.memcpyDtoH(&data[0], a, uintptr(len(data))).err()
}

// CopyFrom queues a copy within the GPU.
func (a Address) CopyFrom(from Address, size int64) error {
	return driver.memcpyDtoD(a, from, uintptr(size)).err()
}

// Zero queues the clearing of size bytes.
func (a Address) Zero(size int64) error { return driver.memsetD8(a, 0, uintptr(size)).err() }

// A Module is loaded code.
type Module uintptr

// Load loads a cubin, a fat binary or PTX.
func Load(image []byte) (m Module, err error) {
	terminated := slices.Concat(image, []byte{0}) // PTX is a C string.
	err = driver.moduleLoadData((*uintptr)(&m), &terminated[0]).err()
	return m, err
}

// Unload releases the module.
func (m Module) Unload() error { return driver.moduleUnload(uintptr(m)).err() }

// A Function is a loaded kernel.
type Function uintptr

// Function finds a kernel by its symbol.
func (m Module) Function(symbol string) (f Function, err error) {
	err = driver.moduleGetFunction((*uintptr)(&f), uintptr(m), symbol).err()
	return f, err
}

// An Attribute is a CUfunction_attribute.
type Attribute int32

// The attributes of a kernel.
const (
	MaxThreads     Attribute = 0
	StaticSmem     Attribute = 1
	Registers      Attribute = 4
	MaxDynamicSmem Attribute = 8
)

// Get returns an attribute.
func (f Function) Get(a Attribute) (int, error) {
	var value int32
	err := driver.funcGetAttribute(&value, int32(a), uintptr(f)).err()
	return int(value), err
}

// Set changes an attribute.
func (f Function) Set(a Attribute, value int) error {
	return driver.funcSetAttribute(uintptr(f), int32(a), int32(value)).err()
}

// BlocksPerSM is cudaOccupancyMaxActiveBlocksPerMultiprocessor.
func (f Function) BlocksPerSM(threads int, dynamicSmem int64) (int, error) {
	var blocks int32
	err := driver.maxActiveBlocks(&blocks, uintptr(f), int32(threads), uintptr(dynamicSmem)).err()
	return int(blocks), err
}

// Launch queues the kernel with one 64-bit slot for each argument. The caller opts in beforehand.
func (f Function) Launch(l *occupancy.Launch, args ...uint64) error {
	pointers := make([]unsafe.Pointer, len(args)+1)
	for i := range args {
		pointers[i] = unsafe.Pointer(&args[i]) // Little-endian, so a narrower argument is the slot's start.
	}
	gx, gy, gz := uint32(l.Grid[0]), uint32(l.Grid[1]), uint32(l.Grid[2])
	bx, by, bz := uint32(l.Block[0]), uint32(l.Block[1]), uint32(l.Block[2])
	if l.Cooperative {
		return driver.launchCooperative(uintptr(f), gx, gy, gz, bx, by, bz, uint32(l.DynamicSmem), 0, &pointers[0]).err()
	}
	return driver.launchKernel(uintptr(f), gx, gy, gz, bx, by, bz, uint32(l.DynamicSmem), 0, &pointers[0], nil).err()
}

// An Event is a point in the GPU's queue.
type Event uintptr

// NewEvent returns an event that keeps time.
func NewEvent() (e Event, err error) {
	err = driver.eventCreate(&e, 0).err()
	return e, err
}

// Record queues the event.
func (e Event) Record() error { return driver.eventRecord(e, 0).err() }

// Since returns the GPU's time from start to e, both of which must have passed.
func (e Event) Since(start Event) (time.Duration, error) {
	var milliseconds float32
	err := driver.eventElapsedTime(&milliseconds, start, e).err()
	return time.Duration(float64(milliseconds) * float64(time.Millisecond)), err
}

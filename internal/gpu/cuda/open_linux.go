//go:build !nogpu && (amd64 || arm64)

package cuda

import (
	"runtime"

	"github.com/ebitengine/purego"
)

func openDriver() (lookup func(name string) (uintptr, error), err error) {
	// The reason for a failure is kept for each thread, and is asked for in a second call.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	library, err := purego.Dlopen("libcuda.so.1", purego.RTLD_NOW)
	return func(name string) (uintptr, error) { return purego.Dlsym(library, name) }, err
}

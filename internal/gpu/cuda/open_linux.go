//go:build !nogpu && (amd64 || arm64)

package cuda

import "github.com/ebitengine/purego"

func openDriver() (lookup func(name string) (uintptr, error), err error) {
	library, err := purego.Dlopen("libcuda.so.1", purego.RTLD_NOW)
	return func(name string) (uintptr, error) { return purego.Dlsym(library, name) }, err
}

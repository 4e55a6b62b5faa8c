//go:build !nogpu && (amd64 || arm64)

package cuda

import "golang.org/x/sys/windows"

func openDriver() (lookup func(name string) (uintptr, error), err error) {
	library, err := windows.LoadLibraryEx("nvcuda.dll", 0, windows.LOAD_LIBRARY_SEARCH_SYSTEM32)
	return func(name string) (uintptr, error) { return windows.GetProcAddress(library, name) }, err
}

package image

import (
	"path"
	"slices"
	"strings"

	cxx "github.com/launchfit/launchfit/internal/basics/symbol"
)

// A frame is a function, inlined or not, with the place in it that an address belongs to.
type frame struct {
	// linkageName is mangled. GCC gives none to a static function, and then plainName has to do.
	linkageName, plainName string
	file                   string
	line                   int
	// isUsers is false for a place in a header of the CUDA toolkit, or in a stub that nvcc generated.
	isUsers bool
}

// Place returns the C++ name, without parameters, of the function at address, and the place in its source. Of
// inlined functions it takes the innermost that is not the CUDA toolkit's. A result is zero where the file does not
// say, or where its DWARF is damaged.
func (m *Image) Place(address uint64) (function, file string, line int) {
	if f := m.FunctionAt(address); f != nil {
		function = nameOfSymbol(f.Name)
	}
	info := m.debug()
	if info == nil {
		return function, "", 0
	}
	frames := info.framesAt(address)
	if len(frames) == 0 {
		return function, "", 0
	}

	outermost := len(frames) - 1
	index := slices.IndexFunc(frames, func(f frame) bool { return f.isUsers })
	if index < 0 {
		index = outermost
	}
	chosen := frames[index]
	switch {
	case chosen.linkageName != "":
		function = nameOfSymbol(chosen.linkageName)
	case index != outermost || function == "":
		function = chosen.plainName
	}
	return function, chosen.file, chosen.line
}

// nameOfSymbol drops the suffix of a clone or a part, as in main.cold, and demangles the rest.
func nameOfSymbol(symbol string) string {
	symbol, _, _ = strings.Cut(symbol, ".")
	if !strings.HasPrefix(symbol, "_Z") {
		return symbol
	}
	return cxx.BriefNameOf(symbol)
}

// isGenerated reports whether nvcc wrote a source file.
func isGenerated(file string) bool {
	name := path.Base(file)
	return strings.HasPrefix(name, "tmpxft_") || strings.HasSuffix(name, ".stub.c")
}

// toolkitFolder returns the toolkit's include folder, with a final slash, if file is one of the headers that nearly
// every CUDA source uses.
func toolkitFolder(file string) (string, bool) {
	folder, name := path.Split(file)
	switch name {
	case "cuda_runtime.h", "vector_types.h", "driver_types.h":
		return folder, folder != ""
	case "host_runtime.h":
		return strings.CutSuffix(folder, "crt/")
	}
	return "", false
}

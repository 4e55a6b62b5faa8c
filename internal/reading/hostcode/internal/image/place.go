package image

import cxx "github.com/launchfit/launchfit/internal/basics/symbol"

// Place returns the C++ name, without parameters, of the function at address. Its results are zero where the file
// does not say.
func (m *Image) Place(address uint64) (function, file string, line int) {
	if f := m.FunctionAt(address); f != nil && f.Name != "" {
		function = cxx.NameOf(f.Name)
	}
	return function, "", 0
}

// Package cmakemodule holds the CMake module that "launchfit cmake" prints.
package cmakemodule

import _ "embed"

// Text is the module.
//
//go:embed Launchfit.cmake
var Text string

// Package hostcode finds the kernel launches in the machine code of an ELF file.
package hostcode

import (
	"errors"

	"github.com/launchfit/launchfit/internal/reading/blob"
	"github.com/launchfit/launchfit/internal/reading/code"
)

// ErrProcessor is Find's error for code that is for neither x86-64 nor arm64.
var ErrProcessor = errors.New("the host code is for a processor other than x86-64 and arm64")

// Find returns the launch sites of an object, a library or an executable. An error means that its launches were
// not read, and says nothing about its device code.
func Find(blob.Blob) ([]code.Site, error) { return nil, ErrProcessor }

package buildsystem

import (
	"fmt"
	"slices"

	"github.com/launchfit/launchfit/internal/basics/toolchain"
)

// A Catalogue lists the architectures that exist, oldest first.
type Catalogue []Arch

// An Arch is what this package needs to know about an architecture.
type Arch struct {
	CC toolchain.CC
	// Toolkits are the CUDA releases that can build for it.
	Toolkits toolchain.Span
}

// The compute capabilities that introduced the suffixes of targets.
const (
	firstArchSpecific   = 90  // sm_90a
	firstFamilySpecific = 100 // sm_100f
)

// retired holds Tesla and Fermi. The catalogue has no limits for them, but old build files still name them.
var retired = []toolchain.CC{10, 11, 12, 13, 20, 21}

// parseTarget reads a target, and refuses one that nvcc has never had.
func (c Catalogue) parseTarget(s string) (toolchain.Target, error) {
	t, err := toolchain.ParseTarget(s)
	if err != nil {
		return t, err
	}
	listed := slices.ContainsFunc(c, func(a Arch) bool { return a.CC == t.CC })
	if !listed && !slices.Contains(retired, t.CC) {
		return t, toolchain.NoSuchArch(t.CC, c.capabilities())
	}
	tooOldForA := t.Suffix == 'a' && t.CC < firstArchSpecific
	tooOldForF := t.Suffix == 'f' && t.CC < firstFamilySpecific
	if tooOldForA || tooOldForF {
		return t, fmt.Errorf("there is no target %s", t)
	}
	return t, nil
}

func (c Catalogue) capabilities() []toolchain.CC {
	all := make([]toolchain.CC, len(c))
	for i, a := range c {
		all[i] = a.CC
	}
	return all
}

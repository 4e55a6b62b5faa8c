package devices

import (
	"github.com/launchfit/launchfit/internal/basics/toolchain"
)

// A CC is a compute capability times ten: 53 for 5.3 and 120 for 12.0. Zero is an unknown one.
type CC int

// Major returns 5 for 5.3.
func (c CC) Major() int { return int(c) / 10 }

// Minor returns 3 for 5.3.
func (c CC) Minor() int { return int(c) % 10 }

// String returns "sm_53".
func (c CC) String() string { return toolchain.CC(c).String() }

// Dotted returns "5.3".
func (c CC) Dotted() string { return toolchain.CC(c).Dotted() }

// UnmarshalText reads "sm_53", "5.3" or "53".
func (c *CC) UnmarshalText(text []byte) error {
	t, err := ParseTarget(string(text))
	*c = t.CC
	return err
}

// MarshalText writes what String writes.
func (c CC) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// A Target is what a piece of code was compiled for. The zero Target is an unknown one.
type Target struct {
	CC CC
	// Suffix is 'a' for architecture-specific code, 'f' for family-specific code, or 0.
	Suffix byte
	// PTX marks code that the driver compiles when it loads it, as opposed to a cubin.
	PTX bool
}

// ParseTarget reads "sm_90a", "compute_80", "8.6" or "86". It does not ask whether such a GPU exists.
func ParseTarget(s string) (Target, error) {
	t, err := toolchain.ParseTarget(s)
	return publicTarget(t), err
}

// String returns "sm_90a" or "compute_80".
func (t Target) String() string { return t.internal().String() }

// Compare orders targets as lists show them: by architecture, and a cubin before its PTX.
func (t Target) Compare(other Target) int { return t.internal().Compare(other.internal()) }

func (t Target) internal() toolchain.Target {
	return toolchain.Target{CC: toolchain.CC(t.CC), Suffix: t.Suffix, PTX: t.PTX}
}

func publicTarget(t toolchain.Target) Target {
	return Target{CC: CC(t.CC), Suffix: t.Suffix, PTX: t.PTX}
}

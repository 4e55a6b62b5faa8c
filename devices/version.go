package devices

import "github.com/launchfit/launchfit/internal/basics/toolchain"

// A Version is a CUDA release or a PTX ISA version. The zero Version is an unknown one.
type Version struct{ Major, Minor int }

// ParseVersion reads "12", "12.9" or "12.9.86".
func ParseVersion(s string) (Version, error) {
	v, err := toolchain.ParseVersion(s)
	return Version(v), err
}

// Known reports whether v is not the zero Version.
func (v Version) Known() bool { return v != Version{} }

// Compare returns -1, 0 or +1 as v is older than, equal to or newer than other.
func (v Version) Compare(other Version) int {
	return toolchain.Version(v).Compare(toolchain.Version(other))
}

// String returns "12.9".
func (v Version) String() string { return toolchain.Version(v).String() }

// UnmarshalText reads what ParseVersion reads.
func (v *Version) UnmarshalText(text []byte) (err error) {
	*v, err = ParseVersion(string(text))
	return err
}

// MarshalText writes what String writes.
func (v Version) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// ToolkitForPTX returns the first CUDA release that reads a PTX ISA version.
//
// Deprecated: Read the PTX with package occupancy/input. Each kernel's Toolkit then holds this release.
func ToolkitForPTX(isa Version) Version { return Version(toolchain.ForPTX(toolchain.Version(isa))) }

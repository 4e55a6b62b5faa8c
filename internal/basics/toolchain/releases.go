package toolchain

import (
	_ "embed"
	"fmt"
	"sync"

	"github.com/BurntSushi/toml"
)

//go:embed releases.toml
var releasesTOML string

// A release is a CUDA release, with the newest PTX ISA version that its driver reads.
type release struct{ CUDA, PTX Version }

// releases are oldest first. A test reads the file, so an error in it is a bug.
var releases = sync.OnceValue(func() []release {
	var file struct{ Release []release }
	meta, err := toml.Decode(releasesTOML, &file)
	if err != nil || len(meta.Undecoded()) > 0 {
		panic(fmt.Sprintf("toolchain: embedded releases.toml: error %v, unknown keys %v", err, meta.Undecoded()))
	}
	return file.Release
})

// ForPTX returns the first CUDA release that reads a PTX ISA version, or zero if that version is unknown.
func ForPTX(isa Version) Version {
	if !isa.Known() {
		return Version{}
	}
	known := releases()
	for _, r := range known {
		if r.PTX.Compare(isa) >= 0 {
			return r.CUDA
		}
	}
	// Past the table, the two numberings are taken to advance together, as they have since CUDA 13.
	last := known[len(known)-1]
	return Version{Major: last.CUDA.Major + isa.Major - last.PTX.Major, Minor: isa.Minor}
}

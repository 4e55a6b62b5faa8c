package cubin

import (
	"regexp"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/reading/elffile"
)

const (
	// oldestCC is sm_10. A smaller number is no architecture.
	oldestCC devices.CC = 10
	// firstArchSpecificCC is the first architecture to have a target such as sm_90a.
	firstArchSpecificCC devices.CC = 90
)

// newABIVersion is the EI_ABIVERSION from which e_flags has its new layout.
const newABIVersion = 8

// In e_flags an architecture takes one byte, and one bit marks an architecture-specific target.
const (
	oldFlagsSMShift      = 0
	oldFlagsVirtualShift = 16
	oldFlagArchSpecific  = 0x800

	newFlagsSMShift     = 8
	newFlagArchSpecific = 0x8 // Only CUDA 12 sets it. CUDA 13 has attrArchSpecific instead.
)

// readHeader takes the target and the toolkit from the ELF header.
func (r *reader) readHeader() {
	target := &r.image.Target
	var archSpecific bool
	if r.ABIVersion < newABIVersion {
		target.CC = devices.CC(byte(r.Flags >> oldFlagsSMShift))
		r.virtual = devices.CC(byte(r.Flags >> oldFlagsVirtualShift))
		archSpecific = r.Flags&oldFlagArchSpecific != 0
	} else {
		target.CC = devices.CC(byte(r.Flags >> newFlagsSMShift))
		archSpecific = r.Flags&newFlagArchSpecific != 0
	}
	if archSpecific && target.CC >= firstArchSpecificCC {
		target.Suffix = 'a'
	}
	// e_version is the toolkit's release, such as 118 for CUDA 11.8, or else ELF's usual 1.
	if r.Version >= 10 && r.Version < 1000 {
		r.image.Toolkit = devices.Version{Major: int(r.Version / 10), Minor: int(r.Version % 10)}
	}
}

// .note.nv.tkinfo holds the banner and the command line of the tool that made the cubin.
var (
	releaseInNote      = regexp.MustCompile(`release (\d\d?\.\d)`)
	targetSuffixInNote = regexp.MustCompile(`-arch[ =]sm_\d+([af])`)
)

// noteVirtualOffset is where .note.nv.cuinfo and .note.nv.cuver have the 16 bits of the virtual architecture.
const noteVirtualOffset = 26

// readNote takes from a note what the ELF header may lack: the toolkit, the target's suffix and the
// virtual architecture.
func (r *reader) readNote(s *elffile.Section) error {
	note, err := r.dataWithinBudget(s)
	if err != nil {
		return err
	}
	switch string(s.Name) {
	case ".note.nv.tkinfo":
		if m := releaseInNote.FindSubmatch(note); m != nil {
			r.image.Toolkit, _ = devices.ParseVersion(string(m[1])) // Without a version the toolkit stays unknown.
		}
		if m := targetSuffixInNote.FindSubmatch(note); m != nil {
			r.image.Target.Suffix = m[1][0]
		}
	case ".note.nv.cuinfo", ".note.nv.cuver":
		if len(note) >= noteVirtualOffset+2 {
			r.virtual = devices.CC(le.Uint16(note[noteVirtualOffset:]))
		}
	}
	return nil
}

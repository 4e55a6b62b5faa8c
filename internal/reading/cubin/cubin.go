// Package cubin reads the kernels of a cubin, and what they use. NVIDIA does not document the
// layout: it is read off files from CUDA 10.2 to 13.2, and tests compare the result with cuobjdump's.
package cubin

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"regexp"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/reading/blob"
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/internal/reading/elffile"
	"github.com/launchfit/launchfit/occupancy"
)

var le = binary.LittleEndian

// Is reports whether a file that starts with head is a cubin.
func Is(head []byte) bool {
	const machineCUDA = 190
	return elffile.Is(head) && len(head) >= 20 && le.Uint16(head[18:]) == machineCUDA
}

type reader struct {
	*elffile.File
	image    code.Image
	virtual  devices.CC
	byName   map[string]*occupancy.Kernel
	bySymbol map[uint32]*occupancy.Kernel
	// infoBudget stops sections that overlap from costing quadratic time.
	infoBudget int64
	// Symbols may share their names' bytes, and one attribute may claim thousands of parameters, so
	// the file's size bounds neither.
	kernels code.Tally
	params  uint64
}

// Read parses a cubin. The result keeps no reference to b's memory. With inspect, it also
// hashes each kernel's code.
func Read(b blob.Blob, inspect bool) (code.Image, error) {
	f, err := elffile.Open(b)
	if err != nil {
		return code.Image{}, err
	}
	r := reader{File: f, byName: map[string]*occupancy.Kernel{}, bySymbol: map[uint32]*occupancy.Kernel{}, infoBudget: int64(b.Size)}
	r.image.Empty = true
	if r.readHeader(); r.image.Target.CC < 10 || len(f.Sections) == 0 {
		return code.Image{}, b.Errorf(0, "the cubin has %d sections and the architecture %d", len(f.Sections), r.image.Target.CC)
	}
	// The per-kernel sections give defaults, which the attributes then override.
	for _, pass := range []func(*elffile.Section) error{r.readSymbols, r.readSection, r.readInfo} {
		for i := range f.Sections {
			if err := pass(&f.Sections[i]); err != nil {
				return code.Image{}, err
			}
		}
	}
	if inspect {
		if err := r.hashCode(); err != nil {
			return code.Image{}, err
		}
	}
	return r.finish()
}

// hashCode covers a kernel's instructions, and those of every device function that it might call.
func (r *reader) hashCode() error {
	var callees []byte
	for i := range r.Sections {
		s := &r.Sections[i]
		if !bytes.HasPrefix(s.Name, []byte(".text.")) {
			continue
		}
		instructions, err := r.budgeted(s)
		if err != nil {
			return err
		}
		if k := r.kernelOf(s, ".text."); k != nil {
			k.CodeHash = code.Hash(instructions)
		} else {
			callees = []byte(code.Hash(callees, instructions))
		}
	}
	for _, k := range r.image.Kernels {
		k.CodeHash = code.Hash([]byte(k.CodeHash), callees)
	}
	return nil
}

func (r *reader) readHeader() {
	t := &r.image.Target
	boundToArch := r.Flags&0x8 != 0 // CUDA 12. From 13 on, the mark is in .nv.compat.
	if t.CC = devices.CC(r.Flags >> 8 & 0xFF); r.ABIVersion < 8 {
		t.CC, r.virtual, boundToArch = devices.CC(r.Flags&0xFF), devices.CC(r.Flags>>16&0xFF), r.Flags&0x800 != 0
	}
	if boundToArch && t.CC >= 90 {
		t.Suffix = 'a'
	}
	if r.Version >= 10 && r.Version < 1000 {
		r.image.Toolkit = devices.Version{Major: int(r.Version / 10), Minor: int(r.Version % 10)}
	}
}

func (r *reader) readSymbols(s *elffile.Section) error {
	const kernelMark = 0x10
	if s.Type != elf.SHT_SYMTAB || len(r.bySymbol) > 0 {
		return nil
	}
	if int(s.Link) >= len(r.Sections) {
		return r.Errorf(s.Offset, "the symbols' names are said to be in section %d of %d", s.Link, len(r.Sections))
	}
	symbols, err := r.budgeted(s)
	if err != nil {
		return err
	}
	names, err := r.Data(&r.Sections[s.Link])
	if err != nil {
		return err
	}
	size, infoAt := 16, 12
	if r.Is64 {
		size, infoAt = 24, 4
	}
	for i := range len(symbols) / size {
		entry := symbols[i*size:]
		defined := le.Uint16(entry[infoAt+2:]) != uint16(elf.SHN_UNDEF)
		if elf.ST_TYPE(entry[infoAt]) != elf.STT_FUNC || entry[infoAt+1]&kernelMark == 0 || !defined {
			continue
		}
		name, err := r.NameAt(names, le.Uint32(entry))
		if err != nil {
			return err
		}
		k := r.byName[string(name)]
		if k == nil {
			if r.kernels.Add(string(name)); r.kernels.Err() != nil {
				return r.Errorf(s.Offset, "%w", r.kernels.Err())
			}
			k = &occupancy.Kernel{Symbol: string(name), Registers: code.AnyRegisters, ParamSizes: []int{},
				SpillStores: occupancy.NotShown, SpillLoads: occupancy.NotShown}
			r.image.Kernels, r.byName[k.Symbol] = append(r.image.Kernels, k), k
		}
		if r.bySymbol[uint32(i)] = k; len(r.bySymbol) > code.MaxKernels {
			return r.Errorf(s.Offset, "%w", code.ErrTooManyKernels)
		}
	}
	return nil
}

func (r *reader) budgeted(s *elffile.Section) ([]byte, error) {
	data, err := r.Data(s)
	if r.infoBudget -= int64(len(data)); err == nil && r.infoBudget < 0 {
		return nil, r.Errorf(s.Offset, "the section %s overlaps others", s.Name)
	}
	return data, err
}

// kernelOf returns the kernel that a section such as .text.NAME belongs to, or nil.
func (r *reader) kernelOf(s *elffile.Section, prefix string) *occupancy.Kernel {
	if name, ok := bytes.CutPrefix(s.Name, []byte(prefix)); ok {
		return r.byName[string(name)]
	}
	return nil
}

var (
	toolkitNote = regexp.MustCompile(`release (\d\d?\.\d)`)
	targetNote  = regexp.MustCompile(`-arch[ =]sm_\d+([af])`)
)

func (r *reader) readSection(s *elffile.Section) error {
	for _, content := range []string{".text.", ".nv.global", ".nv.constant3"} {
		r.image.Empty = r.image.Empty && (s.Size == 0 || !bytes.HasPrefix(s.Name, []byte(content)))
	}
	if k := r.kernelOf(s, ".text."); k != nil {
		if registers := int(s.Info >> 24); registers > 0 {
			k.Registers = occupancy.Exactly(registers)
		}
		if r.ABIVersion < 8 {
			k.Barriers = occupancy.Exactly(int(s.Flags >> 20 & 0x1F))
		}
		return nil
	}
	if k := r.kernelOf(s, ".nv.shared."); k != nil {
		if s.Size > 1<<28 {
			return r.Errorf(s.Offset, "the section %s claims %d bytes of shared memory", s.Name, s.Size)
		}
		k.StaticSmem = occupancy.Exactly(int(s.Size))
		return nil
	}
	if s.Type != elf.SHT_NOTE {
		return nil
	}
	note, err := r.budgeted(s)
	switch string(s.Name) {
	case ".note.nv.tkinfo":
		if m := toolkitNote.FindSubmatch(note); m != nil {
			r.image.Toolkit, _ = devices.ParseVersion(string(m[1])) // Without a version the toolkit stays unknown.
		}
		if m := targetNote.FindSubmatch(note); m != nil {
			r.image.Target.Suffix = m[1][0]
		}
	case ".note.nv.cuinfo", ".note.nv.cuver":
		if len(note) >= 28 {
			r.virtual = devices.CC(le.Uint16(note[26:]))
		}
	}
	return err
}

func (r *reader) finish() (code.Image, error) {
	image := r.image
	for _, k := range image.Kernels {
		if !k.Registers.Exact() {
			return code.Image{}, r.Errorf(0, "the kernel %.200s has no register count", k.Symbol)
		}
		if k.Target, k.Toolkit = image.Target, image.Toolkit; r.virtual >= 10 && r.virtual <= image.Target.CC {
			k.Virtual = r.virtual
		}
		if r.Type == elf.ET_REL {
			code.MarkUnlinked(k)
		} else {
			k.StaticSmem = occupancy.Exactly(code.OwnSmem(k.StaticSmem.Min, image.Target.CC))
		}
	}
	return image, nil
}

// Package cubin reads the kernels of a cubin, and their resource usage. NVIDIA does not document the
// layout: it is read off files from CUDA 10.2 to 13.2, and tests compare the result with cuobjdump's.
//
// A cubin is an ELF file. Its header and notes give the target and the toolkit (target.go), and its
// symbol table names the kernels. The headers of .text.KERNEL and .nv.shared.KERNEL give registers and
// static shared memory, and the .nv.info sections hold all else as lists of attributes (attributes.go).
package cubin

import (
	"bytes"
	"debug/elf"
	"encoding/binary"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/reading/blob"
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/internal/reading/elffile"
	"github.com/launchfit/launchfit/occupancy"
)

var le = binary.LittleEndian

const (
	machineCUDA elf.Machine = 190 // EM_CUDA

	// entrySymbol is the bit of a symbol's st_other that tells a kernel from a device function.
	entrySymbol = 0x10

	// The header of .text.KERNEL has the registers in the top byte of sh_info. Before newABIVersion
	// it also has the barriers, in sh_flags.
	textRegistersShift = 24
	textBarriersShift  = 20
	textBarriersMask   = 0x1F

	// maxStaticSmem, in bytes, is far above any GPU's and keeps the size within an int.
	maxStaticSmem = 1 << 28
)

// A function's own sections are named by one of these and its symbol.
const (
	textPrefix   = ".text."
	sharedPrefix = ".nv.shared."
	infoPrefix   = ".nv.info."
)

// contentPrefixes start the names of the sections for code, __device__ variables and __constant__ variables.
var contentPrefixes = []string{textPrefix, ".nv.global", ".nv.constant3"}

// Is reports whether a file that starts with head is a cubin.
func Is(head []byte) bool { return elffile.IsFor(head, machineCUDA) }

type reader struct {
	*elffile.File
	image code.Image
	// virtual is the compute_XX that the cubin was compiled from, or 0.
	virtual devices.CC
	// withFunctions reads device functions as if they were kernels.
	withFunctions bool

	// Sections refer to a kernel by its name, and attributes by its index in the symbol table.
	byName  map[string]*occupancy.Kernel
	byIndex map[uint32]*occupancy.Kernel

	// readBudget is how many more bytes of sections may be read. It starts at the file's size, and so
	// stops sections that overlap from costing quadratic time.
	readBudget int64
	// Symbols may share their names' bytes, and one attribute may claim thousands of parameters. The
	// file's size bounds the memory of neither, so both are counted.
	tally      code.Tally
	paramCount uint64
}

// Read parses a cubin. The result keeps no reference to b's memory. With inspect, it also
// hashes each kernel's code.
func Read(b blob.Blob, inspect bool) (code.Image, error) {
	const withFunctions = false
	return read(b, inspect, withFunctions)
}

// RegistersOfFunctions returns, by symbol, the registers of a relocatable cubin's kernels and device functions. Each
// count is without the function's callees.
func RegistersOfFunctions(b blob.Blob) (map[string]int, error) {
	const (
		inspect       = false
		withFunctions = true
	)
	image, err := read(b, inspect, withFunctions)
	registers := map[string]int{}
	for _, function := range image.Kernels {
		registers[function.Symbol] = function.Registers.Min
	}
	return registers, err
}

func read(b blob.Blob, inspect, withFunctions bool) (code.Image, error) {
	f, err := elffile.Open(b)
	if err != nil {
		return code.Image{}, err
	}
	r := reader{
		File:          f,
		withFunctions: withFunctions,
		image:         code.Image{Empty: true},
		byName:        map[string]*occupancy.Kernel{},
		byIndex:       map[uint32]*occupancy.Kernel{},
		readBudget:    int64(b.Size),
	}
	r.readHeader()
	if cc := r.image.Target.CC; cc < oldestCC || len(f.Sections) == 0 {
		return code.Image{}, b.Errorf(0, "the cubin has %d sections and the architecture %d", len(f.Sections), cc)
	}
	// The symbols say which kernels there are. Their sections give defaults, which attributes override.
	for _, pass := range []func(*elffile.Section) error{r.readSymbols, r.readSection, r.readAttributes} {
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

// readSymbols adds the kernels of the first symbol table that has any.
func (r *reader) readSymbols(s *elffile.Section) error {
	if s.Type != elf.SHT_SYMTAB || len(r.byIndex) > 0 {
		return nil
	}
	if int(s.Link) >= len(r.Sections) {
		return r.Errorf(s.Offset, "the symbols' names are said to be in section %d of %d", s.Link, len(r.Sections))
	}
	table, err := r.dataWithinBudget(s)
	if err != nil {
		return err
	}
	names, err := r.Data(&r.Sections[s.Link])
	if err != nil {
		return err
	}
	for i := range r.SymbolCount(table) {
		symbol := r.SymbolAt(table, i)
		isWanted := symbol.Other&entrySymbol != 0 || r.withFunctions
		if symbol.Type != elf.STT_FUNC || !isWanted || !symbol.Defined {
			continue
		}
		name, err := r.NameAt(names, symbol.NameOffset)
		if err != nil {
			return err
		}
		if err := r.addKernel(name, uint32(i)); err != nil {
			return r.Errorf(s.Offset, "%w", err)
		}
	}
	return nil
}

// addKernel notes the kernel at an index of the symbol table. Symbols of one name are one kernel.
func (r *reader) addKernel(name []byte, index uint32) error {
	k := r.byName[string(name)]
	if k == nil {
		symbol := string(name)
		r.tally.Add(symbol)
		if err := r.tally.Err(); err != nil {
			return err
		}
		k = &occupancy.Kernel{
			Symbol:      symbol,
			Registers:   code.AnyRegisters,
			ParamSizes:  []int{},
			SpillStores: occupancy.NotShown,
			SpillLoads:  occupancy.NotShown,
		}
		r.image.Kernels = append(r.image.Kernels, k)
		r.byName[symbol] = k
	}
	r.byIndex[index] = k
	if len(r.byIndex) > code.MaxKernels {
		return code.ErrTooManyKernels
	}
	return nil
}

// readSection takes what a section's header says about a kernel, or what a note says about the cubin.
func (r *reader) readSection(s *elffile.Section) error {
	for _, prefix := range contentPrefixes {
		if s.Size > 0 && bytes.HasPrefix(s.Name, []byte(prefix)) {
			r.image.Empty = false
		}
	}
	if k := r.kernelOf(s, textPrefix); k != nil {
		if registers := int(s.Info >> textRegistersShift); registers > 0 {
			k.Registers = occupancy.Exactly(registers)
		}
		if r.ABIVersion < newABIVersion {
			k.Barriers = occupancy.Exactly(int((s.Flags >> textBarriersShift) & textBarriersMask))
		}
		return nil
	}
	if k := r.kernelOf(s, sharedPrefix); k != nil {
		if s.Size > maxStaticSmem {
			return r.Errorf(s.Offset, "the section %s claims %d bytes of shared memory", s.Name, s.Size)
		}
		k.StaticSmem = occupancy.Exactly(int(s.Size))
		return nil
	}
	if s.Type == elf.SHT_NOTE {
		return r.readNote(s)
	}
	return nil
}

// hashCode gives each kernel a hash of its instructions and of those of every device function, since it
// might call any of them.
func (r *reader) hashCode() error {
	var deviceFunctionsHash []byte
	for i := range r.Sections {
		s := &r.Sections[i]
		if !bytes.HasPrefix(s.Name, []byte(textPrefix)) {
			continue
		}
		instructions, err := r.dataWithinBudget(s)
		if err != nil {
			return err
		}
		if k := r.kernelOf(s, textPrefix); k != nil {
			k.CodeHash = code.Hash(instructions)
		} else {
			deviceFunctionsHash = []byte(code.Hash(deviceFunctionsHash, instructions))
		}
	}
	for _, k := range r.image.Kernels {
		k.CodeHash = code.Hash([]byte(k.CodeHash), deviceFunctionsHash)
	}
	return nil
}

// finish gives each kernel what holds for the whole cubin.
func (r *reader) finish() (code.Image, error) {
	image := r.image
	for _, k := range image.Kernels {
		if !k.Registers.Exact() {
			return code.Image{}, r.Errorf(0, "the kernel %.200s has no register count", k.Symbol)
		}
		k.Target = image.Target
		k.Toolkit = image.Toolkit
		if r.virtual >= oldestCC && r.virtual <= image.Target.CC {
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

// dataWithinBudget returns a section's content, and charges it to readBudget.
func (r *reader) dataWithinBudget(s *elffile.Section) ([]byte, error) {
	data, err := r.Data(s)
	if err != nil {
		return nil, err
	}
	r.readBudget -= int64(len(data))
	if r.readBudget < 0 {
		return nil, r.Errorf(s.Offset, "the section %s overlaps others", s.Name)
	}
	return data, nil
}

// kernelOf returns the kernel that a section such as .text.KERNEL belongs to, or nil.
func (r *reader) kernelOf(s *elffile.Section, prefix string) *occupancy.Kernel {
	if name, ok := bytes.CutPrefix(s.Name, []byte(prefix)); ok {
		return r.byName[string(name)]
	}
	return nil
}

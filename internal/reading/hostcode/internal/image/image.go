// Package image shows an x86-64 or arm64 ELF object, shared library or executable as if it were loaded.
//
// A linked file keeps its own addresses. An object's sections are laid out at made-up addresses, with a made-up
// GOT. In both, relocations are applied, and every undefined symbol, called an import, has a made-up address at
// which there is no content. Device code is never read.
package image

import (
	"debug/elf"
	"encoding/binary"
	"errors"
	"sort"
	"sync"

	"github.com/launchfit/launchfit/internal/reading/blob"
	"github.com/launchfit/launchfit/internal/reading/elffile"
)

var le = binary.LittleEndian

// pointerSize is in bytes, on both processors.
const pointerSize = 8

// ErrProcessor is Open's error for an ELF file of another processor.
var ErrProcessor = errors.New("the host code is neither x86-64 nor arm64")

// An Image is one loaded file. Its methods are safe for concurrent use.
type Image struct {
	Machine                elf.Machine
	IsObject, IsExecutable bool
	// Functions are sorted by Start, and do not overlap. PLT entries are not among them.
	Functions []Function

	file *elffile.File
	// sections are sorted by address, and do not overlap.
	sections []*section
	// sectionAddresses has an address for each entry of the file's section table.
	sectionAddresses []uint64

	// imports holds the names of the undefined symbols, whose addresses count up from firstImport.
	imports     []string
	firstImport uint64
	addressOf   map[string]uint64

	// pointers are the addresses that relocations store outside the GOT.
	pointers []link
	// unknownBytes is a sorted list of the ranges that only the linker or the loader can fill in.
	unknownBytes []span
	// gotBase is the value of _GLOBAL_OFFSET_TABLE_.
	gotBase uint64

	// links returns the index of all references, sorted by target. It is built when first needed.
	links func() []link

	// objectSymbols is kept in an object, for the relocations of its debug sections.
	objectSymbols map[uint32][]symbol
	// debug returns the file's DWARF, or nil if it has none that can be read. It is read when first needed.
	debug func() *debugInfo
}

// A Function is a range of code that a symbol or an entry of .eh_frame describes. A part that the compiler has
// split off, such as f.cold, is a Function of its own.
type Function struct {
	Start, End uint64
	// Name is the mangled name. It is empty in a stripped file.
	Name string
	// Exported is true if code outside the file may call the function.
	Exported bool
}

// A span is the addresses from start up to, but without, end.
type span struct{ start, end uint64 }

func (s span) contains(address uint64) bool { return s.start <= address && address < s.end }

// Open loads a file. b must stay readable for as long as the Image is used.
func Open(b blob.Blob) (*Image, error) {
	file, err := elffile.Open(b)
	if err != nil {
		return nil, err
	}
	knownMachine := file.Machine == elf.EM_X86_64 || file.Machine == elf.EM_AARCH64
	if !knownMachine || !file.Is64() {
		return nil, ErrProcessor
	}
	if file.Type != elf.ET_REL && file.Type != elf.ET_DYN && file.Type != elf.ET_EXEC {
		return nil, b.Errorf(0, "expected an object, a shared library or an executable, found %v", file.Type)
	}
	if len(file.Sections) == 0 {
		return nil, b.Errorf(0, "the file has no section table")
	}

	m := &Image{
		Machine:   file.Machine,
		IsObject:  file.Type == elf.ET_REL,
		file:      file,
		addressOf: map[string]uint64{},
	}
	m.links = sync.OnceValue(m.findLinks)
	m.debug = sync.OnceValue(m.readDebugInfo)
	l := newLoader(m)
	if err := l.load(); err != nil {
		return nil, err
	}
	if m.IsObject {
		m.objectSymbols = l.symbols
	}
	return m, nil
}

// FunctionAt returns the function that contains address, or nil.
func (m *Image) FunctionAt(address uint64) *Function {
	i := sort.Search(len(m.Functions), func(i int) bool { return m.Functions[i].End > address })
	if i == len(m.Functions) || m.Functions[i].Start > address {
		return nil
	}
	return &m.Functions[i]
}

// Code returns a function's bytes, with relocations applied. The caller must not change them.
func (m *Image) Code(f *Function) []byte { return m.codeAt(f.Start, f.End-f.Start) }

// codeAt returns at most size bytes of code.
func (m *Image) codeAt(address, size uint64) []byte {
	s := m.sectionAt(address)
	if s == nil || !s.isCode() {
		return nil
	}
	return s.read(address, size)
}

// Constant returns 1 to 8 bytes that cannot change at run time, as a little-endian number.
func (m *Image) Constant(address uint64, size int) (value uint64, ok bool) {
	s := m.sectionAt(address)
	if s == nil || s.kind == writableData || size < 1 || size > pointerSize {
		return 0, false
	}
	data := s.read(address, uint64(size))
	if len(data) < size || m.isUnknown(span{start: address, end: address + uint64(size)}) {
		return 0, false
	}
	var word [pointerSize]byte
	copy(word[:], data)
	return le.Uint64(word[:]), true
}

func (m *Image) isUnknown(bytes span) bool {
	i := sort.Search(len(m.unknownBytes), func(i int) bool { return m.unknownBytes[i].end > bytes.start })
	return i < len(m.unknownBytes) && m.unknownBytes[i].start < bytes.end
}

// maxString bounds a string, in bytes. The symbols of deeply nested templates reach tens of kilobytes.
const maxString = 256 << 10

// String returns the C string at an address in read-only data.
func (m *Image) String(address uint64) (string, bool) {
	s := m.sectionAt(address)
	if s == nil || s.kind != readOnlyData {
		return "", false
	}
	for size := uint64(1 << 10); size <= maxString; size *= 16 {
		data := s.read(address, size)
		if text := blob.CString(data, 0); len(text) < len(data) {
			return string(text), true
		}
	}
	return "", false
}

// NameOf returns the symbol, without a version, of the import at address or of the function that starts there.
func (m *Image) NameOf(address uint64) (name string, isImport bool) {
	if m.isImport(address) {
		return m.imports[(address-m.firstImport)/importSpacing], true
	}
	if f := m.FunctionAt(address); f != nil && f.Start == address {
		return f.Name, false
	}
	return "", false
}

func (m *Image) isImport(address uint64) bool {
	offset := address - m.firstImport
	return offset%importSpacing == 0 && offset/importSpacing < uint64(len(m.imports))
}

// AddressOf returns the address of a function or an import. A global symbol goes before a local one of its name.
func (m *Image) AddressOf(name string) (uint64, bool) {
	address, ok := m.addressOf[name]
	return address, ok
}

// InitializerFunctions returns the functions that run before main, from .init_array and .ctors.
func (m *Image) InitializerFunctions() []uint64 {
	var functions []uint64
	for _, s := range m.sections {
		if !isNamed(s.name, ".init_array", ".ctors") {
			continue
		}
		for offset := uint64(0); offset < uint64(len(s.data)); offset += pointerSize {
			// The markers 0 and -1 at the ends of .ctors are not in code.
			if address, ok := m.Constant(s.start+offset, pointerSize); ok && m.codeAt(address, 1) != nil {
				functions = append(functions, address)
			}
		}
	}
	return functions
}

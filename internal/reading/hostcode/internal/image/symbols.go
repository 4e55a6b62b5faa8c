package image

import (
	"bytes"
	"cmp"
	"debug/elf"
	"slices"

	"github.com/launchfit/launchfit/internal/reading/elffile"
)

// A symbol is an entry of a symbol table, resolved to an address.
type symbol struct {
	address, size uint64
	// name is kept for functions only.
	name                          string
	isFunction, isLocal, exported bool
}

// readSymbols reads .symtab and .dynsym, of which a file has at most one each.
func (l *loader) readSymbols() error {
	for _, wanted := range []elf.SectionType{elf.SHT_DYNSYM, elf.SHT_SYMTAB} {
		index := slices.IndexFunc(l.file.Sections, func(s elffile.Section) bool { return s.Type == wanted })
		if index < 0 {
			continue
		}
		symbols, err := l.readSymbolTable(uint32(index))
		if err != nil {
			return err
		}
		l.symbols[uint32(index)] = symbols
	}
	return nil
}

func (l *loader) readSymbolTable(index uint32) ([]symbol, error) {
	header := &l.file.Sections[index]
	if int(header.Link) >= len(l.file.Sections) {
		return nil, l.file.Errorf(header.Offset, "the symbols' names are in section %d of %d",
			header.Link, len(l.file.Sections))
	}
	table, err := l.content(header)
	if err != nil {
		return nil, err
	}
	names, err := l.content(&l.file.Sections[header.Link])
	if err != nil {
		return nil, err
	}
	largeIndexes, err := l.largeSectionIndexes(index)
	if err != nil {
		return nil, err
	}

	symbols := make([]symbol, l.file.SymbolCount(table))
	for i := 1; i < len(symbols); i++ {
		entry := l.file.SymbolAt(table, i)
		definition := l.file.DefinitionAt(table, i)
		s := symbol{address: definition.Value, size: definition.Size, isLocal: definition.Binding == elf.STB_LOCAL}
		s.exported = !s.isLocal && (l.IsObject || header.Type == elf.SHT_DYNSYM)

		// The loader chooses what an indirect function is, and the linker where a common symbol lies.
		isImport := !entry.Defined || entry.Type == elf.STT_GNU_IFUNC || definition.Section == elf.SHN_COMMON
		s.isFunction = entry.Type == elf.STT_FUNC && !isImport
		if isImport || s.isFunction {
			name, err := l.file.NameAt(names, entry.NameOffset)
			if err != nil {
				return nil, err
			}
			name, _, _ = bytes.Cut(name, []byte("@"))
			s.name = string(name)
		}
		switch {
		case isImport:
			s.address = l.importAddress(s.name)
		case !l.IsObject:
		case definition.Section == elf.SHN_XINDEX && 4*i+4 <= len(largeIndexes):
			s.address += l.sectionAddress(le.Uint32(largeIndexes[4*i:]))
		case definition.Section < elf.SHN_LORESERVE:
			s.address += l.sectionAddress(uint32(definition.Section))
		}
		symbols[i] = s
	}
	return symbols, nil
}

// largeSectionIndexes returns the table of the symbols' sections, which only a file of very many sections has.
func (l *loader) largeSectionIndexes(symbolTable uint32) ([]byte, error) {
	for i := range l.file.Sections {
		if header := &l.file.Sections[i]; header.Type == elf.SHT_SYMTAB_SHNDX && header.Link == symbolTable {
			return l.content(header)
		}
	}
	return nil, nil
}

func (l *loader) sectionAddress(index uint32) uint64 {
	if int(index) >= len(l.sectionAddresses) {
		return nowhere
	}
	return l.sectionAddresses[index]
}

func (l *loader) importAddress(name string) uint64 {
	if l.IsObject && name == "_GLOBAL_OFFSET_TABLE_" {
		return l.gotBase
	}
	address, ok := l.importAddresses[name]
	if !ok {
		address = l.firstImport + uint64(len(l.imports))*importSpacing
		l.imports = append(l.imports, name)
		l.importAddresses[name] = address
		l.addressOf[name] = address
	}
	return address
}

// findFunctions merges the functions that the symbols and .eh_frame describe.
func (l *loader) findFunctions() error {
	found := l.functionsOfSymbols()
	for _, s := range l.sections {
		if s.kind != unwindTable {
			continue
		}
		ranges, err := readUnwindTable(s)
		if err != nil {
			return err
		}
		found = slices.Grow(found, len(ranges))
		for _, r := range ranges {
			found = append(found, Function{Start: r.start, End: r.end})
		}
	}
	l.sections = slices.DeleteFunc(l.sections, func(s *section) bool { return s.kind == unwindTable })

	slices.SortStableFunc(found, func(a, b Function) int { return cmp.Compare(a.Start, b.Start) })
	merged := found[:0]
	for _, f := range found {
		if s := l.sectionAt(f.Start); s == nil || s.kind != code {
			continue
		}
		if len(merged) == 0 || merged[len(merged)-1].Start != f.Start {
			merged = append(merged, f)
			continue
		}
		same := &merged[len(merged)-1]
		same.End = max(same.End, f.End)
		same.Exported = same.Exported || f.Exported
	}

	for i := range merged {
		f := &merged[i]
		limit := l.sectionAt(f.Start).end
		if i+1 < len(merged) {
			limit = min(limit, merged[i+1].Start)
		}
		// Functions that are written in assembly often have no size.
		if f.End <= f.Start || f.End > limit {
			f.End = limit
		}
		if f.Name == "main" || f.Start == l.file.Entry {
			f.Exported = true
		}
	}
	l.Functions = merged
	return nil
}

// functionsOfSymbols lists global functions before local ones, so that theirs is the name that counts.
func (l *loader) functionsOfSymbols() []Function {
	var functions []Function
	for _, local := range []bool{false, true} {
		for index := range l.file.Sections {
			for _, s := range l.symbols[uint32(index)] {
				if !s.isFunction || s.isLocal != local {
					continue
				}
				f := Function{Start: s.address, End: s.address + s.size, Name: s.name, Exported: s.exported}
				functions = append(functions, f)
				if _, taken := l.addressOf[s.name]; !taken {
					l.addressOf[s.name] = s.address
				}
			}
		}
	}
	return functions
}

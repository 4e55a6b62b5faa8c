package image

import (
	"bytes"
	"cmp"
	"debug/elf"
	"slices"
	"sort"
)

// A Reference is a place that calls a function or takes its address.
type Reference struct {
	// From is nil for a pointer in data, and for code that no function covers.
	From *Function
	// Address is that of the instruction or the pointer, or lies within it.
	Address uint64
	// IsCall is true for a call or a jump. Otherwise the address is taken.
	IsCall bool
}

// A link is an entry of the index of references. Its target lies beyond any PLT entry or GOT slot.
type link struct {
	target, address uint64
	isCall          bool
}

// Target follows a PLT entry or a linker's veneer to the definition in this file, or to the import. It returns any
// other address as it is.
func (m *Image) Target(address uint64) uint64 {
	// A veneer may lead to a PLT entry. The bound ends the cycles of a damaged file.
	const maxHops = 3
	for range maxHops {
		var next uint64
		var ok bool
		if m.Machine == elf.EM_X86_64 {
			next, ok = m.followX86PLT(address)
		} else {
			next, ok = m.followARM64Stub(address)
		}
		if !ok {
			break
		}
		address = next
	}
	return address
}

// References returns the references to a function's start or to an import, in order of address. Those through its
// PLT entry or GOT slot are included. Code is scanned and not decoded, so that none is missed, and a few may be false.
//
// The tables of switch statements and of exception handlers are not read. They lead only to a function's own parts.
func (m *Image) References(target uint64) []Reference {
	var references []Reference
	for _, l := range m.linksTo(target) {
		references = append(references, Reference{From: m.FunctionAt(l.address), Address: l.address, IsCall: l.isCall})
	}
	if m.Machine == elf.EM_X86_64 {
		references = append(references, m.shortJumpsTo(target)...)
		slices.SortStableFunc(references, func(a, b Reference) int { return cmp.Compare(a.Address, b.Address) })
	}
	return references
}

func (m *Image) linksTo(target uint64) []link {
	links := m.links()
	first := sort.Search(len(links), func(i int) bool { return links[i].target >= target })
	links = links[first:]
	return links[:sort.Search(len(links), func(i int) bool { return links[i].target > target })]
}

// StringsWithPrefix returns the C strings in read-only data that start with prefix and that code refers to, by
// their addresses. Such a string may be the tail of a longer one.
func (m *Image) StringsWithPrefix(prefix string) map[uint64]string {
	found := map[uint64]string{}
	// Real strings seldom overlap. The budget stops a damaged file's from taking quadratic time and memory.
	budget := 2*int64(m.file.Size) + maxString
	tried := uint64(0)
	for _, l := range m.links() {
		if l.target == tried || budget < 0 {
			continue
		}
		s := m.sectionAt(l.target)
		if s == nil || s.kind != readOnlyData || m.codeAt(l.address, 1) == nil {
			continue
		}
		tried = l.target
		if !bytes.Equal(s.read(l.target, uint64(len(prefix))), []byte(prefix)) {
			continue
		}
		if text, ok := m.String(l.target); ok {
			found[l.target] = text
			budget -= int64(len(text))
		}
	}
	return found
}

// Users returns the functions that take any of the addresses, each with a sorted list of those that it takes.
func (m *Image) Users(addresses map[uint64]string) map[*Function][]uint64 {
	users := map[*Function][]uint64{}
	for address := range addresses {
		for _, l := range m.linksTo(address) {
			if f := m.FunctionAt(l.address); f != nil && !l.isCall {
				users[f] = append(users[f], address)
			}
		}
	}
	for f, taken := range users {
		slices.Sort(taken)
		users[f] = slices.Compact(taken)
	}
	return users
}

// A scanner collects the links of an image.
type scanner struct {
	*Image
	found []link
	// mapped spans all sections and imports. Most bytes that only look like an address lie outside it.
	mapped span
}

func (m *Image) findLinks() []link {
	sc := scanner{Image: m}
	sc.mapped = span{start: m.firstImport, end: m.firstImport + uint64(len(m.imports))*importSpacing}
	for _, s := range m.sections {
		sc.mapped = span{start: min(sc.mapped.start, s.start), end: max(sc.mapped.end, s.end)}
	}

	for _, pointer := range m.pointers {
		sc.add(pointer)
	}
	for _, s := range m.sections {
		switch {
		case s.kind == code && m.Machine == elf.EM_X86_64:
			sc.scanX86(s)
		case s.kind == code:
			sc.scanARM64(s)
		}
		if sc.hasFixedAddresses() && s.kind != got && s.kind != plt {
			sc.scanForPointers(s)
		}
	}

	slices.SortFunc(sc.found, func(a, b link) int {
		if a.target != b.target {
			return cmp.Compare(a.target, b.target)
		}
		return cmp.Compare(a.address, b.address)
	})
	return slices.Compact(sc.found)
}

// hasFixedAddresses reports whether the file may hold an address without a relocation for it.
func (sc *scanner) hasFixedAddresses() bool { return sc.file.Type == elf.ET_EXEC }

// add keeps a link if it leads to a function's start or an import, or if it takes the address of data.
func (sc *scanner) add(l link) {
	if !sc.mapped.contains(l.target) {
		return
	}
	l.target = sc.Target(l.target)
	s := sc.sectionAt(l.target)
	var keep bool
	switch {
	case s == nil:
		keep = sc.isImport(l.target)
	case s.isCode():
		f := sc.FunctionAt(l.target)
		keep = f == nil || f.Start == l.target
	default:
		keep = !l.isCall
	}
	if keep {
		sc.found = append(sc.found, l)
	}
}

// addOperand is add for a memory operand. If that is a GOT slot, the link leads to what the slot holds, and
// callsThrough says whether the instruction calls it.
func (sc *scanner) addOperand(address, operand uint64, callsThrough bool) {
	if !sc.mapped.contains(operand) {
		return
	}
	if s := sc.sectionAt(operand); s == nil || s.kind != got {
		sc.add(link{target: operand, address: address})
	} else if target, ok := sc.Constant(operand, pointerSize); ok {
		sc.add(link{target: target, address: address, isCall: callsThrough})
	}
}

// scanForPointers tries every offset, because a packed struct may hold a pointer at any.
func (sc *scanner) scanForPointers(s *section) {
	const chunkSize = 1 << 20
	for start := s.start; start < s.start+s.inFile.Size; start += chunkSize {
		chunk := s.read(start, chunkSize+pointerSize-1)
		for i := 0; i+pointerSize <= len(chunk); i++ {
			if target := le.Uint64(chunk[i:]); sc.mapped.contains(target) {
				sc.add(link{target: target, address: start + uint64(i)})
			}
		}
	}
}

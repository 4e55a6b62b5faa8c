package image

import (
	"cmp"
	"debug/dwarf"
	"slices"
	"sort"
	"sync"
)

// debugInfo is a file's DWARF. A compilation unit is read when an address in it is first asked for.
type debugInfo struct {
	image *Image
	data  *dwarf.Data
	// sections are keyed by their names without ".debug_".
	sections map[string][]byte
	// unitRanges is sorted by start.
	unitRanges []unitRange

	// mutex guards the fields below, and the use of data.
	mutex sync.Mutex
	// units holds nil for a damaged unit.
	units map[dwarf.Offset]*unit
	// budget is how many more entries, ranges and rows may be read. Each takes at least a byte, unless damaged
	// entries share them.
	budget int
}

// A unitRange is code of one compilation unit.
type unitRange struct {
	span
	entry *dwarf.Entry
}

// unlessDamaged returns what read does, or nil if it fails. debug/dwarf may panic on damaged data.
func unlessDamaged[T any](read func() (*T, error)) (result *T) {
	defer func() {
		if recover() != nil {
			result = nil
		}
	}()
	result, err := read()
	if err != nil {
		return nil
	}
	return result
}

func (m *Image) readDebugInfo() *debugInfo {
	return unlessDamaged(func() (*debugInfo, error) {
		sections, err := m.readDebugSections()
		if err != nil {
			return nil, err
		}
		data, err := parseDWARF(sections)
		if err != nil {
			return nil, err
		}
		d := &debugInfo{image: m, data: data, sections: sections, units: map[dwarf.Offset]*unit{}}
		for _, content := range sections {
			d.budget += 2 * len(content)
		}
		return d, d.listUnits(sections["info"])
	})
}

func (d *debugInfo) spend(items int) error {
	d.budget -= items
	if d.budget < 0 {
		return errDebugInfo
	}
	return nil
}

// next returns nil after the last entry.
func (d *debugInfo) next(r *dwarf.Reader) (*dwarf.Entry, error) {
	if err := d.spend(1); err != nil {
		return nil, err
	}
	return r.Next()
}

// listUnits reads the first entry of each unit. It walks the units' headers itself, because Reader.SkipChildren
// recurses without a bound in the last unit.
func (d *debugInfo) listUnits(info []byte) error {
	r := d.data.Reader()
	for c := (cursor{data: info}); len(c.data) > 0; {
		length, offsetSize := c.unitLength()
		if length == 0 && !c.failed {
			continue
		}
		start := len(info) - len(c.data)
		header := cursor{data: c.take(int(length))}
		if c.failed {
			return errDebugInfo
		}

		// The version, the offset of the abbreviations, and the size of an address.
		headerSize := 2 + offsetSize + 1
		if version := header.number(formatUint16); version >= 5 {
			const compileUnit, skeletonUnit, idSize = 1, 4, 8
			switch header.byte() {
			case compileUnit:
				headerSize++
			case skeletonUnit:
				headerSize += 1 + idSize
			default:
				continue
			}
		}
		r.Seek(dwarf.Offset(start + headerSize))
		entry, err := d.next(r)
		if entry == nil {
			return err
		}
		ranges, err := d.rangesOf(entry)
		if err != nil {
			return err
		}
		for _, code := range ranges {
			d.unitRanges = append(d.unitRanges, unitRange{span: code, entry: entry})
		}
	}
	slices.SortStableFunc(d.unitRanges, func(a, b unitRange) int { return cmp.Compare(a.start, b.start) })
	return nil
}

// rangesOf leaves out the code that the linker has discarded, whose ranges then start at or near zero.
func (d *debugInfo) rangesOf(entry *dwarf.Entry) ([]span, error) {
	pairs, err := d.data.Ranges(entry)
	if err != nil {
		return nil, err
	}
	var ranges []span
	for _, pair := range pairs {
		if pair[0] < pair[1] && d.image.codeAt(pair[0], 1) != nil {
			ranges = append(ranges, span{start: pair[0], end: pair[1]})
		}
	}
	return ranges, d.spend(len(pairs))
}

// framesAt returns the functions that contain address, the innermost first.
func (d *debugInfo) framesAt(address uint64) []frame {
	i := sort.Search(len(d.unitRanges), func(i int) bool { return d.unitRanges[i].start > address }) - 1
	if i < 0 || !d.unitRanges[i].contains(address) {
		return nil
	}
	entry := d.unitRanges[i].entry

	d.mutex.Lock()
	defer d.mutex.Unlock()
	u, isRead := d.units[entry.Offset]
	if !isRead {
		u = unlessDamaged(func() (*unit, error) { return d.readUnit(entry) })
		d.units[entry.Offset] = u
	}
	if u == nil {
		return nil
	}

	file, line := u.lineAt(address)
	var frames []frame
	for s := u.scopeAt(address); s != nil; s = s.caller {
		f := frame{file: file, line: line, isUsers: u.isUsers(file)}
		if named := unlessDamaged(func() (*frame, error) { return d.namesOf(u, s.entry) }); named != nil {
			f.linkageName = named.linkageName
			f.plainName = named.plainName
		}
		frames = append(frames, f)
		file = s.callFile
		line = s.callLine
	}
	if len(frames) == 0 {
		return []frame{{file: file, line: line}}
	}
	return frames
}

// mipsLinkageName is DW_AT_MIPS_linkage_name, which served before DWARF 4.
const mipsLinkageName dwarf.Attr = 0x2007

// namesOf returns a frame with only a function's names. They may be in the entry of its abstract form, or in that of
// its declaration.
func (d *debugInfo) namesOf(u *unit, offset dwarf.Offset) (*frame, error) {
	const maxHops = 8
	var names frame
	r := d.data.Reader()
	for range maxHops {
		r.Seek(offset)
		entry, err := r.Next()
		if entry == nil {
			return nil, err
		}
		if name, ok := cmp.Or(entry.Val(dwarf.AttrLinkageName), entry.Val(mipsLinkageName)).(string); ok {
			return &frame{linkageName: name}, nil
		}
		if name, ok := entry.Val(dwarf.AttrName).(string); ok {
			names.plainName = u.qualifiers[offset].qualify(name)
		}
		next, ok := cmp.Or(entry.Val(dwarf.AttrAbstractOrigin), entry.Val(dwarf.AttrSpecification)).(dwarf.Offset)
		if !ok {
			break
		}
		offset = next
	}
	return &names, nil
}

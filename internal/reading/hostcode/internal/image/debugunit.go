package image

import (
	"cmp"
	"debug/dwarf"
	"errors"
	"io"
	"path"
	"slices"
	"sort"
	"strings"
)

// maxNesting bounds the depth of a unit's tree of entries.
const maxNesting = 1024

// A unit is what Place needs of a compilation unit.
type unit struct {
	// rows is sorted by start.
	rows  []row
	files []*dwarf.LineFile
	// toolkit is the CUDA toolkit's include folder, or empty if the unit does not show it.
	toolkit string
	// functions is sorted by start, and has the ranges of the functions that are not inlined.
	functions []functionRange
	// qualifiers gives the namespace or class around each function's entry.
	qualifiers map[dwarf.Offset]*qualifier
}

// A row is a range of code that comes from one line.
type row struct {
	span
	file *dwarf.LineFile
	line int
}

type functionRange struct {
	span
	scope *scope
}

// A scope is the code of a function, or of one inlined call of it.
type scope struct {
	entry   dwarf.Offset
	ranges  []span
	inlined []*scope
	// caller is nil unless the scope is inlined. callFile and callLine are then the place of the call.
	caller   *scope
	callFile string
	callLine int
}

// A qualifier is a namespace or a class. Nil is the global namespace.
type qualifier struct {
	name  string
	outer *qualifier
}

func (q *qualifier) qualify(name string) string {
	for ; q != nil && len(name) < maxString; q = q.outer {
		name = q.name + "::" + name
	}
	return name
}

func (d *debugInfo) readUnit(entry *dwarf.Entry) (*unit, error) {
	u := &unit{qualifiers: map[dwarf.Offset]*qualifier{}}
	if err := d.readLines(u, entry); err != nil {
		return nil, err
	}
	for _, file := range u.files {
		if folder, ok := toolkitFolder(nameOfFile(file)); ok {
			u.toolkit = folder
		}
	}

	r := d.data.Reader()
	r.Seek(entry.Offset)
	if _, err := r.Next(); err != nil {
		return nil, err
	}
	if entry.Children {
		if err := d.readChildren(u, r, surroundings{}); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(u.functions, func(a, b functionRange) int { return cmp.Compare(a.start, b.start) })
	return u, nil
}

func (d *debugInfo) readLines(u *unit, entry *dwarf.Entry) error {
	offset, ok := entry.Val(dwarf.AttrStmtList).(int64)
	if !ok {
		return errDebugInfo
	}
	bareNames, err := d.readLineHeader(offset)
	if err != nil {
		return err
	}
	r, err := d.data.LineReader(entry)
	if err != nil {
		return err
	}
	folder, _ := entry.Val(dwarf.AttrCompDir).(string)
	for i, name := range bareNames {
		file := r.Files()[i]
		if path.IsAbs(string(name)) {
			file.Name = string(name)
		} else if !path.IsAbs(file.Name) && path.IsAbs(folder) {
			file.Name = path.Join(folder, file.Name)
		}
	}

	previous := dwarf.LineEntry{EndSequence: true}
	var isDiscarded bool
	for {
		var current dwarf.LineEntry
		err := r.Next(&current)
		if errors.Is(err, io.EOF) {
			break
		}
		if err := cmp.Or(err, d.spend(1)); err != nil {
			return err
		}
		if previous.EndSequence {
			isDiscarded = d.image.codeAt(current.Address, 1) == nil
		} else if !isDiscarded && previous.Address < current.Address {
			code := span{start: previous.Address, end: current.Address}
			u.rows = append(u.rows, row{span: code, file: previous.File, line: previous.Line})
		}
		previous = current
	}
	slices.SortFunc(u.rows, func(a, b row) int { return cmp.Compare(a.start, b.start) })
	u.files = r.Files()
	return d.spend(len(u.files))
}

// surroundings are what an entry lies within.
type surroundings struct {
	scope     *scope
	qualifier *qualifier
	depth     int
}

func (d *debugInfo) readChildren(u *unit, r *dwarf.Reader, around surroundings) error {
	if around.depth > maxNesting {
		return errDebugInfo
	}
	for {
		entry, err := d.next(r)
		if err != nil || entry == nil || entry.Tag == 0 {
			return err
		}
		inner := around
		inner.depth++
		name, _ := entry.Val(dwarf.AttrName).(string)
		switch entry.Tag {
		case dwarf.TagNamespace:
			if name == "" || strings.HasPrefix(name, "_GLOBAL__N") {
				name = "(anonymous namespace)"
			}
			inner.qualifier = &qualifier{name: name, outer: around.qualifier}
		case dwarf.TagClassType, dwarf.TagStructType, dwarf.TagUnionType:
			inner.qualifier = &qualifier{name: cmp.Or(name, "{unnamed type}"), outer: around.qualifier}
		case dwarf.TagSubprogram, dwarf.TagInlinedSubroutine:
			if around.qualifier != nil && entry.Val(dwarf.AttrLinkageName) == nil {
				u.qualifiers[entry.Offset] = around.qualifier
			}
			if name != "" {
				inner.qualifier = &qualifier{name: name, outer: around.qualifier}
			}
			ranges, err := d.rangesOf(entry)
			if err != nil {
				return err
			}
			inner.scope = u.addScope(entry, ranges, around.scope)
		}
		if entry.Children {
			if err := d.readChildren(u, r, inner); err != nil {
				return err
			}
		}
	}
}

// addScope returns nil for an entry without code, such as a declaration.
func (u *unit) addScope(entry *dwarf.Entry, ranges []span, around *scope) *scope {
	if len(ranges) == 0 {
		return nil
	}
	s := &scope{entry: entry.Offset, ranges: ranges}
	if entry.Tag == dwarf.TagSubprogram {
		for _, code := range ranges {
			u.functions = append(u.functions, functionRange{span: code, scope: s})
		}
	} else if around != nil {
		s.caller = around
		around.inlined = append(around.inlined, s)
		line, _ := entry.Val(dwarf.AttrCallLine).(int64)
		s.callLine = int(line)
		if index, ok := entry.Val(dwarf.AttrCallFile).(int64); ok && index >= 0 && index < int64(len(u.files)) {
			s.callFile = nameOfFile(u.files[index])
		}
	}
	return s
}

func nameOfFile(file *dwarf.LineFile) string {
	if file == nil || file.Name == "" {
		return ""
	}
	return path.Clean(file.Name)
}

func (u *unit) isUsers(file string) bool {
	isToolkits := u.toolkit != "" && strings.HasPrefix(file, u.toolkit)
	return !isToolkits && !isGenerated(file)
}

func (u *unit) lineAt(address uint64) (file string, line int) {
	i := sort.Search(len(u.rows), func(i int) bool { return u.rows[i].start > address }) - 1
	if i < 0 || !u.rows[i].contains(address) {
		return "", 0
	}
	return nameOfFile(u.rows[i].file), u.rows[i].line
}

// scopeAt returns the innermost scope that contains address, or nil.
func (u *unit) scopeAt(address uint64) *scope {
	i := sort.Search(len(u.functions), func(i int) bool { return u.functions[i].start > address }) - 1
	if i < 0 || !u.functions[i].contains(address) {
		return nil
	}
	hasAddress := func(s *scope) bool {
		return slices.ContainsFunc(s.ranges, func(code span) bool { return code.contains(address) })
	}
	for s := u.functions[i].scope; ; {
		inner := slices.IndexFunc(s.inlined, hasAddress)
		if inner < 0 {
			return s
		}
		s = s.inlined[inner]
	}
}

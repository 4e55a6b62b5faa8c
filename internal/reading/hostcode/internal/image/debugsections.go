package image

import (
	"bytes"
	"compress/zlib"
	"debug/dwarf"
	"debug/elf"
	"errors"
	"io"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/launchfit/launchfit/internal/reading/elffile"
)

// maxDebugSize bounds the bytes of DWARF that are kept, after decompression. A file with more gives no lines.
const maxDebugSize = 1 << 30

// maxExpansion bounds how many times larger than the file its DWARF may become by decompression.
const maxExpansion = 64

var errDebugInfo = errors.New("the DWARF is damaged or too large")

// readDebugSections returns the sections that lead from an address to a line, by their names without ".debug_".
// They are decompressed and relocated.
func (m *Image) readDebugSections() (map[string][]byte, error) {
	l := newLoader(m)
	l.symbols = m.objectSymbols
	room := min(maxDebugSize, maxExpansion*m.file.Size)
	byName := map[string][]byte{}
	byIndex := map[uint32][]byte{}
	for i := range m.file.Sections {
		header := &m.file.Sections[i]
		name, ok := debugSectionName(header)
		if !ok || byName[name] != nil {
			continue
		}
		data, err := l.debugContent(header, room)
		if err != nil {
			return nil, err
		}
		room -= uint64(len(data))
		byName[name] = data
		byIndex[uint32(i)] = data
	}

	for i := range m.file.Sections {
		header := &m.file.Sections[i]
		data := byIndex[header.Info]
		if !m.IsObject || header.Type != relocationsType || data == nil {
			continue
		}
		if err := l.eachRelocation(header, func(r relocation) { m.applyToDebugSection(data, r) }); err != nil {
			return nil, err
		}
	}
	return byName, nil
}

func debugSectionName(header *elffile.Section) (string, bool) {
	// An object's sections in groups describe types only.
	if header.Type != elf.SHT_PROGBITS || elf.SectionFlag(header.Flags)&elf.SHF_GROUP != 0 {
		return "", false
	}
	prefix, name, _ := strings.Cut(string(header.Name), "debug_")
	switch name {
	case "abbrev", "info", "line", "ranges", "str", "addr", "line_str", "str_offsets", "rnglists":
		return name, prefix == "." || prefix == ".z"
	}
	return "", false
}

// debugContent returns a section of at most room bytes, in memory that relocations may change.
func (l *loader) debugContent(header *elffile.Section, room uint64) ([]byte, error) {
	const (
		compressionHeaderSize = 24 // Elf64_Chdr, which begins with the method.
		gnuHeaderSize         = 12 // "ZLIB" and a size, in the older .zdebug sections.
	)
	if header.Size > room {
		return nil, errDebugInfo
	}
	data, err := l.content(header)
	switch {
	case err != nil:
		return nil, err
	case elf.SectionFlag(header.Flags)&elf.SHF_COMPRESSED != 0 && len(data) >= compressionHeaderSize:
		return decompress(elf.CompressionType(le.Uint32(data)), data[compressionHeaderSize:], room)
	case bytes.HasPrefix(header.Name, []byte(".zdebug")) && len(data) >= gnuHeaderSize:
		return decompress(elf.COMPRESS_ZLIB, data[gnuHeaderSize:], room)
	case l.IsObject:
		return bytes.Clone(data), nil
	}
	return data, nil
}

// decompress goes by the data and not by the size that its header claims.
func decompress(method elf.CompressionType, compressed []byte, room uint64) ([]byte, error) {
	var stream io.Reader
	switch method {
	case elf.COMPRESS_ZLIB:
		r, err := zlib.NewReader(bytes.NewReader(compressed))
		if err != nil {
			return nil, err
		}
		stream = r
	case elf.COMPRESS_ZSTD:
		const maxWindow = 32 << 20
		r, err := zstd.NewReader(bytes.NewReader(compressed),
			zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
		if err != nil {
			return nil, err
		}
		defer r.Close()
		stream = r
	default:
		return nil, errDebugInfo
	}
	data, err := io.ReadAll(io.LimitReader(stream, int64(room)+1))
	if uint64(len(data)) > room {
		return nil, errDebugInfo
	}
	return data, err
}

// applyToDebugSection fills in an address, or an offset into another debug section, whose address is zero.
func (m *Image) applyToDebugSection(data []byte, r relocation) {
	if r.offset > uint64(len(data)) {
		return
	}
	field := data[r.offset:]
	switch {
	case m.hasType(r, elf.R_X86_64_64, elf.R_AARCH64_ABS64) && len(field) >= 8:
		le.PutUint64(field, r.target())
	case m.hasType(r, elf.R_X86_64_32, elf.R_AARCH64_ABS32) && len(field) >= 4:
		le.PutUint32(field, uint32(r.target()))
	}
}

func parseDWARF(sections map[string][]byte) (*dwarf.Data, error) {
	data, err := dwarf.New(sections["abbrev"], nil, nil, sections["info"], sections["line"], nil,
		sections["ranges"], sections["str"])
	if err != nil {
		return nil, err
	}
	for _, name := range []string{"addr", "line_str", "str_offsets", "rnglists"} {
		if err := data.AddSection(".debug_"+name, sections[name]); err != nil {
			return nil, err
		}
	}
	return data, nil
}

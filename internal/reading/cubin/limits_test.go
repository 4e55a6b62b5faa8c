package cubin

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/internal/reading/blob"
	"github.com/launchfit/launchfit/internal/reading/code"
)

// cubinOf returns a cubin whose kernels are named by the endings of name. info describes the kernel k.
func cubinOf(name string, kernels int, info []byte) blob.Blob {
	const headerSize = 64
	var symbols, body []byte
	for i := range kernels {
		symbols = testenv.Must(binary.Append(symbols, le,
			elf.Sym64{Name: uint32(i), Info: byte(elf.STT_FUNC), Other: 0x10, Shndx: 1}))
	}
	sections := []elf.Section64{{}, {Type: uint32(elf.SHT_SYMTAB), Link: 2}, {}, {Name: 1}}
	for i, content := range [][]byte{[]byte("\x00.nv.info.k\x00"), symbols, []byte(name + "\x00"), info} {
		sections[i].Off = uint64(headerSize + len(body))
		sections[i].Size = uint64(len(content))
		body = append(body, content...)
	}
	header := elf.Header64{Flags: 53, Shoff: uint64(headerSize + len(body)), Shentsize: 64,
		Shnum: uint16(len(sections))}
	copy(header.Ident[:], elf.ELFMAG+"\x02\x01")
	return blob.Of("k.cubin",
		testenv.Must(binary.Append(append(testenv.Must(binary.Append(nil, le, header)), body...), le, sections)))
}

func TestASmallCubinCannotClaimMuchMemory(t *testing.T) {
	const long = 20 << 20
	lastParam := append([]byte{sizedFormat, attrParam, 12, 0}, bytes.Repeat([]byte{0xFF, 0x0F}, 6)...)
	for want, cubin := range map[string]blob.Blob{
		"symbols are over the limit": cubinOf(strings.Repeat("k", long), code.MaxSymbolBytes/long+1, nil),
		"claim 4096 parameters":      cubinOf("k", 1, lastParam),
	} {
		if _, err := Read(cubin, false); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %q", err, want)
		}
	}
}

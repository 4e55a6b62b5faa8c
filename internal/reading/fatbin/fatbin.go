// Package fatbin reads CUDA fat binaries. NVIDIA does not document the layout: it is read off files
// from CUDA 10.2 to 13.2.
package fatbin

import (
	"bytes"
	"encoding/binary"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/reading/blob"
	"github.com/launchfit/launchfit/internal/reading/code"
)

var le = binary.LittleEndian

const (
	magic               = "\x50\xED\x55\xBA"
	containerHeaderSize = 16
	entryHeaderSize     = 64
	// mostEntries is far above the three for each architecture that nvcc can write.
	mostEntries = 1024

	kindPTX, kindCubin, kindLinkTimeIR = 1, 2, 8

	flagLZ4, flagZstd        = 0x2000, 0x8000
	flagSuffixA, flagSuffixF = 0x100000, 0x200000
)

// Is reports whether a file that starts with head is a fat binary.
func Is(head []byte) bool { return bytes.HasPrefix(head, []byte(magic)) }

// A Container holds the images of one translation unit.
type Container struct {
	Entries []Entry
	// LinkTimeIR says that it also holds code that only a linker can use.
	LinkTimeIR bool
}

// An Entry is a cubin or PTX.
type Entry struct {
	devices.Image
	// Size is what the header claims for the image once it is decompressed.
	Size uint64

	payload blob.Blob
	flags   uint64
}

// Walk calls visit for each container of a file or section, in which they stand back to back with
// zeros between them. It reads the headers only.
func Walk(b blob.Blob, visit func(Container) error) error {
	for at := uint64(0); at < b.Size; {
		window, err := b.Read("padding", at, min(256, b.Size-at))
		if err != nil {
			return err
		}
		if zeros := len(window) - len(bytes.TrimLeft(window, "\x00")); zeros > 0 {
			at += uint64(zeros)
			continue
		}
		h, err := b.Read("a fat binary's header", at, containerHeaderSize)
		if err != nil {
			return err
		}
		headerSize := uint64(le.Uint16(h[6:]))
		if !Is(h) || headerSize < containerHeaderSize {
			return b.Errorf(at, "expected a fat binary, found the bytes % x", h[:8])
		}
		entries, err := b.Slice("the fat binary", at+headerSize, le.Uint64(h[8:]))
		if err != nil {
			return err
		}
		c, err := readContainer(entries)
		if err == nil {
			err = visit(c)
		}
		if err != nil {
			return err
		}
		at += headerSize + entries.Size
	}
	return nil
}

func readContainer(b blob.Blob) (Container, error) {
	var c Container
	for at, count := uint64(0), 0; at < b.Size; count++ {
		h, err := b.Read("an image's header", at, entryHeaderSize)
		if err != nil {
			return c, err
		}
		kind, headerSize := le.Uint16(h), uint64(le.Uint32(h[4:]))
		if headerSize < entryHeaderSize || count == mostEntries {
			return c, b.Errorf(at, "image %d of the fat binary claims a header of %d bytes", count+1, headerSize)
		}
		payload, err := b.Slice("the image", at+headerSize, le.Uint64(h[8:]))
		if err != nil {
			return c, err
		}
		c.LinkTimeIR = c.LinkTimeIR || kind == kindLinkTimeIR
		if kind == kindPTX || kind == kindCubin {
			e, err := readEntry(h, payload)
			if err != nil {
				return c, err
			}
			c.Entries = append(c.Entries, e)
		}
		at += headerSize + payload.Size
	}
	return c, nil
}

func readEntry(h []byte, payload blob.Blob) (Entry, error) {
	e := Entry{payload: payload, Size: payload.Size, flags: le.Uint64(h[40:])}
	arch := le.Uint32(h[28:])
	if arch < 10 || arch > 999 {
		return e, payload.Errorf(0, "the image claims the architecture %d", arch)
	}
	e.Target = devices.Target{CC: devices.CC(arch), PTX: le.Uint16(h) == kindPTX}
	switch {
	case e.flags&flagSuffixA != 0:
		e.Target.Suffix = 'a'
	case e.flags&flagSuffixF != 0:
		e.Target.Suffix = 'f'
	}
	if e.Target.PTX {
		e.Toolkit = code.ToolkitForPTX(devices.Version{Major: int(le.Uint16(h[26:])), Minor: int(le.Uint16(h[24:]))})
	}
	if e.flags&(flagLZ4|flagZstd) != 0 {
		var err error
		if e.payload, err = payload.Slice("the compressed image", 0, uint64(le.Uint32(h[16:]))); err != nil {
			return e, err
		}
		e.Size = le.Uint64(h[56:])
	}
	return e, e.checkSize()
}

// CountDeviceLinks counts the fat binaries that a device link made, given the content of the
// section in which the host code registers them.
func CountDeviceLinks(registrations []byte) int {
	return bytes.Count(registrations, []byte("\xb1\x43\x62\x46\x02\x00\x00\x00"))
}

// Package scan finds the device code in binary files of any kind, and in the archives that hold them.
package scan

import (
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/textfile"
	"github.com/launchfit/launchfit/internal/reading/ar"
	"github.com/launchfit/launchfit/internal/reading/blob"
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/internal/reading/coff"
	"github.com/launchfit/launchfit/internal/reading/cubin"
	"github.com/launchfit/launchfit/internal/reading/elffile"
	"github.com/launchfit/launchfit/internal/reading/fatbin"
	"github.com/launchfit/launchfit/internal/reading/ptx"
)

// maxNesting is how deep archives may lie within archives.
const maxNesting = 4

// Options say which images to decompress. The zero Options take all.
type Options struct {
	// Devices limits the images to those that they would load.
	Devices []devices.Device
	// ImagesOnly reads no more than it takes to say what loads.
	ImagesOnly bool
	// Inspect also reads the kernels' code, and KeepCode keeps each image's content.
	Inspect, KeepCode bool
}

// A Result is the code of one file.
type Result struct {
	Modules  []code.Module
	Warnings []string
	// LinkTimeIR says that some module has no code but what a linker has yet to compile.
	LinkTimeIR bool
}

type scanner struct {
	Options
	Result
	// dir is where a thin archive's members are, or "" inside another archive.
	dir      string
	pending  []*unit
	images   int
	kernels  code.Tally
	unpacked uint64
}

// Recognises reports whether Read takes a file that starts with head.
func Recognises(head []byte) bool {
	return elffile.Is(head) || fatbin.Is(head) || ar.Is(head) || isZip(head) || coff.Is(head) || ptx.Is(head)
}

// Read returns the device code of a file. dir is the folder that the file is in.
func Read(b blob.Blob, dir string, opts Options) (*Result, error) {
	s := &scanner{Options: opts, dir: dir}
	return &s.Result, s.readWhole(b, 0)
}

// readWhole is walk, followed by the decoding of what it found while b is still open.
func (s *scanner) readWhole(b blob.Blob, depth int) error {
	if err := s.walk(b, depth); err != nil {
		return err
	}
	return s.decodePending()
}

// walk reads a file's headers. It passes over files of other kinds.
func (s *scanner) walk(b blob.Blob, depth int) error {
	head, err := b.Head()
	switch {
	case err != nil:
		return err
	case depth > maxNesting && Recognises(head):
		return b.Errorf(0, "archives nest deeper than the limit of %d", maxNesting)
	case cubin.Is(head), ptx.Is(head):
		return s.addUnit(&unit{standalone: &b, module: code.Module{Source: b.Name, Standalone: true, Images: make([]code.Image, 1)}})
	case elffile.Is(head):
		return s.walkELF(b)
	case fatbin.Is(head):
		return s.walkContainers(b, code.Module{})
	case ar.Is(head):
		return ar.Walk(b,
			func(member blob.Blob) error { return s.walk(member, depth+1) },
			func(path string) error { return s.readExternal(b, path, depth) })
	case isZip(head):
		return s.walkZip(b, depth)
	case coff.Is(head):
		f, err := coff.Open(b)
		if err != nil {
			return err
		}
		return s.walkHost(b, f.Sections, f.Linked)
	}
	return nil
}

func (s *scanner) readExternal(archive blob.Blob, path string, depth int) error {
	if depth > 0 {
		return archive.Errorf(0, "a thin archive inside another archive has lost its members")
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(s.dir, path)
	}
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return fmt.Errorf("%s: the thin archive's member %s is missing", archive.Name, path)
	}
	f, err := os.Open(path)
	if err != nil {
		return textfile.FileError(path, err)
	}
	defer f.Close()
	return s.readWhole(blob.New(archive.Name, f, info.Size()).Member(filepath.Base(path)), depth+1)
}

func (s *scanner) walkELF(b blob.Blob) error {
	f, err := elffile.Open(b)
	if err != nil {
		return err
	}
	var sections []coff.Section
	for _, section := range f.Sections {
		if section.Type == elf.SHT_PROGBITS && roleOf(string(section.Name[:min(len(section.Name), 16)])) != otherSection {
			sections = append(sections, coff.Section{Name: string(section.Name), Offset: section.Offset, Size: section.Size})
		}
	}
	return s.walkHost(b, sections, f.Type != elf.ET_REL)
}

type role int

const (
	otherSection role = iota
	finalCode
	relocatableCode
	registrations
)

// roleOf goes by the eight characters of a section's name that Windows keeps.
func roleOf(name string) role {
	switch {
	case strings.HasPrefix(name, ".nv_fatb"):
		return finalCode
	case strings.HasPrefix(name, "__nv_rel"):
		return relocatableCode
	case strings.HasPrefix(name, ".nvFatBi"):
		return registrations
	}
	return otherSection
}

// walkHost reads the fat binaries of an object, a library or an executable.
func (s *scanner) walkHost(b blob.Blob, sections []coff.Section, linked bool) error {
	host := &code.Host{}
	for _, section := range sections {
		role := roleOf(section.Name)
		if role == otherSection {
			continue
		}
		content, err := b.Slice("the section "+section.Name, section.Offset, section.Size)
		if err != nil {
			return err
		}
		if role == registrations {
			table, err := content.Read("the section "+section.Name, 0, content.Size)
			if err != nil {
				return err
			}
			host.DeviceLinks += fatbin.CountDeviceLinks(table)
			continue
		}
		like := code.Module{Host: host, Relocatable: role == relocatableCode, Spare: role == relocatableCode && linked}
		if err := s.walkContainers(content, like); err != nil {
			return err
		}
	}
	return nil
}

// walkContainers adds a module like the given one for each fat binary in b.
func (s *scanner) walkContainers(b blob.Blob, like code.Module) error {
	return fatbin.Walk(b, func(c fatbin.Container) error {
		if len(c.Entries) == 0 {
			if like.Host != nil && !like.Relocatable {
				like.Host.EmptyModules++
			}
			s.LinkTimeIR = s.LinkTimeIR || c.LinkTimeIR && !like.Spare
			return nil
		}
		u := &unit{module: like, entries: c.Entries}
		u.module.Source = b.Name
		for _, e := range c.Entries {
			u.module.Images = append(u.module.Images, code.Image{Image: e.Image, Unlisted: true})
		}
		return s.addUnit(u)
	})
}

func (s *scanner) addUnit(u *unit) error {
	if s.images += len(u.module.Images); s.images > code.MaxImages {
		return fmt.Errorf("%s: the input has more than the limit of %d images", u.module.Source, code.MaxImages)
	}
	s.pending = append(s.pending, u)
	return nil
}

// Package scan finds the device code in binary files of any kind, and in the archives that hold them.
//
// A library can hold gigabytes of compressed images, of which a device loads few. So a file is read in
// two steps:
//
//  1. The walk reads headers only. It recognises a format by its content (scanner.walk, the place to add
//     one), and descends through archives and wheels (zip.go) and the sections of ELF and COFF files
//     (host.go). Each fat binary, cubin file or PTX file that it reaches becomes a pending module.
//  2. Decoding chooses the images that the Options call for (choose.go), then decompresses and parses
//     them in parallel (decode.go), within a bound on memory (memory.go). An image that is not chosen
//     stays in its module, with its target and marked Unlisted. Meanwhile the launches in the host code
//     of each ELF file are found (launches.go), if the Options ask for them.
//
// A pending module refers to the open file, so a member that is open only for a while, as a wheel's or
// a thin archive's is, is decoded before the walk goes on.
package scan

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/analysis/profile"
	"github.com/launchfit/launchfit/internal/basics/textfile"
	"github.com/launchfit/launchfit/internal/reading/ar"
	"github.com/launchfit/launchfit/internal/reading/blob"
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/internal/reading/coff"
	"github.com/launchfit/launchfit/internal/reading/cubin"
	"github.com/launchfit/launchfit/internal/reading/elffile"
	"github.com/launchfit/launchfit/internal/reading/fatbin"
	"github.com/launchfit/launchfit/internal/reading/ptx"
	"github.com/launchfit/launchfit/occupancy"
)

// maxNesting is how deep archives may lie within archives.
const maxNesting = 4

// Options say which images to decompress. The zero Options take all.
type Options struct {
	// Devices limits the images to those that these devices would load.
	Devices []devices.Device
	// ImagesOnly reads no more than it takes to say which image each device loads.
	ImagesOnly bool
	// Inspect also reads the kernels' code: it hashes a cubin's and analyses PTX.
	Inspect bool
	// Analyses says which kernels' PTX Inspect analyses. Nil stands for all.
	Analyses func(*occupancy.Kernel) bool
	// Recorded holds a real launch of some kernels, by their symbols, for the analysis of their PTX.
	Recorded map[string]*profile.Launch
	// KeepCode keeps each image's content.
	KeepCode bool
	// FindLaunches also reads the launch sites in host code.
	FindLaunches bool
}

// A Result is the code of one file.
type Result struct {
	Modules  []code.Module
	Warnings []string
	// LinkTimeIR says that some module has no code but what a linker has yet to compile.
	LinkTimeIR bool
	// HostFiles has the launches of each file or member, or why they were not read. It needs FindLaunches.
	HostFiles []code.HostFile
}

type scanner struct {
	Options
	Result
	// dir is the input's folder, to which the paths in a thin archive are relative.
	dir string
	// wheel is the Python wheel that the walk is in, or nil.
	wheel *code.Wheel
	// pending holds the modules that the walk has found since the last decodePending.
	pending []*pendingModule
	// pendingHosts holds the ELF files that the walk has found since the last startFinding.
	pendingHosts []pendingHost

	// These count what the input has held so far, against the limits.
	imageCount    int
	tally         code.Tally
	unzippedBytes uint64
	unpackedBytes uint64
}

// A pendingModule is a module whose images are yet to be decoded. It has either the entries of a fat
// binary, one for each of the module's images, or a standalone file that is one image.
type pendingModule struct {
	module     code.Module
	entries    []fatbin.Entry
	standalone *blob.Blob
	// tried holds the indexes of the images that decoding has taken up.
	tried []int
}

// Recognises reports whether Read takes a file that starts with head.
func Recognises(head []byte) bool {
	return elffile.Is(head) || fatbin.Is(head) || ar.Is(head) || isZip(head) || coff.Is(head) || ptx.Is(head)
}

// Read returns the device code of a file. dir is the folder that the file is in.
func Read(b blob.Blob, dir string, opts Options) (*Result, error) {
	s := &scanner{Options: opts, dir: dir}
	return &s.Result, s.walkAndDecode(b, 0)
}

// walkAndDecode takes both steps, so that b may be closed when it returns.
func (s *scanner) walkAndDecode(b blob.Blob, depth int) error {
	if err := s.walk(b, depth); err != nil {
		return err
	}
	finishFinding := s.startFinding()
	defer finishFinding()
	return s.decodePending()
}

// walk reads the headers of a file that lies within depth archives. It passes over a format that it
// does not know, since an archive may hold anything.
func (s *scanner) walk(b blob.Blob, depth int) error {
	head, err := b.Head()
	switch {
	case err != nil:
		return err
	case depth > maxNesting && Recognises(head):
		return b.Errorf(0, "archives nest deeper than the limit of %d", maxNesting)
	case cubin.Is(head), ptx.Is(head):
		s.noteUnread(code.WithoutHostCode(b.Name, "a cubin or PTX file"))
		module := code.Module{Source: b.Name, Standalone: true, Images: make([]code.Image, 1)}
		return s.addPending(&pendingModule{module: module, standalone: &b})
	case elffile.Is(head):
		return s.walkELF(b)
	case fatbin.Is(head):
		s.noteUnread(code.WithoutHostCode(b.Name, "a fat binary"))
		return s.walkFatBinaries(b, code.Module{})
	case ar.Is(head):
		return ar.Walk(b,
			func(member blob.Blob) error { return s.walk(member, depth+1) },
			func(path string) error { return s.readThinMember(b, path, depth) })
	case isZip(head):
		return s.walkZip(b, depth)
	case coff.Is(head):
		return s.walkCOFF(b)
	}
	return nil
}

// readThinMember reads the file that a thin archive names as a member.
func (s *scanner) readThinMember(archive blob.Blob, path string, depth int) error {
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
	return s.walkAndDecode(blob.New(archive.Name, f, info.Size()).Member(filepath.Base(path)), depth+1)
}

// walkFatBinaries adds a module for each fat binary in b. Each starts as a copy of template.
func (s *scanner) walkFatBinaries(b blob.Blob, template code.Module) error {
	return fatbin.Walk(b, func(c fatbin.Container) error {
		if len(c.Entries) == 0 {
			if template.Host != nil && !template.Relocatable {
				template.Host.EmptyModules++
			}
			// A spare has been through its link, whose result is in the same file.
			if c.LinkTimeIR && !template.Spare {
				s.LinkTimeIR = true
			}
			return nil
		}
		module := template
		module.Source = b.Name
		module.FromFatBinary = true
		for _, e := range c.Entries {
			module.Images = append(module.Images, code.Image{Image: e.Image, Unlisted: true})
		}
		return s.addPending(&pendingModule{module: module, entries: c.Entries})
	})
}

func (s *scanner) addPending(p *pendingModule) error {
	s.imageCount += len(p.module.Images)
	if s.imageCount > code.MaxImages {
		return fmt.Errorf("%s: the input has more than the limit of %d images", p.module.Source, code.MaxImages)
	}
	if len(s.Modules)+len(s.pending) >= code.MaxModules {
		return fmt.Errorf("%s: the input has more than the limit of %d modules", p.module.Source, code.MaxModules)
	}
	p.module.Wheel = s.wheel
	s.pending = append(s.pending, p)
	return nil
}

package input

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/analysis/profile"
	"github.com/launchfit/launchfit/internal/basics/textfile"
	"github.com/launchfit/launchfit/internal/project/recording"
	"github.com/launchfit/launchfit/internal/reading/blob"
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/internal/reading/launchlist"
	"github.com/launchfit/launchfit/internal/reading/scan"
)

// Options adjust Read. The zero Options read everything.
type Options struct {
	// Devices limits the work to the code that they would load. [Program.On] then knows less
	// about any other device.
	Devices []devices.Device
	// ImagesOnly reads no more of a binary than it takes to say whether it loads.
	ImagesOnly bool
	// FiguresOnly reads the kernels' resource usage and not their code, which is faster and enough to check
	// launches. Tuning then cannot tell which kernels depend on their block.
	FiguresOnly bool
	// AnalyseOnly limits the analysis of PTX to the kernels with these symbols. Nil stands for all.
	AnalyseOnly []string
	// KeepCode keeps the images for [Loaded.CodeOf].
	KeepCode bool
	// FindLaunches also reads the launch sites in the host code of x86-64 and arm64 ELF files, for
	// [Program.HostLaunches]. It overrides ImagesOnly, since a site needs its kernel.
	FindLaunches bool
	// Recording is the folder of a recording of the program, which may have been built for another GPU, or is empty.
	// Its launches take the place of those in the host code, and their arguments show how long the kernels' loops are.
	Recording string
	// AllowLists accepts a log that has architecture lists and no resource usage.
	AllowLists bool
	// Toolkit is the CUDA release that built what a log or a list describes. It resolves lists such as -arch=all,
	// and decides which drivers read the PTX. Zero stands for the one that the text names. A binary names its own.
	Toolkit devices.Version
	// Driver is the CUDA version of the target's driver. It resolves such lists where nothing names the toolkit.
	// Zero stands for the version that all Devices have, or else CUDA 12.9.
	Driver devices.Version
	// Stdin is what the path "-" reads. Nil stands for os.Stdin.
	Stdin io.Reader

	// recorded holds a launch of each kernel that a recording has a snapshot of, by its symbol.
	recorded map[string]*profile.Launch
}

// errNothing marks a file that is sound, but has no device code. In a folder, such files are passed over.
type errNothing struct{ error }

// Read returns the device code that the files hold or describe. A path may be a build log, the output
// of cuobjdump, a cubin, a fat binary, PTX, an object, archive, library or executable for Linux or
// Windows, a wheel, a folder of these, or a recording.
func Read(paths []string, opts Options) (*Program, error) {
	if len(paths) == 0 {
		return nil, errors.New("no input was given")
	}
	if opts.Stdin == nil {
		opts.Stdin = os.Stdin
	}
	if opts.FindLaunches && opts.ImagesOnly {
		opts.ImagesOnly = false
		opts.FiguresOnly = true
	}
	var recorded *recording.Recording
	if opts.Recording != "" {
		var err error
		if recorded, err = recording.Read(opts.Recording); err != nil {
			return nil, err
		}
		opts.recorded = launchesWithArguments(recorded.Kernels)
	}
	p := &Program{}
	total := &census{}
	var nothing []errHostOnly
	for argument, path := range paths {
		part, err := readPath(path, opts, total)
		if hostOnly, ok := errors.AsType[errHostOnly](err); ok {
			nothing = append(nothing, hostOnly) // A pattern such as *.o also matches host objects.
			p.hostFiles = append(p.hostFiles, hostOnly.hostFiles...)
		} else if err != nil {
			return nil, err
		} else {
			for i := range part.modules {
				part.modules[i].Argument = argument
			}
			p.add(part)
		}
	}
	if len(nothing) == len(paths) {
		return nil, nothing[0]
	}
	p.settle()
	if recorded != nil {
		p.adoptLaunches(recorded)
	}
	for _, hostOnly := range nothing {
		if errors.Is(hostOnly, errLinkTimeIR) || !p.launchesKernels(hostOnly.source) {
			p.warnings = append(p.warnings, hostOnly.Error())
		}
	}
	return p, nil
}

func (p *Program) add(part *Program) {
	p.modules = append(p.modules, part.modules...)
	p.warnings = append(p.warnings, part.warnings...)
	p.hostFiles = append(p.hostFiles, part.hostFiles...)
}

// readPath reads a file or a folder, and counts its kernels into total.
func readPath(path string, opts Options, total *census) (*Program, error) {
	if recording.Is(path) {
		return readRecording(path, opts, total)
	}
	if info, err := os.Stat(path); path != "-" && err == nil && info.IsDir() {
		return readFolder(path, opts, total)
	}
	p, err := readFile(path, opts)
	if err != nil {
		return nil, err
	}
	return p, total.add(p)
}

func readFile(path string, opts Options) (*Program, error) {
	if path == "-" {
		return readStream("standard input", opts.Stdin, opts)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, textfile.FileError(path, err)
	}
	defer f.Close()
	info, err := f.Stat()
	switch {
	case err != nil:
		return nil, textfile.FileError(path, err)
	case !info.Mode().IsRegular():
		return readStream(path, f, opts)
	}
	b := blob.New(path, f, info.Size())
	head, err := b.Head()
	if err != nil {
		return nil, err
	}
	if scan.Recognises(head) {
		return readBinary(b, filepath.Dir(path), opts)
	}
	return readStream(path, f, opts)
}

// compressors names the formats that a log may be compressed in, by their first bytes.
var compressors = map[string]string{
	"\x1f\x8b":         "gzip",
	"\xfd7zXZ":         "xz",
	"\x28\xb5\x2f\xfd": "zstd",
	"BZh9":             "bzip2",
}

// readStream reads an input from start to end. A binary is first copied to a temporary file.
func readStream(name string, r io.Reader, opts Options) (p *Program, err error) {
	buffered := bufio.NewReaderSize(r, 64<<10)
	head, err := buffered.Peek(blob.HeadSize)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, textfile.FileError(name, err)
	case scan.Recognises(head):
		err = scan.Spool(name, buffered, func(b blob.Blob) (err error) {
			p, err = readBinary(b, ".", opts)
			return err
		})
		return p, err
	}
	if err := launchlist.RefuseNative(name, head); err != nil {
		return nil, errNothing{error: err}
	}
	for magic, kind := range compressors {
		if bytes.HasPrefix(head, []byte(magic)) {
			return nil, errNothing{error: fmt.Errorf("%s: the file is compressed with %s; unpack it first", name, kind)}
		}
	}
	if !textfile.IsText(head) {
		return nil, errNothing{error: fmt.Errorf(
			"%s: offset 0x0: this is neither text nor a kind of binary that launchfit reads; it starts with % x",
			name, head[:min(len(head), 8)])}
	}
	return readLog(name, buffered, opts)
}

// errHostOnly is errNothing for a binary. The file may still launch the kernels of another.
type errHostOnly struct {
	error
	source    string
	hostFiles []code.HostFile
}

func (e errHostOnly) Unwrap() error { return e.error }

var errLinkTimeIR = errors.New("link-time IR (-dlto), which has no resource usage until the device link; " +
	"pass the linked executable or library")

func readBinary(b blob.Blob, dir string, opts Options) (*Program, error) {
	found, err := scan.Read(b, dir, scan.Options{
		Devices:      opts.Devices,
		ImagesOnly:   opts.ImagesOnly,
		Inspect:      !opts.FiguresOnly && !opts.ImagesOnly,
		Analyses:     kernelFilter(opts.AnalyseOnly),
		Recorded:     opts.recorded,
		KeepCode:     opts.KeepCode,
		FindLaunches: opts.FindLaunches,
	})
	switch {
	case err != nil:
		return nil, err
	case len(found.Modules) == 0 && found.LinkTimeIR:
		err = fmt.Errorf("%s: the file has only %w", b.Name, errLinkTimeIR)
		return nil, errHostOnly{error: err, source: b.Name, hostFiles: found.HostFiles}
	case len(found.Modules) == 0:
		err = fmt.Errorf("%s: the file has no CUDA device code; if its kernels are in a shared library, pass that",
			b.Name)
		return nil, errHostOnly{error: err, source: b.Name, hostFiles: found.HostFiles}
	case found.LinkTimeIR:
		found.Warnings = append(found.Warnings, fmt.Sprintf("%s: some modules have only %v", b.Name, errLinkTimeIR))
	}
	return &Program{modules: found.Modules, warnings: found.Warnings, hostFiles: found.HostFiles}, nil
}

// Package buildlog reads the resource usage that ptxas, nvlink and cuobjdump print, from among
// whatever else a build wrote.
package buildlog

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/textfile"
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/occupancy"
)

// maxJobs bounds the distinct prefixes of MSBuild or docker.
const maxJobs = 100_000

var (
	toolkitBanner = regexp.MustCompile(`(?:Cuda compilation tools, release|CUDA compiler identification is NVIDIA) (\d\d?\.\d)`)
	separateFlag  = regexp.MustCompile(`\s(-dc|--device-c|(-rdc|--relocatable-device-code)[= ]true)(\s|$)`)
)

// A Log is what a text says about compiled code.
type Log struct {
	Modules  []code.Module
	Warnings []string
	// NoFigures says why the text gives no kernel's figures and what to do. It is nil if it gives any.
	NoFigures error
}

type reader struct {
	file     string
	compiler compilerOutput
	dump     dumpOutput
	wraps    wrapDetector
	toolkit  devices.Version
	warnings []string
}

// Read parses a log. Lines that are not the tools' resource usage go to other, which may be nil,
// with the toolkit that the log has named so far.
func Read(file string, r io.Reader, other func(number int, line string, toolkit devices.Version)) (*Log, error) {
	var tally code.Tally
	log := reader{file: file, compiler: newCompilerOutput(&tally), dump: dumpOutput{tally: &tally}}
	err := textfile.Lines(file, r, func(number int, line string) error {
		if err := tally.Err(); err != nil {
			return fmt.Errorf("%w; pass the binary instead", err)
		}
		if len(log.dump.sections) > code.MaxImages || len(log.compiler.streams) > maxJobs {
			return fmt.Errorf("the log has more than the limit of %d images or %d jobs; pass the binary instead", code.MaxImages, maxJobs)
		}
		if read, err := log.compiler.readLine(line); read || err != nil {
			log.wraps.start(line)
			return err
		}
		if log.wraps.continues(line) {
			return errWrapped
		}
		if read, err := log.dump.readLine(line); read || err != nil {
			return err
		}
		log.readRemark(number, line)
		if other != nil {
			other(number, line, log.toolkit)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return log.finish(), nil
}

// readRemark notes what lines without figures say about the figures.
func (r *reader) readRemark(number int, line string) {
	const mostErrors = 10
	switch {
	case strings.Contains(line, "final resource allocation is not done"):
		r.compiler.noteSeparate()
	case strings.Contains(line, "nvcc") && separateFlag.MatchString(line):
		r.compiler.noteSeparate()
	case strings.Contains(line, "Stack size for entry function"):
		r.compiler.markStackUnknown(line)
	case strings.Contains(line, "Cuda compilation") || strings.Contains(line, "CUDA compiler"):
		if m := toolkitBanner.FindStringSubmatch(line); m != nil {
			r.toolkit, _ = devices.ParseVersion(m[1]) // Without a version the toolkit stays unknown.
		}
	case len(r.warnings) < mostErrors:
		if message := buildError(line); message != "" {
			r.warnings = append(r.warnings, fmt.Sprintf("%s:%d: the build failed: %s", r.file, number, message))
		}
	}
}

func (r *reader) finish() *Log {
	log := &Log{Modules: append(r.compiler.modules(), r.dump.modules()...), Warnings: r.warnings}
	figures := false
	for i := range log.Modules {
		m := &log.Modules[i]
		m.Source = r.file + m.Source
		for j := range m.Images {
			image := &m.Images[j]
			if !image.Toolkit.Known() {
				image.Toolkit = r.toolkit
			}
			for _, k := range image.Kernels {
				k.Source, k.Toolkit = m.Source, image.Toolkit
				figures = figures || k.Registers != code.AnyRegisters
			}
		}
	}
	if !figures {
		log.NoFigures = &textfile.Error{File: r.file, Err: errors.New(r.whyNoFigures())}
	}
	return log
}

func (r *reader) whyNoFigures() string {
	switch {
	case len(r.warnings) > 0:
		_, message, _ := strings.Cut(r.warnings[0], ": the build failed: ")
		return "no resource usage, and the build failed: " + message
	case r.compiler.separateAt >= 0:
		return "no resource usage: with separate compilation (-dc, -rdc=true) it is known only at the device link; " +
			"add --resource-usage to the link step (nvcc -dlink), or pass the linked executable or library instead"
	case len(r.dump.sections) > 0:
		return "this cuobjdump output gives no kernel's resource usage; run cuobjdump -res-usage, or pass the binary itself"
	case len(r.compiler.records) > 0:
		return `the log names kernels, but their "Used N registers" lines are missing; pass the whole log, or the binary`
	}
	return "no resource usage; add --resource-usage (or -Xptxas -v) to nvcc's flags, rebuild from clean and keep " +
		"standard error too (2>&1), or pass the object, library or executable instead"
}

// newKernel returns a kernel of which text has shown nothing yet.
func newKernel(symbol string, target devices.Target) *occupancy.Kernel {
	k := &occupancy.Kernel{
		Symbol: strings.Clone(symbol), Target: target,
		Stack: occupancy.NotShown, SpillStores: occupancy.NotShown, SpillLoads: occupancy.NotShown,
	}
	code.HideBounds(k)
	return k
}

// unshownBarriers stands for a count that a tool omits. Up to one, barriers limit no GPU.
var unshownBarriers = occupancy.Range{Max: 1}

// figure reads "48", or the sum "28+16" of old compilers.
func figure(text string) (int, error) {
	const most = 1 << 28
	sum := 0
	for term := range strings.SplitSeq(text, "+") {
		n, err := strconv.Atoi(term)
		if err != nil || n < 0 || n > most-sum {
			return 0, fmt.Errorf("%.30q is not a figure that a compiler prints", text)
		}
		sum += n
	}
	return sum, nil
}

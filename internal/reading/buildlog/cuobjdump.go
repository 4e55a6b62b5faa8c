package buildlog

import (
	"regexp"
	"strings"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/occupancy"
)

// cuobjdumpOutput collects what cuobjdump prints. With -res-usage, an image looks like this:
//
//	member libblur.a:blur.o:    only in an archive
//	Fatbin elf code:            the title, which starts the header
//	arch = sm_70
//	code version = [1,7]
//	Resource usage:             the end of the header
//	 Function _Z4blurPf:
//	  REG:33 STACK:112 SHARED:2048 LOCAL:0 CONSTANT[0]:424 TEXTURE:0 SURFACE:0 SAMPLER:0
//
// With -lelf or -lptx, an image is one line of a listing:
//
//	ELF file    1: blur.1.sm_70.cubin
type cuobjdumpOutput struct {
	tally  *code.Tally
	images []*dumpedImage
	// member is the archive's member that is being dumped, or "".
	member string
	// function is the name of the function whose "REG:" line is due, or "".
	function string
	// inHeader is set from an image's title to its "Resource usage:".
	inHeader bool
}

// A dumpedImage is cuobjdump's account of one image.
type dumpedImage struct {
	code.Image
	member string
	// identifier is the source file that the header names, or "".
	identifier  string
	relocatable bool
	// fromListing marks a line of -lelf or -lptx, which come in no useful order.
	fromListing bool
}

var (
	dumpTitle    = regexp.MustCompile(`Fatbin (\w+) code:`)
	dumpMember   = regexp.MustCompile(`(?:^|\s)member .*:([^:]+):\s*$`)
	dumpListing  = regexp.MustCompile(`(ELF|PTX) file\s+\d+: .*\b(sm_\d+[af]?)\.(?:cubin|ptx)`)
	dumpVersion  = regexp.MustCompile(`code version = \[(\d\d?),(\d\d?)]`)
	dumpFunction = regexp.MustCompile(`(?:^|[\s>])Function (.*\S):\s*$`)
)

// readLine reports whether the line was cuobjdump's. The search for a phrase spares most lines the regexps.
func (d *cuobjdumpOutput) readLine(line string) (bool, error) {
	switch {
	case strings.Contains(line, "REG:") && d.function != "":
		return true, d.readUsage(line)
	case strings.Contains(line, "Function "):
		if m := dumpFunction.FindStringSubmatch(line); m != nil {
			d.function = m[1]
			return true, nil
		}
	case strings.Contains(line, "Fatbin "):
		if m := dumpTitle.FindStringSubmatch(line); m != nil {
			// Any other kind is link-time IR, which is no image: the driver loads only what a linker makes of it.
			kind := m[1]
			d.inHeader = kind == "elf" || kind == "ptx"
			if d.inHeader {
				d.addImage(devices.Target{PTX: kind == "ptx"})
			}
			return true, nil
		}
	case strings.Contains(line, "Resource usage:"):
		if !d.inHeader {
			d.addImage(devices.Target{}) // A bare cubin has no header.
		}
		d.inHeader = false
		d.current().Unlisted = false
		return true, nil
	case strings.Contains(line, "member "):
		if m := dumpMember.FindStringSubmatch(line); m != nil {
			d.member = m[1]
			d.inHeader = false
			return true, nil
		}
	case strings.Contains(line, " file "):
		if m := dumpListing.FindStringSubmatch(line); m != nil {
			target, err := devices.ParseTarget(m[2])
			target.PTX = m[1] == "PTX"
			d.addImage(target)
			d.current().fromListing = true
			return true, err
		}
	}
	if d.inHeader {
		return d.current().readHeader(line)
	}
	return false, nil
}

// addImage starts an image, whose kernels are unlisted until its resource usage comes.
func (d *cuobjdumpOutput) addImage(target devices.Target) {
	image := &dumpedImage{member: d.member}
	image.Target = target
	image.Unlisted = true
	d.images = append(d.images, image)
}

func (d *cuobjdumpOutput) current() *dumpedImage { return d.images[len(d.images)-1] }

// readHeader reports whether the line is one of the header's that matter.
func (image *dumpedImage) readHeader(line string) (bool, error) {
	if _, arch, ok := strings.Cut(line, "arch = "); ok {
		target, err := devices.ParseTarget(arch)
		image.Target.CC = target.CC
		image.Target.Suffix = target.Suffix
		return true, err
	}
	if _, identifier, ok := strings.Cut(line, "identifier = "); ok {
		image.identifier = identifier
		return true, nil
	}
	if m := dumpVersion.FindStringSubmatch(line); m != nil && image.Target.PTX {
		isa, err := devices.ParseVersion(m[1] + "." + m[2])
		image.Toolkit = code.ToolkitForPTX(isa)
		return true, err
	}
	if strings.Contains(line, "ptxasOptions = ") {
		image.relocatable = strings.Contains(line, "--compile-only")
		return true, nil
	}
	return false, nil
}

// readUsage reads the "REG:" line of d.function.
func (d *cuobjdumpOutput) readUsage(line string) error {
	symbol := d.function
	d.function = ""
	// Only a kernel has the constant bank for parameters. A line that is cut before the field that follows
	// that bank is taken for a kernel's, to be safe.
	isDeviceFunction := !strings.Contains(line, "CONSTANT[0]") && strings.Contains(line, "TEXTURE:")
	if isDeviceFunction {
		return nil
	}
	if len(d.images) == 0 || d.current().Target.PTX || d.current().fromListing {
		d.addImage(devices.Target{}) // The text is an excerpt without the cubin's header.
	}
	image := d.current()
	k := newKernel(symbol, image.Target)
	if err := setDumpedUsage(k, line); err != nil {
		return err
	}
	image.Kernels = append(image.Kernels, k)
	image.Unlisted = false
	d.tally.Add(symbol)
	return nil
}

// setDumpedUsage gives a kernel the fields of its "REG:" line.
func setDumpedUsage(k *occupancy.Kernel, line string) error {
	k.Registers = code.AnyRegisters
	k.StaticSmem = code.AnyStaticSmem
	k.Barriers = unshownBarriers
	for field := range strings.FieldsSeq(line) {
		label, value, _ := strings.Cut(field, ":")
		if value == "UNKNOWN" {
			continue
		}
		var err error
		switch label {
		case "REG":
			k.Registers, err = parseExact(value)
		case "STACK":
			k.Stack, err = parseNumber(value)
		case "SHARED":
			var smem occupancy.Range
			smem, err = parseExact(value)
			// A whole line goes on after this field. One that ends here may be cut inside the number.
			if !strings.HasSuffix(line, field) {
				k.StaticSmem = smem
			}
		}
		if err != nil {
			return err
		}
	}
	if !k.Registers.Exact() || !k.StaticSmem.Exact() {
		k.Stage = occupancy.Garbled
	}
	return nil
}

package devices

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/launchfit/launchfit/internal/basics/words"
)

const (
	platformTegra   = "tegra"
	platformUnknown = "unknown"
)

// loadingRules are an architecture's exceptions to "a cubin runs on later minors of its major".
type loadingRules struct {
	Platform          string
	DesktopCubinsFrom Version `toml:"desktop_cubins_from"` // The driver from which a Tegra takes them.
	RenamedTo         CC      `toml:"renamed_to"`
	TargetFamily      CC      `toml:"target_family"` // Equal where "f" targets carry over.
}

func rulesOf(cc CC) loadingRules {
	if a := findArch(cc); a != nil {
		return a.loading
	}
	return loadingRules{}
}

// An Image is one compiled form of a module, of which the driver loads one.
type Image struct {
	Target Target
	// Toolkit is the CUDA release that made the image, or zero if that is unknown. For PTX it is
	// the release that its ISA version needs.
	Toolkit Version
}

// A LoadVerdict says whether code loads. Larger values are worse.
type LoadVerdict int

// The verdicts on loading.
const (
	LoadOK      LoadVerdict = iota // A cubin loads.
	LoadJIT                        // The driver compiles PTX.
	LoadUnknown                    // It depends on something that is not known.
	LoadFails                      // Nothing loads.
)

// String returns "ok", "jit", "unknown" or "fails".
func (v LoadVerdict) String() string { return [...]string{"ok", "jit", "unknown", "fails"}[v] }

// The runtime's names for code that does not load.
const (
	ErrorNoImage        = "cudaErrorNoKernelImageForDevice"
	ErrorUnsupportedPTX = "cudaErrorUnsupportedPtxVersion"
)

// A Choice is what the driver does with the images of one module.
type Choice struct {
	Verdict LoadVerdict
	// Index is the image that loads, or that would if the unknowns turn out well. It is -1 if none does.
	Index int
	// Estimate marks an image from a toolkit too new for the device. Its figures only suggest what
	// the device's own toolkit will give.
	Estimate bool
	// Error is the runtime's name for a failure.
	Error string
	// Reason explains every verdict but LoadOK.
	Reason string
}

type certainty int

const (
	no certainty = iota
	perhaps
	yes
)

// Choose returns the image that the device's driver loads from one module.
func (d *Device) Choose(images []Image) Choice {
	best := func(usable func(Image) bool) int {
		index := -1
		for i, image := range images {
			if usable(image) && (index < 0 || preference(image.Target) > preference(images[index].Target)) {
				index = i
			}
		}
		return index
	}
	runs := func(wanted certainty) func(Image) bool {
		return func(i Image) bool { return !i.Target.PTX && d.runs(i.Target) == wanted }
	}
	compiles := func(i Image) bool { return i.Target.PTX && d.runs(i.Target) == yes }
	tooNew := func(i Image) bool { return d.CUDA.Known() && i.Toolkit.Compare(d.CUDA) > 0 }

	if i := best(runs(yes)); i >= 0 {
		if built := images[i].Toolkit; d.CUDA.Known() && built.Major > d.CUDA.Major {
			return Choice{Verdict: LoadUnknown, Index: i, Estimate: true, Reason: fmt.Sprintf(
				"the %s code comes from CUDA %s and the device has CUDA %s, so its figures are only an estimate; build with CUDA %[3]s for the real ones",
				images[i].Target, built, d.CUDA)}
		}
		return Choice{Verdict: LoadOK, Index: i}
	}
	if i := best(func(i Image) bool { return compiles(i) && !tooNew(i) }); i >= 0 {
		return Choice{Verdict: LoadJIT, Index: i, Reason: fmt.Sprintf("the driver compiles the %s PTX when it is first used", images[i].Target)}
	}
	if i := best(runs(perhaps)); i >= 0 {
		return Choice{Verdict: LoadUnknown, Index: i, Reason: d.openQuestion(images[i].Target)}
	}
	if i := best(compiles); i >= 0 {
		return Choice{Verdict: LoadFails, Index: -1, Error: ErrorUnsupportedPTX, Reason: fmt.Sprintf(
			"no cubin fits, and the %s PTX needs a driver for CUDA %s; the device has CUDA %s", images[i].Target, images[i].Toolkit, d.CUDA)}
	}
	return Choice{Verdict: LoadFails, Index: -1, Error: ErrorNoImage, Reason: d.whyNothingLoads(images)}
}

// preference is highest for the newest target, and among equals for "a", then "f".
func preference(t Target) int { return 3*int(t.CC) + strings.IndexByte("\x00fa", t.Suffix) }

// runs says whether the device can use code for t, whatever toolkit made it.
func (d *Device) runs(t Target) certainty {
	theirs, ours := rulesOf(t.CC), rulesOf(d.CC)
	switch {
	case t.CC == 0, t.CC == d.CC, theirs.RenamedTo == d.CC:
		return yes
	case t.CC > d.CC, t.Suffix == 'a':
		return no
	case t.Suffix == 'f' && (theirs.TargetFamily == 0 || theirs.TargetFamily != cmp.Or(ours.TargetFamily, d.loading.TargetFamily)):
		return no
	case t.PTX:
		return yes
	case t.CC.Major() != d.CC.Major(), theirs.Platform == platformTegra:
		return no
	case ours.Platform == platformTegra:
		switch from := ours.DesktopCubinsFrom; {
		case from.Known() && !d.CUDA.Known():
			return perhaps
		case from.Known() && d.CUDA.Compare(from) >= 0:
			return yes
		}
		return no
	case ours.Platform == platformUnknown, theirs.Platform == platformUnknown:
		return perhaps
	}
	return yes
}

func (d *Device) openQuestion(t Target) string {
	if from := d.loading.DesktopCubinsFrom; from.Known() {
		return fmt.Sprintf("whether the %s cubin loads depends on the JetPack release: it fails before CUDA %s, and is reported to load from then on; say which with --cuda", t, from)
	}
	return fmt.Sprintf("it is not known whether an %s cubin loads on %s", t, d.CC)
}

func (d *Device) whyNothingLoads(images []Image) string {
	if len(images) == 0 {
		return "the module holds no cubin and no PTX"
	}
	var targets []Target
	for _, image := range images {
		targets = append(targets, image.Target)
	}
	slices.SortFunc(targets, Target.Compare)
	targets = slices.Compact(targets)
	reason := fmt.Sprintf("there is code for %s, and none of it runs on %s", words.And(words.Strings(targets)), d.CC)
	for _, t := range slices.Backward(targets) {
		switch {
		case t.CC > d.CC || t.CC.Major() != d.CC.Major():
		case t.Suffix != 0:
			return fmt.Sprintf("%s: the suffix of %s binds it to other GPUs", reason, t)
		case d.Tegra():
			return fmt.Sprintf("%s: %s does not load on %s, because a Jetson takes no other chip's cubin", reason, t, d.CC.Dotted())
		default:
			return fmt.Sprintf("%s: %s is a Jetson's, and loads on no other GPU", reason, t)
		}
	}
	return reason
}

package input

import (
	"fmt"
	"strings"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/occupancy/internal/advice"
)

// toolkitTooNew returns the assumption for code that a newer toolkit built than the device can run.
func toolkitTooNew(d *devices.Device, built devices.Version) string {
	return fmt.Sprintf("The code comes from CUDA %s, so it is only an estimate for %s with CUDA %s; "+
		"build with CUDA %[3]s for the real resource usage.", built, d.CC, d.CUDA)
}

// imageAssumptions returns what is assumed about every kernel of an image on a device.
func imageAssumptions(d *devices.Device, image *code.Image, choice devices.Choice) []string {
	// The toolkits that can build for an old Jetson today are mostly newer than the one that it runs.
	runsLastRelease := d.LastCUDA.Known() && d.CUDA == d.LastCUDA
	var sentences []string
	switch {
	case choice.Estimate:
		sentences = append(sentences, toolkitTooNew(d, image.Toolkit))
	case choice.Verdict == devices.LoadUnknown:
		sentences = append(sentences, sentence(choice.Reason))
	case image.Target.CC == 0:
		sentences = append(sentences, fmt.Sprintf(
			"The input does not name an architecture, so its resource usage is taken to be for %s.", d.CC))
	case !image.Toolkit.Known() && !image.Target.PTX && runsLastRelease:
		sentences = append(sentences, fmt.Sprintf(
			"Registers differ between toolkits, and the input does not name its own; %s Jetsons end at CUDA %s.",
			d.CC, d.LastCUDA))
	}
	if d.Provisional {
		sentences = append(sentences, fmt.Sprintf(
			"The limits of %s are unconfirmed; launchfit bench --selftest checks them on the GPU.", d.CC))
	}
	return sentences
}

// kernelAssumption returns what is assumed because one kernel's resource usage is not known exactly, or "".
func kernelAssumption(d *devices.Device, k *occupancy.Kernel) string {
	switch k.Stage {
	case occupancy.Uncompiled:
		return fmt.Sprintf(
			"Only PTX loads on %s, so results hold for any register count that the driver may choose; %s.",
			d.CC, advice.Uncompiled(d.CC))
	case occupancy.Unlinked:
		return "The code is not linked yet, so results hold for any resource usage that the link may give."
	case occupancy.Garbled:
		return "Where the log leaves resource usage uncertain, results hold for the least favourable values."
	}
	if d.BarriersPerSM > 0 && k.Barriers == (occupancy.Range{Max: 1}) {
		return "The input does not show barriers, so kernels are taken to use at most one."
	}
	return ""
}

// sentence gives a clause a capital and a full stop.
func sentence(clause string) string { return strings.ToUpper(clause[:1]) + clause[1:] + "." }

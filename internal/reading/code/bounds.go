package code

import (
	"slices"

	"github.com/launchfit/launchfit/occupancy"
)

// A kernel's LaunchBounds and BorrowedBounds say how well its launch bounds are known. The functions of this file
// change those fields, and keep the sentence in its Assumptions in step with them.
const (
	hiddenBoundsSentence = "A log does not show launch bounds, nor always a device link to come, " +
		"so kernels are taken to have neither; pass the binary, or set launch_bounds in a rule."
	borrowedBoundsSentence = "Launch bounds are taken from PTX for another architecture; " +
		"pass the binary, or set launch_bounds in a rule."
)

// onlyHiddenBounds is shared by the kernels of all logs, of which there can be a million.
var onlyHiddenBounds = []string{hiddenBoundsSentence}

// HideBounds marks a new kernel, which has no assumptions yet, as one whose launch bounds its log does not show.
func HideBounds(k *occupancy.Kernel) {
	k.LaunchBounds = occupancy.NotShown
	k.Assumptions = onlyHiddenBounds
}

// BoundsInDoubt reports whether the input leaves a kernel's own launch bounds in doubt.
func BoundsInDoubt(k *occupancy.Kernel) bool {
	return k.LaunchBounds == occupancy.NotShown || k.BorrowedBounds
}

// SetBounds gives a kernel its real launch bounds, or 0 for none, and withdraws what was assumed about them.
func SetBounds(k *occupancy.Kernel, threads int) {
	switch {
	case k.BorrowedBounds:
		withdraw(k, borrowedBoundsSentence)
	case k.LaunchBounds == occupancy.NotShown:
		withdraw(k, hiddenBoundsSentence)
	}
	k.LaunchBounds = threads
	k.BorrowedBounds = false
}

// BorrowBounds gives a kernel the launch bounds that it has for another architecture, which stay in doubt.
func BorrowBounds(k *occupancy.Kernel, threads int) {
	SetBounds(k, threads)
	k.BorrowedBounds = true
	Assume(k, borrowedBoundsSentence)
}

// withdraw is the opposite of Assume. It too leaves a slice that others share alone.
func withdraw(k *occupancy.Kernel, sentence string) {
	k.Assumptions = slices.DeleteFunc(slices.Clone(k.Assumptions), func(s string) bool { return s == sentence })
}

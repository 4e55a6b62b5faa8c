package buildlog

import (
	"slices"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/occupancy"
)

// modules groups the images, since cuobjdump does not mark where a fat binary ends.
func (d *cuobjdumpOutput) modules() []code.Module {
	var groups [][]*dumpedImage
	var listing []*dumpedImage // One image for each target of -lelf and -lptx.
	for _, image := range d.images {
		last := len(groups) - 1
		switch {
		case image.fromListing:
			hasSameTarget := func(other *dumpedImage) bool { return other.Target == image.Target }
			if !slices.ContainsFunc(listing, hasSameTarget) {
				listing = append(listing, image)
			}
		case last >= 0 && image.belongsWith(groups[last]):
			groups[last] = append(groups[last], image)
		default:
			groups = append(groups, []*dumpedImage{image})
		}
	}
	// A listing does not tell fat binaries apart, so it counts only where there is nothing better.
	if len(groups) == 0 && len(listing) > 0 {
		groups = append(groups, listing)
	}
	modules := make([]code.Module, len(groups))
	for i, group := range groups {
		modules[i] = moduleOf(group)
	}
	return modules
}

// belongsWith reports whether the image can be in the same fat binary as the group before it. The images
// of one fat binary come from one source file, differ in their targets, and have kernels in common.
func (image *dumpedImage) belongsWith(group []*dumpedImage) bool {
	for _, other := range group {
		sameSource := other.member == image.member && other.identifier == image.identifier
		isBareCubin := other.Target.CC == 0
		if !sameSource || isBareCubin || other.Target == image.Target {
			return false
		}
	}
	for _, other := range group {
		if len(other.Kernels) > 0 && len(image.Kernels) > 0 {
			return shareASymbol(other.Kernels, image.Kernels)
		}
	}
	return true
}

func shareASymbol(a, b []*occupancy.Kernel) bool {
	symbols := map[string]bool{}
	for _, k := range a {
		symbols[k.Symbol] = true
	}
	return slices.ContainsFunc(b, func(k *occupancy.Kernel) bool { return symbols[k.Symbol] })
}

// moduleOf makes a module of the images of one fat binary.
func moduleOf(group []*dumpedImage) code.Module {
	// -lelf alone shows no PTX, even where there is some.
	m := code.Module{MayHidePTX: group[0].fromListing}
	if group[0].member != "" {
		m.Source = "(" + group[0].member + ")"
	}
	// Only the header of PTX tells the toolkit, which made the cubins beside it too.
	var toolkit devices.Version
	for _, image := range group {
		if image.Target.PTX {
			toolkit = image.Toolkit
			m.MayHidePTX = false
		}
	}
	unlinked := slices.ContainsFunc(group, (*dumpedImage).isUnlinked)
	for _, image := range group {
		image.Toolkit = toolkit
		for _, k := range image.Kernels {
			if unlinked {
				code.MarkUnlinked(k)
			} else if k.StaticSmem.Exact() {
				k.StaticSmem = occupancy.Exactly(code.OwnSmem(k.StaticSmem.Min, image.Target.CC))
			}
		}
		m.Images = append(m.Images, image.Image)
	}
	return m
}

// isUnlinked reports whether the image shows that it has not been through its device link.
func (image *dumpedImage) isUnlinked() bool {
	if image.relocatable {
		return true
	}
	// From sm_90 on, the shared memory of linked code includes the reserved part, and so cannot be smaller.
	lacksReservedSmem := func(k *occupancy.Kernel) bool {
		return k.StaticSmem.Min > 0 && k.StaticSmem.Min < code.ReservedSmem
	}
	return image.Target.CC >= 90 && slices.ContainsFunc(image.Kernels, lacksReservedSmem)
}

package code

import (
	"fmt"
	"slices"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/occupancy"
)

// GroupByTargets makes modules of kernels whose translation units are not known. Kernels that were
// built for the same targets load alike, so they can share a module.
func GroupByTargets(kernels []*occupancy.Kernel) []Module {
	// A report that names no architecture may be the only true one for any of them.
	type identity struct {
		symbol   string
		archless bool
	}
	identify := func(k *occupancy.Kernel) identity { return identity{k.Symbol, k.Target.CC == 0} }
	targets := map[identity][]devices.Target{}
	for _, k := range kernels {
		if id := identify(k); !slices.Contains(targets[id], k.Target) {
			targets[id] = append(targets[id], k.Target)
		}
	}
	var modules []Module
	byTargets, byKernel := map[string]int{}, map[identity]int{}
	for _, k := range kernels {
		id := identify(k)
		built := targets[id]
		index, seen := byKernel[id]
		if !seen {
			slices.SortFunc(built, devices.Target.Compare)
			key := fmt.Sprint(built)
			if index, seen = byTargets[key]; !seen {
				index = len(modules)
				byTargets[key] = index
				modules = append(modules, ModuleFor(built))
			}
			byKernel[id] = index
		}
		image := &modules[index].Images[slices.Index(built, k.Target)]
		image.Kernels, image.Toolkit = append(image.Kernels, k), k.Toolkit
	}
	return modules
}

// ModuleFor returns a module with an empty image for each target.
func ModuleFor(targets []devices.Target) Module {
	m := Module{Images: make([]Image, len(targets))}
	for i, t := range targets {
		m.Images[i].Target = t
	}
	return m
}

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
	// Each kernel is looked up once, since a large log's map no longer fits the processor's cache.
	numbers, numberOf := make(map[identity]int, len(kernels)), make([]int, len(kernels))
	var targets [][]devices.Target
	for i, k := range kernels {
		id := identity{k.Symbol, k.Target.CC == 0}
		n, seen := numbers[id]
		if !seen {
			n = len(targets)
			numbers[id], targets = n, append(targets, nil)
		}
		if numberOf[i] = n; !slices.Contains(targets[n], k.Target) {
			targets[n] = append(targets[n], k.Target)
		}
	}
	var modules []Module
	byTargets, moduleOf := map[string]int{}, make([]int, len(targets))
	for n, built := range targets {
		if slices.SortFunc(built, devices.Target.Compare); n > 0 && slices.Equal(built, targets[n-1]) {
			moduleOf[n] = moduleOf[n-1]
			continue
		}
		key := fmt.Sprint(built)
		if _, seen := byTargets[key]; !seen {
			byTargets[key] = len(modules)
			modules = append(modules, ModuleFor(built))
		}
		moduleOf[n] = byTargets[key]
	}
	for i, k := range kernels {
		image := &modules[moduleOf[numberOf[i]]].Images[slices.Index(targets[numberOf[i]], k.Target)]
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

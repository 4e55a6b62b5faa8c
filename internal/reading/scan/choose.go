package scan

import (
	"cmp"
	"slices"

	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/internal/reading/fatbin"
)

// maxEmptyImageSize, in bytes, is well above the size of an image with no code, even with debug information.
const maxEmptyImageSize = 16 << 10

// imagesToDecode returns the indexes of the module's images that the options call for.
func (s *scanner) imagesToDecode(p *pendingModule) []int {
	if p.standalone != nil {
		return []int{0}
	}
	wantAll := len(s.Devices) == 0 && !s.ImagesOnly
	wanted := slices.Repeat([]bool{wantAll}, len(p.entries))
	cheapest := cheapestEntry(p.entries)
	headersNameToolkit := slices.ContainsFunc(p.entries, func(e fatbin.Entry) bool { return e.Toolkit.Known() })

	targets := p.module.Targets()
	for i := range s.Devices {
		device := &s.Devices[i]
		loaded := device.Choose(targets).Index
		if loaded < 0 {
			// The device loads no image. Any one of them names the kernels that therefore cannot launch.
			if !s.ImagesOnly {
				wanted[cheapest] = true
			}
			continue
		}
		// Whether the image loads depends on its toolkit too, which only its content may tell.
		needsToolkit := device.CUDA.Known() && !headersNameToolkit
		if !s.ImagesOnly || needsToolkit {
			wanted[loaded] = true
		}
	}
	// An empty module need not load, and only an image's content shows that it is empty.
	mayBeEmpty := p.entries[cheapest].Size <= maxEmptyImageSize
	// Only its kernels show whether a fat binary in a file of its own belongs to another input.
	mayBeBeside := p.module.Host == nil
	if (mayBeEmpty || mayBeBeside) && !slices.Contains(wanted, true) {
		wanted[cheapest] = true
	}

	var indexes []int
	for i := range wanted {
		if wanted[i] {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// cheapestEntry returns the index of the image that takes the least time to read: the smallest cubin,
// or without a cubin the smallest PTX.
func cheapestEntry(entries []fatbin.Entry) int {
	cheapest := 0
	for i := range entries {
		e, best := &entries[i], &entries[cheapest]
		cubinOverPTX := !e.Target.PTX && best.Target.PTX
		smallerOfSameKind := e.Target.PTX == best.Target.PTX && e.Size < best.Size
		if cubinOverPTX || smallerOfSameKind {
			cheapest = i
		}
	}
	return cheapest
}

// sourcePTX returns the indexes of the PTX images that may serve the analysis of a module's decoded cubins.
func (s *scanner) sourcePTX(p *pendingModule) []int {
	var ptx []int
	for i := range p.entries {
		if p.entries[i].Target.PTX {
			ptx = append(ptx, i)
		}
	}
	// A fat binary in a file of its own may be there for the cubins of another input.
	if len(ptx) == 0 || p.module.Host == nil {
		return ptx
	}
	var sources []int
	for _, image := range p.module.Images {
		if image.Target.PTX || image.Unlisted {
			continue
		}
		// A relocatable module may hold the functions that a kernel of another one calls.
		if s.Analyses != nil && !p.module.Relocatable && !slices.ContainsFunc(image.Kernels, s.Analyses) {
			continue
		}
		compiledFrom := image.Target
		if len(image.Kernels) > 0 {
			compiledFrom = code.CompiledFrom(image.Kernels[0])
		}
		distance := func(index int) int { return code.SourceDistance(compiledFrom, p.entries[index].Target) }
		nearest := slices.MinFunc(ptx, func(a, b int) int { return cmp.Compare(distance(a), distance(b)) })
		for _, index := range ptx {
			if distance(index) == distance(nearest) {
				sources = append(sources, index)
			}
		}
	}
	return sources
}

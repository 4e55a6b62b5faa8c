package scan

import (
	"slices"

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
	if s.Inspect && len(s.Devices) > 0 { // Without devices, every image is wanted already.
		wantSourcePTX(p.entries, wanted)
	}
	// An empty module need not load, and only an image's content shows that it is empty.
	if p.entries[cheapest].Size <= maxEmptyImageSize && !slices.Contains(wanted, true) {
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

// wantSourcePTX adds, for each wanted cubin, the PTX that it was most likely compiled from: the last
// whose architecture is not above the cubin's, or else the first.
func wantSourcePTX(entries []fatbin.Entry, wanted []bool) {
	for i, cubin := range entries {
		if !wanted[i] || cubin.Target.PTX {
			continue
		}
		source := -1
		for j, e := range entries {
			if e.Target.PTX && (source < 0 || e.Target.CC <= cubin.Target.CC) {
				source = j
			}
		}
		if source >= 0 {
			wanted[source] = true
		}
	}
}

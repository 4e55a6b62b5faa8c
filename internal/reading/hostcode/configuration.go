package hostcode

import (
	"cmp"
	"slices"

	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/internal/reading/hostcode/internal/flow"
)

// A dim3 travels as two values: x and y in the halves of one, and z in the lower half of another.
type dim3 [2]flow.Value

// A configuration is the values that a launch is made with.
type configuration struct {
	// address is that of the site.
	address     uint64
	grid, block dim3
	smem        flow.Value
	cooperative bool
	// attributes reads what a cudaLaunchConfig_t adds. It is nil for other launches.
	attributes func(*flow.Way, *code.Site)
}

// setFrom takes the grid, the block and the bytes from a call's arguments, starting at the given one.
func (c *configuration) setFrom(call *flow.Call, first int) {
	c.grid = dim3{call.Argument(first), call.Argument(first + 1)}
	c.block = dim3{call.Argument(first + 2), call.Argument(first + 3)}
	c.smem = call.Argument(first + 4)
}

// The layout of cudaLaunchConfig_t and of cudaLaunchAttribute, in bytes.
const (
	configGrid, configBlock, configSmem     = 0, 12, 24
	configAttributes, configAttributeCount  = 40, 48
	attributeSize, attributeValue           = 72, 8
	attributeCooperative, attributeClusters = 2, 4
	mostAttributes                          = 16
)

// setFromStruct takes the values from a cudaLaunchConfig_t.
func (c *configuration) setFromStruct(call *flow.Call, config flow.Value) {
	dimAt := func(pointer flow.Value, offset int64) dim3 {
		return dim3{call.Load(pointer, offset, 8), call.Load(pointer, offset+8, 4)}
	}
	c.grid = dimAt(config, configGrid)
	c.block = dimAt(config, configBlock)
	c.smem = call.Load(config, configSmem, 8)
	list, count := call.Load(config, configAttributes, 8), call.Load(config, configAttributeCount, 4)
	c.attributes = func(w *flow.Way, site *code.Site) {
		n, isKnown := w.Settle(count).Half(0)
		if !isKnown || n > mostAttributes {
			site.Cluster = code.OpenSize()
			return
		}
		for offset := int64(0); offset < int64(n)*attributeSize; offset += attributeSize {
			switch id, isKnown := w.Settle(call.Load(list, offset, 4)).Half(0); {
			case !isKnown:
				site.Cluster = code.OpenSize()
			case id == attributeClusters:
				site.Cluster = dimAt(list, offset+attributeValue).axes(w.Settle)
			case id == attributeCooperative:
				site.Cooperative = knownOr0(w.Settle(call.Load(list, offset+attributeValue, 4))) != 0
			}
		}
	}
}

func (d dim3) axes(evaluate func(flow.Value) flow.Value) (axes [3]int64) {
	values := dim3{evaluate(d[0]), evaluate(d[1])}
	for axis := range axes {
		axes[axis] = code.AtRunTime
		if n, isKnown := values[axis/2].Half(axis % 2); isKnown {
			axes[axis] = int64(n)
		}
	}
	return axes
}

// How much of a configuration is told apart by the way it comes about. There can be too many ways for all of it.
const (
	everything = iota
	withoutGrid
	blockOnly
	placeOnly
)

// An identifier fills in a site's kernel for one way, and returns its configuration, or nil if the way leads
// to no site.
type identifier func(*flow.Way, *code.Site) *configuration

// explore returns a site for each configuration that a call can launch with.
func (f *finder) explore(call *flow.Call, identify identifier) (sites []code.Site) {
	for detail := f.finestDetail(); detail <= placeOnly; detail++ {
		sites = nil
		isComplete := f.analyzer.Explore(call, func(w *flow.Way) {
			site := code.Site{Source: f.source}
			c := identify(w, &site)
			if c == nil {
				return
			}
			site.Address = cmp.Or(site.Address, c.address)
			site.Cooperative = c.cooperative
			c.read(w, &site, detail)
			site.Tested = code.Limits(w.TestedMarks())
			if !slices.Contains(sites, site) && w.IsPossible() {
				sites = append(sites, site)
			}
		})
		if isComplete {
			return sites
		}
	}
	return []code.Site{f.openSite(call.Address)}
}

func (f *finder) finestDetail() int {
	if f.hasManyKernels {
		return withoutGrid
	}
	return everything
}

// read fills in a site's numbers. What is beyond the detail is known only as far as the rest settles it.
func (c *configuration) read(w *flow.Way, site *code.Site, detail int) {
	below := func(level int) func(flow.Value) flow.Value {
		if detail < level {
			return w.Settle
		}
		return w.Look
	}
	if c.attributes != nil {
		c.attributes(w, site)
	}
	site.Block = c.block.axes(below(placeOnly))
	site.DynamicSmem = code.AtRunTime
	if bytes, isKnown := below(blockOnly)(c.smem).Number(); isKnown && int64(bytes) >= 0 {
		site.DynamicSmem = int64(bytes)
	}
	site.Grid = c.grid.axes(below(withoutGrid))
}

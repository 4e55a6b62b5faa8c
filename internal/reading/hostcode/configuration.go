package hostcode

import (
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/internal/reading/hostcode/internal/flow"
)

// A dim3 travels as two values: x and y in the halves of one, and z in the lower half of another.
type dim3 [2]flow.Value

// A configuration is the values that a launch is made with.
type configuration struct {
	// place is the address of the site.
	place       flow.Value
	grid, block dim3
	smem        flow.Value
	cooperative bool
	// attributes reads what a cudaLaunchConfig_t adds. It is nil for other launches.
	attributes func(*flow.Way, *code.Site)
}

func pushedIn(call *flow.Call) configuration {
	notes := call.Notes
	return configuration{
		place: notes[notePlace],
		grid:  dim3{notes[noteGrid], notes[noteGridZ]},
		block: dim3{notes[noteBlock], notes[noteBlockZ]},
		smem:  notes[noteSmem],
	}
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
		open := [3]int64{code.AtRunTime, code.AtRunTime, code.AtRunTime}
		n, isKnown := w.Settle(count).Half(0)
		if !isKnown || n > mostAttributes {
			site.Cluster = open
			return
		}
		for offset := int64(0); offset < int64(n)*attributeSize; offset += attributeSize {
			switch id, isKnown := w.Settle(call.Load(list, offset, 4)).Half(0); {
			case !isKnown:
				site.Cluster = open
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

// explore returns a site for each configuration that a call can launch with. identify fills in what else
// depends on the way, and reports whether the way is one to a site.
func (f *finder) explore(call *flow.Call, c configuration, identify func(*flow.Way, *code.Site) bool) []code.Site {
	var sites []code.Site
	for detail := everything; detail <= placeOnly; detail++ {
		sites = nil
		var site code.Site
		var isSite bool
		isComplete := f.analyzer.Explore(call, func(w *flow.Way) {
			site = code.Site{Source: f.source, Cooperative: c.cooperative}
			site.Address, isSite = w.Settle(c.place).Number()
			if isSite = isSite && site.Address > fromCaller && identify(w, &site); isSite {
				c.read(w, &site, detail)
			}
		}, func() {
			if isSite {
				sites = append(sites, site)
			}
		})
		if isComplete {
			return sites
		}
	}
	return append(sites, f.openSite(call.Address))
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

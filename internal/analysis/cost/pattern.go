package cost

import (
	"math/bits"

	"github.com/launchfit/launchfit/internal/behavior"
)

// noAxis is the mainAxis of a kernel whose addresses advance along no axis, or along several.
const noAxis = -1

// An accessPattern is what a kernel's global memory accesses have in common.
type accessPattern struct {
	// mainAxis is the one axis along which their addresses advance by a known step, or noAxis.
	mainAxis int
	// steppingFraction is the fraction of them that have such a step. It is zero if there is no main axis.
	steppingFraction float64
	// rereads is true if a thread loads several times from one array, so that neighbours likely share lines.
	rereads bool
	// gathers is true if a thread loads several times from where its data or its own row lies.
	gathers bool
	// readsInCommon is true if all threads load the same addresses in a loop.
	readsInCommon bool
	// storesWideStructs is true if a thread stores a struct wider than widestCombined, field by field.
	storesWideStructs bool
}

func (m *Model) findAccessPattern() accessPattern {
	pattern := accessPattern{mainAxis: noAxis}
	var axisBits uint
	var total, stepping float64
	for i := range m.profile.Accesses {
		a := &m.profile.Accesses[i]
		pattern.note(a)
		total += a.Count
		if a.Step != [3]float64{} {
			stepping += a.Count
		}
		for axis, step := range a.Step {
			if step > 0 && !m.isBroadcast(a) {
				axisBits |= 1 << axis
			}
		}
	}
	if bits.OnesCount(axisBits) == 1 {
		pattern.mainAxis = bits.TrailingZeros(axisBits)
		pattern.steppingFraction = stepping / total
	}
	return pattern
}

// note sets the traits that one access shows.
func (p *accessPattern) note(a *behavior.Access) {
	if a.Store {
		// A struct may have padding, or fields that are not written.
		written := a.Count * (1 - a.Doubt.Looped) * a.Bytes
		if size := a.Step[0]; size > widestCombined && size <= 2*written {
			p.storesWideStructs = true
		}
		return
	}
	if a.Count > 1 {
		p.rereads = true
		p.gathers = p.gathers || a.Rows[0] > 0
	}
	isSameInAllThreads := a.Step == [3]float64{} && a.Rows == [3]float64{}
	if isSameInAllThreads && a.Doubt.Looped > 0 {
		p.readsInCommon = true
	}
}

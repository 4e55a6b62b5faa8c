package cost

import (
	"github.com/launchfit/launchfit/internal/behavior"
	"github.com/launchfit/launchfit/occupancy"
)

// columnChance is the chance that a kernel's accesses run down columns. It is assumed and not fitted, because the
// fitting kernels have that pattern far more often than programs do.
const columnChance = 0.1

// guess describes a kernel of which only the resource usage is known. It is taken to load and store floats, to do
// more work the more registers it has, and perhaps to loop. Its accesses run along rows, or else down columns.
func (m *Model) guess(k *occupancy.Kernel) {
	const (
		plainRegisters      = 16  // The registers of a kernel whose scale is 1.
		unknownScale        = 1.5 // The scale of a kernel whose registers are unknown.
		instructionsPerLoad = 8   // In a kernel that runs down columns.
	)
	c := m.constants
	scale := float64(max(k.Registers.Min, plainRegisters/2)) / plainRegisters
	if !k.Registers.Exact() && k.Registers.Min == 0 {
		scale = unknownScale
	}
	loopOdds := c.GuessLoop * scale * scale
	doubt := behavior.Doubt{Looped: loopOdds / (1 + loopOdds)}

	m.isGuessed = true
	m.pattern.mainAxis = noAxis
	m.profile = &behavior.Profile{
		Instructions:      c.GuessInstructions * scale * scale * scale,
		InstructionsDoubt: doubt,
		RoundTrips:        min(scale, 1),
		RoundTripsDoubt:   doubt,
	}
	if k.Barriers.Min > 0 {
		m.profile.Barriers = 1
		m.profile.BlockInstructions = c.GuessBlockWork * float64(k.StaticSmem.Min)
	}

	alongRows := behavior.Access{Bytes: 4, Sites: 1, Step: [3]float64{4, 0, 0}, Rows: [3]float64{0, 1, 1}}
	downColumns := behavior.Access{Bytes: 4, Sites: 1, Step: [3]float64{0, 4, 0}, Rows: [3]float64{1, 0, 1}}
	loadAndStore := func(access behavior.Access, loads float64) []behavior.Access {
		load, store := access, access
		store.Store = true
		store.Count = 1
		load.Count = loads
		load.Doubt = doubt
		return []behavior.Access{load, store}
	}
	m.addLayout(loadAndStore(alongRows, c.GuessLoads*scale), 1-columnChance)
	// This is the case to guard against, so its loads keep up with its instructions and are never hidden by them.
	m.addLayout(loadAndStore(downColumns, m.profile.Instructions/instructionsPerLoad), columnChance)
}

package main

import (
	"github.com/launchfit/launchfit/internal/analysis/check"
)

// occupancyJSON is a launch as check prints it, with its headroom.
type occupancyJSON struct {
	launchJSON
	SpareRegisters   int  `json:"spare_registers"`
	SpareSmem        int  `json:"spare_smem"`
	RegistersForMore *int `json:"registers_for_more_blocks"`
}

func newOccupancyJSON(l *check.Launch) occupancyJSON {
	h := headroomOf(l)
	return occupancyJSON{
		launchJSON:       newLaunchJSON(l),
		SpareRegisters:   h.Registers,
		SpareSmem:        h.Smem,
		RegistersForMore: orNull(h.RegistersForMore),
	}
}

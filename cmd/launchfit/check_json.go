package main

import (
	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/analysis/check"
	"github.com/launchfit/launchfit/internal/basics/words"
	"github.com/launchfit/launchfit/occupancy"
)

// imageJSON says whether the code loads on one device.
type imageJSON struct {
	Device  string     `json:"device"`
	Arch    devices.CC `json:"arch"`
	Verdict string     `json:"verdict"`
	Loads   []string   `json:"loads"`
	Modules int        `json:"modules"`
	Missing int        `json:"modules_missing"`
	diagnosisJSON
	Assumptions []string `json:"assumptions"`
}

func newImageJSON(c check.Device) imageJSON {
	return imageJSON{
		Device:        c.Device.ID,
		Arch:          c.Device.CC,
		Verdict:       c.Verdict.String(),
		Loads:         words.Strings(c.Targets),
		Modules:       c.Modules,
		Missing:       c.Missing,
		diagnosisJSON: newDiagnosisJSON(loadDiagnosis(c)),
		Assumptions:   sentences(c.Assumptions),
	}
}

// launchJSON is the verdict on one launch on one device. What is not known exactly is null.
type launchJSON struct {
	Device      string         `json:"device"`
	Arch        devices.CC     `json:"arch"`
	Kernel      string         `json:"kernel"`
	Symbol      *string        `json:"symbol"`
	Line        *int           `json:"line"`
	Count       int            `json:"count"`
	Block       occupancy.Dim3 `json:"block"`
	Grid        occupancy.Dim3 `json:"grid"`
	DynamicSmem int64          `json:"dynamic_smem"`
	Verdict     string         `json:"verdict"`
	Registers   *int           `json:"registers"`
	MaxThreads  *int           `json:"max_threads"`
	BlocksPerSM *int           `json:"blocks_per_sm"`
	Occupancy   *float64       `json:"occupancy"`
	Limiter     *string        `json:"limiter"`
	diagnosisJSON
	Assumptions []string `json:"assumptions"`
}

func newLaunchJSON(l *check.Launch) launchJSON {
	j := launchJSON{
		Device:        l.Device.ID,
		Arch:          l.Device.CC,
		Kernel:        l.Name,
		Line:          orNull(l.Given.Line),
		Count:         max(l.Given.Count, 1),
		Block:         l.Given.Block,
		Grid:          l.Given.Grid,
		DynamicSmem:   l.Given.DynamicSmem,
		Verdict:       l.Verdict.String(),
		diagnosisJSON: newDiagnosisJSON(l.Diagnosis),
		Assumptions:   sentences(l.Assumptions),
	}
	if k := l.Kernel; k != nil {
		j.Symbol = orNull(k.Symbol)
		j.Registers = exact(k.Registers)
		j.MaxThreads = exact(l.MaxThreads)
		if k.Stage == occupancy.Final {
			j.BlocksPerSM = &l.BlocksPerSM
			j.Occupancy = new(rounded(l.Occupancy))
			j.Limiter = when(l.Cause != occupancy.BadBlock, l.Limiter.String())
		}
	}
	return j
}

package main

import (
	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/output/report"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/tuner"
)

// rowJSON is one kernel on all the devices.
type rowJSON struct {
	Kernel  string          `json:"kernel"`
	Common  *occupancy.Dim3 `json:"common_block"`
	Devices []cellJSON      `json:"devices"`
}

// cellJSON is one kernel on one device. It has the keys of a pick only if there is one.
type cellJSON struct {
	Device  string `json:"device"`
	Verdict string `json:"verdict"`
	*pickJSON
	Failure *diagnosisJSON `json:"failure,omitempty"`
}

func newRowJSON(targets []devices.Device, r tuner.Row) rowJSON {
	j := rowJSON{Kernel: r.Name, Common: orNull(r.Common)}
	for i, c := range r.Cells {
		cell := cellJSON{Device: targets[i].ID, Verdict: report.Summarise(c).Verdict}
		if c.Pick != nil {
			cell.pickJSON = new(newPickJSON(*c.Pick))
		} else if c.Failure != nil {
			cell.Failure = new(newDiagnosisJSON(c.Failure.Diagnosis))
		}
		j.Devices = append(j.Devices, cell)
	}
	return j
}

package report_test

import (
	"strings"
	"testing"

	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/internal/output/report"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/tuner"
)

func TestTimingsKeepNamesAsTextAndPutTheFastestFirst(t *testing.T) {
	const name = "fold<img>"
	slow, fast := occupancy.Dim3{32, 1, 1}, occupancy.Dim3{32, 8, 1}
	m := tuner.Measurement{Rule: name, GPU: name, Method: name, Winner: fast, Timings: []tuner.Timing{
		{Block: slow, Samples: 1, Median: 2500, Low: 2500, High: 2500},
		{Block: occupancy.Dim3{64, 1, 1}, Rejected: name},
		{Block: fast, Samples: 9, Median: 12.5, Low: 12, High: 13},
	}}
	page := string(testenv.Must(report.Timings([]report.Timed{{Measurement: m, Model: slow, MaxOccupancy: slow}, {}})))
	if strings.Contains(page, name) || strings.Count(page, "fold&lt;img&gt;") != 4 {
		t.Errorf("a name is not text:\n%s", page)
	}
	_, rest, _ := strings.Cut(page, ">12.5 µs, winner<")
	if !strings.Contains(rest, ">2.5 ms, model, max occupancy<") || !strings.Contains(rest, "1 rejected block") {
		t.Errorf("the bars are wrong:\n%s", page)
	}
}

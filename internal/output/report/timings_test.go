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
	baseline := tuner.Candidate{Block: slow}
	timed := report.Timed{Measurement: m, Model: baseline, MaxOccupancy: baseline}
	page := string(testenv.Must(report.Timings([]report.Timed{timed, {}})))
	if strings.Contains(page, name) || strings.Count(page, "fold&lt;img&gt;") != 4 {
		t.Errorf("a name is not text:\n%s", page)
	}
	_, rest, _ := strings.Cut(page, ">12.5 µs, winner<")
	if !strings.Contains(rest, ">2.5 ms, model, max occupancy<") || !strings.Contains(rest, "1 rejected block") {
		t.Errorf("the bars are wrong:\n%s", page)
	}
}

func TestTimingsTellVariantsOfOneBlockApart(t *testing.T) {
	block := occupancy.Dim3{128, 1, 1}
	unrolled := func(n int64) tuner.Variant {
		return tuner.Variant{Params: tuner.NewParams(map[string]int64{"UNROLL": n})}
	}
	m := tuner.Measurement{Winner: block, WinnerVariant: unrolled(4), Timings: []tuner.Timing{
		{Block: block, Samples: 9, Median: 20, Low: 20, High: 20},
		{Block: block, Variant: unrolled(4), Samples: 9, Median: 10, Low: 10, High: 10},
		{Block: block, Variant: unrolled(8), Rejected: "it differs"},
	}}
	page := string(testenv.Must(report.Timings([]report.Timed{{Measurement: m, Model: tuner.Candidate{Block: block}}})))
	rest := page
	for _, want := range []string{
		">128 (UNROLL=4)<", `width="150"`, ">10 µs, winner<",
		">128<", `width="300"`, ">20 µs, model<",
		"<b>128 (UNROLL=8)</b>: it differs",
	} {
		_, after, found := strings.Cut(rest, want)
		if !found {
			t.Fatalf("%s is missing or out of order:\n%s", want, page)
		}
		rest = after
	}
}

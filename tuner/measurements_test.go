package tuner_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/occupancy/input"
	"github.com/launchfit/launchfit/tuner"
)

const timedRule = benchTable + "command = 'make run'\n"

// timedOnNano returns a measurement of timedRule whose winner no model would pick.
func timedOnNano() tuner.Measurement {
	m := testenv.Must(trialsFor(scaleKernel(), timedRule))[0].Subject
	m.Method, m.Complete, m.Winner = "command race", true, dim{992, 1, 1}
	m.Timings = []tuner.Timing{
		{Block: dim{64, 1, 1}, Rejected: "it printed \"no\"\n\x1b\\"},
		{Block: dim{256, 1, 1}, Samples: 5, Median: 2e6, Low: 12, High: 2.5e6},
		{Block: m.Winner, Samples: 7, Median: 0.001, Low: 1e-5, High: 1.2345},
	}
	return m
}

func writeMeasurements(t *testing.T, all ...tuner.Measurement) string {
	return testenv.Write(t, t.TempDir(), tuner.MeasurementsName, tuner.FormatMeasurements(all))
}

func TestMeasurementsAreReadAsWrittenAndSorted(t *testing.T) {
	first, second := timedOnNano(), timedOnNano()
	second.Rule, second.Complete, second.Winner = `tab"le`, false, dim{}
	got, err := tuner.ReadMeasurements(writeMeasurements(t, second, first))
	if err != nil || !reflect.DeepEqual(got, []tuner.Measurement{first, second}) {
		t.Errorf("%+v, %v", got, err)
	}
}

func TestMeasurementsMerge(t *testing.T) {
	for name, c := range map[string]struct {
		change func(earlier, later *tuner.Measurement)
		want   string
	}{
		"both complete":        {func(_, _ *tuner.Measurement) {}, "[later]"},
		"the later unfinished": {func(_, m *tuner.Measurement) { m.Complete = false }, "[earlier]"},
		"both unfinished":      {func(a, b *tuner.Measurement) { a.Complete, b.Complete = false, false }, "[later]"},
		"another GPU":          {func(_, m *tuner.Measurement) { m.GPU = "other" }, "[earlier later]"},
		"another SM count":     {func(_, m *tuner.Measurement) { m.SMs++ }, "[earlier later]"},
		"other code":           {func(_, m *tuner.Measurement) { m.Code = "other" }, "[earlier later]"},
	} {
		earlier, later := timedOnNano(), timedOnNano()
		earlier.Method, later.Method = "earlier", "later"
		c.change(&earlier, &later)
		var kept []string
		paths := []string{writeMeasurements(t, earlier), writeMeasurements(t, later)}
		for _, m := range testenv.Must(tuner.ReadMeasurements(paths...)) {
			kept = append(kept, m.Method)
		}
		if fmt.Sprint(kept) != c.want {
			t.Errorf("%s: %v, want %s", name, kept, c.want)
		}
	}
}

func TestBadMeasurementsNameFileAndCause(t *testing.T) {
	good := string(tuner.FormatMeasurements([]tuner.Measurement{timedOnNano()}))
	for _, c := range [][3]string{
		{"version = 1", "version = 2", "a newer launchfit"},
		{"complete", "compleat", "unknown key"},
		{"[[measurement]]", "<<<<<<< HEAD", ":4: "},
		{`arch = "sm_53"`, "", "measurement 1: it lacks its rule or its arch"},
		{"winner = [992", "winner = [991", "its winner is not among"},
		{"winner = [992", "winner = [64", "its winner is not among"},
		{"[256, 1, 1]", "[256, 0, 1]", "[256 0 1] is no block"},
		{"[256, 1, 1]", "[64, 1, 1]", "the block 64 is listed twice"},
		{"n = 5", "n = 0", "either samples or a reason"},
		{"n = 5", "n = 5, rejected = 'wrong'", "either samples or a reason"},
		{"median = 0.001", "median = 0", "the block 992 has the time 0"},
		{"low = 12", "low = nan", "from NaN"},
	} {
		path := testenv.Write(t, t.TempDir(), "m.toml", strings.Replace(good, c[0], c[1], 1))
		_, err := tuner.ReadMeasurements(path)
		if err == nil || !strings.HasPrefix(err.Error(), path) || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s: %v; want %q", c[1], err, c[2])
		}
	}
}

func FuzzMeasurements(f *testing.F) {
	f.Add(tuner.FormatMeasurements([]tuner.Measurement{timedOnNano()}))
	f.Fuzz(func(t *testing.T, text []byte) {
		all, err := tuner.ReadMeasurements(testenv.Write(t, t.TempDir(), "m.toml", text))
		if err != nil {
			return
		}
		again, err := tuner.ReadMeasurements(writeMeasurements(t, all...))
		isSame := bytes.Equal(tuner.FormatMeasurements(again), tuner.FormatMeasurements(all))
		if err != nil || len(again) == len(all) && !isSame {
			t.Errorf("%+v came back as %+v, %v", all, again, err)
		}
	})
}

func tuneMeasured(k occupancy.Kernel, config string, m tuner.Measurement) *tuner.Result {
	opts := tuner.Options{
		Config:       testenv.Must(tuner.ParseConfig("launchfit.toml", config)),
		Measurements: []tuner.Measurement{m},
	}
	return testenv.Must(tuner.Tune(input.NewProgram([]occupancy.Kernel{k}), lookup("nano"), opts))
}

func TestTunePrefersAMeasuredWinnerUntilItIsStale(t *testing.T) {
	rebuilt, hungrier, logged := scaleKernel(), scaleKernel(), scaleKernel()
	rebuilt.CodeHash, hungrier.Registers, logged.CodeHash = "second", occupancy.Exactly(21), ""
	for name, c := range map[string]struct {
		kernel        occupancy.Kernel
		config, stale string
	}{
		"the same":        {scaleKernel(), timedRule, ""},
		"from a log":      {logged, timedRule, ""},
		"a new condition": {scaleKernel(), strings.Replace(timedRule, "\n", "\nrequire = ['threads > 32']\n", 1), ""},
		"new code":        {rebuilt, timedRule, "the kernel's code has changed"},
		"new figures":     {hungrier, timedRule, "the kernel's code has changed"},
		"a new problem":   {scaleKernel(), strings.Replace(timedRule, "1000", "2000", 1), "the problem has changed"},
		"a new command": {
			scaleKernel(), strings.Replace(timedRule, "run", "fast", 1), "the rule or its arguments have changed",
		},
	} {
		m := timedOnNano()
		r := tuneMeasured(c.kernel, c.config, m)
		pick, warnings := r.Picks[0], fmt.Sprint(r.Warnings)
		holds := c.stale == ""
		if (pick.Basis == tuner.Measured) != holds || (pick.Block == m.Winner) != holds ||
			strings.Contains(warnings, "stale: "+c.stale) == holds {
			t.Errorf("%s: %s by %s, with the warnings %s", name, pick.Block, pick.Basis, warnings)
		}
	}
}

func TestRejectionsLeaveOnlyVerifiedBlocks(t *testing.T) {
	for name, elsewhere := range map[string]func(*tuner.Measurement){
		"another GPU":          func(m *tuner.Measurement) { m.GPU, m.SMs = "Another GPU", 9 },
		"another architecture": func(m *tuner.Measurement) { m.GPU, m.Arch, m.Code = "H100", 90, "other" },
	} {
		m := timedOnNano()
		elsewhere(&m)
		m.Timings = slices.Delete(m.Timings, 1, 2)
		pick := tuneMeasured(scaleKernel(), timedRule, m).Picks[0]
		if pick.Block != m.Winner || pick.Basis != tuner.FromRule {
			t.Errorf("%s: %s by %s", name, pick.Block, pick.Basis)
		}
		m.Problem[0]++
		if pick := tuneMeasured(scaleKernel(), timedRule, m).Picks[0]; pick.Block == m.Winner {
			t.Errorf("%s: a stale measurement decided", name)
		}
	}
}

func TestWhatRejectionsLeaveOfARule(t *testing.T) {
	allRejected := timedOnNano()
	allRejected.Winner, allRejected.Timings = dim{}, allRejected.Timings[:1]
	for _, c := range []struct {
		m              tuner.Measurement
		key, complaint string
	}{
		{allRejected, "", "wrong at 64 on Jetson Nano 4GB, so only a block that it verified will do, " +
			"and it verified none"},
		{allRejected, "block = [64]", "wrong at 64"},
		{allRejected, "block = [128]", ""},
		{timedOnNano(), "require = 'threads < 200'", "of those (256 and 992), none meets the rule"},
		{timedOnNano(), "require = 'threads < 300'", ""},
	} {
		config := strings.Replace(timedRule, "\n", "\n"+c.key+"\n", 1)
		c.m.Setup = testenv.Must(trialsFor(scaleKernel(), config))[0].Subject.Setup
		r := tuneMeasured(scaleKernel(), config, c.m)
		fails := c.complaint != ""
		hasNoPick := len(r.Picks) == 0
		if hasNoPick != fails || fails && !strings.Contains(r.Failures[0].Reason, c.complaint) {
			t.Errorf("%q: picks %+v, failures %+v", c.key, r.Picks, r.Failures)
		}
	}
}

func TestVariantsOfOneBlockAreKeptApart(t *testing.T) {
	m := timedOnNano()
	tiled := tuner.Variant{Params: tuner.NewParams(map[string]int64{"TILE": 16, "odd name": -1}), Code: "0123"}
	m.Timings = append(m.Timings,
		tuner.Timing{Block: dim{64, 1, 1}, Variant: tiled, Samples: 3, Median: 1e-4, Low: 1e-4, High: 1e-4},
		tuner.Timing{Block: m.Winner, Variant: tuner.Variant{Code: "capped"}, Rejected: "it differs"})
	if pick := tuneMeasured(scaleKernel(), timedRule, m).Picks[0]; pick.Block != m.Winner {
		t.Errorf("the input's own code got %s", pick.Block)
	}

	m.Winner, m.WinnerVariant = dim{64, 1, 1}, tiled
	read, err := tuner.ReadMeasurements(writeMeasurements(t, m))
	if err != nil || !reflect.DeepEqual(read[0], m) || m.TimingOf(m.Best()).Samples != 3 ||
		m.Timing(m.Winner).Rejected == "" {
		t.Errorf("%+v, %v", read, err)
	}
	var decoded tuner.Measurement
	if err := json.Unmarshal(testenv.Must(json.Marshal(m)), &decoded); err != nil || !reflect.DeepEqual(decoded, m) {
		t.Errorf("%+v, %v", decoded, err)
	}
	if got := m.Best().String(); got != "64 (TILE=16 odd name=-1)" {
		t.Error(got)
	}
}

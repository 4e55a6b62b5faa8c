package check

import (
	"testing"

	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/occupancy"
)

func TestOnlyATestOfTheExceededLimitExcusesAFailure(t *testing.T) {
	for tested, want := range map[code.Limits]occupancy.Verdict{
		0:                occupancy.Fails,
		code.SmemLimit:   occupancy.Fails,
		code.ThreadLimit: occupancy.Unknown,
	} {
		s := site("k", 1024)
		s.Tested = tested
		report := judge("nano", []occupancy.Kernel{kernel("k", nanoArch, 64)}, s)
		if got := report.Found()[0].Verdict; got != want {
			t.Errorf("having tested %d: %s, want %s", tested, got, want)
		}
	}
}

func TestAxesThatAreChosenOneByOneMayNeverMeet(t *testing.T) {
	block := func(x, y int64) code.Site {
		s := site("k", x)
		s.Block[1] = y
		return s
	}
	kernels := []occupancy.Kernel{kernel("k", nanoArch, 16)}
	for name, test := range map[string]struct {
		report *Report
		want   occupancy.Verdict
	}{
		"both axes vary": {judge("nano", kernels, block(1024, 32), block(1024, 1), block(32, 32)), occupancy.Unknown},
		"one axis does":  {judge("nano", kernels, block(64, 32), block(32, 32)), occupancy.Fails},
	} {
		if got := test.report.Found()[0].Verdict; got != test.want {
			t.Errorf("%s: %s, want %s", name, got, test.want)
		}
	}
}

package cost_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/analysis/cost"
	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/occupancy"
)

type dim = occupancy.Dim3

// fromLog returns the model of a kernel without PTX, and a function that estimates its launch at a block.
func fromLog(device string, registers int, problem cost.Problem) (*cost.Model, func(dim) *cost.Estimate) {
	d := testenv.Must(devices.Lookup(device))
	k := occupancy.Kernel{Target: devices.Target{CC: d.CC}, Registers: occupancy.Exactly(registers)}
	model := cost.New(cost.Fitted(), &d, &k, problem)
	estimate := func(block dim) *cost.Estimate {
		launch := occupancy.Launch{Block: block}
		resident := occupancy.Evaluate(&d, &k, &launch).BlocksPerSM
		return new(model.Estimate(cost.Launch{Launch: &launch, Tile: &block, BlocksPerSM: resident}))
	}
	model.Anchor(*estimate(model.CustomaryBlock()))
	return model, estimate
}

func TestTheScenariosChancesAddUpToOne(t *testing.T) {
	for _, problem := range []cost.Problem{{Rank: 1}, {Size: dim{512, 512, 1}, Rank: 2}} {
		if model, _ := fromLog("h100", 32, problem); math.Abs(floats.Sum(model.Chances())-1) > 1e-9 {
			t.Errorf("the chances for %+v are %v", problem, model.Chances())
		}
	}
}

// The tuner relies on this to pass over blocks whose score is no better than that of the code's.
func TestAGainIsNeverMoreThanTheDifferenceOfTheScores(t *testing.T) {
	model, estimate := fromLog("h100", 32, cost.Problem{Size: dim{2048, 2048, 1}, Rank: 2})
	blocks := []dim{{8, 4, 1}, {16, 16, 1}, {32, 8, 1}, {4, 64, 1}, {256, 1, 1}, {32, 32, 1}}
	for _, a := range blocks {
		for _, b := range blocks {
			from, to := estimate(a), estimate(b)
			if gain, most := model.Gain(from, to), model.Score(from)-model.Score(to); gain > most+1e-9 {
				t.Errorf("%s gains %v on %s, and the scores differ by %v", b, gain, a, most)
			}
		}
	}
}

func TestALaunchThatDoesNotFillTheGPUPrefersSmallBlocks(t *testing.T) {
	model, estimate := fromLog("h100", 64, cost.Problem{Size: dim{4096, 1, 1}, Rank: 1})
	if gain := model.Gain(estimate(dim{512, 1, 1}), estimate(dim{32, 1, 1})); gain <= model.Margin() {
		t.Errorf("128 blocks gain %v on 8, with a margin of %v", gain, model.Margin())
	}
}

func TestFromALogAFlatBlockLosesToOneThatAlsoSuitsColumns(t *testing.T) {
	for _, device := range []string{"gtx-1080-ti", "h100", "jetson-nano"} {
		model, estimate := fromLog(device, 32, cost.Problem{Size: dim{2048, 2048, 1}, Rank: 2})
		if model.Score(estimate(dim{256, 1, 1})) <= model.Score(estimate(dim{16, 16, 1})) {
			t.Errorf("on %s, 256x1 is preferred to 16x16", device)
		}
	}
}

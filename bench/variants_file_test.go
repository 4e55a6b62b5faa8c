package bench

import (
	"reflect"
	"testing"
)

func TestAResultIsReusedOnlyForTheSameCandidates(t *testing.T) {
	own, fast := candidateOf(256, ""), candidateOf(256, "fast")
	opts := options(t)
	runOne(t, variantTrial(own), opts)
	both := runOne(t, variantTrial(own, fast), opts)
	if both.Reused || both.Best() != fast {
		t.Errorf("with a new variant of a block that was timed: %+v", both)
	}
	if o := runOne(t, variantTrial(own, fast), opts); !o.Reused || !reflect.DeepEqual(o.Measurement, both.Measurement) {
		t.Errorf("with no change: %+v", o)
	}
	if o := runOne(t, variantTrial(own), opts); o.Reused || o.Best() != own {
		t.Errorf("without the variant that won: %+v", o)
	}
}

func TestAResumedRaceKeepsEachVariantsRejection(t *testing.T) {
	own, fast, wrong := candidateOf(256, ""), candidateOf(256, "fast"), candidateOf(256, "fast-wrong")
	trial := variantTrial(own, wrong, fast)
	opts := options(t)
	interrupt(t, trial, opts, 2)
	takeLoads(t, opts)
	o := runOne(t, trial, opts)
	if loads := takeLoads(t, opts); loads != "code fast" || o.Best() != fast || o.TimingOf(wrong).Rejected == "" {
		t.Errorf("the worker loaded %s: %+v", loads, o)
	}
}

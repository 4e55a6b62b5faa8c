package bench

import (
	"fmt"
	"testing"

	"github.com/launchfit/launchfit/tuner"
)

// candidateOf returns a block with one of the fake driver's images. "" is the input's own code.
func candidateOf(threads int64, image string) tuner.Candidate {
	c := tuner.Candidate{Block: row(threads)}
	if image != "" {
		// All variants have the same parameters, so that only their code tells them apart.
		c.Variant = tuner.Variant{Params: tuner.NewParams(map[string]int64{"UNROLL": 4}), Code: "hash-of-" + image}
	}
	return c
}

// variantTrial has the input's own code at 256 threads as its reference.
func variantTrial(candidates ...tuner.Candidate) tuner.Trial {
	t := kernelTrial(256)
	t.Launches = nil
	for _, c := range candidates {
		t.Launches = append(t.Launches, launchOf(c.Block[0]))
		t.Variants = append(t.Variants, c.Variant)
	}
	t.VariantCode = map[string][]byte{}
	for _, image := range []string{"fast", "fast-wrong", "junk"} {
		t.VariantCode["hash-of-"+image] = []byte(image)
	}
	return t
}

func TestCandidatesWithOneBlockAreToldApartByTheirCode(t *testing.T) {
	own, fast, wrong := candidateOf(256, ""), candidateOf(256, "fast"), candidateOf(256, "fast-wrong")
	trial := variantTrial(own, wrong, fast, candidateOf(512, "fast"), candidateOf(512, "fast-wrong"))
	opts := options(t)
	o := runOne(t, trial, opts)
	if o.Err != nil || o.Best() != fast || o.SpeedupOver(own) != 2 || o.Speedup(own.Block) != 2 {
		t.Fatalf("%+v", o)
	}
	if got := o.TimingOf(wrong).Rejected; got != "argument 1 differs from the reference's in 1,024 places" {
		t.Errorf("the wrong code has %q", got)
	}
	if loads := takeLoads(t, opts); loads != "code fast-wrong fast" {
		t.Errorf("the worker loaded %s", loads)
	}
}

func TestTheModelMayPickAVariant(t *testing.T) {
	model := candidateOf(256, "fast")
	o := runOne(t, variantTrial(model, candidateOf(256, ""), candidateOf(64, "")), options(t))
	if o.Err != nil || o.ModelPick() != model || o.SpeedupOver(model) != 2 {
		t.Errorf("%+v", o)
	}
}

func TestAVariantIsLoadedAgainAfterAFault(t *testing.T) {
	winner := candidateOf(64, "fast")
	opts := options(t)
	o := runOne(t, variantTrial(candidateOf(256, ""), candidateOf(faults, "fast"), winner), opts)
	if loads := takeLoads(t, opts); loads != "code fast code fast" || o.Best() != winner {
		t.Errorf("the workers loaded %s: %+v", loads, o)
	}
}

func TestCodeThatDoesNotLoadCostsItsCandidatesAndOneWorker(t *testing.T) {
	own := candidateOf(256, "")
	junk := []tuner.Candidate{candidateOf(64, "junk"), candidateOf(128, "junk")}
	opts := options(t)
	o := runOne(t, variantTrial(own, junk[0], junk[1]), opts)
	if loads := takeLoads(t, opts); loads != "code junk code" || o.Best() != own {
		t.Fatalf("the workers loaded %s: %+v", loads, o)
	}
	for _, c := range junk {
		if got := o.TimingOf(c).Rejected; got != "its code does not load: CUDA_ERROR_INVALID_IMAGE" {
			t.Errorf("%s has %q", c, got)
		}
	}
}

func TestATrialMustSayHowToRunEachCandidate(t *testing.T) {
	tooFew := variantTrial(candidateOf(64, ""), candidateOf(128, ""))
	tooFew.Variants = tooFew.Variants[:1]
	command := variantTrial(candidateOf(64, "fast"))
	command.Workload = tuner.Workload{Command: []string{"true"}}
	for want, trial := range map[string]tuner.Trial{
		"the trial has no launches":                                         variantTrial(),
		"the trial must have a variant for each of its launches, or none":   tooFew,
		"the trial lacks the code of 64 (UNROLL=4)":                         variantTrial(candidateOf(64, "missing")),
		"a command is told only the launch, so it cannot run 64 (UNROLL=4)": command,
	} {
		if got := fmt.Sprint(runOne(t, trial, options(t)).Err); got != want {
			t.Errorf("%s; want %s", got, want)
		}
	}
}

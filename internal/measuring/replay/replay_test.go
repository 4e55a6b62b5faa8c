package replay

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/internal/project/recording"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/tuner"
)

func expect(t *testing.T, got, want string) {
	t.Helper()
	if got != strings.TrimSpace(want) {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func usualKernels() []*recording.Kernel {
	staged := launched("staged")
	staged.Launches[0].DynamicSmem = 1024
	image := launched("image")
	image.Launches[0].Config = recording.Config{Block: occupancy.Dim3{16, 16, 1}, Grid: occupancy.Dim3{2, 2, 1}}
	return []*recording.Kernel{
		launched("checked"), launched("unchecked"), launched("rows"), launched("tiled"), staged, image,
	}
}

// expectTuneFollows checks that tune picks each winner on the GPU that was measured, and a right block on another.
func expectTuneFollows(p *project, r *Result) {
	p.Helper()
	here, warnings := p.tune(h100)
	there, moreWarnings := p.tune(nano)
	// A free rule of the user's holds for more than bench has verified, and tune says so on another GPU.
	freesAdd := func(w string) bool { return strings.HasPrefix(w, "the rule add frees") }
	moreWarnings = slices.DeleteFunc(moreWarnings, freesAdd)
	if len(warnings)+len(moreWarnings) > 0 {
		p.Errorf("tune warns: %q, %q\n%s", warnings, moreWarnings, p.rules)
	}
	for _, o := range r.Outcomes {
		if pick := here[o.Rule]; pick.Block != o.Winner || pick.Basis != tuner.Measured {
			p.Errorf("%s: tune picks %s on the basis %q, and the winner is %s",
				o.Rule, pick.Block, pick.Basis, o.Winner)
		}
		right, _ := o.Blocks()
		if pick := there[o.Rule]; !o.Proven && !slices.Contains(right, pick.Block) {
			p.Errorf("%s: tune picks %s for a Nano, and only %v are right", o.Rule, pick.Block, right)
		}
	}
}

func expectReuse(p *project, first *Result) {
	p.Helper()
	again := p.bench()
	expect(p.T, summary(again), summary(first))
	for _, o := range again.Outcomes {
		if !o.Reused || o.RuleToAdd != nil || p.workers > 0 || again.Config != nil {
			p.Errorf("the second run started %d workers, and has %+v", p.workers, o)
		}
	}
}

func TestKernelsWithoutAProofGetTheBlocksThatWereRight(t *testing.T) {
	p := record(t, withoutPTX, usualKernels()...)
	r := p.bench()
	expect(t, summary(r), `
checked: 128 scaled proven=false
unchecked: 128 scaled proven=false
rows: 128 kept proven=false
tiled: 256  proven=false
staged: 128 scaled proven=false
image: 128 scaled proven=false`)
	// Only tiled faults, once with each kind of grid.
	if p.workers != 3 {
		t.Errorf("%d workers were started", p.workers)
	}
	right, wrong := r.Outcomes[1].Blocks()
	wantRight := []occupancy.Dim3{row(32), row(64), row(128), row(256), row(512), row(1024)}
	if !slices.Equal(right, wantRight) || wrong[0].Rejected != "it writes beyond the end of the memory of argument 1" {
		t.Errorf("without a bounds check, %v are right, and these wrong: %+v", right, wrong)
	}
	if right, _ := r.Outcomes[4].Blocks(); len(right) != 32 {
		t.Errorf("with shared memory that grows, only %v are right", right)
	}
	if total := r.Total(); total.Own != 10*(6*125+15) || total.Winners != 10*(5*100+125) {
		t.Errorf("the total is %+v", total)
	}
	expectTuneFollows(p, r)
	expectReuse(p, r)

	// After a rebuild the measurements are stale, and the rules alone must keep to the right blocks.
	picks, warnings := p.tune(h100, testenv.Write(t, t.TempDir(), "app.fatbin", build(t, rebuilt)))
	for _, o := range r.Outcomes {
		right, _ := o.Blocks()
		if picks[o.Rule].Basis != tuner.FromRule || !slices.Contains(right, picks[o.Rule].Block) {
			t.Errorf("after a rebuild, %s gets %+v", o.Rule, picks[o.Rule])
		}
	}
	if reason := picks["checked"].ResizableReason; !strings.Contains(reason, "equal output on one input") ||
		!strings.HasPrefix(reason, "unproven: ") {
		t.Errorf("the reason is %q", reason)
	}
	if slices.ContainsFunc(warnings, func(w string) bool { return !strings.Contains(w, "stale") }) {
		t.Errorf("after a rebuild, tune warns: %q", warnings)
	}
}

func TestProvenKernelsKeepAFreeRule(t *testing.T) {
	p := record(t, withPTX, usualKernels()...)
	r := p.bench()
	expect(t, summary(r), `
checked: 128 scaled proven=true
unchecked: 128 scaled proven=true
rows: 128 kept proven=true
tiled: 256  proven=false
staged: 128 scaled proven=false
image: 128 scaled proven=true`)
	if strings.Count(p.rules, "\nverified = ") != 1 {
		t.Errorf("only staged needs a list:\n%s", p.rules)
	}
	expectTuneFollows(p, r)
	expectReuse(p, r)
}

// The proof assumes that a launch covers all that the bounds check lets through. This one covers three quarters.
func TestAWrongBlockOutweighsTheProof(t *testing.T) {
	window := launched("checked")
	window.Launches[0].Grid = row(3)
	p := record(t, withPTX, window)
	r := p.bench()
	expect(t, summary(r), "checked: 128 scaled proven=false")
	if remarks := r.Outcomes[0].Remarks; len(remarks) != 1 || !strings.Contains(remarks[0], "assumption of the proof") {
		t.Errorf("the remarks are %q", remarks)
	}
	expectTuneFollows(p, r)
	for _, device := range []devices.Device{h100, nano} {
		picks, _ := p.tune(device)
		if pick := picks["checked"]; pick.Resizable != "no" || !strings.Contains(pick.ResizableReason, "wrong at") {
			t.Errorf("on %s: %s, %s", device, pick.Resizable, pick.ResizableReason)
		}
	}
}

func TestAKernelThatKeepsItsBlockGoesByItsRulesName(t *testing.T) {
	p := record(t, withoutPTX, launched("tiled"))
	p.rules = "[kernel.tiled]\nblock = [256]\n"
	if o := p.bench().Outcomes[0]; o.Name != "tiled" || o.RuleToAdd != nil {
		t.Errorf("%+v", o)
	}
}

func TestAFaultOfTheRecordedLaunchNamesTheLikelyCause(t *testing.T) {
	skipped := record(t, withoutPTX, launched("dangling")).bench().Skipped
	if len(skipped) != 1 || !strings.Contains(skipped[0].Reason, "malloc or new in a kernel") {
		t.Errorf("%+v", skipped)
	}
}

func TestAWinnerThatIsRightOnlyAtTimesIsRejected(t *testing.T) {
	o := record(t, withPTX, launched("racy")).bench().Outcomes[0]
	if o.Winner != row(160) || o.Timing(row(128)).Rejected == "" || o.Proven {
		t.Errorf("%+v", o)
	}
}

func TestAPointerToTheEndOfAnAllocationStaysThere(t *testing.T) {
	expect(t, summary(record(t, withoutPTX, launched("range")).bench()), "range: 128 scaled proven=false")
}

func TestAKernelThatIsNotReplayedDoesNotGetItsSnapshotsProblem(t *testing.T) {
	k := launched("idle")
	k.Launches = append(k.Launches,
		&recording.Launch{Config: recording.Config{Block: row(256), Grid: row(4096)}, Count: 100})
	p := record(t, withoutPTX, k)
	if r := p.bench(); len(r.Skipped) != 1 || !strings.Contains(p.rules, "[kernel.idle]\nblock = [256]") ||
		strings.Contains(p.rules, "\nproblem") {
		t.Errorf("the rules are\n%s", p.rules)
	}
}

func TestTheConfigIsAlsoForTheDeviceThatWasShown(t *testing.T) {
	p := record(t, withPTX, launched("checked"))
	for shown, want := range map[string]string{
		nano.String():        `devices = ["sm_90", "jetson-nano-4gb"]`,
		"Jetson TK1 (sm_32)": `devices = ["sm_90"]`, // The code does not load there.
		"Our board (sm_53)":  `devices = ["sm_90"]`,
	} {
		p.recording.As, p.rules = shown, ""
		if p.bench(); !strings.Contains(p.rules, want) {
			t.Errorf("as %s, the rules are\n%s", shown, p.rules)
		}
	}
}

func TestEachKernelThatIsNotReplayedIsNamed(t *testing.T) {
	large, library, huge := launched("rows"), launched("unchecked"), launched("tiled")
	large.NoSnapshot = "its memory is over the limit"
	library.Library = "libcublas"
	huge.Launches[0].DynamicSmem = 1 << 20
	p := record(t, withoutPTX, large, library, huge, launched("idle"), launched("erratic"), launched("checked"))
	r := p.bench()
	reasons := map[string]string{}
	for _, s := range r.Skipped {
		reasons[s.Kernel.Symbol] = s.Reason
	}
	for symbol, want := range map[string]string{
		"rows":    large.NoSnapshot,
		"tiled":   "fails on this GPU",
		"idle":    "changes no memory",
		"erratic": "does not repeat its own result: the memory of argument 1 differs in 1 place",
	} {
		if !strings.Contains(reasons[symbol], want) {
			t.Errorf("%s: %q, want %q", symbol, reasons[symbol], want)
		}
	}
	expect(t, summary(r), "checked: 128 scaled proven=false")
	if len(r.Library) != 1 || strings.Contains(p.rules, "unchecked") || strings.Count(p.rules, "\nblock = [256]") != 4 {
		t.Errorf("%d library kernels, and the rules\n%s", len(r.Library), p.rules)
	}

	p.options.Only = []string{"unchecked"}
	if r = p.bench(); len(r.Outcomes) != 1 || r.Outcomes[0].Winner != row(128) || r.Outcomes[0].RuleToAdd != nil {
		t.Errorf("a library's kernel by name: %+v", r)
	}
	p.options.Only = []string{"cheked"}
	_, err := Run(t.Context(), p.recording, p.options)
	if err == nil || !strings.Contains(err.Error(), "mean checked") {
		t.Errorf("a wrong name: %v", err)
	}
}

func TestTheUsersRulesGetTheMeasurements(t *testing.T) {
	p := record(t, withoutPTX, launched("checked"), launched("tiled"), launched("rows"))
	theirs := `
[kernel.add]
match = "checked"
problem = [2073600]
block = { x = [64, 96, 512] }
[kernel.tiled]
problem = [1024]
`
	p.rules = theirs + "[kernel.rows]\nblock = [256]\n[kernel.elsewhere]\nblock = [1]\n"
	r := p.bench()
	expect(t, summary(r), `
add: 96 scaled proven=false
tiled: 256  proven=false
rows_replayed: 128 kept proven=false`)
	if r.Config != nil || r.Outcomes[0].Problem != row(2073600) || r.Outcomes[0].RuleToAdd != nil {
		t.Errorf("%+v", r)
	}
	p.rules = theirs + strings.Join(r.Outcomes[2].RuleToAdd, "\n")
	expectTuneFollows(p, r)
	expectReuse(p, r)

	p.rules = strings.Replace(p.rules, "[64, 96, 512]", "[64, 96, 128, 512]", 1)
	if o := p.bench().Outcomes[0]; o.Reused || o.Winner != row(128) {
		t.Errorf("after the rule has come to allow 128: %+v", o)
	}
}

func TestOtherLaunchesAreNotTakenToBeVerified(t *testing.T) {
	k := launched("unchecked")
	k.Launches = append(k.Launches,
		&recording.Launch{Config: recording.Config{Block: row(256), Grid: row(2)}, Count: 1},
		&recording.Launch{Config: recording.Config{Block: row(64), Grid: row(3)}, Count: 1})
	for _, flags := range []string{withoutPTX, withPTX} {
		k.Code = ""
		p := record(t, flags, k)
		r := p.bench()
		// 1,024 threads divide the snapshot's grid, and would overrun the smaller one.
		largest := map[string]int64{withoutPTX: 512, withPTX: 256}[flags]
		if right, _ := r.Outcomes[0].Blocks(); slices.Max(right[len(right)-1][:]) != largest {
			t.Errorf("the right blocks are %v", right)
		}
		picks, _ := p.tune(h100)
		isListed := strings.Contains(p.rules, "verified = ")
		if len(picks) != 2 || picks["unchecked_256"].Block != row(128) || isListed != (flags == withoutPTX) {
			t.Errorf("the picks are %v, of\n%s", picks, p.rules)
		}
		expectReuse(p, r)
	}
}

// Another input may have 768 elements, which the code's 256 threads divide and 512 would overrun.
func TestAProvenKernelWithoutABoundsCheckSuitsOtherInputs(t *testing.T) {
	p := record(t, withPTX, launched("unchecked"))
	r := p.bench()
	right, _ := r.Outcomes[0].Blocks()
	if !slices.Equal(right, []occupancy.Dim3{row(32), row(64), row(128), row(256)}) || !r.Outcomes[0].Proven {
		t.Errorf("the right blocks are %v", right)
	}
	const condition = `require = ["256 % block_x == 0"]`
	if !strings.Contains(p.rules, "\nproblem = [1024]") || !strings.Contains(p.rules, condition) {
		t.Fatalf("the rules are\n%s", p.rules)
	}
	expectTuneFollows(p, r)

	p.rules = strings.Replace(p.rules, condition, "", 1)
	if right, _ = p.bench().Outcomes[0].Blocks(); !slices.Contains(right, row(1024)) {
		t.Errorf("without the condition, the right blocks are %v", right)
	}
}

func TestKernelsWithTheSameSymbolAndNoBoundsCheckSuitOtherInputs(t *testing.T) {
	other := launched("unchecked")
	other.Code = "-Xptxas=-O0"
	r := record(t, withPTX, launched("unchecked"), other).bench()
	if len(r.Outcomes) != 2 {
		t.Fatalf("%d kernels were replayed", len(r.Outcomes))
	}
	for _, o := range r.Outcomes {
		if right, _ := o.Blocks(); !slices.Equal(right, []occupancy.Dim3{row(32), row(64), row(128), row(256)}) {
			t.Errorf("the right blocks of %s are %v", o.Rule, right)
		}
	}
}

func TestKernelsWithTheSameSymbolAreReplayedButNotFreed(t *testing.T) {
	other := launched("checked")
	other.Code = "-Xptxas=-O0"
	p := record(t, withoutPTX, launched("checked"), other)
	r := p.bench()
	if len(r.Outcomes) != 2 || r.Outcomes[0].Rule == r.Outcomes[1].Rule || r.Outcomes[0].Code == r.Outcomes[1].Code {
		t.Fatalf("%+v", r)
	}
	if picks, warnings := p.tune(h100); picks["checked"].Block != row(256) || warnings != nil {
		t.Errorf("the picks are %v, with %q", picks, warnings)
	}
	expectReuse(p, r)
}

func TestAnUnfinishedRunResumes(t *testing.T) {
	p := record(t, withoutPTX, launched("checked"))
	p.options.Budget = time.Nanosecond
	if r := p.bench(); r.Outcomes[0].Complete || p.workers > 0 || !strings.Contains(p.rules, "\nblock = [256]") {
		t.Errorf("with no time: %+v\n%s", r.Outcomes, p.rules)
	}

	p.rules = ""
	p.options.Budget = time.Hour
	launches := 0
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	p.options.Progress = func(string, float64) {
		launches++
		if launches == 20 {
			interrupt()
		}
	}
	if _, err := Run(ctx, p.recording, p.options); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	stored := testenv.Must(tuner.ReadMeasurements(p.options.File))
	if len(stored) != 1 || stored[0].Complete || len(stored[0].Timings) < 5 {
		t.Fatalf("after an interrupt the file has %+v", stored)
	}
	r := p.bench()
	expect(t, summary(r), "checked: 128 scaled proven=false")
	expectTuneFollows(p, r)
}

func TestADamagedRecordingEndsTheRun(t *testing.T) {
	for _, folder := range []string{"memory", "code"} {
		p := record(t, withoutPTX, launched("checked"))
		path := testenv.Must(filepath.Glob(filepath.Join(p.recording.Dir, folder, "*")))[0]
		check(t, os.Truncate(path, 10))
		if _, err := Run(t.Context(), p.recording, p.options); !errors.Is(err, recording.ErrDamaged) {
			t.Errorf("with damaged %s: %v", folder, err)
		}
	}
}

func TestMoreThreadsAreNotTrustedWhereFewerLeaveWorkUndone(t *testing.T) {
	p := record(t, withoutPTX, launched("repeats"))
	r := p.bench()
	if right, _ := r.Outcomes[0].Blocks(); !slices.Equal(right, []occupancy.Dim3{row(256)}) {
		t.Errorf("%v are right\n%s", right, p.rules)
	}
	expectTuneFollows(p, r)
}

func TestOneErraticBlockLeavesOnlyTheProgramsOwn(t *testing.T) {
	for _, symbol := range []string{"racy", "flaky"} {
		o := record(t, withoutPTX, launched(symbol)).bench().Outcomes[0]
		if right, _ := o.Blocks(); o.Winner != row(256) || len(right) != 1 {
			t.Errorf("%s: %s wins, and %v are right", symbol, o.Winner, right)
		}
	}
}

func TestAnErraticBlockCountsInALaterRunToo(t *testing.T) {
	p := record(t, withoutPTX, launched("racy"))
	p.rules = "[kernel.racy]\nproblem = [1024]\n"
	p.options.Exhaustive = true
	first := p.bench().Outcomes[0].Measurement
	// The run was interrupted before it came to 512.
	first.Complete = false
	first.Timings = slices.DeleteFunc(first.Timings, func(timing tuner.Timing) bool { return timing.Block == row(512) })
	check(t, os.WriteFile(p.options.File, tuner.FormatMeasurements([]tuner.Measurement{first}), 0o600))
	if right, _ := p.bench().Outcomes[0].Blocks(); len(right) != 1 {
		t.Errorf("%v are right", right)
	}
}

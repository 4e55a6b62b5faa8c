package profile_test

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/analysis/profile"
	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/internal/behavior"
	"github.com/launchfit/launchfit/internal/reading/ptx"
)

const head = ".version 6.5\n.target sm_53\n"

func kernelWith(body string) string {
	return ".entry k()\n{\nmov.u32 %r1, %tid.x;\nmov.u32 %r2, %ntid.x;\nmov.u32 %r3, %ctaid.x;\n" + body + "\n}\n"
}

func TestWhatCannotBeFollowedIsOpaque(t *testing.T) {
	var calls strings.Builder
	calls.WriteString(".func f0()\n{\n}\n")
	for i := range 6000 {
		fmt.Fprintf(&calls, ".func f%d()\n{\ncall f%d;\n}\n%s", i+1, i, kernelWith(fmt.Sprintf("call f%d;", i+1)))
	}
	for want, text := range map[string]string{
		"too many calls":         calls.String(),
		"too large":              kernelWith(strings.Repeat("ret;", 1<<20)),
		"does not parse (line 8": kernelWith("add ?;"),
	} {
		m := testenv.Must(ptx.Parse([]byte(head + text)))
		for _, f := range m.Functions {
			if f.Kernel {
				m.Reach(f) // Every kernel uses up some of the module's limit.
			}
		}
		opaque := profile.Of(m, m.Functions[len(m.Functions)-1], devices.MaxThreadsPerBlock, nil).Opaque
		if !strings.Contains(opaque, want) {
			t.Errorf("the last kernel is opaque because %q, want %q", opaque, want)
		}
	}
}

// signsOf returns the parts of a profile that bear on whether a kernel is correct at a block.
func signsOf(p *behavior.Profile) []any {
	return []any{p.ShapeBound, p.Opaque, p.IgnoresAxis, p.FixedGrid, p.WarpEach, p.GridRank, p.DynamicSmem, p.SyncsGrid}
}

// checkProfiles reads a module's first kernel with a launch and without.
func checkProfiles(t *testing.T, m *ptx.Module, launch *profile.Launch) {
	t.Helper()
	guessed := profile.Of(m, m.Functions[0], devices.MaxThreadsPerBlock, nil)
	recorded := profile.Of(m, m.Functions[0], devices.MaxThreadsPerBlock, launch)
	for _, p := range []*behavior.Profile{guessed, recorded} {
		if _, err := json.Marshal(p); err != nil || min(p.Instructions, p.BlockInstructions, p.RecordedThreads) < 0 {
			t.Errorf("a count is negative or not finite: %+v", *p)
		}
	}
	if !slices.Equal(signsOf(guessed), signsOf(recorded)) {
		t.Errorf("a launch changes the signs from %v to %v", signsOf(guessed), signsOf(recorded))
	}
}

const blockStridedLoop = `L: st.global.f32 [%r1], %f1; add.s64 %r1, %r1, %r2; setp.lt.s64 %p1, %r1, 99; @%p1 bra L;`

func TestALaunchThatNoGPURunsIsNotTraced(t *testing.T) {
	m := testenv.Must(ptx.Parse([]byte(head + kernelWith(blockStridedLoop))))
	for _, launch := range []profile.Launch{
		{Block: [3]int64{math.MaxUint32, math.MaxUint32, 1}, Grid: [3]int64{1, 1, 1}},
		{Block: [3]int64{64, 1, 1}, Grid: [3]int64{math.MaxUint32, math.MaxUint32, math.MaxUint32}},
	} {
		if p := profile.Of(m, m.Functions[0], devices.MaxThreadsPerBlock, &launch); p.RecordedThreads != 0 {
			t.Errorf("%+v counts as %v threads", launch, p.RecordedThreads)
		}
	}
}

func TestAnEndlessLoopOfWideInstructionsIsNotTraced(t *testing.T) {
	wide := "L: mov.b32 {%r4" + strings.Repeat(", %r4", 100_000) + "}, 0; bra L;"
	m := testenv.Must(ptx.Parse([]byte(head + kernelWith(wide))))
	start := time.Now()
	checkProfiles(t, m, &profile.Launch{Block: [3]int64{64, 1, 1}, Grid: [3]int64{9, 1, 1}})
	if took := time.Since(start); took > 10*time.Second {
		t.Errorf("the trace took %v", took)
	}
}

func FuzzProfile(f *testing.F) {
	for _, body := range []string{
		"ld.param;",
		"L:\nld.global.f32 %f1, [%r1];\nbra L;",
		"ld.param.v2.u32 {%r4, %r5}, [p+-4];\nrem.s32 %r6, %r2, %r1;\nshl.b64 %r7, %r2, 999;\nbra;\nselp;",
		"setp.ne.s32 %p1, %r1, 0;\n@%p1 bra E;\nst;\nE:\n" +
			"shfl.sync.b32 %r2, %r1, 1;\nprmt.b32 %r3, %r1, %r2, 4;\ntrap;",
		"L:\nadd.f32 %f1, %f1, 0f7FC00000;\nsetp.lt.f32 %p1, %f1, 0f42C80000;\n@%p1 bra L;",
		blockStridedLoop,
		`ld.param.v2.s32 {%r4, %r5}, [p]; ld.param.u64 %r6, [p+8]; div.s64 %r7, %r6, %r5; mul.wide.s32 %r8, %r1, %r4;
L: st.global.f32 [%r8], %f1; add.s32 %r1, %r1, %nctaid.x; setp.lt.s32 %p1, %r1, %r4; @%p1 bra L;`,
		`.shared .b8 s[64]; mad.lo.s32 %r4, %r3, %r2, %r1;
L: mul.hi.u32 %r5, %r4, -5; div.u32 %r6, %r5, %ntid.y; shl.b32 %r7, %r6, 2;
ld.global.v2.f32 {%f1, %f2}, [%r7+4]; st.shared.f32 [s+4], %f1; bar.sync 0;
add.s32 %r1, %r1, %r2; setp.lt.s32 %p1, %r1, 99; @%p1 bra L;
setp.eq.s32 %p2, %r1, 0; and.pred %p3, %p2, %p1; @!%p3 bra E; atom.global.add.f32 %f3, [%r4], %f1;
E: call k; /* c */`,
	} {
		arguments := []byte("\x20\x00\x00\x00\xff\xff\xff\xff\x00\x00\x00\x00\x00\x00\x00\x80")
		f.Add(body, arguments, uint32(64), uint32(9))
	}
	f.Fuzz(func(t *testing.T, body string, arguments []byte, threads, blocks uint32) {
		kernel := strings.Replace(kernelWith(body), "k()", "k(.param .align 8 .b8 p[16])", 1)
		m, err := ptx.Parse([]byte(head + kernel))
		if err != nil {
			return
		}
		checkProfiles(t, m, &profile.Launch{
			Block:  [3]int64{int64(threads), 2, 1},
			Grid:   [3]int64{int64(blocks), 1, 1},
			Params: [][]byte{arguments},
			Packed: true,
		})
	})
}

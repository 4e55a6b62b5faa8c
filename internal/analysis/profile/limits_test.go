package profile_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/analysis/profile"
	"github.com/launchfit/launchfit/internal/basics/testenv"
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

func FuzzProfile(f *testing.F) {
	f.Add("ld.param;")
	f.Add("L:\nld.global.f32 %f1, [%r1];\nbra L;")
	f.Add("ld.param.v2.u32 {%r4, %r5}, [p+-4];\nrem.s32 %r6, %r2, %r1;\nshl.b64 %r7, %r2, 999;\nbra;\nselp;")
	f.Add("setp.ne.s32 %p1, %r1, 0;\n@%p1 bra E;\nst;\nE:\nshfl.sync.b32 %r2, %r1, 1;\nprmt.b32 %r3, %r1, %r2, 4;\ntrap;")
	f.Add("L:\nadd.f32 %f1, %f1, 0f7FC00000;\nsetp.lt.f32 %p1, %f1, 0f42C80000;\n@%p1 bra L;")
	f.Add(`.shared .b8 s[64]; mad.lo.s32 %r4, %r3, %r2, %r1;
L: mul.hi.u32 %r5, %r4, -5; div.u32 %r6, %r5, %ntid.y; shl.b32 %r7, %r6, 2;
ld.global.v2.f32 {%f1, %f2}, [%r7+4]; st.shared.f32 [s+4], %f1; bar.sync 0;
add.s32 %r1, %r1, %r2; setp.lt.s32 %p1, %r1, 99; @%p1 bra L;
setp.eq.s32 %p2, %r1, 0; and.pred %p3, %p2, %p1; @!%p3 bra E; atom.global.add.f32 %f3, [%r4], %f1;
E: call k; /* c */`)
	f.Fuzz(func(t *testing.T, body string) {
		m, err := ptx.Parse([]byte(head + kernelWith(body)))
		if err != nil {
			return
		}
		for _, launch := range []*profile.Launch{nil, {Block: [3]int64{64, 2, 1}, Grid: [3]int64{9, 1, 1}}} {
			p := profile.Of(m, m.Functions[0], devices.MaxThreadsPerBlock, launch)
			if _, err := json.Marshal(p); err != nil {
				t.Errorf("a count is not finite: %+v", *p)
			}
		}
	})
}

package ptx

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/internal/reading/code"
)

const start = ".version 6.5\n.target sm_53\n"

func kernelWith(body string) string {
	return ".entry k()\n{\nmov.u32 %r1, %tid.x;\nmov.u32 %r2, %ntid.x;\nmov.u32 %r3, %ctaid.x;\n" + body + "\n}\n"
}

func TestTooManyDeclarationsAreRefused(t *testing.T) {
	for name, text := range map[string]string{
		"functions":  strings.Repeat(".func f(){\n}\n", mostDeclarations+1),
		"parameters": ".entry k(.param .u8 a" + strings.Repeat(",a", mostDeclarations) + ")\n{\n}\n",
		"variables":  kernelWith(strings.Repeat(".shared .b8 a,b;\n", mostDeclarations/2)),
		"header":     ".entry k(" + strings.Repeat(" ", longestHeader) + ")\n{\n}\n",
	} {
		if _, err := Parse([]byte(start + text)); err == nil || !strings.Contains(err.Error(), "limit") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestWhatIsTooLargeToFollowStaysOpen(t *testing.T) {
	var calls strings.Builder
	calls.WriteString(".func f0()\n{\n.shared .b8 s[4];\n}\n")
	for i := range 5000 {
		fmt.Fprintf(&calls, ".func f%d()\n{\ncall f%d;\n}\n%s", i+1, i, kernelWith(fmt.Sprintf("call f%d;", i+1)))
	}
	for name, text := range map[string]string{"calls": calls.String(), "statements": kernelWith(strings.Repeat("ret;", 1<<20))} {
		kernels := testenv.Must(Parse([]byte(start + text))).Code(true).Kernels
		if k := kernels[len(kernels)-1]; !strings.Contains(k.Behavior.Opaque, "too") || name == "calls" && k.StaticSmem.Max < code.AnyStaticSmem.Max {
			t.Errorf("%s: shared memory %v, read as %+v", name, k.StaticSmem, *k.Behavior)
		}
	}
}

func TestOnlyBlockCommentsAreBlanked(t *testing.T) {
	text := []byte("a/*b\n*/c \"/*\" // /*\nd/**/*/ /* e")
	if blankBlockComments(text); string(text) != "a   \n  c \"/*\" // /*\nd    */ /* e" {
		t.Errorf("%q", text)
	}
}

// FuzzBody reaches deeper into the analysis than mutations of a whole module do.
func FuzzBody(f *testing.F) {
	f.Add("ld.param")
	f.Add("setp.ne.s32 %p1, %r1, 0;\n@%p1 bra E;\nst;\nE:\nshfl.sync.b32 %r2, %r1, 1;\nprmt.b32 %r3, %r1, %r2, 4;\ntrap;")
	f.Add("L:\nadd.f32 %f1, %f1, 0f7FC00000;\nsetp.lt.f32 %p1, %f1, 0f42C80000;\n@%p1 bra L;")
	f.Add(".shared .b8 s[64];\nmad.lo.s32 %r4, %r3, %r2, %r1;\nL:\nmul.hi.u32 %r5, %r4, -5;\ndiv.u32 %r6, %r5, %ntid.y;\nshl.b32 %r7, %r6, 2;\n" +
		"ld.global.v2.f32 {%f1, %f2}, [%r7+4];\nst.shared.f32 [s+%r1], %f1;\nbar.sync 0;\nadd.s32 %r1, %r1, %r2;\nsetp.lt.s32 %p1, %r1, 99;\n@%p1 bra L;\n" +
		"setp.eq.s32 %p2, %r1, 0;\nand.pred %p3, %p2, %p1;\n@!%p3 bra E;\natom.global.add.f32 %f3, [%r4], %f1;\nE:\ncall k; /* c */")
	f.Fuzz(func(t *testing.T, body string) {
		m, err := Parse([]byte(start + kernelWith(body)))
		if err != nil {
			return
		}
		for _, k := range m.Code(true).Kernels {
			if _, err := json.Marshal(k.Behavior); err != nil {
				t.Errorf("a count is not finite: %+v", *k.Behavior)
			}
		}
	})
}

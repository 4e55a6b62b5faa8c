package ptx

import (
	"testing"

	"github.com/launchfit/launchfit/internal/basics/testenv"
)

func FuzzModule(f *testing.F) {
	f.Add(testenv.Read(f, "../ptxdecl/testdata/forms.ptx"))
	f.Add(testenv.Read(f, testenv.Path(f, "testdata/binaries/clusters.ptx")))
	f.Fuzz(checkModule)
}

// FuzzBody reaches deeper into the parser than mutations of a whole module do.
func FuzzBody(f *testing.F) {
	f.Add(".reg .pred %p<2>; L: @!%p1 bra L; { .reg .b32 t; L: mov.b32 {t, _}, -0f3F800000; bra L; }")
	f.Add("T: .branchtargets A<2>; brx.idx %r1, T; A0: A1: ld.shared::cta.v2.u32 {%r1, %r2}, [s+-(1<<2)];")
	f.Add(".loc 1 2 3, function_name f, inlined_at 1 1 1\n" +
		"{ .param .b32 p; t: .callprototype _ (); call (p), %rd1, (p), t; }")
	f.Add(".shared .align 4 .b8 a[4][2], b; .pragma \"x\"; bar.red.and.pred %p1|%p2, 1, !%p1; // bar.sync 2;")
	f.Fuzz(func(t *testing.T, body string) {
		checkModule(t, []byte(head+".shared .b8 s[8];\n.entry k()\n{\n"+body+"\n}\n"))
	})
}

// checkModule asks everything of a module, and checks what users of a body rely on.
func checkModule(t *testing.T, text []byte) {
	m, err := Parse(text)
	if err != nil {
		return
	}
	for _, f := range m.Functions {
		_, _ = m.StaticSharedOf(m.Reach(f).Functions) // Here any answer will do.
		_, _ = f.Barriers()
		body, err := f.Body()
		if err != nil {
			continue
		}
		checkBlocks(t, body)
		for _, in := range body.Instructions {
			checkOperand(t, body, Operand{Kind: List, Elements: in.Operands})
			if in.Name == "call" && len(in.Operands) != 3 {
				t.Errorf("a call has %d operands", len(in.Operands))
			}
		}
	}
}

func checkBlocks(t *testing.T, body *Body) {
	next := 0
	for _, block := range body.Blocks {
		if block.First != next || block.End < block.First {
			t.Fatalf("the blocks do not divide the instructions: %v", body.Blocks)
		}
		next = block.End
		for _, target := range block.Targets {
			if target < 1 || target >= len(body.Blocks) {
				t.Errorf("a branch goes to block %d of %d", target, len(body.Blocks))
			}
		}
	}
	if next != len(body.Instructions) {
		t.Errorf("the blocks hold %d of %d instructions", next, len(body.Instructions))
	}
}

func checkOperand(t *testing.T, body *Body, o Operand) {
	isBad := map[OperandKind]bool{
		NoOperand: true,
		Register:  o.Number < 0 || o.Number >= int64(len(body.Registers)),
		Label:     o.Number < 1 || o.Number >= int64(len(body.Blocks)),
		Address:   len(o.Elements) == 0,
	}[o.Kind]
	if isBad {
		t.Errorf("the operand %+v is malformed", o)
	}
	for _, element := range o.Elements {
		checkOperand(t, body, element)
	}
}

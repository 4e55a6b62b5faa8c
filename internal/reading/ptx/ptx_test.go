package ptx

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/internal/basics/testenv"
)

const head = ".version 8.0\n.target sm_80\n"

func parse(text string) *Module { return testenv.Must(Parse([]byte(head + text))) }

func bodyOf(t *testing.T, statements string) *Body {
	t.Helper()
	body, err := parse(".entry k(.param .u64 p)\n{\n" + statements + "\n}\n").Function("k").Body()
	if err != nil {
		t.Fatalf("%s: %v", statements, err)
	}
	return body
}

// show writes an operand so that its kind is plain. A register is r and its number.
func show(o Operand) string {
	var parts []string
	for _, element := range o.Elements {
		parts = append(parts, show(element))
	}
	elements := strings.Join(parts, " ")
	text := map[OperandKind]string{
		Register:     fmt.Sprint("r", o.Number),
		Special:      "special:" + o.Name,
		Integer:      fmt.Sprint(o.Number),
		FloatLiteral: fmt.Sprint("float:", math.Float64frombits(uint64(o.Number))),
		Symbol:       fmt.Sprintf("%s%+d", o.Name, o.Number),
		Label:        fmt.Sprint("block:", o.Number),
		Sink:         "_",
		Address:      fmt.Sprintf("[%s]%+d", elements, o.Number),
		Vector:       "{" + elements + "}",
		Pair:         "pair(" + elements + ")",
		List:         "(" + elements + ")",
		Part:         elements + "." + o.Name,
	}[o.Kind]
	if o.Negated {
		return "!" + text
	}
	return text
}

func TestOperands(t *testing.T) {
	for statements, want := range map[string]string{
		"add.s32 %r1, %r1, -1;":                         "(r0 r0 -1)",
		"x 0xFFFFFFFFFFFFFFFF, 010, 0b11, 7U, WARP_SZ;": "(-1 8 3 7 32)",
		"x 1+2*3, (1<<4)|1, ~0, 8-2-1;":                 "(7 17 -1 5)",
		"x 0f3FC00000, 0dC000000000000000, -1.5e-1;":    "(float:1.5 float:-2 float:-0.15)",
		"x %tid.x, %laneid, %envreg2, %tidy;": "(special:%tid.x special:%laneid " +
			"special:%envreg2 r0)",
		"x [%rd1+-8], [p+4], [%rd1-8], [64], p+2*2;":              "([r0]-8 [p+0]+4 [r0]-8 [64]+0 p+4)",
		"tex {%f1, _}|%p1, [%rd1, {%f2, %f1}];":                   "(pair({r0 _} r1) [r2 {r3 r0}]+0)",
		"setp %p1|%p2, !%p1;":                                     "(pair(r0 r1) !r0)",
		".reg .v2 .b32 v; x v.y, %r1.b0;":                         "(r0.y r1.b0)",
		"call f;":                                                 "(() f+0 ())",
		"call.uni (p),\nf,\n(\np, 1\n);":                          "((p+0) f+0 (p+0 1))",
		"t: .callprototype _ (.param .b32 _); call %rd1, (p), t;": "(() r0 (p+0))",
	} {
		in := bodyOf(t, statements).Instructions[0]
		if got := show(Operand{Kind: List, Elements: in.Operands}); got != want {
			t.Errorf("%s\n got %s\nwant %s", statements, got, want)
		}
	}
}

func TestOpcodes(t *testing.T) {
	code := bodyOf(t, "@!%p1 ld.shared::cta .v4.f16x2 %r1, [p]; cvt.rn.f32.s64%f1, %rd1;").Instructions
	load, convert := code[0], code[1]
	isLoad := load.Name == "ld" && load.Space == Shared && load.Lanes == 4 &&
		load.Type() == Type{Kind: Packed, Bits: 32}
	if !isLoad || show(load.Guard) != "!r0" {
		t.Errorf("%+v with the guard %s", *load.Opcode, show(load.Guard))
	}
	if !convert.Has("rn") || !slices.Equal(convert.Types, []Type{{Kind: Float, Bits: 32}, {Kind: Signed, Bits: 64}}) {
		t.Errorf("%+v", *convert.Opcode)
	}
}

func TestNamesAreScoped(t *testing.T) {
	m := parse(`.extern .shared .align 8 .b8 s[];
.global .u32 table[2][2] = {{1, 2}, {3, 4}}, g = 5;
.entry k(.param .u64 p) {
	.reg .b32 %r<2>;
	x %r1, s, g, p;
	{ .reg .b32 %r1; .shared .b8 s[4]; x %r1, s; }
	{ .reg .b32 %r<2000000000>; x %r1, s; }
	x %r1, s;
}`)
	k := m.Function("k")
	body := testenv.Must(k.Body())
	var got []string
	for _, in := range body.Instructions {
		got = append(got, fmt.Sprint(show(in.Operands[0]), " ", in.Operands[1].Variable.External))
	}
	if want := []string{"r0 true", "r1 false", "r2 true", "r0 true"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	first := body.Instructions[0].Operands
	if first[2].Variable.Space != Global || first[3].Variable != k.Params()[0] {
		t.Errorf("g is %+v, and p %+v", first[2].Variable, first[3].Variable)
	}
}

func TestBlocks(t *testing.T) {
	for statements, want := range map[string]string{
		"":                                  "[{0 0 [] true}]",
		"L: x; @%p bra L; ret;":             "[{0 0 [] true} {0 2 [1] true} {2 3 [] false}]",
		"bra B; x; A: B:":                   "[{0 1 [2] false} {1 2 [] true} {2 2 [] true}]",
		"@%p exit; trap;":                   "[{0 1 [] true} {1 2 [] false}]",
		"x; L: { bra L; L: x; } { bra L; }": "[{0 1 [] true} {1 2 [2] false} {2 4 [1] false}]",
		"T: .branchtargets L<2>, L0; brx.idx %r, T; L0: x; L1: ret;": "[{0 1 [1 2 1] false} {1 2 [] true} {2 3 [] " +
			"false}]",
	} {
		if got := fmt.Sprint(bodyOf(t, statements).Blocks); got != want {
			t.Errorf("%s\n got %s\nwant %s", statements, got, want)
		}
	}
}

func TestInlinedCodeIsPlacedAtItsOutermostCall(t *testing.T) {
	m := parse(`.entry k() {
	x;
	.loc 1 12 5
	.loc 2 40 3, function_name $L__info_string0, inlined_at 1 12 5
	.loc 2 7 1, function_name $L__info_string1+4, inlined_at 2 40 3
	x;
	.loc 2 9 1
	x;
}
.file 1 "/src/blur.cu", 1, 2
.file 2 "C:\\src\\math.h"`)
	var got []string
	for _, in := range testenv.Must(m.Function("k").Body()).Instructions {
		got = append(got, m.Place(in.Position))
	}
	if want := []string{"", "blur.cu:12", "math.h:9"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestABadBodyIsAnErrorOfItsOwn(t *testing.T) {
	for statements, want := range map[string]string{
		"bra L;":                              `"L" is not defined`,
		"{ L: } bra L;":                       `"L" is not defined`,
		"L: L:":                               "defined twice",
		"x %r1 %r2;":                          `line 5: found "%r2" in place of ";"`,
		"x [%r1+%r2];":                        "an integer",
		"x 1/0;":                              "cannot evaluate",
		"x -8>>1;":                            "cannot evaluate",
		".reg .b32 a, a;":                     "declared twice",
		".reg .b32 %r<9>; x %r01;":            "another name",
		".new 1;":                             ".new",
		"@p x;":                               "no register",
		"x " + strings.Repeat("(", 999) + ";": "nested too deeply",
		strings.Repeat("{", 999) + strings.Repeat("}", 999): "nested too deeply",
		strings.Repeat("ret;", 1<<20):                       "too large",
		"T: .branchtargets L<4000000000>;":                  "too large",
	} {
		m := parse(".entry bad()\n{\n" + statements + "\n}\n.entry good()\n{\nret;\n}\n")
		if _, err := m.Function("bad").Body(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want %s", statements, err, want)
		}
		if _, err := m.Function("good").Body(); err != nil {
			t.Errorf("after %.40s: %v", statements, err)
		}
	}
}

func TestOnlyOneKernelsBodyIsKept(t *testing.T) {
	m := parse(".func f() { ret; }\n.entry a() { ret; }\n.entry b() { ret; }")
	body := func(name string) *Body { return testenv.Must(m.Function(name).Body()) }
	f, a := body("f"), body("a")
	if body("f") != f || body("a") != a {
		t.Error("a body was parsed twice")
	}
	body("b")
	if body("f") != f || m.Function("a").body != nil {
		t.Error("the next kernel must free the last one's body, and only that")
	}
}

func TestDeviceFunctionsShareALimit(t *testing.T) {
	m := parse(".func f() { ret; }\n.entry k() { ret; }")
	m.keptBytes = maxKeptBytes
	_, functionErr := m.Function("f").Body()
	_, kernelErr := m.Function("k").Body()
	if !errors.Is(functionErr, ErrTooLarge) || kernelErr != nil {
		t.Errorf("the function: %v; the kernel: %v", functionErr, kernelErr)
	}
}

func TestTooManyDeclarationsAreRefused(t *testing.T) {
	for name, text := range map[string]string{
		"functions":  strings.Repeat(".func f(){\n}\n", maxDeclarations+1),
		"parameters": ".entry k(.param .u8 a" + strings.Repeat(",a", maxDeclarations) + ")\n{\n}\n",
		"header":     ".entry k(" + strings.Repeat(" ", maxHeaderBytes) + ")\n{\n}\n",
	} {
		if _, err := Parse([]byte(head + text)); err == nil || !strings.Contains(err.Error(), "limit") {
			t.Errorf("%s: %v", name, err)
		}
	}
	m := parse(".entry k()\n{\n" + strings.Repeat(".shared .b8 a,b;\n", maxDeclarations/2+1) + "}\n")
	if _, err := m.Function("k").SharedVariables(); !errors.Is(err, errTooManyDeclarations) {
		t.Errorf("variables: %v", err)
	}
}

func TestOnlyBlockCommentsAreBlanked(t *testing.T) {
	text := []byte("a/*b\n*/c \"/*\" // /*\nd/**/*/ /* e")
	blankBlockComments(text)
	if string(text) != "a   \n  c \"/*\" // /*\nd    */ /* e" {
		t.Errorf("%q", text)
	}
}

package proof_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/internal/analysis/proof"
	"github.com/launchfit/launchfit/internal/reading/ptx"
)

// fuzzCallee is a function for the fuzzer's bodies to call.
const fuzzCallee = `.func (.param .b32 result) twice(.param .b32 x) {
	.reg .b32 %r0;
	ld.param.u32 %r0, [x];
	add.s32 %r0, %r0, %r0;
	st.param.b32 [result], %r0;
	ret;
}
`

// provableBodies lead the fuzzer to the parts of the proof that a misleading body does not reach.
var provableBodies = []string{
	// A call.
	`{ .param .b32 a; .param .b32 b; st.param.b32 [a], %i; call (b), twice, (a); ld.param.b32 %r0, [b]; }` + storeR0,
	// A local array, and a shuffle.
	`.local .b32 own[4]; st.local.u32 [own+4], %i; mov.u64 %rd0, own; cvta.local.u64 %rd0, %rd0; ld.u32 %r1, [%rd0+4];
	shfl.sync.down.b32 %r0|%p0, %r1, 1, 31, -1;` + storeR0,
	// A table that a block-strided loop fills.
	`.shared .b32 table[64]; mov.u32 %r1, %thread;
	top: setp.ge.s32 %p0, %r1, 64; @%p0 bra full; mov.u32 %r2, table; mad.lo.s32 %r2, %r1, 4, %r2;
	st.shared.u32 [%r2], %r1; add.s32 %r1, %r1, %size; bra top;
	full: bar.sync 0; ld.shared.u32 %r0, [table+8];` + storeR0,
	// A sum for each block.
	`.shared .b32 sum; st.shared.u32 [sum], 0; bar.sync 0; @%inside red.shared.add.u32 [sum], 1; bar.sync 0;
	setp.ne.s32 %p0, %thread, 0; @%p0 ret; ld.shared.u32 %r0, [sum]; red.global.add.u32 [%out], %r0;`,
	// A grid-stride loop that is unrolled twice, with its remainder.
	`@!%inside ret; not.b32 %r0, %i; add.s32 %r0, %r0, %n; div.u32 %r0, %r0, %total;
	and.b32 %r1, %r0, 1; setp.eq.s32 %p0, %r1, 1; @%p0 bra even;
	st.global.u32 [%at], %i; add.s32 %i, %i, %total;
	even: setp.lt.u32 %p0, %r0, 1; @%p0 ret;
	top: mad.wide.s32 %at, %i, 4, %out; st.global.u32 [%at], %i; add.s32 %i, %i, %total;
	mad.wide.s32 %at, %i, 4, %out; st.global.u32 [%at], %i; add.s32 %i, %i, %total;
	setp.lt.s32 %p0, %i, %n; @%p0 bra top;`,
	// Arithmetic of every kind that the proof interprets, on two axes.
	`mov.u32 %r0, %ctaid.y; mov.u32 %r1, %ntid.y; mov.u32 %r2, %tid.y; mad24.lo.u32 %r0, %r0, %r1, %r2;
	shl.b32 %r1, %i, 2; or.b32 %r1, %r1, 1; shr.s32 %r2, %r1, 31; rem.u32 %r1, %r1, 8; neg.s32 %r2, %r2;
	cvt.s64.s32 %rd0, %r2; cvt.u32.u64 %r2, %rd0; min.s32 %r1, %r1, %n; selp.b32 %r0, %r0, %r1, %inside;` + storeR0,
}

func moduleWith(body string) []byte { return []byte(moduleHeader + fuzzCallee + kernelWith("k", body)) }

func TestSeedsOfTheFuzzerAreProven(t *testing.T) {
	for _, body := range provableBodies {
		if got := proveAll(t, moduleWith(body)).of(t, "k", 1); !got.Holds {
			t.Errorf("%v\n%s", got, body)
		}
	}
}

// Instructions that ptxas would reject must give an obstacle or a proof, as any others do.
func TestMalformedInstructions(t *testing.T) {
	for _, instruction := range []string{
		"or %r0;", "or %r0, %i;", "mov.u32 %r0, or;", "add.s32;", "add.s32 %r0;", "add.s32 1, %i, %i;",
		"add.s32 %r0, %inside, 1;", "mov.u32 %r0, !%i;", "mov.u32 %r0, [];", "mov.u32 %r0, {};", "selp.b32 %r0, 1;",
		"div.u32 %r0, %i, 0;", "rem.u32 %r0, %i, 0;", "shl.b32 %r0, %i, -1;", "shr.u64 %r0, %i, 63;",
		"and.b64 %r0, %i, 0x8000000000000000;", "cvt.u32 %r0, %i;", "setp.s32 %p0, %i, %n;", "ld.param %r0, [n];",
		"ld.global.u32 %r0, %at;", "st.global.u32;", "st.global.u32 [%at];", "st.shared.u32 [%r1];",
		"atom.shared.add.u32 %r0;", "atom.shared.add.u32 %r0, [%r1];", "red.global.add.u32 [%at];",
		"bar.sync;", "shfl.sync.down.b32;", "call twice;", "call (%r0), twice, (%i);", "call k;", "top: bra top;",
	} {
		t.Run(instruction, func(t *testing.T) {
			checkSurvives(t, instruction+"setp.eq.s32 %p0, %r0, 0; @%p0 st.global.u32 [%at], %r0;")
		})
	}
}

func seedBodies() []string {
	bodies := slices.Clone(provableBodies)
	for _, m := range misleadingBodies {
		bodies = append(bodies, m.body)
	}
	return bodies
}

func FuzzKernel(f *testing.F) {
	for _, body := range seedBodies() {
		f.Add(body)
	}
	f.Fuzz(checkSurvives)
}

// Most changes to bytes end in the parser. This fuzzer moves whole statements between the seeds instead.
func FuzzStatements(f *testing.F) {
	var bodies [][]string
	for i, body := range seedBodies() {
		bodies = append(bodies, strings.SplitAfter(body, ";"))
		f.Add(uint8(i), []byte{1, 0, 2, 1})
	}
	f.Fuzz(func(t *testing.T, seed uint8, edits []byte) {
		body := slices.Clone(bodies[int(seed)%len(bodies)])
		// An edit is a place, whether to replace the statement there, and the seed and place of the new one.
		for edit := range slices.Chunk(edits[:len(edits)/4*4], 4) {
			place := int(edit[0]) % len(body)
			from := bodies[int(edit[2])%len(bodies)]
			body = slices.Replace(body, place, place+int(edit[1])%2, from[int(edit[3])%len(from)])
		}
		checkSurvives(t, strings.Join(body, ""))
	})
}

// checkSurvives fails the test unless a body gives a well-formed answer, and the same one twice.
func checkSurvives(t *testing.T, body string) {
	module, err := ptx.Parse(moduleWith(body))
	if err != nil {
		return
	}
	prover := proof.New(module)
	for _, f := range module.Functions {
		if !f.Kernel {
			continue
		}
		byRank := prover.Kernel(f)
		for i, p := range byRank {
			checkExplained(t, f.Name, claim{Proof: p, rank: i + 1})
		}
		if again := prover.Kernel(f); again != byRank {
			t.Errorf("%s: first %+v, and then %+v", f.Name, byRank, again)
		}
	}
}

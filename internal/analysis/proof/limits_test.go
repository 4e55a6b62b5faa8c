package proof_test

import (
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"testing"
)

// repeated joins copies of some PTX, in each of which # is the copy's number and ~ the next one's.
func repeated(count int, text string) string {
	var all strings.Builder
	for i := range count {
		numbered := strings.ReplaceAll(text, "#", strconv.Itoa(i))
		all.WriteString(strings.ReplaceAll(numbered, "~", strconv.Itoa(i+1)) + "\n")
	}
	return all.String()
}

// nestedLoops returns loops within each other, which count in %v0 and the registers after it.
func nestedLoops(depth int) string {
	body := repeated(depth, "mov.u32 %v#, 0; top#:") + "add.s32 %r0, %r0, 1;"
	for i := depth - 1; i >= 0; i-- {
		body += fmt.Sprintf("add.s32 %%v%[1]d, %%v%[1]d, 1; setp.lt.s32 %%p0, %%v%[1]d, %%n; @%%p0 bra top%[1]d;\n", i)
	}
	return body
}

// callChain returns functions f0 to f<depth>, each of which but the last calls the next so many times.
func callChain(depth, calls int) string {
	return repeated(depth+1, ".func f#();") +
		repeated(depth, ".func f#() {"+strings.Repeat("call f~, ();", calls)+"ret; }") +
		fmt.Sprintf(".func f%d() { ret; }\n", depth)
}

// A hugeKernel is built to make one step of the proof take quadratic or exponential time. Each depends on its
// block in the end, so a limit must not pass for a proof.
type hugeKernel struct {
	name, functions, body string
}

func hugeKernels() []hugeKernel {
	const loopEnd = "setp.lt.s32 %p0, %i, %n; @%p0 bra top;"
	return []hugeKernel{
		{name: "instructions", body: repeated(300_000, "xor.b32 %r0, %r0, #;")},
		{name: "deep term", body: repeated(150_000, "xor.b32 %r0, %r0, %i;")},
		{name: "squares", body: repeated(5_000, "mad.lo.s32 %r0, %r0, %r0, %i;")},
		{name: "branches", body: repeated(9_000, "setp.eq.s32 %p0, %i, #; @%p0 bra next#; mov.u32 %v#, #; next#:") +
			repeated(9_000, "xor.b32 %r0, %r0, %v#;")},
		{name: "stores behind ever more checks", body: repeated(9_000,
			"setp.eq.s32 %p0, %i, #; @%p0 ret; @%inside st.global.u32 [%at], #;")},
		{name: "uses far from their definition", body: repeated(19_000, "bra next#; next#:") +
			repeated(150_000, "add.s32 %r1, %i, %n;")},
		{name: "exponential condition", body: repeated(60, "setp.eq.s32 %q#, %i, #;") + "mov.pred %p1, 0;" +
			repeated(60, "setp.eq.s32 %p0, %n, #; and.pred %p0, %p0, %q#; or.pred %p1, %p1, %p0;") + "@%p1 ret;"},
		{name: "jump table", body: "targets: .branchtargets " + repeated(15_000, "case#,") +
			"end; brx.idx %i, targets;" +
			repeated(15_000, "case#: mov.u32 %r0, #; bra end;") + "end:"},
		{name: "deepest loops", body: nestedLoops(30)},
		{name: "too deep loops", body: nestedLoops(5_000)},
		{name: "registers that shift in a loop", body: repeated(30_001, "mov.u32 %v#, %i;") + "top:" +
			repeated(30_000, "mov.u32 %v#, %v~;") + "xor.b32 %v30000, %v0, %thread; mov.u32 %r0, %v0;" + loopEnd},
		{name: "grid-stride loops", body: repeated(3_000, `mov.u32 %r1, %i;
			top#: setp.ge.s32 %p0, %r1, %n; @%p0 bra next#; st.global.u32 [%out], %r1; add.s32 %r1, %r1, %total;
			bra top#; next#:`)},
		{name: "divisions", body: repeated(40_000, "div.u32 %r1, %r1, %total;") + "@!%inside ret; top:" +
			"st.global.u32 [%out], %i; mad.lo.s32 %i, %total, 2, %i;" + loopEnd},
		{name: "long unrolled body", body: "@!%inside ret; top:" + repeated(20_000, "st.global.u32 [%out+#], %i;") +
			"mad.lo.s32 %i, %total, 2, %i;" + loopEnd},
		{name: "shared atomics", body: ".shared .b32 a[64]; .shared .b32 b[64];" +
			repeated(20_000, "@%inside red.shared.add.u32 [a], 1; ld.shared.u32 %r1, [b];")},
		{name: "barriers", body: ".shared .b32 a[64];" +
			repeated(20_000, "st.shared.u32 [a], #; bar.sync 0; ld.shared.u32 %r1, [a]; bar.sync 0;")},
		{name: "fields of a parameter", body: ".param .b8 big[400000];" +
			repeated(60_000, "st.param.b32 [big+#], %i;") +
			repeated(60_000, "ld.param.b32 %r1, [big];")},
		{name: "deep calls", functions: callChain(2_000, 1), body: "call f0, ();"},
		{name: "exponential calls", functions: callChain(30, 2), body: "call f0, ();"},
		{name: "nested scopes", body: strings.Repeat("{", 100_000) + strings.Repeat("}", 100_000)},
		{name: "nested operand", body: "mov.b64 %rd0, " +
			strings.Repeat("{", 100_000) + strings.Repeat("}", 100_000) + ";"},
	}
}

func (k hugeKernel) module() []byte {
	body := ".reg .b32 %v<40000>; .reg .pred %q<64>; mov.u32 %r0, %i; mov.u32 %r1, %i;" + k.body +
		"xor.b32 %r0, %r0, %thread; st.global.u32 [%at], %r0;"
	return []byte(moduleHeader + k.functions + kernelWith("k", body))
}

// What is allocated bounds the memory in use, and unlike time it is the same on every machine.
func TestHugeKernelsGiveAnObstacle(t *testing.T) {
	const mostBytes = 1 << 30
	for _, k := range hugeKernels() {
		t.Run(k.name, func(t *testing.T) {
			module := k.module()
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			got := proveAll(t, module).of(t, "k", 1)
			runtime.ReadMemStats(&after)
			allocated := after.TotalAlloc - before.TotalAlloc
			t.Logf("%d MB: %v", allocated>>20, got)

			checkExplained(t, k.name, got)
			if got.Holds {
				t.Errorf("it has a wrong proof: %v", got)
			}
			if allocated > mostBytes {
				t.Errorf("it allocates %d MB, want at most %d", allocated>>20, mostBytes>>20)
			}
		})
	}
}

func TestHugeKernelCostsOnlyItsOwnProof(t *testing.T) {
	module := moduleHeader + callChain(30, 2) +
		kernelWith("huge", "call f0, ();") + kernelWith("small", "call f29, (); mov.u32 %r0, 1;"+storeR0)
	all := proveAll(t, []byte(module))
	if got := all.of(t, "huge", 1); got.Obstacle != "it is too large to follow" {
		t.Errorf("huge: %v", got)
	}
	if got := all.of(t, "small", 1); got.String() != "x global covering" {
		t.Errorf("small: %v", got)
	}
}

func BenchmarkHugeKernels(b *testing.B) {
	for _, k := range hugeKernels() {
		b.Run(k.name, func(b *testing.B) {
			module := k.module()
			for b.Loop() {
				proveAll(b, module)
			}
		})
	}
}

package proof_test

import (
	"strings"
	"testing"

	"github.com/launchfit/launchfit/internal/basics/testenv"
)

const moduleHeader = ".version 8.0\n.target sm_90\n.address_size 64\n"

// kernelWith returns a kernel of PTX. Its body starts with the global index in %i, the grid's total in %total,
// the address of out[i] in %at, and i < n in %inside.
func kernelWith(name, body string) string {
	return ".visible .entry " + name + `(.param .u64 out, .param .u32 n) {
		.reg .pred %p<4>, %inside;
		.reg .b16 %h<4>;
		.reg .b32 %r<4>, %i, %n, %thread, %size, %block, %blocks, %total;
		.reg .b64 %rd<4>, %out, %at;
		ld.param.u64 %out, [out];
		ld.param.u32 %n, [n];
		mov.u32 %thread, %tid.x;
		mov.u32 %size, %ntid.x;
		mov.u32 %block, %ctaid.x;
		mov.u32 %blocks, %nctaid.x;
		mad.lo.s32 %i, %block, %size, %thread;
		mul.lo.s32 %total, %blocks, %size;
		mad.wide.s32 %at, %i, 4, %out;
		setp.lt.s32 %inside, %i, %n;
		` + body + "\n}\n"
}

// storeR0 is a store with a bounds check, so that the kernel is proven if %r0 does not depend on the block.
const storeR0 = "\n@%inside st.global.u32 [%at], %r0;"

// misleadingBodies are tricks that nvcc does not play, though other compilers and inline PTX may.
var misleadingBodies = []struct {
	name string
	// atMost is the most that is true of the kernel. It is empty if the kernel depends on its block.
	atMost string
	body   string
}{
	{name: "written_twice", body: `mov.u32 %r0, %i; mov.u32 %r0, %thread;` + storeR0},
	{name: "overwritten_under_a_predicate", body: `
		mov.u32 %r0, %thread; setp.eq.s32 %p0, %n, 7; @%p0 mov.u32 %r0, %i;` + storeR0},
	{name: "predicate_from_the_thread", body: `
		mov.u32 %r0, 0; setp.eq.s32 %p0, %thread, 7; @%p0 mov.u32 %r0, 1;` + storeR0},
	{name: "written_on_one_arm", body: `
		mov.u32 %r0, 0; setp.eq.s32 %p0, %thread, 7; @%p0 bra skip; mov.u32 %r0, 1; skip:` + storeR0},
	{name: "written_later_in_the_text", body: `
		mov.u32 %r0, 0; bra later; back:` + storeR0 + `ret; later: mov.u32 %r0, %thread; bra back;`},
	{name: "shadowed_in_a_scope", body: `mov.u32 %r0, %thread; { .reg .b32 %r0; mov.u32 %r0, %i; }` + storeR0},
	{name: "changed_between_add_and_subtract", body: `
		mov.u32 %r1, %thread; add.s32 %r0, %i, %r1; mov.u32 %r1, %block; sub.s32 %r0, %r0, %r1;` + storeR0},
	{name: "arrives_in_the_third_iteration", body: `
		mov.u32 %r0, 0; mov.u32 %r1, 0; mov.u32 %r2, 0; mov.u32 %r3, 0;
		top: mov.u32 %r0, %r1; mov.u32 %r1, %r2; mov.u32 %r2, %thread;
		add.s32 %r3, %r3, 1; setp.lt.s32 %p0, %r3, %n; @%p0 bra top;` + storeR0},
	{name: "carry_from_the_thread", body: `add.cc.u32 %r1, %thread, -64; addc.u32 %r0, 0, 0;` + storeR0},
	{name: "saturating_add", body: `
		add.sat.s32 %r0, %thread, 2147483600; mad.lo.s32 %r0, %block, %size, %r0;` + storeR0},
	{name: "high_half_of_mad", body: `mad.hi.s32 %r0, %block, %size, %thread;` + storeR0},
	{name: "high_half_of_mul24", body: `mul24.hi.u32 %r0, %block, %size; add.s32 %r0, %r0, %thread;` + storeR0},
	{name: "product_of_16_bits", body: `
		cvt.u16.u32 %h0, %block; cvt.u16.u32 %h1, %size; mad.wide.u16 %r0, %h0, %h1, %thread;` + storeR0},
	{name: "unpacked_halves", body: `mov.b64 %rd0, {%i, %thread}; mov.b64 {%r1, %r0}, %rd0;` + storeR0},
	{name: "second_lane_of_a_store", body: `@%inside st.global.v2.u32 [%at], {%i, %thread};`},
	{name: "thread_as_a_vector", body: `mov.v4.u32 {%r0, %r1, %r2, %r3}, %tid;` + storeR0},
	{name: "shifted_into_the_high_half", body: `
		cvt.u64.u32 %rd0, %thread; shl.b64 %rd0, %rd0, 32; shr.u64 %rd0, %rd0, 32; cvt.u32.u64 %r0, %rd0;` + storeR0},
	{name: "unsigned_range_of_the_thread", body: `
		add.s32 %r1, %thread, -1; setp.lt.u32 %p0, %r1, 5000; selp.u32 %r0, 1, 0, %p0;` + storeR0},
	{name: "check_combined_with_the_thread", body: `
		setp.ne.s32 %p0, %thread, 0; setp.lt.and.s32 %inside, %i, %n, %p0; mov.u32 %r0, 1;` + storeR0},
	{name: "jump_table_on_the_thread", body: `
		mov.u32 %r0, 0; min.u32 %r1, %thread, 1; targets: .branchtargets first, others; brx.idx %r1, targets;
		first: mov.u32 %r0, 1; others:` + storeR0},
	{name: "exit_under_a_predicate", body: `setp.gt.u32 %p0, %thread, 99; @%p0 exit; mov.u32 %r0, 1;` + storeR0},
	{name: "jump_into_a_loop", body: `
		mov.u32 %r0, 0; setp.eq.s32 %p0, %thread, 0; @%p0 bra middle;
		top: add.s32 %r0, %r0, 3; middle: add.s32 %r0, %r0, 5; setp.lt.s32 %p1, %r0, %n; @%p1 bra top;` + storeR0},
	{name: "exit_chosen_by_the_thread", body: `
		mov.u32 %r0, 0; mov.u32 %r1, 0;
		top: setp.eq.s32 %p0, %r1, %thread; @%p0 bra found;
		add.s32 %r1, %r1, 1; setp.lt.s32 %p1, %r1, %n; @%p1 bra top;
		bra done; found: mov.u32 %r0, 1; done:` + storeR0},
	{name: "block_in_a_cluster", body: `mov.u32 %r0, %cluster_ctarank;` + storeR0},
	{name: "barrier_that_only_arrives", body: `bar.arrive 0, 64; mov.u32 %r0, 1;` + storeR0},
	{name: "generic_pointer_from_a_number", body: `
		cvt.u64.u32 %rd0, %n; cvta.shared.u64 %rd0, %rd0; @%inside atom.add.u32 %r0, [%rd0], 1;` + storeR0},

	{name: "check_negated", atMost: "x global exact", body: `@!%inside st.global.u32 [%at], 1;`},
	{name: "check_overwritten", atMost: "x global exact", body: `
		setp.ge.s32 %inside, %i, 0; @%inside st.global.u32 [%at], 1;`},
	{name: "check_overwritten_under_itself", atMost: "x global exact", body: `
		@!%inside setp.ne.s32 %inside, %n, 0; @%inside st.global.u32 [%at], 1;`},
	{name: "second_result_of_the_check", atMost: "x global exact", body: `
		setp.lt.s32 %p0|%p1, %i, %n; @%p1 st.global.u32 [%at], 1;`},
	{name: "check_or_a_flag", atMost: "x global exact", body: `
		setp.eq.s32 %p0, %n, 7; setp.lt.or.s32 %p1, %i, %n, %p0; @%p1 st.global.u32 [%at], 1;`},
	{name: "check_xor_a_flag", atMost: "x global exact", body: `
		setp.eq.s32 %p0, %n, 7; xor.pred %p1, %inside, %p0; @%p1 st.global.u32 [%at], 1;`},
	{name: "check_with_lo_and_hi", atMost: "x global exact", body: `
		setp.hi.u32 %p0, %i, %n; @%p0 st.global.u32 [%at], 1;`},
	{name: "check_of_16_bits", atMost: "x global exact", body: `
		cvt.u16.u32 %h0, %i; setp.lt.u16 %p0, %h0, 100; @%p0 st.global.u32 [%at], 1;`},
	{name: "check_skips_nothing", atMost: "x global exact", body: `@!%inside bra next; next: st.global.u32 [%at], 1;`},
	{name: "check_only_in_the_first_iteration", atMost: "x global exact", body: `
		mov.u32 %r0, 0;
		top: @%inside red.global.add.u32 [%at], 1;
		setp.eq.s32 %inside, %r0, 0; add.s32 %r0, %r0, 1; @%inside bra top;`},
	{name: "step_under_a_predicate", atMost: "x global exact", body: `
		@!%inside ret; setp.ne.s32 %p1, %n, 7;
		top: mad.wide.s32 %at, %i, 4, %out; st.global.u32 [%at], %total;
		@%p1 add.s32 %i, %i, %total; add.s32 %i, %i, %total; setp.lt.s32 %p0, %i, %n; @%p0 bra top;`},
	{name: "second_way_around_the_loop", atMost: "x global exact", body: `
		top: setp.ge.s32 %p0, %i, %n; @%p0 ret;
		mad.wide.s32 %at, %i, 4, %out; atom.global.add.u32 %r0, [%at], 1; add.s32 %i, %i, %total;
		setp.eq.s32 %p1, %r0, 0; @%p1 bra top; add.s32 %i, %i, %total; bra top;`},
	{name: "store_before_the_test_of_the_loop", atMost: "x global exact", body: `
		top: mad.wide.s32 %at, %i, 4, %out; st.global.u32 [%at], 1;
		setp.ge.s32 %p0, %i, %n; @%p0 ret; add.s32 %i, %i, %total; bra top;`},
	{name: "address_lags_an_iteration", atMost: "x global exact", body: `
		top: setp.ge.s32 %p0, %i, %n; @%p0 ret;
		red.global.add.u32 [%at], 1; mad.wide.s32 %at, %i, 4, %out; add.s32 %i, %i, %total; bra top;`},
}

func misleadingModule() string {
	var module strings.Builder
	module.WriteString(moduleHeader + kernelWith("honest", "mov.u32 %r0, %i;"+storeR0))
	for _, m := range misleadingBodies {
		module.WriteString(kernelWith(m.name, m.body))
	}
	return module.String()
}

func TestMisleadingPTX(t *testing.T) {
	all := proveAll(t, []byte(misleadingModule()))
	if got := all.of(t, "honest", 1).String(); got != "x global covering" {
		t.Fatalf("the kernel that the others differ from: %s", got)
	}
	for _, m := range misleadingBodies {
		var truth claim
		if m.atMost != "" {
			truth = testenv.Must(parseClaim(m.atMost))
		}
		got := all.of(t, m.name, 1)
		checkExplained(t, m.name, got)
		if !got.followsFrom(truth) {
			t.Errorf("%s has a wrong proof: %v", m.name, got)
		}
		if strings.Contains(got.Obstacle, "cannot be read") {
			t.Errorf("%s does not get as far as the proof: %s", m.name, got.Obstacle)
		}
	}
}

func TestMisleadingPTXIsValid(t *testing.T) {
	dir := t.TempDir()
	testenv.Run(t, dir, "ptxas", "-arch=sm_90", "-O0", testenv.Write(t, dir, "misleading.ptx", misleadingModule()))
}

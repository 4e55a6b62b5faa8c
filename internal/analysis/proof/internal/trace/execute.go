package trace

import (
	"strings"

	"github.com/launchfit/launchfit/internal/analysis/proof/internal/term"
	"github.com/launchfit/launchfit/internal/reading/ptx"
)

func setOf(names string) map[string]bool {
	set := map[string]bool{}
	for name := range strings.FieldsSeq(names) {
		set[name] = true
	}
	return set
}

var (
	// pureInstructions compute their results from their operands alone. A texture cannot change during a
	// launch, and has no address that could fault.
	pureInstructions = setOf(`
		add sub mul mad mul24 mad24 sad div rem abs neg min max addc subc madc dp2a dp4a
		and or xor not cnot lop3 shf shl shr popc clz bfind fns brev bfe bfi szext bmsk prmt
		fma rcp sqrt rsqrt sin cos lg2 ex2 tanh testp copysign
		set setp selp slct mov cvt cvta isspacep istypep tex tld4 txq suq
		vadd vsub vabsdiff vmin vmax vshl vshr vmad vset
		vadd2 vsub2 vavrg2 vabsdiff2 vmin2 vmax2 vset2 vadd4 vsub4 vavrg4 vabsdiff4 vmin4 vmax4 vset4`)
	// warpInstructions compute theirs from the operands of all the lanes of a warp.
	warpInstructions = setOf("shfl vote redux match activemask mma movmatrix")
	// hints change only how long a kernel takes.
	hints = setOf("prefetch prefetchu nanosleep")
)

// execute applies an instruction that does not jump.
func (fr *frame) execute(in *ptx.Instruction, guard *term.Term) {
	switch name := in.Name; {
	case pureInstructions[name]:
		fr.compute(in, guard)
	case warpInstructions[name]:
		fr.collective(in, guard)
	case hints[name]:
	case name == "ld" || name == "ldu" || name == "suld":
		fr.load(in, guard)
	case name == "st" || name == "sust":
		fr.store(in, guard)
	case name == "atom" || name == "red" || name == "sured":
		fr.atomic(in, guard)
	case name == "bar" || name == "barrier":
		fr.barrier(in, guard)
	case name == "call":
		fr.call(in, guard)
	case name == "membar" || name == "fence":
		fr.stop("it has a memory fence, so its threads may pass data to each other")
	default:
		fr.stop("it uses the instruction %s, which the proof does not model", in.Text)
	}
}

// compute applies a pure instruction.
func (fr *frame) compute(in *ptx.Instruction, guard *term.Term) {
	results := destinations(fr.operand(in, 0))
	if len(results) == 1 && !in.Has("cc") {
		if value := fr.interpret(in); value != nil {
			fr.assign(&results[0], value, guard)
			return
		}
	}
	operands := fr.values(in.Operands[1:])
	if readsCarry(in) {
		operands = append(operands, fr.read(fr.f.carry()))
	}
	if in.Has("cc") {
		fr.write(fr.f.carry(), fr.Table.Apply(in.Text+" carry", operands...), guard)
	}
	for i := range results {
		fr.assign(&results[i], fr.Table.Apply(partName(in.Text, i), operands...), guard)
	}
}

// deliver gives an event's results to the instruction's destination.
func (fr *frame) deliver(e *Event, in *ptx.Instruction, guard *term.Term, from ...*term.Term) {
	// What is read from shared memory is no address in it. resolveSpaces sees to those that are stored.
	hidden := SharedAddress | LocalAddress
	if e.Kind == Warp {
		hidden = 0
	}
	for i, o := range destinations(fr.operand(in, 0)) {
		result := fr.Table.Read(partName(e.Name, i), e.Time, hidden, from...)
		e.Results = append(e.Results, result)
		fr.assign(&o, result, guard)
	}
}

// private returns the operand of a result that may differ between threads, and between iterations.
func (fr *frame) private() *term.Term {
	parts := []*term.Term{fr.Private}
	for l := fr.loop; l != nil; l = l.Parent {
		parts = append(parts, l.Counter)
	}
	return fr.Table.Apply(PrivateOperand, parts...)
}

func (fr *frame) collective(in *ptx.Instruction, guard *term.Term) {
	fr.operand(in, 0)
	e := &Event{Kind: Warp, Name: in.Text, Operands: append(fr.values(in.Operands[1:]), fr.lane())}
	fr.emit(e, guard)
	// The result also depends on which of the other lanes get here.
	fr.deliver(e, in, guard, append(e.Terms(), fr.private())...)
}

func (fr *frame) barrier(in *ptx.Instruction, guard *term.Term) {
	isOfWholeBlock := in.Has("sync") && len(in.Operands) == 1 && in.Operands[0].Kind == ptx.Integer
	switch {
	case in.Has("warp"):
		fr.emit(&Event{Kind: Warp, Name: in.Text, Operands: append(fr.values(in.Operands), fr.lane())}, guard)
	case isOfWholeBlock:
		fr.emit(&Event{Kind: Barrier, Name: in.Text, Operands: fr.values(in.Operands)}, guard)
	default:
		fr.stop("it uses %s, which counts or combines the threads of a block", in.Text)
	}
}

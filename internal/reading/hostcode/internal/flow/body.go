package flow

import (
	"slices"
	"sort"

	"github.com/launchfit/launchfit/internal/reading/hostcode/internal/image"
	"github.com/launchfit/launchfit/internal/reading/hostcode/internal/lift"
)

// A body is the lifted code of a function, with the parts that the compiler has moved out of it as cold.
type body struct {
	function *image.Function
	parts    []*image.Function
	// instructions is sorted within each part. The operations of one end where those of the next start.
	instructions []instruction
	ops          []lift.Op
	// switchTargets holds the instructions that each indirect jump has been found to lead to.
	switchTargets map[int][]int
	graph         *graph
}

type instruction struct {
	address uint64
	firstOp int32
	// isLast is true for the last instruction of a part.
	isLast bool
}

func (b *body) opsOf(i int) []lift.Op {
	if i+1 == len(b.instructions) {
		return b.ops[b.instructions[i].firstOp:]
	}
	return b.ops[b.instructions[i].firstOp:b.instructions[i+1].firstOp]
}

// ending returns an instruction's last operation, or a Move if it has none.
func (b *body) ending(i int) lift.Op {
	if ops := b.opsOf(i); len(ops) > 0 {
		return ops[len(ops)-1]
	}
	return lift.Op{}
}

// jumpTarget returns the address that an operation jumps or branches to, if it names one.
func jumpTarget(op lift.Op) (address uint64, ok bool) {
	return uint64(op.Immediate), (op.Kind == lift.Jump || op.Kind == lift.Branch) && op.B == lift.None
}

func (a *Analyzer) liftPart(b *body, f *image.Function) {
	code := a.image.Code(f)
	b.instructions = slices.Grow(b.instructions, len(code)/4)
	b.ops = slices.Grow(b.ops, len(code)/2)
	for at := 0; at < len(code); {
		b.instructions = append(b.instructions, instruction{address: f.Start + uint64(at), firstOp: int32(len(b.ops))})
		var length int
		b.ops, length = a.processor.Lift(b.ops, code[at:], f.Start+uint64(at))
		at += length
		b.instructions[len(b.instructions)-1].isLast = at >= len(code)
	}
	b.parts = append(b.parts, f)
}

// newBody lifts a function. Another that it jumps to is its cold part if that jumps back, or is entered midway.
func (a *Analyzer) newBody(f *image.Function) *body {
	b := &body{function: f, switchTargets: map[int][]int{}}
	a.liftPart(b, f)
	seen := map[*image.Function]bool{f: true}
	for i := range len(b.instructions) {
		target, isJump := jumpTarget(b.ending(i))
		if !isJump || target >= f.Start && target < f.End {
			continue
		}
		other := a.image.FunctionAt(target)
		if other == nil || seen[other] || other.End-other.Start > largestFunction || a.image.Target(target) != target {
			continue
		}
		if target != other.Start || a.jumpsInto(other, f) {
			seen[other] = true
			a.liftPart(b, other)
		}
	}
	return b
}

func (a *Analyzer) jumpsInto(from, to *image.Function) bool {
	return slices.ContainsFunc(a.outline(from).jumps, func(target uint64) bool {
		return target > to.Start && target < to.End
	})
}

// indexOf returns the instruction that starts at an address.
func (b *body) indexOf(address uint64) (index int, found bool) {
	for first := 0; first < len(b.instructions); {
		part := b.partAt(b.instructions[first].address)
		end := first + sort.Search(len(b.instructions)-first, func(i int) bool {
			return b.partAt(b.instructions[first+i].address) != part
		})
		if address >= part.Start && address < part.End {
			isReached := func(i int) bool { return b.instructions[first+i].address >= address }
			index = first + sort.Search(end-first, isReached)
			return index, index < end && b.instructions[index].address == address
		}
		first = end
	}
	return 0, false
}

func (b *body) partAt(address uint64) *image.Function {
	for _, part := range b.parts {
		if address >= part.Start && address < part.End {
			return part
		}
	}
	return nil
}

package lift

import "encoding/binary"

// The instructions are told apart by their bits, as in the Arm manual's index by encoding. arm64asm does not export
// the fields of its operands, searches a list for each instruction, lacks the atomics, and is not safe to call from
// several goroutines. The tests check this decoding against objdump and QEMU.

// The general registers of arm64 that have a role.
const (
	x0  Register = 0
	x1  Register = 1
	x8  Register = 8
	x16 Register = 16
	x30 Register = 30 // The link register.
	sp  Register = 31
)

// zeroRegister is the number that most instructions read as 0. The others mean sp by it.
const zeroRegister = 31

const arm64Length = 4

// Arm64 is arm64 with the AAPCS64 calling convention.
var Arm64 = Processor{
	Lift:          liftArm64,
	StackPointer:  sp,
	Arguments:     []Register{0, 1, 2, 3, 4, 5, 6, 7},
	Results:       [2]Register{x0, x1},
	ResultAddress: x8,
	Preserved: []Register{
		19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, sp,
		lowerHalf(8), lowerHalf(9), lowerHalf(10), lowerHalf(11),
		lowerHalf(12), lowerHalf(13), lowerHalf(14), lowerHalf(15),
	},
}

func lowerHalf(number int) Register { return FirstVector + Register(2*number) }

// An arm64 lifts one instruction.
type arm64 struct {
	builder
	word    uint32
	address int64
}

func liftArm64(ops []Op, code []byte, address uint64) ([]Op, int) {
	var a arm64
	a.ops = ops
	if len(code) < arm64Length {
		a.only(Stop)
		return a.ops, len(code)
	}
	a.word = binary.LittleEndian.Uint32(code)
	a.address = int64(address)
	switch a.field(28, 25) {
	case 0b1000, 0b1001:
		a.withImmediate()
	case 0b0101, 0b1101:
		a.withRegisters()
	case 0b1010, 0b1011:
		a.control()
	case 0b0100, 0b0110, 0b1100, 0b1110:
		a.loadOrStore()
	case 0b0111, 0b1111:
		a.vector()
	case 0b0010:
		a.scalableVector()
	default:
		if a.field(28, 25) == 0 && a.bit(31) { // The matrix extension.
			a.forgetEverything()
		} else {
			a.only(Stop)
		}
	}
	return a.ops, arm64Length
}

// field returns the bits from high down to low.
func (a *arm64) field(high, low int) int { return int(a.word >> low & (1<<(high-low+1) - 1)) }

func (a *arm64) signedField(high, low int) int64 { return signed(int64(a.word>>low), high-low+1) }

func (a *arm64) bit(n int) bool { return a.word>>n&1 != 0 }

func (a *arm64) matches(mask, bits uint32) bool { return a.word&mask == bits }

// These return the register numbers that most instructions have: the target, or what is loaded or stored,
// the first source or the base, the second source, and the third source or the second of a pair.
func (a *arm64) rd() int { return a.field(4, 0) }
func (a *arm64) rn() int { return a.field(9, 5) }
func (a *arm64) rm() int { return a.field(20, 16) }
func (a *arm64) ra() int { return a.field(14, 10) }

// size returns the bytes of an integer instruction's operands.
func (a *arm64) size() int {
	if a.bit(31) {
		return 8
	}
	return 4
}

// source returns a general register, or 0.
func source(number int) value {
	if number == zeroRegister {
		return constant(0)
	}
	return in(Register(number))
}

// target returns where to compute a general register's value. What goes to the zero register is dropped.
func target(number int) Register {
	if number == zeroRegister {
		return tempResult
	}
	return Register(number)
}

// left returns a register that holds the first source.
func (a *arm64) left() Register { return a.hold(source(a.rn()), tempLeft) }

// set sets a register to the instruction's result. A 32-bit result clears the upper half.
func (a *arm64) set(to Register, from value) { a.extend(ZeroExtend, to, from, a.size()) }

// compute sets a register to left KIND right.
func (a *arm64) compute(kind Kind, to, left Register, right value) {
	a.apply(kind, to, left, right)
	a.set(to, in(to))
}

// arm64Conditions holds the conditions in the order of their codes, without the two that mean always.
var arm64Conditions = [...]Condition{
	Equal, NotEqual, AboveOrEqual, Below, Negative, NotNegative, untracked, untracked,
	Above, BelowOrEqual, GreaterOrEqual, Less, Greater, LessOrEqual,
}

// holds sets a register to whether the condition with the given code holds.
func (a *arm64) holds(to Register, code int) {
	if code >= len(arm64Conditions) {
		a.move(to, constant(1))
		return
	}
	a.test(to, arm64Conditions[code])
}

// relative returns the address that a field gives in instructions from this one.
func (a *arm64) relative(high, low int) int64 {
	return a.address + arm64Length*a.signedField(high, low)
}

// control lifts branches and system instructions.
func (a *arm64) control() {
	switch {
	case a.matches(0xFC000000, 0x14000000): // b
		a.apply(Jump, None, None, constant(a.relative(25, 0)))
	case a.matches(0xFC000000, 0x94000000): // bl
		a.apply(Call, None, None, constant(a.relative(25, 0)))
	case a.matches(0xFF000000, 0x54000000): // b.cond
		a.holds(tempResult, a.field(3, 0))
		a.branch(tempResult, a.relative(23, 5))
	case a.matches(0x7E000000, 0x34000000): // cbz and cbnz, which keep the flags
		tested := a.extended(ZeroExtend, tempLeft, source(a.rd()), a.size())
		if !a.bit(24) {
			a.choose(tempResult, tested, a.hold(constant(0), tempRight), constant(1))
			tested = tempResult
		}
		a.branch(tested, a.relative(23, 5))
	case a.matches(0x7E000000, 0x36000000): // tbz, tbnz
		a.extract(tempResult, a.hold(source(a.rd()), tempLeft), a.field(31, 31)<<5|a.field(23, 19), 1)
		if !a.bit(24) {
			a.apply(Xor, tempResult, tempResult, constant(1))
		}
		a.branch(tempResult, a.relative(18, 5))
	case a.matches(0xFEFF0000, 0xD61F0000): // br, with or without pointer authentication
		a.apply(Jump, None, None, source(a.rn()))
	case a.matches(0xFEFF0000, 0xD63F0000): // blr
		a.apply(Call, None, None, source(a.rn()))
	case a.matches(0xFFFF0000, 0xD65F0000): // ret
		a.only(Return)
	case a.matches(0xFFE0001F, 0xD4000001): // svc
		a.forgetRange(x0, x8+1)
		a.only(ForgetFlags)
		a.only(Synchronize)
	case a.matches(0xFFC00000, 0xD5000000):
		a.system()
	default:
		a.only(Stop)
	}
}

func (a *arm64) system() {
	const checkFeature = 0xD503251F
	const largestCacheBlock = 2048
	switch {
	case a.word == checkFeature:
		a.forget(x16, x16, None)
	case a.matches(0xFFFFF01F, 0xD503201F): // nop, bti, and the signing of return addresses
	case a.matches(0xFFFFF01F, 0xD503301F): // dmb, dsb, isb
		a.only(Synchronize)
	case a.bit(21): // mrs
		a.forget(target(a.rd()), None, None)
	case a.field(20, 19) == 1: // sys, of which dc zva clears the block around an address
		a.forgetMemory(location{base: source(a.rd()).register, offset: -largestCacheBlock}, 0)
	default: // msr
		a.lose(source(a.rd()).register, None)
		a.only(ForgetFlags)
	}
}

// scalableVector lifts SVE, whose registers extend those of NEON, by forgetting what it may write.
func (a *arm64) scalableVector() {
	const addsVectorLength, withFlags, firstLoad, store = 0x04205000, 0b001, 0b100, 0b111
	group := a.field(31, 29)
	switch {
	case a.matches(0xFFA0F000, addsVectorLength): // addvl, which makes room on the stack
		a.forget(Register(a.rd()), Register(a.rm()), None)
		return
	case group >= firstLoad:
		// The base may be a vector of addresses, and the offset is counted in vectors of unknown length.
		a.lose(lowerHalf(a.rn()), lowerHalf(a.rn())+1)
		a.forget(tempAddress, Register(a.rn()), None)
		for i := range 4 {
			v := neon(a.rd() + i)
			a.loseVector(v, 16)
			if group != store {
				a.forgetVector(v, 16)
			}
		}
		if group == store {
			a.forgetMemory(location{base: tempAddress}, 0)
		}
		return
	case group <= withFlags:
		a.forget(target(a.rd()), source(a.rd()).register, Register(a.rn()))
		a.lose(source(a.rm()).register, None)
	}
	a.forgetVectorResult()
	a.only(ForgetFlags)
}

// forgetEverything forgets all that any instruction may write, except for the stack pointer.
func (a *arm64) forgetEverything() {
	a.forget(tempAddress, Register(a.rn()), None)
	a.forgetMemory(location{base: tempAddress}, 0)
	a.forgetRange(x0, sp)
	a.forgetRange(FirstVector, EndOfRegisters)
	a.only(ForgetFlags)
	a.only(Synchronize)
}

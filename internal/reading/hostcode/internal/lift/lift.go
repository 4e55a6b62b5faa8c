// Package lift turns x86-64 and arm64 instructions into a few simple operations on 64-bit values, so that one
// analysis serves both processors.
//
// It never guesses. An instruction whose meaning it does not spell out becomes operations that forget
// whatever the instruction may write.
package lift

// A Register holds 64 bits.
type Register uint8

// The registers. General ones have the processor's own numbers, from 0: on x86-64 rax, rcx, rdx, rbx, rsp and
// so on, and on arm64 x0 to x30 and then sp.
const (
	// FirstTemporary is the first of the registers that hold a value within one instruction.
	FirstTemporary Register = 32
	// FirstVector is the lower half of the first vector register. Each has two in a row. On x86-64, the
	// upper halves of ymm0 to ymm15 are numbered as vector registers 16 to 31.
	FirstVector Register = 40
	// EndOfRegisters is one more than the last.
	EndOfRegisters Register = FirstVector + 64

	// None is no register. As an operand B, it stands for the operation's Immediate.
	None Register = 255
)

// A Kind is a kind of operation.
type Kind uint8

// The operations. Arithmetic is on all 64 bits.
const (
	Move Kind = iota // To = B
	Add              // To = A + B, and likewise down to DivideSigned.
	Subtract
	Multiply
	And
	Or
	Xor
	ShiftLeft // The count is below 64.
	ShiftRight
	ShiftRightSigned
	Divide
	DivideSigned
	ZeroExtend // To = the low Size bytes of A.
	SignExtend // To = the low Size bytes of A, with their sign.
	Forget     // To = something that is computed from A and B, each of which may be None, in no known way.
	Select     // To = A if the register If is not 0, and otherwise B.

	Load         // To = the Size bytes at A + Immediate, without a sign. Size is 1, 2, 4 or 8.
	Store        // The Size bytes at A + Immediate = the register B.
	ForgetMemory // The Size bytes at A + Immediate change in no known way, or if Size is 0 any from there on.
	Synchronize  // Another thread's writes may show from here on: a fence, an atomic, an acquire or a system call.

	Compare     // The flags become those of A - B, on their low Size bytes.
	ForgetFlags // The flags change in no known way.
	Test        // To = 1 if the flags meet Condition, and otherwise 0.

	// These end an instruction. Their target is the register B, or if that is None the address Immediate.
	Jump
	Branch // It jumps if the register If is not 0.
	Call   // It leaves the stack pointer and the link register alone, and so does Return.
	Return
	Stop // A trap, or bytes that are no instruction.
)

// Two operations may say more, which a reader is free to ignore:
//
//   - After a ForgetFlags whose Size is not 0, Equal, Negative and their negations are still answered as after
//     a Compare of the low Size bytes of A with 0.
//   - A ForgetMemory whose Size is 0 and whose B is not None changes no more than B bytes.
//
// The registers that an operation does not use are None.

// A Condition is a question about the operands of the last Compare. Flipping its lowest bit negates it.
type Condition uint8

// The conditions. Below and Above are unsigned, and Negative asks about the difference.
const (
	Equal Condition = iota
	NotEqual
	Less
	GreaterOrEqual
	Greater
	LessOrEqual
	Below
	AboveOrEqual
	Above
	BelowOrEqual
	Negative
	NotNegative
)

// An Op is one operation.
type Op struct {
	Kind      Kind
	To, A, B  Register
	If        Register
	Size      uint8
	Condition Condition
	Immediate int64
}

// A Processor is an instruction set with its calling convention.
type Processor struct {
	// Lift appends the operations of the instruction at the start of code, which is not empty, and returns its
	// length, which is at least 1. An instruction that does nothing, such as padding, has no operations.
	// Addresses relative to the instruction become constants.
	Lift func(ops []Op, code []byte, address uint64) (all []Op, length int)

	StackPointer Register
	// Arguments holds the registers of a call's first integer arguments. The rest are on the stack.
	Arguments []Register
	// Results holds the two registers of an integer result.
	Results [2]Register
	// ResultAddress points to where a large result goes, if that is none of the Arguments. Otherwise it is None.
	ResultAddress Register
	// Preserved holds the registers that a call leaves as they are, vector halves included.
	Preserved []Register
	// ReturnAddressSize is the bytes that a call puts on the stack.
	ReturnAddressSize int64
}

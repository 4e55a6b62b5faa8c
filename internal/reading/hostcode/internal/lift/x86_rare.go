package lift

import "golang.org/x/arch/x86/x86asm"

// rare lifts the x87, system and string instructions, by forgetting what they may write.
func (x *x86) rare(code []byte) {
	name := mnemonic(code)
	switch name {
	case x86asm.LFENCE, x86asm.SFENCE, x86asm.MFENCE, x86asm.CLFLUSH:
		x.only(Synchronize)
	case x86asm.FWAIT, x86asm.CLD, x86asm.LDMXCSR:
	case x86asm.STMXCSR:
		x.forgetMemory(x.memory(4), 4)
	case x86asm.CLC, x86asm.STC, x86asm.CMC, x86asm.SAHF:
		x.only(ForgetFlags)
	case x86asm.CPUID:
		x.forgetRange(rax, rbx+1)
	case x86asm.RDTSC, x86asm.RDTSCP, x86asm.XGETBV, x86asm.LAHF:
		x.forgetRange(rax, rdx+1)
	case x86asm.CMPSB, x86asm.CMPSW, x86asm.CMPSD, x86asm.CMPSQ, x86asm.SCASB, x86asm.SCASW, x86asm.SCASD,
		x86asm.SCASQ, x86asm.LODSB, x86asm.LODSW, x86asm.LODSD, x86asm.LODSQ:
		x.forgetRange(rax, rcx+1)
		x.forgetRange(rsi, rdi+1)
		x.only(ForgetFlags)
	case x86asm.SYSCALL:
		x.forgetRange(rax, rdx+1)
		x.forgetRange(rsi, r11+1)
		x.only(ForgetFlags)
		x.only(Synchronize)
	case x86asm.STD:
		// String instructions are taken to go upwards, so give up on the stack where they may not.
		x.forget(rsp, rsp, None)
		x.forgetEverything()
	case x86asm.ENTER, x86asm.PUSH, x86asm.POP:
		const mostPushed = 33 * 8
		x.forgetMemory(location{base: rsp, offset: -mostPushed}, 0)
		x.forget(rsp, rsp, None)
		x.forgetEverything()
	case x86asm.XBEGIN:
		x.forget(rax, rax, None)
		x.branchOnFlags(untracked, x.end+x.immediate)
	case x86asm.LCALL, x86asm.LJMP, x86asm.LRET, x86asm.IRET, x86asm.IRETD, x86asm.IRETQ, x86asm.SYSRET:
		x.only(Stop) // A program's own code never changes its code segment.
	default:
		switch {
		case x.opcodeMap == mapOneByte && x.opcode&0xF8 == 0xD8:
			x.x87(name)
		case name == 0 && x.opcodeMap == mapOneByte:
			x.only(Stop)
		default:
			// The other maps keep growing, so what x86asm does not know there may be an instruction.
			x.forgetEverything()
		}
	}
}

// mnemonic names an instruction, or returns 0 if x86asm does not know it.
func mnemonic(code []byte) (name x86asm.Op) {
	defer func() {
		if recover() != nil {
			name = 0
		}
	}()
	instruction, err := x86asm.Decode(code, 64)
	if err != nil || instruction.Len != len(code) {
		return 0
	}
	return instruction.Op
}

// x87 lifts an instruction of the floating-point stack, whose registers are not followed.
func (x *x86) x87(name x86asm.Op) {
	const extendedSize, stateSize = 10, 108
	if !x.inMemory {
		switch name {
		case x86asm.FNSTSW:
			x.forget(rax, rax, None)
		case x86asm.FCOMI, x86asm.FCOMIP, x86asm.FUCOMI, x86asm.FUCOMIP:
			x.only(ForgetFlags)
		}
		return
	}
	at := x.memory(extendedSize)
	switch name {
	case x86asm.FNSTCW, x86asm.FNSTSW:
		x.forgetMemory(at, 2)
	case x86asm.FST, x86asm.FSTP, x86asm.FIST, x86asm.FISTP, x86asm.FISTTP, x86asm.FBSTP:
		x.forgetMemory(at, extendedSize)
	case x86asm.FNSAVE, x86asm.FNSTENV, 0:
		x.forgetMemory(at, stateSize)
	default:
		x.loseMemory(at, 8)
	}
}

// forgetEverything forgets all that any instruction may write. It keeps the stack pointer unless it is named.
func (x *x86) forgetEverything() {
	if x.inMemory {
		at := x.memory(1)
		x.lose(at.base, None)
		x.forgetMemory(at, 0)
	}
	x.forget(tempAddress, rdi, None) // Some instructions store there without naming it.
	x.forgetMemory(location{base: tempAddress}, 0)
	namesStackPointer := x.reg == int(rsp) || !x.inMemory && x.rm == int(rsp) || x.vvvv == int(rsp)
	if namesStackPointer {
		x.forget(rsp, rsp, None)
	}
	x.forgetRange(rax, rsp)
	x.forgetRange(rbp, r15+1)
	x.forgetRange(FirstVector, EndOfRegisters)
	x.only(ForgetFlags)
	x.only(Synchronize)
}

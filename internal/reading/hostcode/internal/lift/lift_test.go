package lift

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// checkForm fails unless the operations of some bytes keep to what Op and Processor promise.
func checkForm(t *testing.T, p *Processor, code []byte) {
	t.Helper()
	ops, length := p.Lift(nil, code, startAddress)
	if length < 1 || length > len(code) {
		t.Fatalf("% x has the length %d", code, length)
	}
	var isSet [FirstVector]bool
	for i, op := range ops {
		for _, r := range []Register{op.A, op.B, op.If} {
			if r != None && (r >= EndOfRegisters || r >= FirstTemporary && r < FirstVector && !isSet[r]) {
				t.Fatalf("% x reads register %d, which has no value: %v", code, r, ops)
			}
		}
		isShift := op.Kind >= ShiftLeft && op.Kind <= ShiftRightSigned
		switch {
		case lacksOperand(op):
			t.Fatalf("% x lacks an operand: %v", code, ops)
		case op.Kind >= Jump && i != len(ops)-1:
			t.Fatalf("% x goes on after its end: %v", code, ops)
		case (op.Kind == Load || op.Kind == Store) && !slices.Contains([]uint8{1, 2, 4, 8}, op.Size):
			t.Fatalf("% x has a wrong size: %v", code, ops)
		case isShift && op.B == None && uint64(op.Immediate) >= 64, op.Condition > NotNegative:
			t.Fatalf("% x has an operand out of range: %v", code, ops)
		}
		if op.To < FirstVector {
			isSet[op.To] = true
		}
	}
}

func lacksOperand(op Op) bool {
	writes := op.Kind <= Load || op.Kind == Test
	needsA := op.Kind > Move && op.Kind <= ForgetMemory && op.Kind != Forget || op.Kind == Compare
	needsB := op.Kind == Store
	return writes != (op.To < EndOfRegisters) || needsA && op.A == None || needsB && op.B == None
}

func FuzzLift(f *testing.F) {
	f.Add([]byte{0x48, 0xBA, 0x10, 0, 0, 0, 0x10, 0, 0, 0})
	f.Add([]byte{0x62, 0xF1, 0x7E, 0x48, 0x7F, 0x44, 0x24, 0x01})
	f.Add([]byte{0xFD, 0x7B, 0xBE, 0xA9})
	f.Fuzz(func(t *testing.T, code []byte) {
		for i := range code {
			checkForm(t, &X86, code[i:])
			checkForm(t, &Arm64, code[i:])
		}
	})
}

func TestRandomBytesGiveWellFormedOperations(t *testing.T) {
	r := rand.New(rand.NewPCG(*seed, 0))
	for range 10 * *randomSteps {
		code := oneOf(r, randomX86, randomEVEX)(r)
		checkForm(t, &X86, code)
		checkForm(t, &X86, code[r.IntN(len(code)):])
		checkForm(t, &Arm64, randomArm64(r))
	}
}

func TestWhatIsNoInstructionStops(t *testing.T) {
	for name, code := range map[string]string{
		"cut short":         "\x48\xBA\x10",
		"only prefixes":     "\x66\x66\x66\x66\x66\x66\x66\x66\x66\x66\x66\x66\x66\x66\x66\x90",
		"32-bit only":       "\x06",
		"lea of a register": "\x8D\xC0",
		"unknown VEX map":   "\xC4\xE7\x79\x10\xC0",
	} {
		if ops, _ := X86.Lift(nil, []byte(code), 0); len(ops) != 1 || !stops(ops) {
			t.Errorf("%s: %v", name, ops)
		}
	}
	for _, code := range []string{"\x1F\x20\x03", "\x00\x00\x00\x00", "\x00\x00\x20\xD4"} {
		if ops, _ := Arm64.Lift(nil, []byte(code), 0); len(ops) != 1 || !stops(ops) {
			t.Errorf("% x: %v", code, ops)
		}
	}
}

// In each instruction, register 7 or vector register 7 goes where it is not followed, or memory does that holds it.
func TestAnAddressIsNotLostUnnoticed(t *testing.T) {
	sources := map[string]string{
		"x86": `bswap %rdi; popcnt %rdi, %rax; cvtsi2sd %rdi, %xmm0; mov %rdi, %fs:8; vmovq %rdi, %xmm20
			kmovq %rdi, %k1; vpbroadcastq %rdi, %zmm1{%k1}; pshufb %xmm1, %xmm7; pshufb %xmm7, %xmm1
			vpalignr $8, %xmm1, %xmm7, %xmm0; vmovdqu64 %xmm7, (%rax){%k1}; pshufb (%rsp), %xmm0; rep movsb
			lock cmpxchg %rdi, (%rax); pdep %rdi, %rax, %rbx; syscall`,
		"arm64": `.arch armv8.5-a+sve; rev x0, x7; ucvtf d0, x7; stxr w0, x7, [x1]; cas x0, x7, [x1]; swp x7, x0, [x1]
			ldadd x0, x1, [sp]; tbl v0.16b, {v6.16b, v7.16b}, v1.16b; st2 {v6.2d, v7.2d}, [x0]; msr tpidr_el0, x7
			dup z0.d, x7; bsl v7.16b, v1.16b, v2.16b; svc #0`,
	}
	eachTarget(t, func(t *testing.T, target testTarget) {
		const address, stack = 0x7FFF1234, 0x7FFF0000
		for _, code := range target.assemble(t, sources[target.name]) {
			m := newMachine(target.processor, 0, func(uint64) number { return number{} })
			m.registers[7] = exactly(address)
			m.registers[lowerHalf(7)] = exactly(address)
			m.registers[target.processor.StackPointer] = exactly(stack)
			m.store(exactly(stack), 8, exactly(address))
			if code[len(code)-1] == 0xA4 { // movsb reads through rsi.
				m.registers[rsi] = exactly(address)
			}
			if ops := m.step(code); !m.hasLost(address) {
				t.Errorf("% x: %v", code, ops)
			}
		}
	})
}

func TestFencesAndAtomicsSynchronize(t *testing.T) {
	sources := map[string]string{
		"x86": "mfence; lock addl $1, (%rdi); xchg %eax, (%rdi); lock cmpxchg16b (%rdi); syscall",
		"arm64": ".arch armv8.5-a; dmb ish; ldar w0, [x1]; ldaxr w0, [x1]; ldapr x0, [x1]; ldaddal w0, w0, [x1]; " +
			"svc #0",
	}
	eachTarget(t, func(t *testing.T, target testTarget) {
		for _, code := range target.assemble(t, sources[target.name]) {
			ops, _ := target.processor.Lift(nil, code, 0)
			if !slices.ContainsFunc(ops, func(op Op) bool { return op.Kind == Synchronize }) {
				t.Errorf("% x: %v", code, ops)
			}
		}
	})
}

func TestThreadLocalStorageIsNotMemory(t *testing.T) {
	needX86Linux(t)
	for _, code := range x86Target.assemble(t, "mov %fs:40, %rax; mov %rax, %fs:(%rsp); movups %xmm0, %gs:(%rsp)") {
		ops, _ := X86.Lift(nil, code, 0)
		if len(ops) == 0 || slices.ContainsFunc(ops, func(op Op) bool { return op.Kind != Forget }) {
			t.Errorf("% x: %v", code, ops)
		}
	}
}

func TestCommonInstructionsDoNotAllocate(t *testing.T) {
	eachTarget(t, func(t *testing.T, target testTarget) {
		ops := make([]Op, 0, 256)
		instructions := target.assemble(t, `.include "`+testdata(target.name+".s")+`"`)
		allocations := testing.AllocsPerRun(10, func() {
			for _, code := range instructions {
				target.processor.Lift(ops, code, 0)
			}
		})
		if allocations != 0 {
			t.Errorf("%v allocations", allocations)
		}
	})
}

// BenchmarkLift times one instruction of libstdc++.
func BenchmarkLift(b *testing.B) {
	for _, target := range []testTarget{x86Target, arm64Target} {
		b.Run(target.name, func(b *testing.B) {
			code := textOf(b, target.library(b))
			var ops []Op
			offset := 0
			for b.Loop() {
				var length int
				ops, length = target.processor.Lift(ops[:0], code[offset:], uint64(offset))
				offset = (offset + length) % len(code)
			}
		})
	}
}

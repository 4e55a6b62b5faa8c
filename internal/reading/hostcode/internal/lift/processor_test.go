package lift

import (
	"bytes"
	"encoding/binary"
	"flag"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"golang.org/x/sys/cpu"

	"github.com/launchfit/launchfit/internal/basics/testenv"
)

// These tests run single instructions on the processor, or in QEMU, and compare with what they are lifted to.

var (
	randomSteps = flag.Int("steps", 20000, "how many random instructions to try for each processor")
	seed        = flag.Uint64("seed", 1, "the seed of the random instructions")
)

// These are as in testdata/step.c.
const (
	pageSize     = 4096
	dataAddress  = 0x10000000
	codeAddress  = 0x20000000
	startAddress = codeAddress + pageSize/2
)

type step struct {
	Code                   [16]byte
	General                [32]uint64
	Vectors                [64]uint64
	Flags, PC              uint64
	ChangedFrom, ChangedTo uint64
}

// A trial is an instruction with the processor's state before and after it.
type trial struct {
	code          []byte
	before, after step
	changed       []byte
}

// dataByte returns a byte of the page of data.
func dataByte(offset uint64) byte { return byte((offset + 1) * (offset + 77) * 0x9E3779B1 >> 13) }

func randomPointer(r *rand.Rand) uint64 { return dataAddress + pageSize/2 + 16*r.Uint64N(16) }

func randomValue(r *rand.Rand) uint64 {
	return oneOf(r, r.Uint64(), r.Uint64(), r.Uint64N(4), -r.Uint64N(4), 1<<r.IntN(64), 1<<31, 1<<63)
}

func (target testTarget) newTrial(r *rand.Rand, code []byte) trial {
	var s step
	copy(s.Code[:], bytes.Repeat([]byte{target.trap}, len(s.Code)))
	copy(s.Code[:], code)
	for i := range target.generals {
		s.General[i] = randomValue(r)
	}
	for i := range s.Vectors {
		s.Vectors[i] = r.Uint64()
	}
	s.Flags = r.Uint64()
	return trial{code: code, before: s}
}

// run fills in what the processor makes of each trial.
func (target testTarget) run(t *testing.T, trials []trial) {
	t.Helper()
	isRecent := cpu.X86.HasAVX2 && cpu.X86.HasBMI2
	if target.name == "x86" && !isRecent {
		t.Skip("the processor lacks AVX2 or BMI2")
	}
	dir := t.TempDir()
	command := []string{filepath.Join(dir, "step")}
	linking := "-pie"
	if target.emulator != nil {
		linking = "-static"
		command = slices.Concat([]string{testenv.Tool(t, target.emulator[0])}, target.emulator[1:], command)
	}
	testenv.Run(t, dir, target.tools+"gcc", "-O1", "-fPIE", linking, "-o", "step", testdata("step.c"))

	var input []byte
	for offset := range uint64(pageSize) {
		input = append(input, dataByte(offset))
	}
	for i := range trials {
		input = testenv.Must(binary.Append(input, binary.LittleEndian, &trials[i].before))
	}
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Dir = dir
	cmd.Stdin = bytes.NewReader(input)
	output, failure := cmd.Output()
	for i := range trials {
		after := &trials[i].after
		size, err := binary.Decode(output, binary.LittleEndian, after)
		if err != nil {
			t.Fatalf("no result for % x: %v", trials[i].code, failure)
		}
		end := size + int(after.ChangedTo-after.ChangedFrom)
		trials[i].changed = output[size:end]
		output = output[end:]
	}
}

// interpret runs the operations of a trial's instruction.
func (target testTarget) interpret(tr *trial) *machine {
	m := newMachine(target.processor, startAddress, func(address uint64) number {
		switch {
		case address-dataAddress < pageSize:
			return exactly(uint64(dataByte(address - dataAddress)))
		case address-startAddress < uint64(len(tr.before.Code)):
			return exactly(uint64(tr.before.Code[address-startAddress]))
		case address-codeAddress < pageSize:
			return exactly(uint64(target.trap))
		}
		return number{}
	})
	for i, n := range tr.before.General {
		m.registers[i] = exactly(n)
	}
	for i, n := range tr.before.Vectors {
		m.registers[int(FirstVector)+i] = exactly(n)
	}
	m.flags = target.answers(tr.before.Flags)
	m.step(tr.code)
	return m
}

// faulted reports whether the processor refused the instruction or its operands.
func (tr *trial) faulted() bool { return tr.after.PC == startAddress }

// differences lists what the machine has wrong, and what it does not know besides the flags.
func (target testTarget) differences(tr *trial, m *machine) (wrong, unknown []string) {
	check := func(what string, index int, got number, want uint64) {
		if got.bits != want&got.known {
			wrong = append(wrong, fmt.Sprintf("%s %d is %#x, want %#x", what, index, got.bits, want))
		}
		if got.known != allBits && what != "condition" {
			unknown = append(unknown, fmt.Sprint(what, " ", index))
		}
	}
	check("pc", 0, m.pc, tr.after.PC)
	for i := range target.generals {
		check("register", i, m.registers[i], tr.after.General[i])
	}
	for i, want := range tr.after.Vectors {
		check("vector half", i, m.registers[int(FirstVector)+i], want)
	}
	for i, want := range target.answers(tr.after.Flags) {
		check("condition", i, m.flags[i], want.bits)
	}
	for i, want := range tr.changed {
		offset := tr.after.ChangedFrom + uint64(i)
		check("byte", int(offset), m.load(exactly(dataAddress+offset), 1), uint64(want))
	}
	for address := range m.written {
		offset := address - dataAddress
		if offset < tr.after.ChangedFrom || offset >= tr.after.ChangedTo && offset < pageSize {
			check("byte", int(offset), m.load(exactly(address), 1), uint64(dataByte(offset)))
		}
	}
	return wrong, unknown
}

// listedTrial sets the registers as the lists in testdata expect.
func (target testTarget) listedTrial(r *rand.Rand, code []byte) trial {
	tr := target.newTrial(r, code)
	tr.before.General[1] = r.Uint64N(8)
	for _, pointer := range []Register{4, 5, 6, 7, target.processor.StackPointer} {
		tr.before.General[pointer] = randomPointer(r)
	}
	return tr
}

func TestCommonInstructionsAreKnown(t *testing.T) {
	eachTarget(t, func(t *testing.T, target testTarget) {
		r := rand.New(rand.NewPCG(*seed, 0))
		var trials []trial
		for _, code := range target.assemble(t, string(testenv.Read(t, testdata(target.name+".s")))) {
			for range 20 {
				trials = append(trials, target.listedTrial(r, code))
			}
		}
		target.run(t, trials)
		for i := range trials {
			tr := &trials[i]
			m := target.interpret(tr)
			if leavesAddressSpace := m.pc.bits>>47 != 0; leavesAddressSpace && tr.faulted() {
				continue
			}
			if wrong, unknown := target.differences(tr, m); len(wrong)+len(unknown) > 0 {
				t.Errorf("% x: wrong: %q, unknown: %q", tr.code, wrong, unknown)
			}
		}
	})
}

// isTestable reports whether a step ends in a trap, and goes where its operations can say.
func isTestable(ops []Op, length int) bool {
	if len(ops) == 0 {
		return true
	}
	last := ops[len(ops)-1]
	isDirect := last.Kind >= Jump && last.Kind <= Call && last.B == None
	entersItself := isDirect && uint64(last.Immediate-startAddress) < uint64(length)
	return !entersItself && last.Kind != Return && last.Kind != Stop
}

func TestRandomInstructionsAreNeverWrong(t *testing.T) {
	eachTarget(t, func(t *testing.T, target testTarget) {
		r := rand.New(rand.NewPCG(*seed, 0))
		var trials []trial
		for len(trials) < *randomSteps {
			code := target.random(r)
			ops, length := target.processor.Lift(nil, code, startAddress)
			if !isTestable(ops, length) {
				continue
			}
			tr := target.newTrial(r, code[:length])
			pointsToData := r.IntN(2) == 0
			for i := range target.generals {
				if pointsToData {
					tr.before.General[i] = oneOf(r, randomPointer(r), randomPointer(r), r.Uint64N(8))
				}
			}
			trials = append(trials, tr)
		}
		target.run(t, trials)
		ran := 0
		for i := range trials {
			tr := &trials[i]
			if tr.faulted() {
				continue
			}
			ran++
			if wrong, _ := target.differences(tr, target.interpret(tr)); len(wrong) > 0 {
				t.Errorf("% x: %s", tr.code, wrong[0])
			}
		}
		t.Logf("%d of %d instructions ran", ran, len(trials))
		if ran < len(trials)/5 {
			t.Error("too few instructions ran")
		}
	})
}

// The tests' processor may lack AVX-512, so its encodings are compared with those of AVX.
func TestEVEXAgreesWithVEX(t *testing.T) {
	needX86Linux(t)
	source := ".intel_syntax noprefix\n"
	for line := range bytes.Lines(testenv.Read(t, testdata("x86.s"))) {
		name, _, _ := bytes.Cut(line, []byte(" "))
		onlyVEX := slices.Contains([]string{"vzeroupper\n", "vinserti128", "vextracti128", "vpblendd"}, string(name))
		if line[0] == 'v' && !onlyVEX {
			source += fmt.Sprintf("%s{evex} %[1]s", line)
		}
	}
	r := rand.New(rand.NewPCG(*seed, 0))
	for pair := range slices.Chunk(x86Target.assemble(t, source), 2) {
		tr := x86Target.listedTrial(r, pair[0])
		want := x86Target.interpret(&tr)
		tr.code = pair[1]
		got := x86Target.interpret(&tr)
		clear(got.registers[FirstTemporary:FirstVector])
		clear(want.registers[FirstTemporary:FirstVector])
		if got.registers != want.registers || fmt.Sprint(got.written) != fmt.Sprint(want.written) {
			t.Errorf("% x differs from % x", pair[1], pair[0])
		}
	}
}

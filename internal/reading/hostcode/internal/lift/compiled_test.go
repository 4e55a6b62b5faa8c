package lift

import (
	"bytes"
	"debug/elf"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/internal/basics/testenv"
)

// TestCompiledFunctions runs what real compilers make of testdata/functions.c. Every result must be known.
func TestCompiledFunctions(t *testing.T) {
	eachTarget(t, func(t *testing.T, target testTarget) {
		dir := t.TempDir()
		source := testdata("functions.c")
		testenv.Run(t, dir, "gcc", "-DPRINT", "-fwrapv", "-o", "print", source)
		results := testenv.Run(t, dir, filepath.Join(dir, "print"))

		levels := []string{"-O0", "-O1", "-O2", "-O3", "-Os"}
		clang := "clang"
		if target.name == "x86" {
			levels = append(levels, "-O3 -march=haswell", "-O3 -march=sapphirerapids")
		} else {
			levels = append(levels, "-O3 -march=armv8.5-a -mbranch-protection=standard")
			clang += " --target=aarch64-linux-gnu"
		}
		for _, compiler := range []string{target.tools + "gcc", clang} {
			for _, level := range levels {
				t.Run(compiler+" "+level, func(t *testing.T) {
					command := strings.Fields(compiler + " " + level +
						" -fwrapv -fPIE -fno-stack-protector -nostdlib -static -Wl,-e,all -o functions")
					testenv.Run(t, dir, command[0], append(command[1:], source)...)
					checkResults(t, target.processor, filepath.Join(dir, "functions"), results)
				})
			}
		}
	})
}

// A program is the memory of an executable without libraries.
type program struct {
	entry    uint64
	segments map[uint64][]byte
}

func loadProgram(t *testing.T, path string) program {
	t.Helper()
	file := testenv.Must(elf.NewFile(bytes.NewReader(testenv.Read(t, path))))
	p := program{entry: file.Entry, segments: map[uint64][]byte{}}
	for _, segment := range file.Progs {
		if segment.Type == elf.PT_LOAD {
			p.segments[segment.Vaddr] = testenv.Must(io.ReadAll(segment.Open()))
		}
	}
	return p
}

func (p program) from(address uint64) []byte {
	for start, data := range p.segments {
		if address-start < uint64(len(data)) {
			return data[address-start:]
		}
	}
	return nil
}

func (p program) byteAt(address uint64) number {
	if data := p.from(address); data != nil {
		return exactly(uint64(data[0]))
	}
	return number{}
}

// call runs the program's entry. The registers that are not arguments, and the stack, start out unknown.
func (p program) call(t *testing.T, processor *Processor, a, b int32) number {
	t.Helper()
	const caller, stack, mostSteps = 8, 0x7FFF0000, 100000
	m := newMachine(processor, caller, p.byteAt)
	m.registers[processor.StackPointer] = exactly(stack)
	m.registers[processor.Arguments[0]] = partly(uint64(a), 0xFFFFFFFF)
	m.registers[processor.Arguments[1]] = partly(uint64(b), 0xFFFFFFFF)
	m.transfer(Op{Kind: Call}, exactly(p.entry))
	for range mostSteps {
		if m.pc == exactly(caller) {
			return m.registers[processor.Results[0]]
		}
		at := m.pc.bits
		m.step(p.from(at))
		if m.stopped || m.pc.known != allBits {
			t.Fatalf("all(%d, %d) cannot go on from %#x", a, b, at)
		}
	}
	t.Fatalf("all(%d, %d) does not return", a, b)
	return number{}
}

func checkResults(t *testing.T, processor *Processor, path, results string) {
	t.Helper()
	p := loadProgram(t, path)
	for line := range strings.Lines(results) {
		var a, b int32
		var want uint64
		testenv.Must(fmt.Sscan(line, &a, &b, &want))
		if got := p.call(t, processor, a, b); got != exactly(want) {
			t.Fatalf("all(%d, %d) = %#x, want %#x", a, b, got, want)
		}
	}
}

package lift

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/launchfit/launchfit/internal/basics/testenv"
)

// A testTarget is a processor with its tools.
type testTarget struct {
	name      string
	processor *Processor
	tools     string   // The prefix of the names of GCC and binutils.
	emulator  []string // It is empty for the processor that runs the tests.
	generals  int
	trap      byte
	answers   func(flags uint64) answers
	// random returns bytes that are often an instruction, and never one that calls the system.
	random func(r *rand.Rand) []byte
}

var (
	x86Target = testTarget{
		name:      "x86",
		processor: &X86,
		generals:  16,
		trap:      0xF4,
		answers:   func(f uint64) answers { return answersFor(f&0x80 != 0, f&0x40 != 0, f&1 != 0, f&0x800 != 0) },
		random:    randomX86,
	}
	arm64Target = testTarget{
		name:      "arm64",
		processor: &Arm64,
		tools:     "aarch64-linux-gnu-",
		emulator:  []string{"qemu-aarch64", "-cpu", "max,sve=off,sme=off,pauth=off"},
		generals:  32,
		answers: func(f uint64) answers {
			return answersFor(f>>31&1 != 0, f>>30&1 != 0, f>>29&1 == 0, f>>28&1 != 0)
		},
		random: randomArm64,
	}
)

func needX86Linux(t *testing.T) {
	t.Helper()
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("the tools are named as on Linux for x86-64")
	}
}

func eachTarget(t *testing.T, test func(t *testing.T, target testTarget)) {
	needX86Linux(t)
	for _, target := range []testTarget{x86Target, arm64Target} {
		t.Run(target.name, func(t *testing.T) { test(t, target) })
	}
}

func testdata(name string) string { return testenv.Must(filepath.Abs(filepath.Join("testdata", name))) }

func textOf(t testing.TB, path string) []byte {
	t.Helper()
	file := testenv.Must(elf.NewFile(bytes.NewReader(testenv.Read(t, path))))
	return testenv.Must(file.Section(".text").Data())
}

// assemble returns the instructions of a source.
func (target testTarget) assemble(t *testing.T, source string) (instructions [][]byte) {
	t.Helper()
	dir := t.TempDir()
	testenv.Run(t, dir, target.tools+"as", "-o", "code.o", testenv.Write(t, dir, "code.s", source+"\n"))
	for code := textOf(t, filepath.Join(dir, "code.o")); len(code) > 0; {
		_, length := target.processor.Lift(nil, code, 0)
		instructions = append(instructions, code[:length])
		code = code[length:]
	}
	return instructions
}

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func randomByte(r *rand.Rand) byte { return byte(r.Uint32()) }

// unsafeOneByte holds prefixes, escapes, and the opcodes that call the system or change more than the test restores.
var unsafeOneByte = []byte{
	0x0F, 0x26, 0x2E, 0x36, 0x3E, 0x62, 0x64, 0x65, 0x66, 0x67, 0x8E, 0x9D, 0xC2, 0xC4, 0xC5, 0xCA, 0xCB, 0xCD, 0xCF,
	0xF0, 0xF2, 0xF3,
}

// unsafeTwoByte is the same for the opcodes after 0x0F.
var unsafeTwoByte = []byte{0x00, 0x01, 0x05, 0x34, 0xA1, 0xA9, 0xAE, 0xB2, 0xB4, 0xB5}

func randomX86(r *rand.Rand) []byte {
	var code []byte
	opcode := randomByte(r)
	form := r.IntN(8)
	if form < 6 {
		code = append(code, oneOf(r, "", "", "", "\x66", "\x66", "\x66", "\xF2", "\xF3")...)
		code = append(code, oneOf(r, "", "", "", "", "", "", "", "", "", "\x67", "\xF0")...)
		if r.IntN(2) == 0 {
			code = append(code, 0x40|randomByte(r)&15)
		}
	}
	switch form {
	case 0, 1, 2:
		if slices.Contains(unsafeOneByte, opcode) || opcode&0xF0 == 0x40 {
			return randomX86(r)
		}
	case 3, 4:
		if slices.Contains(unsafeTwoByte, opcode) {
			return randomX86(r)
		}
		code = append(code, 0x0F)
	case 5:
		code = append(code, 0x0F, oneOf[byte](r, 0x38, 0x3A))
		opcode &= oneOf[byte](r, 0x3F, 0xFF)
	default:
		// Most instructions have the prefix 0x66, and many need all bits of vvvv to be set.
		tail := randomByte(r) | oneOf[byte](r, 0, 0x78)
		code = append(code, 0xC4, randomByte(r)&0xE0|oneOf[byte](r, 1, 1, 2, 3), oneOf(r, tail, tail&^3|1))
	}
	isBranch := form < 3 && (opcode&0xF0 == 0x70 || opcode&0xF0 == 0xE0 || opcode == 0xFF) ||
		(form == 3 || form == 4) && opcode&0xF0 == 0x80
	if isBranch && slices.Contains(code, 0x66) {
		return randomX86(r) // Intel and AMD disagree about these.
	}
	code = append(code, opcode, randomByte(r)|oneOf[byte](r, 0, 0xC0))
	for range 10 {
		code = append(code, oneOf(r, 0, 0, 0xFF, byte(r.IntN(64)), randomByte(r)))
	}
	return code
}

func randomArm64(r *rand.Rand) []byte {
	word := r.Uint32()
	// Many encodings need a run of zeros or of ones, and register 31 is special.
	for range r.IntN(3) {
		run := uint32(ones(3+r.IntN(6))) << oneOf(r, 0, 5, 10, 10, 12, 16, 16, 19)
		word = oneOf(r, word&^run, word&^run, word|run)
	}
	if word>>25 == 0xD4>>1 { // Exceptions and system registers.
		return randomArm64(r)
	}
	return binary.LittleEndian.AppendUint32(nil, word)
}

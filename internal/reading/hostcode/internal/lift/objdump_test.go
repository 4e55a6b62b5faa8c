package lift

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/internal/basics/testenv"
)

var otherBinary = flag.String("binary", "", "an x86-64 ELF file to check and to time in place of libstdc++")

// A listed is an instruction as objdump shows it.
type listed struct {
	address uint64
	code    []byte
	text    string
}

func (target testTarget) disassemble(t *testing.T, args ...string) (all []listed) {
	t.Helper()
	args = append(args, "--insn-width=16", "--disassemble-zeroes")
	if target.name == "x86" {
		args = append(args, "-Mintel")
	}
	for line := range strings.Lines(testenv.Run(t, "", target.tools+"objdump", args...)) {
		fields := strings.SplitN(strings.TrimSpace(line), "\t", 3)
		if len(fields) < 3 {
			continue
		}
		l := listed{text: fields[2]}
		l.address = testenv.Must(strconv.ParseUint(strings.TrimSuffix(fields[0], ":"), 16, 64))
		for unit := range strings.FieldsSeq(fields[1]) {
			n := testenv.Must(strconv.ParseUint(unit, 16, 32))
			for i := range len(unit) / 2 {
				l.code = append(l.code, byte(n>>(8*i)))
			}
		}
		all = append(all, l)
	}
	return all
}

func (target testTarget) library(t testing.TB) string {
	t.Helper()
	if *otherBinary != "" && target.name == "x86" {
		return *otherBinary
	}
	return strings.TrimSpace(testenv.Run(t, "", target.tools+"g++", "-print-file-name=libstdc++.so"))
}

var trapPattern = regexp.MustCompile(`^(ud[012f]|int3|hlt|brk)\b`)

// checkBinary checks that each instruction of a file has objdump's length, and that only traps stop.
func (target testTarget) checkBinary(t *testing.T, path string) {
	t.Helper()
	all := target.disassemble(t, "-d", path)
	for _, l := range all {
		// objdump shows fwait as part of the x87 instruction after it.
		if len(l.code) > 1 && l.code[0] == 0x9B && target.name == "x86" {
			l.code = l.code[1:]
		}
		ops, length := target.processor.Lift(nil, append(l.code, 0x90, 0x90, 0x90, 0x90), l.address)
		if length != len(l.code) || stops(ops) != trapPattern.MatchString(l.text) {
			t.Errorf("% x (%s) has the length %d and the operations %v", l.code, l.text, length, ops)
		}
	}
	t.Logf("%d instructions", len(all))
	if len(all) < 1000 {
		t.Error("objdump shows too few instructions")
	}
}

func stops(ops []Op) bool { return len(ops) > 0 && ops[len(ops)-1].Kind == Stop }

func TestLibstdcxx(t *testing.T) {
	eachTarget(t, func(t *testing.T, target testTarget) { target.checkBinary(t, target.library(t)) })
}

func TestCUDARuntime(t *testing.T) {
	needX86Linux(t)
	x86Target.checkBinary(t, filepath.Join(testenv.Toolkit(t, "lib"), "libcudart_static.a"))
}

func randomEVEX(r *rand.Rand) []byte {
	code := []byte{
		0x62,
		randomByte(r)&0xF0 | oneOf[byte](r, 1, 1, 2, 2, 3, 5, 6),
		randomByte(r) | 4 | oneOf[byte](r, 0, 0x78),
		oneOf(r, byte(r.IntN(3))<<5|8, randomByte(r)),
	}
	for range 8 {
		code = append(code, randomByte(r))
	}
	return code
}

// TestTargetsAreWritten covers AVX-512 and SVE, which are not run. The operations must write the first operand
// that objdump shows, unless the instruction is one that only reads it.
func TestTargetsAreWritten(t *testing.T) {
	eachTarget(t, func(t *testing.T, target testTarget) {
		r := rand.New(rand.NewPCG(*seed, 0))
		architecture, slot := "aarch64", arm64Length
		random := target.random
		if target.name == "x86" {
			// The padding lets objdump find the next start after bytes that are no instruction.
			architecture, slot = "i386:x86-64", 24
			random = randomEVEX
		}
		var code []byte
		for range *randomSteps {
			next := random(r)
			code = append(append(code, next...), bytes.Repeat([]byte{0x90}, slot-len(next))...)
		}
		path := testenv.Write(t, t.TempDir(), "code", code)
		checked := 0
		for _, l := range target.disassemble(t, "-D", "-b", "binary", "-m", architecture, path) {
			if l.address%uint64(slot) != 0 || unchecked.MatchString(l.text) {
				continue
			}
			checked++
			ops, length := target.processor.Lift(nil, code[l.address:], l.address)
			mayBeRefused := target.name == "arm64" && stops(ops) && loadsOrStores.MatchString(l.text)
			if length != len(l.code) || !mayBeRefused && !writesFirstOperand(ops, l.text) {
				t.Errorf("% x (%s) has the length %d and the operations %v", l.code, l.text, length, ops)
			}
		}
		t.Logf("%d instructions", checked)
		if checked < *randomSteps/20 {
			t.Error("objdump shows too few instructions")
		}
	})
}

var (
	// unchecked matches what is no instruction, and the instructions that only read their first operand.
	unchecked = regexp.MustCompile(`bad|undefined|vu?comis|^(udf|v(gather|scatter)pf|cm[pn]\s+[wxs]|ccm|tst|` +
		`[ct]bn?z|bl?r|ret|fcc?mp|setf|rmif|cterm|cmpp|cas|swp|ld(add|clr|eor|set|[su]m(ax|in)))`)
	loadsOrStores = regexp.MustCompile(`^(ld|st)`)
	firstOperand  = regexp.MustCompile(`^(?:\{evex\} )?\S+\s+\{?([^,.{]*)`)
	numbered      = regexp.MustCompile(`^([xyz]mm|[bhsdqvzwxr])(\d+)d?$`)
)

func writesFirstOperand(ops []Op, text string) bool {
	match := firstOperand.FindStringSubmatch(text)
	if match == nil {
		return true
	}
	operand := match[1]
	if strings.Contains(operand, "[") || strings.Contains(operand, "PTR") || strings.HasPrefix(text, "st") {
		isTile := strings.HasPrefix(operand, "za") && !strings.HasPrefix(text, "st")
		stores := func(op Op) bool { return op.Kind == Store || op.Kind == ForgetMemory }
		return isTile || slices.ContainsFunc(ops, stores)
	}
	want := registerNamed(operand, strings.HasPrefix(text, "v") || strings.HasPrefix(text, "{"))
	// A move of a register to itself needs no operations.
	repeated := strings.Count(text, operand) > 1 && !stops(ops)
	return want == None || repeated || slices.ContainsFunc(ops, func(op Op) bool {
		return op.To == want || want >= FirstVector && op.To == want+1
	})
}

// registerNamed returns None for the registers that are not followed.
func registerNamed(name string, isX86 bool) Register {
	if match := numbered.FindStringSubmatch(name); match != nil {
		number := testenv.Must(strconv.Atoi(match[2]))
		switch match[1] {
		case "w", "x", "r":
			return Register(number)
		case "xmm", "ymm", "zmm":
			return xmm(number).part(0)
		}
		return lowerHalf(number)
	}
	if !isX86 && (name == "sp" || name == "wsp") {
		return sp
	}
	for i, suffix := range []string{"ax", "cx", "dx", "bx", "sp", "bp", "si", "di"} {
		if name == fmt.Sprint("e", suffix) || name == fmt.Sprint("r", suffix) {
			return Register(i)
		}
	}
	return None
}

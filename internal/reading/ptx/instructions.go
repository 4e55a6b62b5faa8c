package ptx

import "strings"

// An instruction is one statement of a body.
type instruction struct {
	guard   string // The predicate register, or "".
	negated bool   // It runs where the guard is false.
	// op is the first word of the opcode, and opcode all of it: "ld" and "ld.global.v4.f32".
	op, opcode string
	// operands are in order. A vector's registers stay together as one.
	operands []string
}

// has reports whether the opcode has a modifier such as ".global".
func (in *instruction) has(modifier string) bool { return strings.Contains(in.opcode, modifier) }

func (in *instruction) isFloat() bool {
	return strings.HasSuffix(in.opcode, ".f32") || strings.HasSuffix(in.opcode, ".f64")
}

// splitBody returns a function's instructions, and the one that each label stands before.
func splitBody(body []byte) (code []instruction, labels map[string]int) {
	labels = map[string]int{}
	for line := range strings.Lines(string(withoutLineComments(body))) {
		for statement := range strings.SplitSeq(line, ";") {
			statement = strings.TrimLeft(strings.TrimSpace(statement), "{} \t")
			for {
				name := statement[:identifierLength(statement)]
				rest, isLabel := strings.CutPrefix(statement[len(name):], ":")
				if !isLabel || name == "" {
					break
				}
				labels[name], statement = len(code), strings.TrimSpace(rest)
			}
			if statement != "" && (statement[0] == '@' || statement[0] >= 'a' && statement[0] <= 'z') {
				code = append(code, splitInstruction(statement))
			}
		}
	}
	return code, labels
}

func identifierLength(s string) int {
	n := 0
	for n < len(s) && isNameByte(s[n]) {
		n++
	}
	return n
}

func cutWord(s string) (word, rest string) {
	if at := strings.IndexAny(s, " \t"); at >= 0 {
		return s[:at], strings.TrimSpace(s[at:])
	}
	return s, ""
}

func splitInstruction(statement string) (in instruction) {
	if statement[0] == '@' {
		in.negated = strings.HasPrefix(statement, "@!")
		in.guard, statement = cutWord(strings.TrimLeft(statement, "@!"))
	}
	in.opcode, statement = cutWord(statement)
	in.op, _, _ = strings.Cut(in.opcode, ".")
	in.operands = make([]string, 0, 4)
	start, depth := 0, 0
	for i := range len(statement) + 1 {
		switch {
		case i == len(statement) || statement[i] == ',' && depth == 0:
			if operand := strings.TrimSpace(statement[start:i]); operand != "" {
				in.operands = append(in.operands, operand)
			}
			start = i + 1
		case statement[i] == '{' || statement[i] == '[':
			depth++
		case statement[i] == '}' || statement[i] == ']':
			depth--
		}
	}
	return in
}

// names returns the registers and symbols in an operand such as "{%f1, %f2}", "%r1|%p1" or "[%rd1+4]".
func names(operand string) []string {
	return strings.FieldsFunc(operand, func(r rune) bool { return r > 127 || r != '.' && r != '-' && !isNameByte(byte(r)) })
}

// width returns the bytes that a load or store moves.
func (in *instruction) width() float64 {
	bits := parseCount([]byte(in.opcode[len(strings.TrimRight(in.opcode, "0123456789")):]))
	lanes := 1
	if _, vector, ok := strings.Cut(in.opcode, ".v"); ok && vector != "" && vector[0] >= '2' && vector[0] <= '8' {
		lanes = int(vector[0] - '0')
	}
	return float64(lanes * min(max(bits/8, 1), 16))
}

func (in *instruction) isAccess() bool { return in.op == "ld" || in.op == "ldu" || in.writes() }

func (in *instruction) writes() bool { return in.op == "st" || in.op == "red" || in.op == "atom" }

// isGlobal takes an access with no state space to be global, as most are.
func (in *instruction) isGlobal() bool {
	return in.isAccess() && !in.has(".shared") && !in.has(".param") && !in.has(".const") && !in.has(".local")
}

func (in *instruction) isBarrier() bool {
	return (in.op == "bar" || in.op == "barrier") && !in.has(".warp")
}

package ptx

import "strings"

var spaces = map[string]Space{"global": Global, "shared": Shared, "local": Local, "const": Const, "param": Param}

var vectorLanes = map[string]int{"v2": 2, "v4": 4, "v8": 8}

var types = func() map[string]Type {
	all := map[string]Type{}
	add := func(kind TypeKind, bitsByName map[string]int) {
		for name, bits := range bitsByName {
			all[name] = Type{Kind: kind, Bits: bits}
		}
	}
	add(Predicate, map[string]int{"pred": 1})
	add(Signed, map[string]int{"s2": 2, "s4": 4, "s8": 8, "s16": 16, "s32": 32, "s64": 64})
	add(Unsigned, map[string]int{"u2": 2, "u4": 4, "u8": 8, "u16": 16, "u32": 32, "u64": 64})
	add(Untyped, map[string]int{"b1": 1, "b8": 8, "b16": 16, "b32": 32, "b64": 64, "b128": 128})
	add(Float, map[string]int{
		"f16": 16, "f32": 32, "f64": 64, "bf16": 16, "tf32": 32,
		"e4m3": 8, "e5m2": 8, "e2m3": 6, "e3m2": 6, "e2m1": 4, "ue4m3": 8, "ue8m0": 8,
	})
	add(Packed, map[string]int{
		"f16x2": 32, "bf16x2": 32, "f32x2": 64, "s16x2": 32, "u16x2": 32, "s8x4": 32, "u8x4": 32,
		"e4m3x2": 16, "e5m2x2": 16, "e2m3x2": 16, "e3m2x2": 16, "e2m1x2": 8, "ue8m0x2": 16,
		"e4m3x4": 32, "e5m2x4": 32, "e2m3x4": 32, "e3m2x4": 32, "e2m1x4": 16,
	})
	return all
}()

// spaceNamed returns the state space of a modifier such as "shared::cta", or Generic if it is none.
func spaceNamed(modifier string) Space {
	plain, _, _ := strings.Cut(modifier, "::")
	return spaces[plain]
}

// newOpcode takes a text such as "ld.global.v2.f32" apart.
func newOpcode(text string) *Opcode {
	words := strings.Split(text, ".")
	o := &Opcode{Text: text, Name: words[0], Modifiers: words[1:], Lanes: 1}
	for _, modifier := range o.Modifiers {
		if t, ok := types[modifier]; ok {
			o.Types = append(o.Types, t)
		}
		if lanes, ok := vectorLanes[modifier]; ok {
			o.Lanes = lanes
		}
		if o.Space == Generic {
			o.Space = spaceNamed(modifier)
		}
	}
	return o
}

// opcode reads the rest of the opcode that starts with first. Spaces may stand between its modifiers.
func (p *parser) opcode(first []byte) *Opcode {
	const maxLength = 256
	text := first[:len(first):len(first)] // Appending must not write into the module's text.
	for p.kind == directiveToken && len(text) <= maxLength {
		text = append(text, p.text...)
		p.advance()
	}
	if len(text) > maxLength || !startsWithLetter(text) {
		p.failf("%.40q is no instruction", text)
		return &Opcode{}
	}
	o := p.module.opcodes[string(text)]
	if o == nil {
		o = newOpcode(string(text))
		p.module.opcodes[o.Text] = o
		p.spend(entryBytes * (1 + len(o.Modifiers)))
	}
	return o
}

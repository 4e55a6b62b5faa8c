package ptx

import "slices"

// A Body is the parsed code of a function.
type Body struct {
	Instructions []Instruction
	// Blocks divides the instructions, in the order of the text. The first is the entry.
	Blocks []Block
	// Registers holds the name of each register, by its number. Two that are declared with one name in
	// different { } scopes have different numbers.
	Registers []string
	// Variables holds what the body declares in the .shared, .local, .param, .global and .const spaces.
	Variables []*Variable
}

// A Block is a basic block: the instructions from First up to, but without, End. It may be empty.
type Block struct {
	First, End int
	// Targets holds the blocks that its last instruction names: one for bra, and the list for brx.idx.
	Targets []int
	// FallsThrough is true if control can also go on to the next block, or after the last leave the
	// function. It is false after a bra, brx.idx, ret, exit or trap that has no guard.
	FallsThrough bool
}

// An Instruction is one statement of a body, such as `@!%p1 ld.global.v2.f32 {%f1, %f2}, [%rd1+8];`.
type Instruction struct {
	// Guard is the predicate register after @. Its Kind is NoOperand if there is none.
	Guard Operand
	*Opcode
	// Operands are in order. Those of a call are always three: a List of results, the callee, and a List of arguments.
	// Those of brx.idx are the index, and a List of Labels.
	Operands []Operand
	Position Position
}

// An Opcode is an instruction's name with its modifiers. Instructions that spell it alike share one.
type Opcode struct {
	// Text is all of it, "ld.global.v2.f32", and Name its first word, "ld".
	Text, Name string
	// Modifiers holds the other words, without their dots.
	Modifiers []string
	// Types holds the modifiers that are types, in order: the result's and then the source's for cvt.
	Types []Type
	// Space is the first state space that it names.
	Space Space
	// Lanes is 2, 4 or 8 with a vector modifier, and otherwise 1.
	Lanes int
}

// Has reports whether the opcode has a modifier, such as "wide".
func (o *Opcode) Has(modifier string) bool { return slices.Contains(o.Modifiers, modifier) }

// Type returns the last of the opcode's types, or the zero Type if it has none.
func (o *Opcode) Type() Type {
	if len(o.Types) == 0 {
		return Type{}
	}
	return o.Types[len(o.Types)-1]
}

// A Type is a fundamental type such as .s32.
type Type struct {
	Kind TypeKind
	// Bits is the width of the whole: 32 for .f16x2.
	Bits int
}

// IsInteger reports whether the type is one .s, .u or .b value.
func (t Type) IsInteger() bool { return t.Kind == Signed || t.Kind == Unsigned || t.Kind == Untyped }

// A TypeKind is a family of types.
type TypeKind uint8

// The families of types.
const (
	NoType TypeKind = iota
	Signed
	Unsigned
	Untyped // .b8 to .b128
	Float   // .f16, .f32, .f64, .bf16, .tf32, and the narrower formats
	Packed  // Several values in one register, such as .f16x2 and .s16x2.
	Predicate
)

// A Space is a state space.
type Space uint8

// The state spaces. Qualified forms such as .shared::cta count as the plain one.
const (
	Generic Space = iota // None is named.
	Global
	Shared
	Local
	Const
	Param
)

// An Operand is a value, an address or a group of them.
type Operand struct {
	Kind OperandKind
	// Negated is true for a predicate with a ! before it.
	Negated bool
	// Number is a Register's number, an Integer's value, the bits of a FloatLiteral as a float64, a Label's
	// block, or the offset in bytes of an Address or a Symbol.
	Number int64
	// Name is the text of a Special, a Symbol or a Label.
	Name string
	// Variable is the declaration that a Symbol names. It is nil for a function, or an undeclared name.
	Variable *Variable
	// Elements holds the parts of an Address, a Vector, a Pair or a List.
	Elements []Operand
}

// An OperandKind is a form of operand.
type OperandKind uint8

// The forms of operand.
const (
	NoOperand    OperandKind = iota
	Register                 // %r1, or any name that .reg declares. An undeclared %name counts too.
	Special                  // %tid.x, %laneid and the other registers that PTX predefines.
	Integer                  // 42, -1, 0xFF, WARP_SZ
	FloatLiteral             // 0f3F800000, 1.5
	Symbol                   // A variable, a parameter or a function.
	Label                    // The target of a bra.
	Sink                     // _
	Address                  // [%rd1+8]: the base, and for a texture or a surface its coordinates too.
	Vector                   // {%f1, %f2}
	Pair                     // %r1|%p1
	List                     // (param0, param1)
	Part                     // %r1.b0 or v.x: a part, which Name gives, of the one Register in Elements.
)

// A Variable is a parameter, or a variable in memory.
type Variable struct {
	Name  string
	Space Space
	// Size and Align are bytes.
	Size, Align int
	// External is true for .extern. In shared memory, that is the dynamic part.
	External bool

	// place is where its name stands in the module's text.
	place int
}

// A Position is a place in the CUDA source, as a .loc directive gives it. The zero Position is unknown.
// For inlined code it is the outermost place, in the function itself.
type Position struct{ File, Line int }

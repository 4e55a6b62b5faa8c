// Package ptx is the front end for PTX. It gives the syntax of a module, and draws no conclusions from it.
// Three packages do: ptxdecl reads what kernels declare, proof shows that a kernel may be resized, and
// profile estimates its speed.
//
// A library holds hundreds of megabytes of PTX, and most commands need little of it. So a module is read at
// three depths, each only on demand:
//
//  1. [Parse] finds the target, and where each function starts and ends (module.go, functions.go). It searches
//     for .entry and .func and counts braces, and makes tokens of almost nothing.
//  2. Questions about one part parse only that part: a function's parameters and directives (header.go), what
//     stands between the functions (outer.go), the statements with a certain word (search.go), and what a
//     kernel can reach (reach.go). Their memory does not grow with the size of a body.
//  3. [Function.Body] parses a whole body into the types of syntax.go: instructions with typed operands, in
//     basic blocks (body.go, operand.go, opcode.go). Names and labels are resolved by their { } scopes
//     (scope.go, label.go).
//
// All depths share one tokenizer (token.go), and its readers for numbers (literal.go) and declarations
// (variable.go).
//
// Only the third depth is fit for a proof. It accounts for every token of a body, and gives an error in place of
// a body that it cannot read in full or that takes too much memory. That error concerns no other function. The
// parser does not know the instruction set, so a user must treat an opcode that it does not know as unknown.
//
// A Module and its Functions are not safe for concurrent use.
package ptx

// Package render writes a tuning result as C++ headers or as a TOML table.
//
// [Headers] and [TOML] return the files' content, which depends on the result alone: it has no dates
// and no paths. [Starter] returns a first launchfit.toml. None of them touches the disk.
package render

// A result becomes headers in three steps:
//
//  1. arrange (entries.go) groups the picks by architecture and by kernel, and gives each kernel a
//     C++ identifier (identifiers.go).
//  2. arch_header.go and dispatch_header.go turn that layout into plain structs, which hold the
//     values that one file shows. Text from the user is made safe here: it becomes an identifier
//     or a comment (comments.go).
//  3. The files in templates/ lay those values out. They escape nothing.
//
// table.go writes the same layout as TOML.

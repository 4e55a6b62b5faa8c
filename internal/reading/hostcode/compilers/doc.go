// Package compilers tests the finding of launches from end to end. Its tests build the program in testdata with GCC
// and clang for x86-64 and arm64, and compare what is found with what the program launches on a stand-in runtime.
//
// They take a sample of the combinations of optimisation level and code model. The flag -all takes every one.
package compilers

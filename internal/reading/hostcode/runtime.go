package hostcode

import (
	"slices"
	"strings"
)

// A role is what one of the CUDA runtime's functions has to do with launches.
type role uint8

const (
	noRole role = iota
	pushes
	pops
	launches
	launchesCooperatively
	launchesWithConfig
	// getsHandle gives the handle by which CUDA 13's stubs name their kernel.
	getsHandle
	registers
	setsAttribute
)

var rolesByName = map[string]role{
	"__cudaPushCallConfiguration": pushes,
	"__cudaPopCallConfiguration":  pops,
	"cudaLaunchKernel":            launches,
	"__cudaLaunchKernel":          launches,
	"cudaLaunchCooperativeKernel": launchesCooperatively,
	"cudaLaunchKernelExC":         launchesWithConfig,
	"__cudaGetKernel":             getsHandle,
	"cudaGetKernel":               getsHandle,
	"__cudaRegisterFunction":      registers,
	"cudaFuncSetAttribute":        setsAttribute,
}

// perThreadSuffixes mark the forms of a function for a default stream per thread.
var perThreadSuffixes = []string{"_ptsz", "_ptds"}

func plainName(name string) string {
	for _, suffix := range perThreadSuffixes {
		name = strings.TrimSuffix(name, suffix)
	}
	return name
}

// findRuntime finds the runtime's functions, and the kernels that are registered with it.
func (f *finder) findRuntime() error {
	for name, r := range rolesByName {
		for _, address := range f.addressesOf(name) {
			f.roles[address] = r
		}
	}
	f.startAfresh()
	// The static runtime's functions are hidden, so stripping takes all their names.
	isStripped := !f.image.IsObject && len(f.withRole(registers, pushes)) == 0
	if isStripped {
		f.seeksRuntime = true
		defer func() { f.seeksRuntime = false }()
		f.findRegistrar()
	}
	f.readRegistrations()
	if isStripped && len(f.kernels) > 0 {
		return f.findUnnamedRuntime()
	}
	return nil
}

// addressesOf returns the symbols' addresses for one of the runtime's functions, in its plain and per-thread forms.
func (f *finder) addressesOf(name string) (addresses []uint64) {
	for _, spelled := range []string{name, name + perThreadSuffixes[0]} {
		if address, found := f.image.AddressOf(spelled); found {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// withRole returns the functions that have any of some roles, sorted.
func (f *finder) withRole(wanted ...role) (addresses []uint64) {
	for address, r := range f.roles {
		if slices.Contains(wanted, r) {
			addresses = append(addresses, address)
		}
	}
	slices.Sort(addresses)
	return addresses
}

// nameOf returns the name of a function that is called, or "".
func (f *finder) nameOf(callee uint64) string {
	if name := f.names[callee]; name != "" {
		return name
	}
	name, _ := f.image.NameOf(callee)
	return plainName(name)
}

// callsAnyOf reports whether the file calls one of the runtime's functions.
func (f *finder) callsAnyOf(names ...string) bool {
	var addresses []uint64
	for address, name := range f.names {
		if slices.Contains(names, name) {
			addresses = append(addresses, address)
		}
	}
	for _, name := range names {
		addresses = append(addresses, f.addressesOf(name)...)
	}
	return len(f.callersOf(addresses...)) > 0
}

// importsRegistrar reports whether the file imports the function that registers kernels, and so must have some.
func (f *finder) importsRegistrar() bool {
	return slices.ContainsFunc(f.withRole(registers), func(address uint64) bool {
		_, isImport := f.image.NameOf(address)
		return isImport
	})
}

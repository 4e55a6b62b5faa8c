package code

// AtRunTime stands for a number of a launch that the host code does not show.
const AtRunTime = -1

// A Site is one place in host code that launches a kernel, with one of the configurations that it can have.
// The items of one place together cover all that it can launch.
type Site struct {
	// Symbol is the kernel's. It is empty if the kernel is chosen at run time. In an object it may be that of
	// any function of another file that is called where a kernel's stub would be, and then Unconfirmed is true:
	// the site counts only if the program has such a kernel.
	Symbol      string
	Unconfirmed bool

	// Each of these numbers may be AtRunTime. DynamicSmem is bytes.
	Block, Grid [3]int64
	DynamicSmem int64
	// Cluster is the size that a launch attribute gives, or zero if there is none.
	Cluster     [3]int64
	Cooperative bool
	SmemOptIn   OptIn
	// Tested holds the limits that the program asks the runtime for, and tests on its way to this configuration.
	Tested Limits

	// Source names the file, and the member of an archive. With Address, it tells places apart.
	Source  string
	Address uint64
	// Function is the C++ name of the host function. It, File and Line are zero where the binary does not say.
	Function, File string
	Line           int
	// Count is how often a recorded program made the launch. It is zero for a site that was read from host code.
	Count int64
}

// A Place identifies the host code that all the sites of one launch share.
type Place struct {
	source  string
	address uint64
}

// Place returns where the site is.
func (s *Site) Place() Place { return Place{source: s.Source, address: s.Address} }

// Limits is a set of limits that differ between GPUs.
type Limits uint8

// The limits.
const (
	ThreadLimit Limits = 1 << iota // The threads that a kernel's registers allow.
	SmemLimit                      // The shared memory of a block.
)

// An OptIn says whether a program raises a kernel's limit on dynamic shared memory.
type OptIn uint8

// What the host code shows of that.
const (
	MayOptIn    OptIn = iota // It does not show.
	OptsIn                   // The file raises the kernel's limit to at least the site's bytes.
	NeverOptsIn              // The file is a whole program, and never calls cudaFuncSetAttribute.
)

package code

// HostLaunches is what the host code of some inputs shows of their launches.
type HostLaunches struct {
	Sites []Site
	// FilesRead counts the objects, libraries and executables whose host code was read.
	FilesRead int
	// Unread lists the inputs whose launches were not read.
	Unread []Unread
}

// An Unread is an input whose launches were not read.
type Unread struct {
	// Source names the file, and the member of an archive.
	Source string
	// Reason is a clause, such as "a cubin has no host code".
	Reason string
	// HasHostCode is false for a format that cannot hold a launch, such as a log.
	HasHostCode bool
}

// A HostFile is the outcome of looking for launches in one file or member of an archive.
type HostFile struct {
	// Linked is true for an executable or a shared library.
	Linked bool
	Sites  []Site
	// Unread is nil if the file's launches were read.
	Unread *Unread
}

// WithoutHostCode returns the outcome for a file of a format that holds no launches. format is a noun: "a cubin".
func WithoutHostCode(source, format string) HostFile {
	return HostFile{Unread: &Unread{Source: source, Reason: format + " has no host code"}}
}

package atomicfile

import (
	"os"

	"github.com/gofrs/flock"
)

// lock keeps two writers' sets of files from mixing. It locks the folder itself, so as to leave no
// file behind. Where a folder cannot be locked (Windows, some network mounts), each file is still
// replaced whole.
func lock(dir string) (unlock func()) {
	l := flock.New(dir, flock.SetFlag(os.O_RDONLY))
	if err := l.Lock(); err != nil {
		return func() {}
	}
	return func() { _ = l.Close() } // The lock ends with the process in any case.
}

// Package textfile reads text as people save it: with any line end, a byte-order mark, in UTF-16,
// or with a terminal's colour codes.
package textfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
)

// maxSize is the largest text that Read accepts, in bytes.
const maxSize = 8 << 20

// An Error is a fault at one line of a file. Line is 0 when it is unknown.
type Error struct {
	File string
	Line int
	Err  error
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %v", e.File, e.Err)
	}
	return fmt.Sprintf("%s:%d: %v", e.File, e.Line, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// FileError words an error from the operating system as "file: cause".
func FileError(file string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return &Error{File: file, Err: err}
}

// Read returns the whole of a small text, with LF line ends and plain spaces.
func Read(file string, r io.Reader) (string, error) {
	data, err := io.ReadAll(io.LimitReader(Decode(r), maxSize+1))
	if err != nil {
		return "", FileError(file, err)
	}
	if len(data) > maxSize {
		return "", &Error{File: file, Err: fmt.Errorf("the file is larger than the limit of %d MiB", maxSize>>20)}
	}
	return normaliser.Replace(string(data)), nil
}

var normaliser = strings.NewReplacer(
	"\r\r\n", "\n", // This is a CRLF that was converted twice.
	"\r\n", "\n",
	"\r", "\n",
	noBreakSpace, " ",
	"\n"+utf8BOM, "\n", // A file that is appended to another brings its own byte-order mark.
)

// ReadFile is Read for a named file.
func ReadFile(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", FileError(path, err)
	}
	defer f.Close()
	return Read(path, f)
}

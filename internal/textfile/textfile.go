// Package textfile reads text as people save it: with any line end, a byte-order mark, in UTF-16,
// or with a terminal's colour codes.
package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// MaxLine is the longest line that Lines accepts, in bytes.
	MaxLine = 16 << 20
	// MaxSize is the largest file that ReadFile accepts, in bytes.
	MaxSize = 8 << 20

	sniffSize = 512
)

// ErrLongLine is a line over MaxLine.
var ErrLongLine = fmt.Errorf("the line is longer than the limit of %d MiB", MaxLine>>20)

// Decode returns r's text as UTF-8 without a byte-order mark.
func Decode(r io.Reader) io.Reader {
	buffered := bufio.NewReaderSize(r, 64<<10)
	head, _ := buffered.Peek(sniffSize) // A read error comes back at the next read.
	if order, ok := utf16Order(head); ok {
		return transform.NewReader(buffered, unicode.UTF16(order, unicode.UseBOM).NewDecoder())
	}
	if bytes.HasPrefix(head, []byte("\uFEFF")) {
		_, _ = buffered.Discard(len("\uFEFF")) // These bytes are buffered.
	}
	return buffered
}

// IsText reports whether a file that starts with head is text in an encoding that Decode reads.
func IsText(head []byte) bool {
	head = head[:min(len(head), sniffSize)]
	_, wide := utf16Order(head)
	return wide || bytes.IndexByte(head, 0) < 0
}

// utf16Order recognises UTF-16 by its mark, or by the zero half of mostly ASCII characters.
func utf16Order(head []byte) (unicode.Endianness, bool) {
	var zeros [2]int
	for i, b := range head {
		if b == 0 {
			zeros[i%2]++
		}
	}
	most := len(head) * 2 / 5
	switch {
	case bytes.HasPrefix(head, []byte{0xFF, 0xFE}), zeros[1] > most && zeros[0] <= zeros[1]/32:
		return unicode.LittleEndian, true
	case bytes.HasPrefix(head, []byte{0xFE, 0xFF}), zeros[0] > most && zeros[1] <= zeros[0]/32:
		return unicode.BigEndian, true
	}
	return unicode.LittleEndian, false
}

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

var escapeCode = regexp.MustCompile(`\x1b(\[[0-9;?]*[A-Za-z]|\][^\a\x1b]*(\a|\x1b\\)|\(B)`)

// Lines calls visit for each line of r, counted from 1, without line ends and colour codes.
// Errors come back as an *Error that names file and line.
func Lines(file string, r io.Reader, visit func(number int, line string) error) error {
	scanner := bufio.NewScanner(Decode(r))
	scanner.Buffer(make([]byte, 64<<10), MaxLine)
	scanner.Split(splitLines)
	number := 0
	for scanner.Scan() {
		number++
		line := scanner.Text()
		if strings.IndexByte(line, 0x1b) >= 0 {
			line = escapeCode.ReplaceAllString(line, "")
		}
		// Web pages and mail turn runs of spaces into no-break spaces.
		line = strings.ReplaceAll(strings.TrimPrefix(line, "\uFEFF"), "\u00a0", " ")
		if err := visit(number, line); err != nil {
			return &Error{file, number, err}
		}
	}
	switch err := scanner.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return &Error{file, number + 1, ErrLongLine}
	case err != nil:
		return FileError(file, err)
	}
	return nil
}

// splitLines ends a line at LF, CR or CRLF.
func splitLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	for i, b := range data {
		switch {
		case b > '\r':
		case b == '\n':
			return i + 1, data[:i], nil
		case b == '\r' && i+1 == len(data) && !atEOF:
			return 0, nil, nil
		case b == '\r' && i+1 < len(data) && data[i+1] == '\n':
			return i + 2, data[:i], nil
		case b == '\r':
			return i + 1, data[:i], nil
		}
	}
	if atEOF && len(data) > 0 {
		return len(data), data, nil
	}
	return 0, nil, nil
}

// Read returns the whole of a small text, with LF line ends.
func Read(file string, r io.Reader) (string, error) {
	data, err := io.ReadAll(io.LimitReader(Decode(r), MaxSize+1))
	if err != nil {
		return "", FileError(file, err)
	}
	if len(data) > MaxSize {
		return "", &Error{File: file, Err: fmt.Errorf("the file is larger than the limit of %d MiB", MaxSize>>20)}
	}
	return strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n").Replace(string(data)), nil
}

// ReadFile is Read for a named file.
func ReadFile(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", FileError(path, err)
	}
	defer f.Close()
	return Read(path, f)
}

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
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"
)

const (
	// MaxLine is the longest line that Lines accepts, in bytes.
	MaxLine = 16 << 20
	// maxSize is the largest file that ReadFile accepts, in bytes.
	maxSize = 8 << 20

	sniffSize = 512
)

// ErrLongLine is a line over MaxLine.
var ErrLongLine = fmt.Errorf("the line is longer than the limit of %d MiB", MaxLine>>20)

// Decode returns r's text as UTF-8 without a byte-order mark.
func Decode(r io.Reader) io.Reader {
	buffered := bufio.NewReaderSize(r, 64<<10)
	head, _ := buffered.Peek(sniffSize) // A read error comes back at the next read.
	// The mark of UTF-32 starts with that of UTF-16.
	if bytes.HasPrefix(head, []byte{0xFF, 0xFE, 0, 0}) {
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM).NewDecoder().Reader(buffered)
	}
	if order, ok := utf16Order(head); ok {
		return transform.NewReader(&wideOnly{r: buffered}, unicode.UTF16(order, unicode.UseBOM).NewDecoder())
	}
	if bytes.HasPrefix(head, []byte("\uFEFF")) {
		_, _ = buffered.Discard(len("\uFEFF")) // These bytes are buffered.
	}
	return buffered
}

// errMixedEncodings is UTF-16 text to which a program has appended 8-bit text.
var errMixedEncodings = errors.New("the file starts in UTF-16 and goes on in another encoding; write all of it with one shell, or pass its parts separately")

// wideOnly passes UTF-16 on, and fails at 8-bit text, which would decode to nonsense without an error.
type wideOnly struct {
	r     io.Reader
	ascii int // The length of the current run of ASCII bytes other than zero.
}

func (w *wideOnly) Read(p []byte) (int, error) {
	// A Chinese character can be two such bytes, but no real text has this many in a row.
	const longestRun = 48
	n, err := w.r.Read(p)
	for _, b := range p[:n] {
		if w.ascii++; b >= 0x7f || b < ' ' && b != '\n' && b != '\r' && b != '\t' {
			w.ascii = 0
		} else if w.ascii > longestRun && b == '\n' {
			return 0, errMixedEncodings
		}
	}
	return n, err
}

// IsText reports whether a file that starts with head is text in an encoding that Decode reads.
func IsText(head []byte) bool {
	head = head[:min(len(head), sniffSize)]
	_, wide := utf16Order(head)
	// Appended UTF-16, or a serial console, puts zeros into text. Binaries have other control codes too.
	return wide || bytes.IndexByte(head, 0) < 0 || bytes.IndexByte(head, '\n') >= 0 && !bytes.ContainsFunc(head, func(r rune) bool {
		return r > 0 && r < '\a' || r > '\r' && r < ' ' && r != 0x1b
	})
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
		// PowerShell's >> appends UTF-16 to any file. Without its mark and zeros, that is ASCII.
		if strings.IndexByte(line, 0) >= 0 {
			line = strings.TrimPrefix(strings.ReplaceAll(line, "\x00", ""), "\xff\xfe")
		}
		if strings.IndexByte(line, 0x1b) >= 0 {
			line = escapeCode.ReplaceAllString(line, "")
		}
		// Web pages and mail turn runs of spaces into no-break spaces.
		line = strings.ReplaceAll(strings.TrimPrefix(line, "\uFEFF"), "\u00a0", " ")
		if err := visit(number, line); err != nil && scanner.Err() != nil {
			break // The failed read cut this line short.
		} else if err != nil {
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

// splitLines ends a line at LF, CR or CRLF, also where CRLF was converted twice or is in UTF-16.
func splitLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	for i, b := range data {
		switch {
		case b > '\r':
		case b == '\n':
			return i + 1, data[:i], nil
		case b == '\r' && i+2 >= len(data) && !atEOF:
			return 0, nil, nil
		case b == '\r' && i+2 < len(data) && data[i+2] == '\n' && (data[i+1] == '\r' || data[i+1] == 0):
			return i + 3, data[:i], nil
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

// Read returns the whole of a small text, with LF line ends and plain spaces.
func Read(file string, r io.Reader) (string, error) {
	data, err := io.ReadAll(io.LimitReader(Decode(r), maxSize+1))
	if err != nil {
		return "", FileError(file, err)
	}
	if len(data) > maxSize {
		return "", &Error{File: file, Err: fmt.Errorf("the file is larger than the limit of %d MiB", maxSize>>20)}
	}
	return strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n", "\u00a0", " ", "\n\uFEFF", "\n").Replace(string(data)), nil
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

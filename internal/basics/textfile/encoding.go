package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"
)

// The byte-order marks.
const (
	utf8BOM    = "\uFEFF"
	utf16LEBOM = "\xFF\xFE"
	utf16BEBOM = "\xFE\xFF"
	utf32LEBOM = "\xFF\xFE\x00\x00"
)

// The ASCII control codes that have no escape sequence in Go.
const (
	escape = 0x1b
	del    = 0x7f
)

const (
	// sniffSize is how many bytes at the start of a file tell its encoding.
	sniffSize  = 512
	bufferSize = 64 << 10
)

// Decode returns r's text as UTF-8 without a byte-order mark.
func Decode(r io.Reader) io.Reader {
	buffered := bufio.NewReaderSize(r, bufferSize)
	head, _ := buffered.Peek(sniffSize) // A read error comes back at the next read.
	// UTF-32 comes first, since its mark starts with that of UTF-16.
	if bytes.HasPrefix(head, []byte(utf32LEBOM)) {
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM).NewDecoder().Reader(buffered)
	}
	if order, ok := utf16Order(head); ok {
		return transform.NewReader(&utf16Guard{r: buffered}, unicode.UTF16(order, unicode.UseBOM).NewDecoder())
	}
	if bytes.HasPrefix(head, []byte(utf8BOM)) {
		_, _ = buffered.Discard(len(utf8BOM)) // These bytes are buffered, so this cannot fail.
	}
	return buffered
}

// errMixedEncodings is UTF-16 text to which a program has appended 8-bit text.
var errMixedEncodings = errors.New("the file starts in UTF-16 and goes on in another encoding; " +
	"write all of it with one shell, or pass its parts separately")

// A utf16Guard passes UTF-16 on, and fails at 8-bit text, which would decode to nonsense without an error.
type utf16Guard struct {
	r io.Reader
	// asciiRun counts the last bytes that were all ASCII text. In UTF-16, a zero soon ends such a run.
	asciiRun int
}

func (g *utf16Guard) Read(p []byte) (int, error) {
	// A Chinese character can be two such bytes, but no real text has this many in a row.
	const maxASCIIRun = 48
	n, err := g.r.Read(p)
	for _, b := range p[:n] {
		if !isASCIIText(b) {
			g.asciiRun = 0
			continue
		}
		g.asciiRun++
		if g.asciiRun > maxASCIIRun && b == '\n' {
			return 0, errMixedEncodings
		}
	}
	return n, err
}

func isASCIIText(b byte) bool {
	printable := b >= ' ' && b < del
	return printable || b == '\n' || b == '\r' || b == '\t'
}

// IsText reports whether a file that starts with head is text in an encoding that Decode reads.
func IsText(head []byte) bool {
	head = head[:min(len(head), sniffSize)]
	_, isUTF16 := utf16Order(head)
	hasZeros := bytes.IndexByte(head, 0) >= 0
	if isUTF16 || !hasZeros {
		return true
	}
	// Appended UTF-16, or a serial console, puts zeros into text. Binaries have other control codes too.
	return bytes.IndexByte(head, '\n') >= 0 && !bytes.ContainsFunc(head, isBinaryControlCode)
}

// isBinaryControlCode reports whether r is a control code that not even a terminal's output holds.
func isBinaryControlCode(r rune) bool {
	occursInText := r == 0 || r == escape || (r >= '\a' && r <= '\r')
	return r < ' ' && !occursInText
}

// utf16Order recognises UTF-16 by its mark, or by the zero half of mostly ASCII characters.
func utf16Order(head []byte) (order unicode.Endianness, isUTF16 bool) {
	var zeros [2]int // At even offsets, and at odd ones.
	for i, b := range head {
		if b == 0 {
			zeros[i%2]++
		}
	}
	// Four in five characters must have a zero for their high byte, and hardly any for their low byte.
	isMostlyASCII := func(highZeros, lowZeros int) bool {
		return highZeros > len(head)*2/5 && lowZeros <= highZeros/32
	}
	switch {
	case bytes.HasPrefix(head, []byte(utf16LEBOM)), isMostlyASCII(zeros[1], zeros[0]):
		return unicode.LittleEndian, true
	case bytes.HasPrefix(head, []byte(utf16BEBOM)), isMostlyASCII(zeros[0], zeros[1]):
		return unicode.BigEndian, true
	}
	return unicode.LittleEndian, false
}

package textfile

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

func wide(ascii string) string {
	return "\xff\xfe" + strings.Join(strings.Split(ascii, ""), "\x00") + "\x00"
}

func linesOf(text string) (lines []string, err error) {
	err = Lines("f", strings.NewReader(text), func(_ int, line string) error {
		if line != "" {
			lines = append(lines, line)
		}
		return nil
	})
	return lines, err
}

func TestSpellingsOfOneText(t *testing.T) {
	const first = "the first line, which is long enough to tell the encoding by"
	for _, text := range []string{
		first + "\na b", first + "\r\r\na\u00a0b\r", "\uFEFF" + first + "\r\x1b[1ma b\x1b[0m\n",
		wide(first + "\r\na b\r\n"), first + "\r\n" + wide("a b\r\n"), first + "\x00\na b\n",
	} {
		if lines, err := linesOf(text); err != nil || !slices.Equal(lines, []string{first, "a b"}) ||
			!IsText([]byte(text)) {
			t.Errorf("%q: got %q, %v", text, lines, err)
		}
	}
}

func TestBytesAfterUTF16(t *testing.T) {
	if _, err := linesOf(wide("title\r\n") + strings.Repeat("8-bit text\r\n", 10)); !errors.Is(err, errMixedEncodings) {
		t.Errorf("got %v", err)
	}
}

func TestReadPastedText(t *testing.T) {
	if text, err := Read("f", strings.NewReader("a\u00a0= 1\r\nb = 2\r")); err != nil || text != "a = 1\nb = 2\n" {
		t.Errorf("got %q, %v", text, err)
	}
}

func TestUTF32(t *testing.T) {
	if got, err := Read("f", strings.NewReader("\xff\xfe\x00\x00a\x00\x00\x00\n\x00\x00\x00")); got != "a\n" ||
		err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

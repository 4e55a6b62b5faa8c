// Package ar reads static archives in the GNU, BSD and Microsoft forms.
package ar

import (
	"bytes"
	"path"
	"strconv"
	"strings"

	"github.com/launchfit/launchfit/internal/reading/blob"
)

const (
	magic, thinMagic = "!<arch>\n", "!<thin>\n"
	headerSize       = 60
	longestName      = 4096
)

// Is reports whether a file that starts with head is an archive.
func Is(head []byte) bool {
	return bytes.HasPrefix(head, []byte(magic)) || bytes.HasPrefix(head, []byte(thinMagic))
}

// Walk calls member for each member. A thin archive only names its members: it calls external
// with each one's path, which is relative to the archive's folder.
func Walk(b blob.Blob, member func(blob.Blob) error, external func(path string) error) error {
	start, err := b.Read("the archive's header", 0, uint64(len(magic)))
	if err != nil {
		return err
	}
	thin := string(start) == thinMagic
	var longNames []byte
	for at := uint64(len(magic)); at < b.Size && err == nil; {
		var name string
		var size uint64
		if name, size, err = readHeader(b, at); err != nil {
			break
		}
		at += headerSize
		switch {
		case name == "//":
			longNames, err = b.Read("the table of names", at, size)
		case name == "/" || name == "/SYM64/" || strings.HasPrefix(name, "/<"):
			_, err = b.Slice("the symbol table", at, size)
		case thin:
			size, err = 0, external(fullName(name, longNames))
		default:
			var content blob.Blob
			if content, err = open(b, fullName(name, longNames), at, size); err == nil {
				err = member(content)
			}
		}
		at += size + size%2
	}
	return err
}

func readHeader(b blob.Blob, at uint64) (name string, size uint64, err error) {
	h, err := b.Read("a member's header", at, headerSize)
	if err != nil {
		return "", 0, err
	}
	size, err = strconv.ParseUint(strings.TrimSpace(string(h[48:58])), 10, 63)
	if err != nil || string(h[58:]) != "`\n" {
		return "", 0, b.Errorf(at, "a member's header is damaged: it ends in %q", h[48:])
	}
	return strings.TrimSpace(string(h[:16])), size, nil
}

// fullName looks up a name of the form "/123".
func fullName(name string, longNames []byte) string {
	if at, err := strconv.Atoi(strings.TrimPrefix(name, "/")); err == nil && name[0] == '/' && at >= 0 && at < len(longNames) {
		rest := longNames[at:min(at+longestName, len(longNames))]
		if end := bytes.IndexAny(rest, "\n\x00"); end >= 0 {
			name = string(rest[:end])
		}
	}
	return strings.TrimSuffix(name, "/")
}

func open(b blob.Blob, name string, at, size uint64) (blob.Blob, error) {
	// BSD keeps a long name at the start of the content.
	if digits, ok := strings.CutPrefix(name, "#1/"); ok {
		if length, err := strconv.ParseUint(digits, 10, 12); err == nil && length <= size {
			text, err := b.Read("a member's name", at, length)
			if err != nil {
				return blob.Blob{}, err
			}
			name, at, size = string(blob.CString(text, 0)), at+length, size-length
		}
	}
	name = path.Base(strings.ReplaceAll(name, `\`, "/"))
	content, err := b.Slice("the member "+name, at, size)
	return content.Member(name), err
}

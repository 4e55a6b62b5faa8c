package tomlfile

import (
	"errors"
	"sync"

	"github.com/BurntSushi/toml"
)

// The library tells a key's position only in an error, so line decodes the key into a refuser.
type refuser struct{}

func (*refuser) UnmarshalTOML(any) error { return errors.ErrUnsupported }

// decoding guards MetaData, which PrimitiveDecode changes.
var decoding sync.Mutex

// line returns the line of the key, or of its nearest ancestor that has one, or 0.
func (f *file) line(path toml.Key) int {
	decoding.Lock()
	defer decoding.Unlock()
	line, current := 0, f.root
	for _, key := range path {
		var table map[string]toml.Primitive
		if f.meta.PrimitiveDecode(current, &table) != nil {
			break
		}
		child, ok := table[key]
		if !ok {
			break
		}
		current = child
		if at, ok := errors.AsType[toml.ParseError](f.meta.PrimitiveDecode(current, &refuser{})); ok && at.Position.Line > 0 {
			line = at.Position.Line
		}
	}
	return line
}

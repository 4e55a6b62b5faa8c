package tomlfile

import (
	"errors"
	"sync"

	"github.com/BurntSushi/toml"
)

// A refuser fails to decode any value. The library tells a key's position only in an error, so line
// provokes one with it.
type refuser struct{}

func (*refuser) UnmarshalTOML(any) error { return errors.ErrUnsupported }

// decoding guards MetaData, which PrimitiveDecode changes.
var decoding sync.Mutex

// line returns the line of the key, or of its nearest ancestor that has one, or 0.
func (f *file) line(path toml.Key) int {
	decoding.Lock()
	defer decoding.Unlock()
	line := 0
	current := f.root
	for _, key := range path {
		var table map[string]toml.Primitive
		if err := f.meta.PrimitiveDecode(current, &table); err != nil {
			break
		}
		child, ok := table[key]
		if !ok {
			break
		}
		current = child
		err := f.meta.PrimitiveDecode(current, &refuser{})
		if refusal, ok := errors.AsType[toml.ParseError](err); ok && refusal.Position.Line > 0 {
			line = refusal.Position.Line
		}
	}
	return line
}

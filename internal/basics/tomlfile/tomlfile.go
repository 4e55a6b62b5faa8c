// Package tomlfile reads users' TOML so that every complaint names its file, line and key.
package tomlfile

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/launchfit/launchfit/internal/basics/textfile"
	"github.com/launchfit/launchfit/internal/basics/words"
)

// A Value is a TOML value that knows where it stands. The zero Value is an absent one.
type Value struct {
	file *file
	path toml.Key
	raw  any
}

type file struct {
	name string
	meta toml.MetaData
	root toml.Primitive
}

// Parse returns the top-level table of a document.
func Parse(name, text string) (Value, error) {
	if line, err := checkLimits(text); err != nil {
		return Value{}, &textfile.Error{File: name, Line: line, Err: err}
	}
	f := &file{name: name}
	var err error
	f.meta, err = toml.Decode(text, &f.root)
	if syntax, ok := errors.AsType[toml.ParseError](err); ok {
		return Value{}, &textfile.Error{File: name, Line: syntax.Position.Line, Err: errors.New(syntax.Message + hint(text, syntax.Position.Line))}
	}
	var raw map[string]any
	if err == nil {
		err = f.meta.PrimitiveDecode(f.root, &raw)
	}
	if err != nil {
		return Value{}, &textfile.Error{File: name, Err: err}
	}
	return Value{file: f, raw: raw}, nil
}

// hint names what a paste may have done to a line that does not parse.
func hint(text string, number int) string {
	for line := range strings.Lines(text) {
		switch number--; {
		case number != 0:
		case strings.ContainsAny(line, "“”‘’„"):
			return "; the line has typographic quotes, and TOML needs straight ones"
		case strings.HasPrefix(line, "```"):
			return "; remove the Markdown fence"
		}
	}
	return ""
}

// Decode reads a document that a program wrote, of the given version, into a struct that has a field
// for each of its keys.
func Decode(name, text string, version int64, into any) error {
	doc, err := Parse(name, text)
	if err == nil {
		err = doc.CheckVersion(version)
	}
	if err != nil {
		return err
	}
	// Parse has marked every key as read, so this takes a pass of its own.
	meta, err := toml.Decode(text, into)
	if unknown := meta.Undecoded(); err == nil && len(unknown) > 0 {
		err = fmt.Errorf("unknown key %s", unknown[0])
	}
	if err != nil {
		return &textfile.Error{File: name, Err: err}
	}
	return nil
}

// Exists reports whether the value is in the file.
func (v Value) Exists() bool { return v.raw != nil }

// Raw returns the value as the TOML library decoded it.
func (v Value) Raw() any { return v.raw }

// Get returns a table's entry, which may be absent.
func (v Value) Get(key string) Value {
	table, _ := v.raw.(map[string]any)
	return Value{v.file, append(slices.Clip(v.path), key), table[key]}
}

// Keys returns a table's keys, sorted. An absent table has none.
func (v Value) Keys() ([]string, error) {
	table, ok := v.raw.(map[string]any)
	if !ok && v.Exists() {
		return nil, v.wrongType("a table")
	}
	return slices.Sorted(maps.Keys(table)), nil
}

// Only refuses a table that has a key outside known.
func (v Value) Only(known ...string) error {
	keys, err := v.Keys()
	for _, key := range keys {
		if !slices.Contains(known, key) {
			return v.Get(key).Errorf("unknown key; did you mean %s?", words.Or(words.Nearest(key, known)))
		}
	}
	return err
}

// CheckVersion refuses a document whose optional version key names another format than current.
func (v Value) CheckVersion(current int64) error {
	version := v.Get("version")
	if _, err := scalar[int64](version, "a whole number"); err != nil {
		return err
	}
	if version.Exists() && version.raw != current {
		return version.Errorf("this launchfit reads version %d, not %#v; a newer launchfit may read the file", current, version.raw)
	}
	return nil
}

// List returns an array's items. A lone value counts as an array of one, an absent one as empty.
func (v Value) List() []Value {
	var items []Value
	switch raw := v.raw.(type) {
	case nil:
	case []any:
		for _, item := range raw {
			items = append(items, Value{v.file, v.path, item})
		}
	case []map[string]any:
		for _, item := range raw {
			items = append(items, Value{v.file, v.path, item})
		}
	default:
		items = append(items, v)
	}
	return items
}

// Text returns a string, or "" for an absent value.
func (v Value) Text() (string, error) { return scalar[string](v, "a string in quotes") }

// Bool returns a boolean, or false for an absent value.
func (v Value) Bool() (bool, error) { return scalar[bool](v, "true or false") }

// Int returns an integer from least to most, or 0 for an absent value.
func (v Value) Int(least, most int64) (int64, error) {
	n, err := scalar[int64](v, "a whole number")
	if err == nil && v.Exists() && (n < least || n > most) {
		return 0, v.Errorf("%d is not from %d to %s", n, least, words.Number(most))
	}
	return n, err
}

// Float returns a number from least to most, or 0 for an absent value.
func (v Value) Float(least, most float64) (float64, error) {
	if n, ok := v.raw.(int64); ok {
		v.raw = float64(n)
	}
	x, err := scalar[float64](v, "a number")
	if inRange := x >= least && x <= most; err == nil && v.Exists() && !inRange {
		return 0, v.Errorf("%g is not from %g to %g", x, least, most)
	}
	return x, err
}

func scalar[T any](v Value, want string) (T, error) {
	value, ok := v.raw.(T)
	if !ok && v.Exists() {
		return value, v.wrongType(want)
	}
	return value, nil
}

func (v Value) wrongType(want string) error {
	got := fmt.Sprint(v.raw)
	switch raw := v.raw.(type) {
	case string:
		got = fmt.Sprintf("%.40q", raw)
	case map[string]any:
		got = "a table"
	case []any, []map[string]any:
		got = "an array"
	}
	return v.Errorf("expected %s, found %s", want, got)
}

// Errorf returns an error that starts with the value's file, line and key.
func (v Value) Errorf(format string, args ...any) error {
	err := fmt.Errorf(format, args...)
	if v.file == nil {
		return err
	}
	if len(v.path) > 0 {
		err = fmt.Errorf("%s: %w", v.path, err)
	}
	return &textfile.Error{File: v.file.name, Line: v.file.line(v.path), Err: err}
}

// Quote writes s as a TOML string.
func Quote(s string) string {
	quoted, _ := toml.Marshal(strings.ToValidUTF8(s, "?")) // A string always encodes.
	return string(quoted)
}

// Key writes s as a TOML key, in quotes where it needs them.
func Key(s string) string {
	if (toml.Key{s}).String() == s {
		return s
	}
	return Quote(s)
}

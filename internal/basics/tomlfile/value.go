package tomlfile

import (
	"fmt"
	"maps"
	"slices"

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

// Exists reports whether the value is in the file.
func (v Value) Exists() bool { return v.raw != nil }

// Raw returns the value as the TOML library decoded it.
func (v Value) Raw() any { return v.raw }

// Get returns a table's entry, which may be absent.
func (v Value) Get(key string) Value {
	table, _ := v.raw.(map[string]any)
	return Value{file: v.file, path: append(slices.Clip(v.path), key), raw: table[key]}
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
		return version.Errorf("this launchfit reads version %d, not %#v; a newer launchfit may read the file",
			current, version.raw)
	}
	return nil
}

// List returns an array's items. A lone value counts as an array of one, an absent one as empty.
func (v Value) List() []Value {
	var items []Value
	switch raw := v.raw.(type) {
	case nil: // The value is absent.
	case []any:
		for _, item := range raw {
			items = append(items, Value{file: v.file, path: v.path, raw: item})
		}
	case []map[string]any:
		for _, item := range raw {
			items = append(items, Value{file: v.file, path: v.path, raw: item})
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
	inRange := x >= least && x <= most // This is false for nan.
	if err == nil && v.Exists() && !inRange {
		return 0, v.Errorf("%g is not from %g to %g", x, least, most)
	}
	return x, err
}

// scalar returns a value that must be a T, or zero for an absent one. want describes T in the error.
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

package main

import (
	"bytes"
	"encoding/json"
	"iter"
	"slices"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/occupancy"
)

const jsonSchema = 1

// A field is a key of the output's one object, with a value or with a list that is made as it is written.
type field struct {
	key   string
	value any
	items iter.Seq[any]
}

func value(key string, v any) field { return field{key: key, value: v} }

func list[T, J any](key string, items []T, convert func(T) J) field {
	return field{key: key, items: func(yield func(any) bool) {
		for _, item := range items {
			if !yield(convert(item)) {
				return
			}
		}
	}}
}

// printJSON writes one object, with a line for each item of a list.
func (c *console) printJSON(fields ...field) error {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	write := func(prefix string, v any) error {
		line.Reset()
		line.WriteString(prefix)
		if err := encoder.Encode(v); err != nil {
			return err
		}
		_, err := c.out.Write(bytes.TrimSuffix(line.Bytes(), []byte("\n")))
		return err
	}
	c.printf("{\n  \"schema\": %d", jsonSchema)
	for _, f := range fields {
		c.printf(",\n  %q: ", f.key)
		if f.items == nil {
			if err := write("", f.value); err != nil {
				return err
			}
			continue
		}
		c.printf("[")
		separator, closer := "\n    ", "]"
		for item := range f.items {
			if err := write(separator, item); err != nil {
				return err
			}
			separator, closer = ",\n    ", "\n  ]"
		}
		c.printf("%s", closer)
	}
	c.printf("\n}\n")
	return nil
}

// when returns v if it is known, and otherwise JSON's null.
func when[T any](known bool, v T) *T {
	if !known {
		return nil
	}
	return &v
}

// orNull returns v, or JSON's null for the zero value.
func orNull[T comparable](v T) *T {
	var zero T
	return when(v != zero, v)
}

func shown(n int) *int { return when(n != occupancy.NotShown, n) }

func exact(r occupancy.Range) *int { return when(r.Exact(), r.Min) }

func targetJSON(t devices.Target) *string { return when(t.CC != 0, t.String()) }

// sentences is [] rather than null when there are none.
func sentences(s []string) []string {
	if s == nil {
		return []string{}
	}
	return slices.Clip(s)
}

// diagnosisJSON is shared by every item that can fail.
type diagnosisJSON struct {
	Error  *string  `json:"error"`
	Reason *string  `json:"reason"`
	Fixes  []string `json:"fixes"`
}

func newDiagnosisJSON(d occupancy.Diagnosis) diagnosisJSON {
	return diagnosisJSON{orNull(d.Error), orNull(d.Reason), sentences(d.Fixes)}
}

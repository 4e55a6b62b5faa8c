package main

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/parallel"
	"github.com/launchfit/launchfit/occupancy"
)

const jsonSchema = 1

// A field is a key of the output's one object, with a value or with a list that is made as it is written.
type field struct {
	key   string
	value any
	count int
	item  func(i int) any
}

func value(key string, v any) field { return field{key: key, value: v} }

func list[T, J any](key string, items []T, convert func(T) J) field {
	return field{key: key, count: len(items), item: func(i int) any { return new(convert(items[i])) }}
}

// appendJSON writes v to b on one line.
func appendJSON(b *bytes.Buffer, v any) error {
	encoder := json.NewEncoder(b)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		return err
	}
	b.Truncate(b.Len() - len("\n"))
	return nil
}

// printJSON writes one object, with a line for each item of a list.
func (c *console) printJSON(fields ...field) error {
	c.printf("{\n  \"schema\": %d", jsonSchema)
	for _, f := range fields {
		c.printf(",\n  %q: ", f.key)
		if err := c.printField(f); err != nil {
			return err
		}
	}
	c.printf("\n}\n")
	return nil
}

func (c *console) printField(f field) error {
	if f.item == nil {
		var b bytes.Buffer
		err := appendJSON(&b, f.value)
		c.printf("%s", b.Bytes())
		return err
	}
	// A library's list is a hundred megabytes, so it is encoded on every core, a batch at a time.
	const perChunk = 128
	chunks := make([]bytes.Buffer, 16)
	c.printf("[")
	for start := 0; start < f.count; start += perChunk * len(chunks) {
		err := parallel.For(len(chunks), func(n int) (err error) {
			for i := start + n*perChunk; i < min(start+(n+1)*perChunk, f.count) && err == nil; i++ {
				if i > 0 {
					chunks[n].WriteByte(',')
				}
				chunks[n].WriteString("\n    ")
				err = appendJSON(&chunks[n], f.item(i))
			}
			return err
		})
		for n := 0; n < len(chunks) && err == nil; n++ {
			_, err = chunks[n].WriteTo(c.out)
		}
		if err != nil {
			return err
		}
	}
	if f.count > 0 {
		c.printf("\n  ")
	}
	c.printf("]")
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

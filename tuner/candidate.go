package tuner

import (
	"encoding/json"
	"fmt"

	"github.com/launchfit/launchfit/internal/project/config"
	"github.com/launchfit/launchfit/occupancy"
)

// A Candidate is one way to run a rule's kernel. It is what the search ranks, and what bench times
// or rejects. Two candidates are the same if they are ==, so a Candidate can be a map's key.
type Candidate struct {
	Block   occupancy.Dim3
	Variant Variant
}

// String returns "32x8", or "32x8 (TILE=32 UNROLL=4)" for a variant.
func (c Candidate) String() string {
	details := config.SpellVariant(c.Variant.Params.Values())
	switch {
	case details != "":
		return fmt.Sprintf("%s (%s)", c.Block, details)
	case c.Variant.Code != "":
		return fmt.Sprintf("%s (code %s)", c.Block, c.Variant.Code)
	}
	return c.Block.String()
}

// A Variant is one build of a kernel. The zero Variant is the kernel as the input has it.
type Variant struct {
	// Params are the values that the kernel was compiled with.
	Params Params `json:"params,omitzero"`
	// Code is a hash of the code that runs. It is empty for the input's own code.
	Code string `json:"code,omitempty"`
}

// Params are named integers. Unlike a map they can be compared with ==. The zero Params has none.
type Params struct {
	// object is the values as a JSON object with sorted keys, or empty if there are none.
	object string
}

// NewParams returns the Params with the given values.
func NewParams(values map[string]int64) Params {
	if len(values) == 0 {
		return Params{}
	}
	object, _ := json.Marshal(values) // A map of integers always encodes.
	return Params{object: string(object)}
}

// Values returns the values by name, or nil if there are none.
func (p Params) Values() map[string]int64 {
	var values map[string]int64
	if p.object != "" {
		_ = json.Unmarshal([]byte(p.object), &values) // NewParams wrote it.
	}
	return values
}

// MarshalJSON writes an object with a key for each name.
func (p Params) MarshalJSON() ([]byte, error) {
	if p.object == "" {
		return []byte("{}"), nil
	}
	return []byte(p.object), nil
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (p *Params) UnmarshalJSON(text []byte) error {
	var values map[string]int64
	if err := json.Unmarshal(text, &values); err != nil {
		return err
	}
	*p = NewParams(values)
	return nil
}

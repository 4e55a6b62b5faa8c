package input

import (
	"fmt"
	"sync"

	"github.com/launchfit/launchfit/internal/code"
)

// Limits on the different kernels of all inputs together. Each gets names, picks and generated text,
// and this many fit in a gigabyte.
const maxDistinct, maxDistinctBytes = 200_000, 64 << 20

// A census counts the kernels of all inputs, file by file, so that reading stops at a limit and not
// after the last file. It is safe for concurrent use.
type census struct {
	mu            sync.Mutex
	all           code.Tally
	distinct      map[string]bool
	distinctBytes int
}

func (c *census) add(p *Program) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.distinct == nil {
		c.distinct = map[string]bool{}
	}
	for k := range p.kernels() {
		if c.all.Add(k.Symbol); !c.distinct[k.Symbol] {
			c.distinct[k.Symbol], c.distinctBytes = true, c.distinctBytes+len(k.Symbol)
		}
		if len(c.distinct) > maxDistinct || c.distinctBytes > maxDistinctBytes {
			return fmt.Errorf("%s: the inputs have more than the limit of %d different kernels, or %d MiB of their symbols; pass fewer files at a time",
				k.Source, maxDistinct, maxDistinctBytes>>20)
		}
		if err := c.all.Err(); err != nil {
			return fmt.Errorf("%s: with the other files, %w; pass fewer at a time", k.Source, err)
		}
	}
	return nil
}

package input

import (
	"context"
	"fmt"
	"os"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/launchfit/launchfit/internal/reading/code"
)

// Limits on the different kernels of all inputs together. Each gets names, picks and generated text,
// and this many fit in a gigabyte.
const (
	maxDistinct      = 200_000
	maxDistinctBytes = 64 << 20
)

// maxInFlight bounds the bytes of a folder's files that are read at once. Their kernels can take
// several times as much, and are not counted until a file ends.
const maxInFlight = 48 << 20

var inFlight = semaphore.NewWeighted(maxInFlight)

// admit waits until a file can be read within maxInFlight. One that is larger than that is read alone.
func admit(path string) (release func()) {
	var size int64
	if info, err := os.Stat(path); err == nil {
		size = min(info.Size(), maxInFlight)
	}
	_ = inFlight.Acquire(context.Background(), size) // It fails only when the context ends.
	return func() { inFlight.Release(size) }
}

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
		c.all.Add(k.Symbol)
		if !c.distinct[k.Symbol] {
			c.distinct[k.Symbol] = true
			c.distinctBytes += len(k.Symbol)
		}
		if len(c.distinct) > maxDistinct || c.distinctBytes > maxDistinctBytes {
			return fmt.Errorf("%s: the inputs have more than the limit of %d different kernels, "+
				"or %d MiB of their symbols; pass fewer files at a time", k.Source, maxDistinct, maxDistinctBytes>>20)
		}
		if err := c.all.Err(); err != nil {
			return fmt.Errorf("%s: with the other files, %w; pass fewer at a time", k.Source, err)
		}
	}
	return nil
}

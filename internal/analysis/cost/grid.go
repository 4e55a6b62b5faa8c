package cost

import (
	"math"

	"github.com/launchfit/launchfit/occupancy"
)

// A grid is how a launch's blocks lie on the GPU.
type grid struct {
	// tiles cover the problem. blocks are fewer if each block strides over several.
	tiles, blocks float64
	// tilesPerSM is for the busiest SM, which sets the time.
	tilesPerSM float64
	// resident is the blocks that an SM holds at once.
	resident float64
	// active is the fraction of the warps that have any element to work on.
	active float64
	// perThread is the elements that each thread takes in one tile.
	perThread float64
}

// gridOf returns the grid of a launch, for one size of the problem.
func (m *Model) gridOf(l *Launch, b *block, size *problemSize) grid {
	g := m.cover(l.Tile, b)
	if m.problem[0] == 0 {
		g.tiles = math.Ceil(size.threads / b.threads)
		if m.profile.FixedGrid {
			g.tiles = math.Ceil(size.threads / usualBlockThreads)
		}
	}
	if elements := float64(l.Tile.Size()); m.isGuessed && elements < b.threads {
		// Several threads share each item of the problem, so that is likely a row.
		g.perThread = max(m.constants.GuessRowElements*elements/b.threads, 1)
	}
	g.resident = float64(max(l.BlocksPerSM, 1))
	g.tilesPerSM = math.Ceil(g.tiles / m.sms)
	g.blocks = g.tiles
	if l.Strides {
		g.tilesPerSM = max(g.tiles/m.sms, 1)
		g.blocks = min(g.tiles, g.resident*m.sms)
	}
	// The busiest SM has at least one full tile, which matters less the more tiles it has.
	g.active += (1 - g.active) / g.tilesPerSM
	return g
}

// cover returns a grid with its tiles, active and perThread.
func (m *Model) cover(tileSize *occupancy.Dim3, b *block) grid {
	g := grid{tiles: 1, active: 1, perThread: 1}
	for axis, elements := range &m.problem {
		tile := float64(tileSize[axis])
		perThreadOnAxis := 1.0
		if tile != b.size[axis] {
			perThreadOnAxis = tile / b.size[axis]
			g.perThread *= max(perThreadOnAxis, 1)
		}
		if elements > 0 {
			tilesOnAxis := math.Ceil(elements / tile)
			perWarp := b.warpExtent[axis] * perThreadOnAxis
			inActiveWarps := math.Ceil(elements/perWarp) * perWarp
			g.tiles *= tilesOnAxis
			g.active *= min(inActiveWarps/(tilesOnAxis*tile), 1)
		}
	}
	return g
}

package measurements

import (
	"errors"
	"fmt"
	"slices"

	"github.com/launchfit/launchfit/occupancy"
)

// A candidateKey tells the timings of one entry apart.
type candidateKey struct {
	block        occupancy.Dim3
	params, code string
}

// validate catches what an edit or a bad merge in version control may have done to an entry.
func (e *Entry) validate() error {
	if e.Rule == "" || e.Arch == 0 {
		return errors.New("it lacks its rule or its arch")
	}
	timed := map[candidateKey]bool{}
	for _, t := range e.Timings {
		if err := t.validate(); err != nil {
			return err
		}
		key := candidateKey{block: t.Block, params: inlineTable(t.Params), code: t.Code}
		if _, seen := timed[key]; seen {
			return fmt.Errorf("the block %s is listed twice", t.Block)
		}
		timed[key] = t.Samples > 0
	}
	winner := candidateKey{block: e.Winner, params: inlineTable(e.WinnerParams), code: e.WinnerCode}
	if !e.Winner.IsZero() && !timed[winner] {
		return errors.New("its winner is not among the blocks that were timed")
	}
	return nil
}

func (t *Timing) validate() error {
	isTime := func(x float64) bool { return x >= 0 && x <= 1e300 } // NaN is not.
	hasTimes := t.Median != 0 && isTime(t.Median) && isTime(t.Low) && isTime(t.High)
	hasSamples := t.Samples > 0
	isRejected := t.Rejected != ""
	switch {
	case slices.Min(t.Block[:]) < 1:
		return fmt.Errorf("%v is no block", t.Block[:])
	case hasSamples && isRejected, !hasSamples && !isRejected:
		return fmt.Errorf("the block %s must have either samples or a reason for its rejection", t.Block)
	case hasSamples && !hasTimes:
		return fmt.Errorf("the block %s has the time %g, from %g to %g", t.Block, t.Median, t.Low, t.High)
	}
	return nil
}
